"""scrapy crawl feeds [-a all=true] [-a worker=I/N]"""

from typing import Any

from blogspider.crawl import summary
from blogspider.crawl.queue.seeding import start_at_sources, visit_to
from blogspider.crawl.queue.visit import Visit
from blogspider.errors import BadInput
from blogspider.index import blogs
from blogspider.index.store import Store
from blogspider.model import schedule
from blogspider.model.blog_state import BlogState, State
from blogspider.model.clock import iso, parse_iso
from blogspider.spiders.base import Output, VisitingSpider
from blogspider.terminal import counted

ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class FeedsSpider(VisitingSpider):
    name = "feeds"
    creates_indices = False

    def __init__(self, all: str | bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._all = str(all).lower()

    def check_arguments(self) -> None:
        if self._all not in ANSWERS:
            raise BadInput(f"all must be true or false, not {self._all}.")

    async def visiting(self) -> Output:
        await self.open_queue(None)
        async for output in self.until_done(self.queue.add(await self.storage.indices.ask(self._visits_due))):
            yield output

    def summary(self) -> list[str]:
        stats = self.crawler.stats.get_stats()
        outcomes = [
            visit.outcome for visit in self.queue.visits.values() if visit.outcome and not visit.is_aside
        ]
        if not outcomes:
            return ["No blog is due. `blogspider refresh --all` checks them all."]
        new, edited, gone = (stats.get(f"blogspider/posts/{n}", 0) for n in ("new", "edited", "gone"))
        changes = f"{counted(new, 'new post')}, {edited:,} edited, {gone:,} gone"
        head = f"Checked {counted(len(outcomes), 'blog')}: {changes}."
        return [head, *summary.details(stats, outcomes, self.options.limits, self.max_posts)]

    def _visits_due(self, store: Store) -> list[Visit]:
        query = blogs.FOLLOWED if ANSWERS[self._all] else blogs.due(self.options.started)
        ours = (blog for blog in blogs.scan_blogs(store, query) if self.options.share.owns(blog.state.url))
        visits = [(self._visit_to(state, contents.post_count), state) for state, contents in ours]
        start_at_sources(store, visits)
        return [visit for visit, _ in visits]

    def _visit_to(self, state: BlogState, posts: int) -> Visit:
        visit, now = visit_to(state), parse_iso(self.options.started)
        in_full = state.needs_full_check(now) or self.max_posts not in (None, state.max_posts)
        visit.since, visit.pages_since = iso(now), iso(now - schedule.FULL_CHECK_EVERY) if in_full else ""
        visit.max_posts, visit.requests_left = self.max_posts or state.max_posts, 2
        visit.is_refresh, visit.posts = True, posts
        visit.is_settled = state.state is State.DONE and not (state.pages_due or in_full)
        return visit
