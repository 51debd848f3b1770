"""The spider of `blogspider discover`. It has no name, since that command decides what it does."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace
from scrapy.signals import scheduler_empty

from blogspider import directories
from blogspider.crawl import summary
from blogspider.crawl.conclusion import state_before
from blogspider.crawl.job import Job, Mode, Task
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.queue.seeding import jobs_for
from blogspider.extensions.services import is_closing
from blogspider.index.blogs import read_blogs
from blogspider.model import clock
from blogspider.model.urls import operator_of
from blogspider.spiders.blogs import BlogsSpider
from blogspider.terminal import counted

DISK_CHECK_SECONDS = 5
OUT_OF_BUDGET = "closespider_budget"


class Budget(NamedTuple):
    ends_at: float  # By time.monotonic().
    bytes_left: Callable[[], float]  # It may block.
    waits_for_slow_operators: bool


class DiscoverySpider(BlogsSpider):
    """Visits blogs that are not the user's own seeds, and follows no links."""

    name = None  # type: ignore[assignment]

    def __init__(
        self, *, kind: Literal["listed", "linked", "fitting"], budget: Budget, **kwargs: Any
    ) -> None:
        """Fitting blogs are read in depth, and the others get the first pass."""
        self.name, self._kind, self._budget = "discovery", kind, budget
        self.left_due = 0  # Listed blogs that were not reached, and that a refresh will take up.
        super().__init__(depth=0, **kwargs)

    def check_arguments(self, limits: Limits, share: Share) -> None:
        """No tasks are stored: the blogs' own states tell the next run where to go on."""
        super().check_arguments(limits, share)

    def seed_jobs(self, template: Job) -> list[Job]:
        mode = Mode.FULL if self._kind == "fitting" else Mode.FIRST_PASS
        jobs = jobs_for(self.seeds, replace(template, mode=mode, depth=int(self._kind == "linked")))
        sharing = Counter(operator_of(job.url) for job in jobs)  # Blogs that share a pause take longest.
        return [replace(job, is_urgent=sharing[operator_of(job.url)] > 1) for job in jobs]

    async def first_tasks(self) -> AsyncIterator[Task]:
        async for task in super().first_tasks():
            yield task
        self._keeping = asyncio.create_task(self._keep_within_budget())  # It ends with the event loop.
        if not self._budget.waits_for_slow_operators:
            self.crawler.signals.connect(self._on_scheduler_empty, scheduler_empty)

    def unreached(self) -> list[Task]:
        return [task for task in self.queue.tasks.values() if not task.outcome]

    def closed(self, reason: str) -> None:
        self.completed |= reason == OUT_OF_BUDGET
        super().closed(reason)

    def summary(self) -> list[str]:
        outcomes, stats = self.queue.outcomes(), self.crawler.stats.get_stats()
        posts = [outcome.posts for outcome in outcomes if outcome.kind == "blog"]
        blogs = f"{counted(len(posts), 'blog')} with {counted(sum(posts), 'post')}"
        sites = counted(len(outcomes), f"{self._kind} site")
        head = f"Read in depth: {blogs}." if self._kind == "fitting" else f"Found {blogs} among {sites}."
        # Any directory has dead entries, so they are named only if there is nothing else.
        shown = [] if posts or self._kind == "linked" else outcomes
        return [head, *summary.details(stats, shown, self.run.limits, self.max_posts)]

    def _on_scheduler_empty(self) -> None:
        """There is room in the downloader, so all that is left waits for some operator's pause."""
        if not self.queue.standby:
            ends_at = min(self._budget.ends_at, time.monotonic() + directories.GRACE_SECONDS)
            self._budget = self._budget._replace(ends_at=ends_at)
            self.crawler.signals.disconnect(self._on_scheduler_empty, scheduler_empty)

    async def _keep_within_budget(self) -> None:
        with self.services.ending_the_crawl_on_error():
            while (room := await asyncio.to_thread(self._budget.bytes_left)) > 0 and (
                seconds := self._budget.ends_at - time.monotonic()
            ) > 0:
                await asyncio.sleep(min(DISK_CHECK_SECONDS, seconds))
            if is_closing(self.crawler):
                return
            if self._kind == "listed" and room > 0:
                await self._leave_due(self.unreached()[: int(min(room / directories.BYTES_A_BLOG, 1e9))])
            await self.crawler.engine.close_spider_async(reason=OUT_OF_BUDGET)

    async def _leave_due(self, tasks: list[Task]) -> None:
        known = await self.storage.indices.ask(read_blogs, [task.id for task in tasks])
        await self.storage.store(
            replace(state_before(task, task.job.url, None), fallbacks=task.job.fallbacks).begun(clock.now())
            for task in tasks
            if task.id not in known and task.id not in self.crawls and not self.queue.tasks[task.id].outcome
        )
        self.left_due = len(tasks)
