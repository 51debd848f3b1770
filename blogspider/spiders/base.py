"""What both spiders do around their work: take the lease, start the workers, report, and stop cleanly."""

import asyncio
import sys
from abc import abstractmethod
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any

from scrapy import Spider
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from blogspider.config import Config, read_settings
from blogspider.crawl.exclusion import crawl_lease
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.report import Progress
from blogspider.crawl.session import Session
from blogspider.crawl.workers import Workers
from blogspider.errors import BlogspiderError
from blogspider.index import lease
from blogspider.index.documents import POST_FIELDS
from blogspider.index.store import Store
from blogspider.items import PostItem


class SessionSpider(Spider):  # Not an ABC: with one, Scrapy's feed exports fail on `__provides__`.
    """Each blog is crawled by a coroutine of its own, so `start` yields no requests; it waits for those."""

    session: Session

    def __init__(self, *, worker: str | None = None, **limits: Any) -> None:
        super().__init__()
        self.error: BlogspiderError | None = None
        self.completed = False
        self._worker = worker
        self._limits = limits
        self._job: asyncio.Task[None] | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """`-O FILE` writes posts, with the fields that a reader wants."""
        super().update_settings(settings)
        defaults = {
            "item_classes": [PostItem],
            "fields": settings.getlist("FEED_EXPORT_FIELDS") or POST_FIELDS,
        }
        feeds = {uri: defaults | options for uri, options in settings.getdict("FEEDS").items()}
        settings.set("FEEDS", feeds, SETTINGS_PRIORITIES["cmdline"] + 1)  # Or -O is merged over it again.

    @abstractmethod
    def open(self, config: Config) -> Store:
        """Check the arguments and reach the engine. It may block."""

    @abstractmethod
    async def work(self) -> None: ...

    @abstractmethod
    def blogs_done(self) -> tuple[int, int]:
        """How many blogs are finished, out of how many."""

    @abstractmethod
    def summary(self) -> list[str]: ...

    async def start(self) -> AsyncIterator[Any]:
        self._job = asyncio.create_task(self._run())
        await asyncio.wait([self._job])  # Cancelling this leaves the job for wind_down.
        if not self._job.cancelled():
            self._job.result()
        if self.error:
            raise CloseSpider("error")
        return
        yield

    async def wind_down(self) -> None:
        if self._job and not self._job.done():
            print(
                "Stopping: indexing what was fetched. The same command continues from here.", file=sys.stderr
            )
            self._job.cancel()
            await asyncio.wait([self._job])

    async def closed(self, reason: str) -> None:
        await self.wind_down()

    async def _run(self) -> None:
        try:
            async with AsyncExitStack() as stack:
                await self._open_session(stack)
                stack.push_async_callback(self.session.writer.flush)
                async with asyncio.TaskGroup() as group:
                    progress = Progress(self.crawler.stats, self.blogs_done)
                    chores = [
                        group.create_task(c) for c in (self.session.writer.keep_flushing(), progress.show())
                    ]
                    await self.work()
                    for chore in chores:
                        chore.cancel()
            self.completed = True
        except* BlogspiderError as errors:
            self.error = _first(errors)
        if self.completed:
            print(*self.summary(), sep="\n", file=sys.stderr)

    async def _open_session(self, stack: AsyncExitStack) -> None:
        config, share = Config.from_env(), Share.parse(self._worker)
        limits = read_settings(Limits, "BLOGSPIDER_CRAWL_").overridden(**self._limits)
        # Name lookups share this pool with the engine's calls, and dead hosts must not fill it.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * limits.blogs_at_once + 8))
        workers = await stack.enter_async_context(Workers(limits.processes))  # They load while we connect.
        store = await asyncio.to_thread(self.open, config)
        told = False
        while True:
            try:
                await asyncio.to_thread(stack.enter_context, crawl_lease(store, share))
                break
            except lease.LeaseTaken:
                if not told:
                    print("Waiting for another crawl or reindex to end.", file=sys.stderr)
                told = True
                await asyncio.sleep(1)
        self.session = Session(self.crawler, config, store, workers, limits, share)
        await self.session.open()


def _first(errors: BaseExceptionGroup[BlogspiderError]) -> BlogspiderError:
    error = errors.exceptions[0]
    return _first(error) if isinstance(error, BaseExceptionGroup) else error
