"""scrapy crawl feeds [-a all=true] [-a worker=I/N]"""

from collections.abc import AsyncIterator
from typing import Any

from blogspider.crawl import summary
from blogspider.crawl.job import Mode, Task
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.queue.seeding import opening_at_sources, task_for
from blogspider.errors import BadInput
from blogspider.index import blogs
from blogspider.index.store import Store
from blogspider.model.blog_state import KnownBlog
from blogspider.model.clock import parse_iso
from blogspider.spiders.base import TaskSpider
from blogspider.terminal import counted

ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class FeedsSpider(TaskSpider):
    name = "feeds"
    creates_indices = False

    def __init__(self, all: str | bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._all = str(all).lower()

    def check_arguments(self, limits: Limits, share: Share) -> None:
        if self._all not in ANSWERS:
            raise BadInput(f"all must be true or false, not {self._all}.")

    async def first_tasks(self) -> AsyncIterator[Task]:
        for task in self.queue.add(await self.storage.indices.ask(self._tasks_due)):
            yield task

    def summary(self) -> list[str]:
        stats = self.crawler.stats.get_stats()
        if not (outcomes := [outcome for outcome in self.queue.outcomes() if outcome.kind != "repeat"]):
            return ["No blog is due. `blogspider refresh --all` checks them all."]
        new, edited, gone = (stats.get(f"blogspider/posts/{n}", 0) for n in ("new", "edited", "gone"))
        changes = f"{counted(new, 'new post')}, {edited:,} edited, {gone:,} gone"
        head = f"Checked {counted(len(outcomes), 'blog')}: {changes}."
        return [head, *summary.details(stats, outcomes, self.run.limits, self.max_posts)]

    def _tasks_due(self, store: Store) -> list[Task]:
        query = blogs.FOLLOWED if ANSWERS[self._all] else blogs.due(self.run.started)
        ours = (blog for blog in blogs.scan_blogs(store, query) if self.run.share.owns(blog.state.url))
        return opening_at_sources(store, [(self._task_for(blog), blog.state) for blog in ours])

    def _task_for(self, blog: KnownBlog) -> Task:
        has_new_budget = self.max_posts not in (None, blog.state.max_posts)
        in_full = has_new_budget or blog.state.needs_full_check(parse_iso(self.run.started))
        return task_for(blog, Mode.RECHECK if in_full else Mode.REFRESH, self.run.started, self.max_posts)
