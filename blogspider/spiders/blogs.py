"""scrapy crawl blogs -a seeds=FILE [-a depth=N] [-a max_posts=N] [-a max_new_blogs=N] [-a worker=I/N]"""

import asyncio
import sys
from typing import Any

from blogspider.config import Config
from blogspider.crawl import report
from blogspider.crawl.run import Run
from blogspider.crawl.visit import Target
from blogspider.engine import open_store
from blogspider.errors import BadInput, BlogspiderError
from blogspider.fetch.addresses import endpoint
from blogspider.index.store import Store
from blogspider.model.clock import local
from blogspider.seeds import Seeds, read_seeds
from blogspider.spiders.base import SessionSpider
from blogspider.terminal import counted, printable


class BlogsSpider(SessionSpider):
    name = "blogs"

    def __init__(self, seeds: str | Seeds | None = None, *, keep_run: bool = False, **kwargs: Any) -> None:
        """With `keep_run`, the run stays resumable until the caller calls `close_run`."""
        super().__init__(**kwargs)
        self._given = seeds
        self._keep_run = keep_run
        self._seeds: list[Target] = []
        self._crawl: Run | None = None

    def open(self, config: Config) -> Store:
        if not self._given:
            raise BadInput("Name the blogs to crawl: scrapy crawl blogs -a seeds=FILE")
        seeds = read_seeds([self._given]) if isinstance(self._given, str) else self._given
        for problem in seeds.problems:
            print(problem, file=sys.stderr)
        self._seeds = [Target(url=url, fallbacks=_fallbacks(url, seeds)) for url in seeds.urls]
        return open_store(config, write=True)

    async def work(self) -> None:
        named = (endpoint(url) for seed in self._seeds for url in (seed.url, *seed.fallbacks))
        self.session.fetcher.named.update(filter(None, named))
        self._crawl = run = Run(self.session, self._seeds)
        await run.work()
        seeds = [task.outcome for task in run.tasks.values() if task.depth == 0]
        failed = [seed for seed in seeds if seed and seed.kind in ("failed", "closed")]
        if len(failed) == len(seeds) or not self._keep_run:
            await asyncio.to_thread(self.close_run)
        if len(failed) == len(seeds):
            raise BlogspiderError("No seed could be fetched.\n" + "\n".join(report.problem_lines(failed)))

    def close_run(self) -> None:
        if self._crawl:
            self._crawl.close()

    def blogs_done(self) -> tuple[int, int]:
        return self._crawl.progress() if self._crawl else (0, len(self._seeds))

    def summary(self) -> list[str]:
        assert self._crawl
        run, share, limits = self._crawl, self.session.share, self.session.limits
        done = [
            (task.depth, task.outcome) for task in run.tasks.values() if task.outcome and share.owns(task.url)
        ]
        # Several seeds can lead to one blog, each adding to its posts.
        blogs = {
            o.url: o.posts for o in sorted((o for _, o in done), key=lambda o: o.posts) if o.kind == "blog"
        }
        lines = [f"Indexed {counted(sum(blogs.values()), 'post')} from {counted(len(blogs), 'blog')}."]
        if run.resumed_from:
            lines.append(
                f"This continued the run begun {local(run.resumed_from)}, and kept what that had fetched."
            )
        if tried := [outcome for depth, outcome in done if depth > 0]:
            found = sum(outcome.kind == "blog" for outcome in tried)
            lines.append(
                f"Discovered {counted(found, 'new blog')} among {counted(len(tried), 'linked site')}."
            )
        if run.left_out:
            lines.append(
                f"The budget of {counted(limits.max_new_blogs, 'new blog')} a run left "
                f"{counted(run.left_out, 'linked site')} untried (--max-new-blogs)."
            )
        for number, count in sorted(run.waiting_for_others().items()):
            lines.append(
                f"Left for worker {number}/{share.workers}, which is not running: {counted(count, 'blog')}."
            )
        ours = [outcome for depth, outcome in done if depth == 0 or outcome.kind == "blog"]
        return [printable(line) for line in lines + report.details(self.crawler.stats, ours, limits)]


def _fallbacks(url: str, seeds: Seeds) -> list[str]:
    plain = ["http://" + url.removeprefix("https://")] if url in seeds.schemeless else []
    return plain + ([seeds.sites[url]] if url in seeds.sites else [])
