"""scrapy crawl blogs -a seeds=FILE [-a depth=N] [-a max_posts=N] [-a max_new_blogs=N] [-a worker=I/N]"""

import asyncio
import time
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import Response

from blogspider.crawl import summary
from blogspider.crawl.pages.composing import Material, compose
from blogspider.crawl.pages.parsing import read_answer
from blogspider.crawl.queue import discovery
from blogspider.crawl.queue.seeding import recall_known, visits_for
from blogspider.crawl.queue.visit import Outcome, Visit
from blogspider.crawl.queue.visit_queue import run_id
from blogspider.errors import BadInput, BlogspiderError
from blogspider.items import PostItem, items_of
from blogspider.model.clock import local
from blogspider.model.urls import url_key
from blogspider.responses import as_fetched
from blogspider.seeds import Seeds, read_seeds
from blogspider.spiders.base import Output, VisitingSpider
from blogspider.terminal import counted, say

SEEDS_A_BATCH = 1000
LEVEL_SECONDS = 900  # Then the links of the finished blogs are followed without waiting for the slow ones.


class BlogsSpider(VisitingSpider):
    name = "blogs"

    def __init__(self, seeds: str | Seeds | None = None, *, keep_run: bool = False, **kwargs: Any) -> None:
        """With `keep_run`, the run stays resumable until the caller calls `forget_run`."""
        super().__init__(**kwargs)
        self.left_out = 0  # Linked sites for which the budget had no room.
        self._given = seeds
        self._keep_run = keep_run
        self._resumed_from: str | None = None
        self._followed: set[str] = set()
        self._known_at: dict[int, set[str]] = {}  # Links lead on through the blogs of earlier runs.

    @classmethod
    def handles_request(cls, request: Request) -> bool:
        return True

    def parse(self, response: Response, **kwargs: Any) -> Iterator[PostItem | Request]:
        """For `scrapy parse`: one page on its own. A crawl reads a blog's pages together, and sees more."""
        stored = read_answer(response.url, as_fetched(response))
        leads = stored.leads()
        items = items_of(compose(Material(leads.home or response.url, [stored])))
        yield from (item for item in items if isinstance(item, PostItem))
        yield from map(Request, leads.pages.values())

    def check_arguments(self) -> None:
        if not self._given:
            raise BadInput("Name the blogs to crawl: scrapy crawl blogs -a seeds=FILE")
        self.seeds = read_seeds([self._given]) if isinstance(self._given, str) else self._given
        for problem in self.seeds.problems:
            say(problem)

    def run_name(self) -> str | None:
        limits = self.options.limits
        return run_id(
            self.seeds.urls, limits.depth, limits.max_new_blogs, limits.max_posts, self.options.share.workers
        )

    def seed_visit(self, visit: Visit) -> Visit:
        return replace(visit, is_seed=True)

    async def visiting(self) -> Output:
        resumed = await self.open_queue(self.run_name())
        begun = [
            visit.since
            for visit in self.queue.visits.values()
            if visit.turn or visit.outcome or visit.is_seed
        ]
        self._resumed_from = min(begun, default=None)
        since = self._resumed_from or self.options.started
        self._template = Visit(url="", since=since, pages_since=since, max_posts=self.max_posts)
        for visit in resumed:
            yield self.request_for(visit)
        seeds = visits_for(self.seeds, self.seed_visit(self._template))
        seeds = [
            seed for seed in seeds if self.options.share.owns(seed.url) and seed.id not in self.queue.visits
        ]
        for start in range(0, len(seeds), SEEDS_A_BATCH):
            await self.storage.indices.ask(recall_known, batch := seeds[start : start + SEEDS_A_BATCH])
            for visit in self.queue.add_candidates(batch):
                yield self.request_for(visit)
        visits: list[Visit] | None = []
        while visits is not None and not self.backend.error:
            async for output in self.until_done(visits, LEVEL_SECONDS):
                yield output
            visits = await self._follow_links() or (
                [] if self.queue.unfinished else await self._left_by_others()
            )
        await self._finish()

    def forget_run(self) -> None:
        if self.completed:
            self.queue.forget(self.storage.indices.store)

    def outcomes(self, *, linked: bool) -> list[Outcome]:
        visits = self.queue.visits.values()
        return [v.outcome for v in visits if v.outcome and bool(v.depth) == linked and not v.is_aside]

    def summary(self) -> list[str]:
        limits, seeds, tried = self.options.limits, self.outcomes(linked=False), self.outcomes(linked=True)
        found = [outcome for outcome in tried if outcome.kind == "blog"]
        # Several seeds can lead to one blog, each adding to its posts.
        ours = {v.outcome.url for v in self.queue.visits.values() if v.outcome and not v.is_aside}
        last = {url: self.queue.owner_of(url_key(url)) for url in ours}
        posts = [v.outcome.posts for v in last.values() if v and v.outcome and v.outcome.kind == "blog"]
        lines = [f"Indexed {counted(sum(posts), 'post')} from {counted(len(posts), 'blog')}."]
        if gone := self.crawler.stats.get_value("blogspider/posts/gone", 0):
            lines.append(f"Gone from the index: {counted(gone, 'post')}.")
        if self._resumed_from:
            lines.append(
                f"This continued the run begun {local(self._resumed_from)}, and kept what that had fetched."
            )
        if tried:
            lines.append(
                f"Discovered {counted(len(found), 'new blog')} among {counted(len(tried), 'linked site')}."
            )
        if left_out := self.left_out + len(self.queue.admissions.standby):
            lines.append(
                f"The budget of {counted(limits.max_new_blogs, 'new blog')} a run left "
                f"{counted(left_out, 'linked site')} untried (--max-new-blogs)."
            )
        if others := sum(not self.options.share.owns(url) for url in self.seeds.urls) + len(
            self.queue.handed_over
        ):
            lines.append(f"Left for the other workers: {counted(others, 'site')}.")
        return lines + summary.details(
            self.crawler.stats.get_stats(), seeds + found, limits, self.max_posts or limits.max_posts
        )

    async def _follow_links(self) -> list[Visit]:
        """Visits to the sites that the nearest blogs link to, of those whose links are not yet followed."""
        limits, queue = self.options.limits, self.queue
        for depth in range(limits.depth):
            outcomes = (v.outcome for v in queue.visits.values() if v.depth == depth and not v.is_aside)
            reached = {url_key(outcome.url) for outcome in outcomes if outcome and outcome.posts}
            if not (sources := (reached | self._known_at.get(depth, set())) - self._followed):
                continue
            self._followed |= sources
            found = await self.storage.indices.ask(discovery.linked_from, sorted(sources), set(queue.visits))
            self._known_at.setdefault(depth + 1, set()).update(found.known_blogs)
            queued = sum(visit.depth == depth + 1 for visit in queue.visits.values())
            room = max(0, discovery.TRIES_PER_NEW_BLOG * limits.max_new_blogs - queued)
            self.left_out += len(found.candidates[room:])
            if visits := queue.add_candidates(
                self._visit_to(each, depth + 1) for each in found.candidates[:room]
            ):
                return visits
        return []

    def _visit_to(self, candidate: discovery.Candidate, depth: int) -> Visit:
        url, votes, linked = candidate
        fallbacks = [linked] if url_key(linked) != url_key(url) else []
        return replace(
            self._template, id="", url=url, depth=depth, votes=votes, fallbacks=fallbacks, private=[]
        )

    async def _left_by_others(self) -> list[Visit] | None:
        """Other workers leave in the queue the sites that they find for this one. None once no more come."""
        share, limits = self.options.share, self.options.limits
        deadline = time.monotonic() + (limits.worker_wait if limits.depth else 0)
        while share.workers > 1:
            if visits := await self.queue.load(self.options.started):
                return visits
            if time.monotonic() >= deadline:
                break
            await asyncio.sleep(1)
        return None

    async def _finish(self) -> None:
        if self.backend.error:
            return
        seeds = [outcome for outcome in self.outcomes(linked=False) if outcome.kind != "list"]
        failed = [seed for seed in seeds if seed.kind in ("failed", "closed")]
        is_in_vain = len(failed) == len(seeds) > 0 and self.options.share.workers == 1 and self.run_name()
        await self.storage.indices.flush()
        if is_in_vain or not self._keep_run:
            await self.storage.indices.ask(self.queue.forget)
        if is_in_vain:
            raise BlogspiderError("No seed could be fetched.\n" + "\n".join(summary.problem_lines(failed)))
