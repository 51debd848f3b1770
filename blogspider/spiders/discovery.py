"""The spiders of `blogspider discover`. They have no names, since that command decides what they do."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace
from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.signals import scheduler_empty
from twisted.python.failure import Failure

from blogspider import directories
from blogspider.crawl import summary
from blogspider.crawl.conclusion import state_before
from blogspider.crawl.job import Job, Mode, Task
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.queue.seeding import jobs_for, seeds_in_answer
from blogspider.errors import BadInput
from blogspider.events import Unread, record
from blogspider.extensions.services import is_closing
from blogspider.index.blogs import read_blogs
from blogspider.model import clock
from blogspider.model.answers import failure_in
from blogspider.model.problems import FetchFailed
from blogspider.model.urls import operator_of
from blogspider.responses import as_failure, as_fetched
from blogspider.seeds import Seeds
from blogspider.spiders.blogs import BlogsSpider
from blogspider.terminal import counted

DISK_CHECK_SECONDS = 5


class ListsSpider(Spider):
    """Fetches lists of blogs."""

    custom_settings = {"HTTPERROR_ALLOW_ALL": True, "DOWNLOAD_TIMEOUT": 120}  # noqa: RUF012

    def __init__(self, urls: Sequence[str]) -> None:
        super().__init__("lists")
        self.urls = urls
        self.lists: dict[str, Seeds] = {}
        self.problems: list[str] = []

    async def start(self) -> AsyncIterator[Request]:
        for url in self.urls:
            yield Request(url, errback=self.parse_failure, cb_kwargs={"url": url}, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> None:
        url, answer = kwargs["url"], as_fetched(response)
        if answer.status != 200:
            failure = failure_in(answer, conditional=False) or FetchFailed(
                "not_found", f"HTTP {answer.status}"
            )
            self._note(url, failure)
            return
        try:
            self.lists[url] = seeds_in_answer(answer)
        except BadInput as error:
            self.problems.append(str(error))
            record(Unread(url, str(error), "not_a_list"))

    def parse_failure(self, failure: Failure) -> None:
        url = failure.request.cb_kwargs["url"]  # type: ignore[attr-defined]
        self._note(url, as_failure(failure.value or Exception()))

    def _note(self, url: str, failure: FetchFailed) -> None:
        self.problems.append(problem := f"The list {url} {failure}.")
        record(Unread(url, problem, failure.reason))


class Budget(NamedTuple):
    ends_at: float  # By time.monotonic().
    bytes_left: Callable[[], float]  # It may block.


class DiscoverySpider(BlogsSpider):
    """Visits blogs that are not the user's own seeds, and follows no links."""

    name = None  # type: ignore[assignment]

    def __init__(
        self, *, kind: Literal["listed", "linked", "fitting"], budget: Budget | None, **kwargs: Any
    ) -> None:
        """Fitting blogs are read in depth, and the others get the first pass."""
        self.name, self._kind, self._budget = "discovery", kind, budget
        self._ends_at = budget.ends_at if budget else math.inf
        self._keeping: asyncio.Task[None] | None = None
        super().__init__(depth=0, **kwargs)

    def check_arguments(self, limits: Limits, share: Share) -> None:
        """No tasks are stored: the blogs' own states tell the next run where to go on."""
        super().check_arguments(limits, share)

    def seed_jobs(self, template: Job) -> list[Job]:
        mode = Mode.FULL if self._kind == "fitting" else Mode.FIRST_PASS
        jobs = jobs_for(self.seeds, replace(template, mode=mode, depth=int(self._kind == "linked")))
        # Blogs that share a pause take longest, so they start at once.
        sharing = Counter(operator_of(job.url) for job in jobs)
        return [replace(job, votes=job.votes or int(sharing[operator_of(job.url)] > 1)) for job in jobs]

    async def first_tasks(self) -> AsyncIterator[Task]:
        async for task in super().first_tasks():
            yield task
        if self._budget:
            self._keeping = asyncio.create_task(self._keep_within(self._budget))
        if self._budget and self._kind != "fitting":
            self.crawler.signals.connect(self._on_waiting, scheduler_empty)

    def _on_waiting(self) -> None:
        """There is room in the downloader, so all that is left waits for some operator's pause."""
        self._ends_at = min(self._ends_at, time.monotonic() + directories.GRACE_SECONDS)
        self.crawler.signals.disconnect(self._on_waiting, scheduler_empty)

    async def _keep_within(self, budget: Budget) -> None:
        while (room := await asyncio.to_thread(budget.bytes_left)) > 0 and time.monotonic() < self._ends_at:
            await asyncio.sleep(min(DISK_CHECK_SECONDS, self._ends_at - time.monotonic()))
        if self._kind == "listed" and not is_closing(self.crawler):
            with self.services.ending_the_crawl_on_error():
                await self._leave_due(
                    int(min(max(0, room) // directories.BYTES_A_BLOG, len(self.seeds.urls)))
                )
        await self.crawler.engine.close_spider_async(reason="closespider_budget")

    async def _leave_due(self, most: int) -> None:
        """So that a refresh takes up the blogs that were not reached."""
        waiting = [task for task in self.queue.tasks.values() if not task.outcome][:most]
        known = await self.storage.indices.ask(read_blogs, [task.id for task in waiting])
        await self.storage.store(
            replace(state_before(task, task.job.url, None), fallbacks=task.job.fallbacks).begun(clock.now())
            for task in waiting
            if task.id not in known and task.id not in self.crawls and not self.queue.tasks[task.id].outcome
        )

    def closed(self, reason: str) -> None:
        self.completed |= reason == "closespider_budget"
        if self._keeping and reason != "closespider_budget":
            self._keeping.cancel()
        super().closed(reason)

    def summary(self) -> list[str]:
        outcomes, stats = self.queue.outcomes(linked=self._kind == "linked"), self.crawler.stats.get_stats()
        posts = [outcome.posts for outcome in outcomes if outcome.kind == "blog"]
        blogs = f"{counted(len(posts), 'blog')} with {counted(sum(posts), 'post')}"
        sites = counted(len(outcomes), f"{self._kind} site")
        head = f"Read in depth: {blogs}." if self._kind == "fitting" else f"Found {blogs} among {sites}."
        # Any directory has dead entries, so they are named only if there is nothing else.
        shown = [] if posts or self._kind == "linked" else outcomes
        return [head, *summary.details(stats, shown, self.run.limits, self.max_posts)]
