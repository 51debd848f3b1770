"""scrapy crawl blogs -a seeds=FILE [-a depth=N] [-a max_posts=N] [-a max_new_blogs=N] [-a worker=I/N]"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import Response

from blogspider.crawl import summary
from blogspider.crawl.job import Job, Mode, Task
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.pages.composing import StoredBlog, compose
from blogspider.crawl.pages.parsing import read_answer
from blogspider.crawl.queue import discovery
from blogspider.crawl.queue.seeding import jobs_for, tasks_for_seeds
from blogspider.crawl.queue.task_queue import run_id
from blogspider.errors import BadInput, BlogspiderError
from blogspider.items import PostItem, items_of
from blogspider.model.clock import local
from blogspider.model.urls import url_key
from blogspider.responses import as_fetched
from blogspider.seeds import Seeds, read_seeds
from blogspider.spiders.base import TaskSpider
from blogspider.terminal import counted, say

SEEDS_A_BATCH = 1000


class BlogsSpider(TaskSpider):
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
        items = items_of(compose(StoredBlog(leads.home or response.url, [stored])))
        yield from (item for item in items if isinstance(item, PostItem))
        yield from map(Request, leads.pages.values())

    def check_arguments(self, limits: Limits, share: Share) -> str | None:
        if not self._given:
            raise BadInput("Name the blogs to crawl: scrapy crawl blogs -a seeds=FILE")
        self.seeds = read_seeds([self._given]) if isinstance(self._given, str) else self._given
        for problem in self.seeds.problems:
            say(problem)
        return run_id(self.seeds.urls, limits.depth, limits.max_new_blogs, limits.max_posts, share.workers)

    def seed_jobs(self, template: Job) -> list[Job]:
        return jobs_for(self.seeds, replace(template, is_seed=True))

    async def first_tasks(self) -> AsyncIterator[Task]:
        queue, indices = self.queue, self.storage.indices
        resumed = queue.resume(await indices.ask(queue.read), self.run.started)
        begun = [
            task.job.since for task in queue.tasks.values() if task.turn or task.outcome or task.job.is_seed
        ]
        self._resumed_from = min(begun, default=None)
        since = self._resumed_from or self.run.started
        self._template = Job(url="", mode=Mode.FULL, since=since, max_posts=self.max_posts)
        for task in resumed:
            yield task
        jobs = self.seed_jobs(self._template)
        jobs = [job for job in jobs if self.run.share.owns(job.url) and url_key(job.url) not in queue.tasks]
        for start in range(0, len(jobs), SEEDS_A_BATCH):
            for task in queue.add(await indices.ask(tasks_for_seeds, jobs[start : start + SEEDS_A_BATCH])):
                yield task

    async def more_tasks(self, *, is_idle: bool) -> list[Task]:
        tasks = await self._follow_links()
        if is_idle and not (tasks := tasks or await self._left_by_others()):
            await self._finish()
        return tasks

    def forget_run(self) -> None:
        if self.completed:
            self.queue.forget(self.storage.indices.store)

    def summary(self) -> list[str]:
        queue, limits = self.queue, self.run.limits
        seeds, tried = queue.outcomes(linked=False), queue.outcomes(linked=True)
        found = [outcome for outcome in tried if outcome.kind == "blog"]
        posts = [outcome.posts for outcome in queue.outcomes() if outcome.kind == "blog"]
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
        if left_out := self.left_out + len(queue.standby):
            lines.append(
                f"The budget of {counted(limits.max_new_blogs, 'new blog')} a run left "
                f"{counted(left_out, 'linked site')} untried (--max-new-blogs)."
            )
        if others := sum(not self.run.share.owns(url) for url in self.seeds.urls) + len(queue.handed_over):
            lines.append(f"Left for the other workers: {counted(others, 'site')}.")
        stats = self.crawler.stats.get_stats()
        return lines + summary.details(stats, seeds + found, limits, self.max_posts or limits.max_posts)

    async def _follow_links(self) -> list[Task]:
        """To the sites that the nearest blogs link to, of those whose links are not yet followed."""
        limits, queue, indices = self.run.limits, self.queue, self.storage.indices
        for depth in range(limits.depth):
            here = [
                task for task in queue.tasks.values() if task.job.depth == depth and not task.job.is_refresh
            ]
            reached = {url_key(task.outcome.url) for task in here if task.outcome and task.outcome.posts}
            if not (sources := (reached | self._known_at.get(depth, set())) - self._followed):
                continue
            self._followed |= sources
            await indices.flush()
            found = await indices.ask(discovery.linked_from, sorted(sources), set(queue.tasks))
            self._known_at.setdefault(depth + 1, set()).update(found.known_blogs)
            queued = sum(task.job.depth == depth + 1 for task in queue.tasks.values())
            room = max(0, discovery.TRIES_PER_NEW_BLOG * limits.max_new_blogs - queued)
            self.left_out += len(found.candidates[room:])
            if tasks := queue.add(self._task_for(each, depth + 1) for each in found.candidates[:room]):
                return tasks
        return []

    def _task_for(self, candidate: discovery.Candidate, depth: int) -> Task:
        url, votes, linked = candidate
        fallbacks = [linked] if url_key(linked) != url_key(url) else []
        return Task.of(replace(self._template, url=url, depth=depth, votes=votes, fallbacks=fallbacks))

    async def _left_by_others(self) -> list[Task]:
        """Other workers leave in the engine the sites that they find for this one."""
        limits, indices = self.run.limits, self.storage.indices
        deadline = time.monotonic() + (limits.worker_wait if limits.depth else 0)
        while self.run.share.workers > 1:
            await indices.flush()
            if tasks := self.queue.resume(await indices.ask(self.queue.read), self.run.started):
                return tasks
            if time.monotonic() >= deadline:
                break
            await asyncio.sleep(1)
        return []

    async def _finish(self) -> None:
        seeds = [outcome for outcome in self.queue.outcomes(linked=False) if outcome.kind != "list"]
        failed = [seed for seed in seeds if seed.kind in ("failed", "closed")]
        are_given = self.run.share.workers == 1 and any(
            task.job.is_seed for task in self.queue.tasks.values()
        )
        is_in_vain = are_given and len(failed) == len(seeds) > 0
        await self.storage.indices.flush()
        if is_in_vain or not self._keep_run:
            await self.storage.indices.ask(self.queue.forget)
        if is_in_vain:
            raise BlogspiderError("No seed could be fetched.\n" + "\n".join(summary.problem_lines(failed)))
