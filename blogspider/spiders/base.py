"""What the `blogs` and `feeds` spiders share: they carry out what each blog's crawl asks for."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, cast

from scrapy import Request, Spider
from scrapy import signals as scrapy_signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from twisted.python.failure import Failure

from blogspider import events, signals
from blogspider.config import read_settings
from blogspider.crawl import summary
from blogspider.crawl.blog_crawl import BlogCrawl
from blogspider.crawl.commit import CommitItem, Receipt
from blogspider.crawl.job import Task
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.locks import crawl_lease
from blogspider.crawl.plans import Commit, Compute, Download, Query, Reply
from blogspider.crawl.queue.seeding import opening_of
from blogspider.crawl.queue.task_queue import TaskQueue
from blogspider.crawl.storage import Storage
from blogspider.crawl.turn import Run
from blogspider.errors import BlogspiderError
from blogspider.exporters import FinishedPosts
from blogspider.extensions.services import Services
from blogspider.extract.limits import MAX_XML_BYTES
from blogspider.index.documents import POST_FIELDS
from blogspider.items import Item
from blogspider.model import clock
from blogspider.model.addresses import with_ascii_host
from blogspider.model.platforms import operator_by_generator
from blogspider.model.problems import FetchFailed
from blogspider.responses import as_reply
from blogspider.scheduler import Scheduler, priority_of
from blogspider.terminal import printable, say

Output = AsyncIterator[Request | Item | CommitItem]
REFUSED = "about:invalid"  # The guard refuses it, as it does any bad address, so its errback runs.
MORE_TASKS_SECONDS = 900  # A crawl that is not idle by then looks for more tasks all the same.


@dataclass
class Downloading:
    """The downloads that one task waits for."""

    task: Task
    downloads: Sequence[Download]
    replies: dict[int, Reply] = field(default_factory=dict)


class TaskSpider(Spider):  # Not an ABC: with one, Scrapy's feed exports fail on `__provides__`.
    custom_settings = {"HTTPERROR_ALLOW_ALL": True}  # noqa: RUF012 (Scrapy's own declaration)
    creates_indices = True
    storage: Storage
    run: Run
    queue: TaskQueue  # No property: feed exports read all of a spider's attributes before it starts.

    def __init__(self, *, worker: str | None = None, **limits: Any) -> None:
        super().__init__()
        self.completed = False
        self.crawls: dict[str, BlogCrawl] = {}  # By task id, during a turn.
        self.awaited: dict[str, Downloading | CommitItem] = {}  # What each task that is under way waits for.
        self.queue_opened = asyncio.Event()
        self._worker = worker
        # Scrapyd passes arguments of its own, such as _job.
        self._limits = {name: value for name, value in limits.items() if not name.startswith("_")}
        self._looking: asyncio.Task[None] | None = None
        self._look_at = time.monotonic() + MORE_TASKS_SECONDS

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """`-O FILE` writes posts, with the fields that a reader wants."""
        super().update_settings(settings)
        defaults = {
            "item_filter": FinishedPosts,
            "fields": settings.getlist("FEED_EXPORT_FIELDS") or POST_FIELDS,
        }
        feeds = {uri: defaults | options for uri, options in settings.getdict("FEEDS").items()}
        settings.set("FEEDS", feeds, SETTINGS_PRIORITIES["cmdline"] + 1)  # Above -O, or Scrapy resets it.

    def check_arguments(self, limits: Limits, share: Share) -> str | None:
        """Before an engine is started. Returns the name under which the tasks are stored, if they are."""
        return None

    def first_tasks(self) -> AsyncIterator[Task]:
        raise NotImplementedError

    async def more_tasks(self, *, is_idle: bool) -> list[Task]:
        """The crawl ends when it is idle and there are none."""
        return []

    def summary(self) -> list[str]:
        raise NotImplementedError

    async def start(self) -> Output:
        with self.services.ending_the_crawl_on_error():
            await self._open()
            events.record(events.Stage("crawling"))
            async for task in self.first_tasks():
                yield self._opening(task)
            self.crawler.signals.connect(self._on_idle, scrapy_signals.spider_idle)

    def parse_answer(self, response: Response, batch: Downloading, position: int) -> Output:
        return self._receive(batch, {position: as_reply(response, batch.downloads[position], response.meta)})

    def parse_failure(self, failure: Failure) -> Output:
        request: Request = failure.request  # type: ignore[attr-defined]
        batch, position = request.cb_kwargs["batch"], request.cb_kwargs["position"]
        return self._receive(
            batch, {position: as_reply(failure.value, batch.downloads[position], request.meta)}
        )

    def closed(self, reason: str) -> None:
        if self.queue_opened.is_set():
            for event in summary.as_events(self.crawler.stats.get_stats(), self.queue):
                events.record(event)
        if self.completed and not self.services.error:
            say("\n".join(map(printable, self.summary())))

    @cached_property
    def services(self) -> Services:
        return Services.of(self.crawler)

    @cached_property
    def scheduler(self) -> Scheduler:
        return cast(Scheduler, self.crawler.engine.scheduler)

    async def _open(self) -> None:
        share, scheduler = Share.parse(self._worker), self.scheduler
        limits = read_settings(Limits, "BLOGSPIDER_CRAWL_").overridden(**self._limits)
        self.max_posts = limits.max_posts if self._limits.get("max_posts") is not None else None
        run_name = self.check_arguments(limits, share)
        lease = partial(crawl_lease, share=share)
        storage = self.storage = await self.services.storage(lease, creates_indices=self.creates_indices)
        self.queue = TaskQueue(run_name, share, limits.max_new_blogs, storage.indices.add_afterwards)
        self.run = Run(
            clock.now_iso(),
            limits,
            share,
            storage.repository,
            storage.exclusions,
            self.queue.claim,
            self.services.count,
            scheduler.is_paced,
            2 * scheduler.host_width,
        )
        scheduler.places = limits.blogs_at_once
        self.crawler.signals.connect(self._on_committed, signals.committed)
        self.crawler.signals.connect(self._on_closing, signals.closing)
        self.queue_opened.set()

    def _opening(self, task: Task) -> Request:
        batch = self.awaited[task.id] = Downloading(task, [opening_of(task)])
        return self._request(batch, 0, priority_of(task, is_open=False), task.private, opens=task)

    def _request(
        self, batch: Downloading, position: int, priority: int, private: Iterable[str], **meta: Any
    ) -> Request:
        download = batch.downloads[position]
        meta |= {"given": batch.task.job.given, "private": list(private), "may_follow": download.may_follow}
        meta["platform"] = operator_by_generator(batch.task.generator)
        if download.is_sitemap:
            meta["download_maxsize"] = MAX_XML_BYTES
        request = partial(
            Request,
            callback=self.parse_answer,
            errback=self.parse_failure,
            headers=download.validators,
            priority=priority,
            meta=meta,
            cb_kwargs={"batch": batch, "position": position},
            dont_filter=True,  # Each blog's frontier knows what it has seen.
        )
        try:
            return request(with_ascii_host(download.url))
        except ValueError:
            return request(REFUSED)

    async def _receive(self, batch: Downloading, replies: dict[int, Reply]) -> Output:
        """The last reply of a batch takes its crawl further."""
        task, batch.replies = batch.task, replies | batch.replies
        if len(batch.replies) < len(batch.downloads) or self.awaited.get(task.id) is not batch:
            return
        del self.awaited[task.id]
        answer: list[Reply] | None = [reply for _, reply in sorted(batch.replies.items())]
        if task.id not in self.crawls:
            self.crawls[task.id], answer = BlogCrawl(task, self.run, clock.now(), batch.replies[0]), None
        async for output in self._advance(self.crawls[task.id], answer):
            yield output

    async def _advance(self, crawl: BlogCrawl, answer: object) -> Output:
        """Until it needs Scrapy: for downloads, for its items, or for its next turn."""
        with self.services.ending_the_crawl_on_error():
            while not self.services.error:
                writes, requests = crawl.advance(clock.now(), answer)
                if error := await self._attempt(self.storage.store(writes)):
                    answer = error
                    continue
                match requests:
                    case Query(call):
                        answer = await self._attempt(call(self.storage))
                    case Commit(items, closing):
                        self.awaited[crawl.task.id] = closing
                        for item in items:
                            yield item
                        yield closing
                        return
                    case [Compute(), *_]:
                        answer = await asyncio.gather(*map(self._compute, cast(list[Compute], requests)))
                    case None:
                        for task in self._end_turn(crawl):
                            yield self._opening(task)
                        return
                    case _:
                        batch = self.awaited[crawl.task.id] = Downloading(
                            crawl.task, cast(list[Download], requests)
                        )
                        for position in range(len(requests)):
                            yield self._request(
                                batch, position, priority_of(crawl.task, is_open=True), crawl.turn.private
                            )
                        return

    def _compute(self, work: Compute) -> Awaitable[object]:
        return self._attempt(self.services.pool.call(work.seconds, work.function, *work.arguments))

    async def _attempt(self, work: Awaitable[object]) -> object:
        """Its result, or its error if that may concern one blog alone."""
        try:
            return await work
        except BlogspiderError:
            raise
        except Exception as error:
            return error

    def _end_turn(self, crawl: BlogCrawl) -> list[Task]:
        del self.crawls[crawl.task.id]
        self.scheduler.holding_places.discard(crawl.task.id)
        if time.monotonic() > self._look_at:
            self._look_for_tasks(is_idle=False)
        return self.queue.add(crawl.follow_ups) + self.queue.update(crawl.task)

    async def _on_committed(self, item: CommitItem, receipt: Receipt) -> None:
        if self.awaited.pop(item.task_id, None):
            await self._outside_a_callback(self._advance(self.crawls[item.task_id], receipt))

    def _on_idle(self) -> None:
        """What is still awaited was dropped by some component. Open turns go first: they hold places."""
        for id in list(self.crawls or self.awaited):
            self.crawler.engine.crawl(
                Request(REFUSED, errback=partial(self._replace_lost, id), dont_filter=True)
            )
        if not self.awaited:
            self._look_for_tasks(is_idle=True)
        raise DontCloseSpider

    async def _replace_lost(self, task_id: str, failure: Failure) -> Output:
        if isinstance(lost := self.awaited[task_id], CommitItem):
            yield replace(lost, failure="A spider middleware failed, or dropped the item that closes a blog.")
        else:
            async for output in self._receive(lost, _all_failed(lost, "filtered")):
                yield output

    async def _on_closing(self) -> None:
        """When the crawl is stopped early, callbacks no longer run, but what was fetched is still indexed."""
        if self._looking and not self.completed:
            self._looking.cancel()
        batches = [batch for id in self.crawls if isinstance(batch := self.awaited.get(id), Downloading)]
        if batches and not self.services.error:
            events.tell(events.Stage("stopping"))
            outputs = (self._receive(batch, _all_failed(batch, "interrupted")) for batch in batches)
            await asyncio.gather(*map(self._outside_a_callback, outputs))

    async def _outside_a_callback(self, outputs: Output) -> None:
        async for output in outputs:
            if isinstance(output, Request):
                self.crawler.engine.crawl(output)
            else:
                await self.crawler.engine.scraper.start_itemproc_async(output, response=None)

    def _look_for_tasks(self, *, is_idle: bool) -> None:
        async def look() -> None:
            with self.services.ending_the_crawl_on_error():
                for task in (tasks := await self.more_tasks(is_idle=is_idle)):
                    self.crawler.engine.crawl(self._opening(task))
                if is_idle and not tasks:
                    self.completed = True
                    await self.crawler.engine.close_spider_async(reason="finished")

        if self._looking is None or self._looking.done():
            self._looking, self._look_at = asyncio.create_task(look()), time.monotonic() + MORE_TASKS_SECONDS


def _all_failed(batch: Downloading, reason: str) -> dict[int, Reply]:
    return dict.fromkeys(range(len(batch.downloads)), Reply(FetchFailed(reason)))
