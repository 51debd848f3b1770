"""The engine and the worker processes, which spiders, the scheduler and the pipelines share."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from blogspider.config import Config, read_settings
from blogspider.crawl.limits import Limits
from blogspider.engine import open_store
from blogspider.errors import BlogspiderError
from blogspider.index.async_store import AsyncStore
from blogspider.index.bulk import Rejection
from blogspider.index.ledger import Ledger, Ledgers
from blogspider.index.store import Store
from blogspider.terminal import printable
from blogspider.workers import ProcessPool

logger = logging.getLogger(__name__)
THREADS = 160  # Name lookups share them with the engine's calls, and dead hosts must not fill them.


class Backend:
    """Each part starts when it is first needed, so `scrapy shell` starts neither."""

    indices: AsyncStore
    ledgers: Ledgers

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.error: BlogspiderError | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._rejected: set[str] = set()
        self._chores: list[asyncio.Task[None]] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        backend = cls(crawler)
        crawler.signals.connect(backend.spider_closed, signals.spider_closed)
        return backend

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        backend = crawler.get_extension(cls)
        assert backend, "The Backend extension must stay enabled."
        return backend

    @cached_property
    def workers(self) -> ProcessPool:
        return ProcessPool(read_settings(Limits, "BLOGSPIDER_CRAWL_").processes)

    @property
    def is_connected(self) -> bool:
        return hasattr(self, "indices")

    async def connect(self, reach: Callable[[], Store] | None = None) -> None:
        """The first call decides which store is used."""
        if self._connecting is None:
            self._connecting = asyncio.create_task(self._connect(reach or _default_store))
        await asyncio.shield(self._connecting)

    async def ledger(self, blog_url: str) -> Ledger:
        if not self.is_connected:
            await self.connect()
        return await self.ledgers.open(blog_url)

    def fail(self, error: BlogspiderError) -> None:
        """End the crawl: every blog needs the engine and the disk."""
        if self.error is None:
            self.error = error
            if self.is_connected:
                self.indices.fail(error)
            if self.crawler.engine.spider:
                self._chores.append(
                    asyncio.create_task(self.crawler.engine.close_spider_async(reason="error"))
                )

    async def settle(self) -> None:
        if self.is_connected and not self.error:
            try:
                await self.ledgers.settle_all()
                await self.indices.flush()
            except BlogspiderError as error:
                self.error = error
            for name, count in self.ledgers.counts.items():
                self.crawler.stats.set_value(f"blogspider/{name}", count)

    async def spider_closed(self) -> None:
        if self.is_connected:
            self._flushing.cancel()
        if "workers" in vars(self):
            await asyncio.to_thread(self.workers.close)

    async def _connect(self, reach: Callable[[], Store]) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        indices = AsyncStore(await asyncio.to_thread(reach), self._note_rejection)
        await indices.make_searchable("posts", "links")
        self.indices, self.ledgers = indices, Ledgers(indices)
        self._flushing = asyncio.create_task(self._keep_flushing())

    async def _keep_flushing(self) -> None:
        try:
            await self.indices.keep_flushing()
        except BlogspiderError as error:
            self.fail(error)

    def _note_rejection(self, rejection: Rejection) -> None:
        self.ledgers.note_rejected(rejection.action)
        self._rejected.add(rejection.action.id)
        self.crawler.stats.set_value("blogspider/rejected", len(self._rejected))
        logger.warning(
            "A document for %s was rejected. %s", rejection.action.target, printable(rejection.reason)
        )


def _default_store() -> Store:
    return open_store(Config.from_env(), write=True)
