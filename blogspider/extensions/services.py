"""The storage and the worker processes, which spiders and pipelines share."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
    suppress,
)
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from blogspider import repository
from blogspider.config import Config, read_settings
from blogspider.crawl import removal
from blogspider.crawl.commit import Draft
from blogspider.crawl.exclusions import Exclusions, read_exclusions
from blogspider.crawl.limits import Limits
from blogspider.crawl.locks import items_lease
from blogspider.crawl.storage import Storage
from blogspider.engine import open_store
from blogspider.errors import BlogspiderError
from blogspider.events import Stage, tell
from blogspider.index.async_store import AsyncStore
from blogspider.index.bulk import Rejection
from blogspider.index.lease import LeaseTaken
from blogspider.index.store import Store
from blogspider.model.urls import url_key
from blogspider.repository.to_do import ToDoList
from blogspider.terminal import printable
from blogspider.workers import ProcessPool

logger = logging.getLogger(__name__)
THREADS = 160  # Name lookups share them with the engine's calls, and dead hosts must not fill them.
Lease = Callable[[Store], AbstractContextManager[None]]


class Services:
    """Each starts when it is first needed, so `scrapy shell` starts neither."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.error: BlogspiderError | None = None  # What ended the crawl.
        self.drafts: dict[str, Draft] = {}  # By blog key.
        self._storage: Storage | None = None
        self._opening = asyncio.Lock()
        self._opened = AsyncExitStack()
        self.rejected: dict[str, str] = {}  # The index of each document that the engine rejected, by its id.
        self._closing: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        services = cls(crawler)
        crawler.signals.connect(services.spider_closed, signals.spider_closed)
        return services

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        services = crawler.get_extension(cls)
        assert services, "The Services extension must stay enabled."
        return services

    @cached_property
    def pool(self) -> ProcessPool:
        return ProcessPool(read_settings(Limits, "BLOGSPIDER_CRAWL_").processes)

    async def storage(self, lease: Lease = items_lease, *, creates_indices: bool = True) -> Storage:
        """The first call opens it, under that lease."""
        if self._storage is None:
            async with self._opening:
                if self.error:
                    raise self.error
                opening = self._live_storage(lease, creates_indices)
                self._storage = self._storage or await self._opened.enter_async_context(opening)
        return self._storage

    def use_staging(self, staging: Store, folder: Path, exclusions: Exclusions) -> Storage:
        """For a rebuild, which has its own lease."""
        self._storage = Storage(self._indices(staging), folder, exclusions)
        return self._storage

    def draft_of(self, blog_url: str) -> Draft:
        key = url_key(blog_url)
        return self.drafts.get(key) or self.drafts.setdefault(key, Draft(blog_url))

    def count(self, name: str) -> None:
        self.crawler.stats.inc_value(f"blogspider/{name}")

    @contextmanager
    def ending_the_crawl_on_error(self) -> Iterator[None]:
        """For work that every blog depends on, such as using the engine and the disk."""
        try:
            yield
        except Exception as error:
            self._fail(error)

    async def close_storage(self) -> None:
        with self.ending_the_crawl_on_error():
            async with self._opened:
                if self._storage and not self.error:
                    await self._storage.indices.flush()
        for name, number in self._storage.counts.items() if self._storage else ():
            self.crawler.stats.set_value(f"blogspider/{name}", number)

    async def spider_closed(self) -> None:
        if "pool" in vars(self):
            await asyncio.to_thread(self.pool.close)

    @asynccontextmanager
    async def _live_storage(self, lease: Lease, creates_indices: bool) -> AsyncIterator[Storage]:
        """The user's removals are watched for, and carried out before and after."""
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        config, _ = Config.from_env(), self.pool  # The workers load while we connect.
        folder = repository.folder(config)
        indices = self._indices(await asyncio.to_thread(open_store, config, write=creates_indices))
        with ExitStack() as stack:
            for attempt in count():
                with suppress(LeaseTaken):
                    await asyncio.to_thread(stack.enter_context, lease(indices.store))
                    break
                if not attempt:
                    tell(Stage("waiting"))
                await asyncio.sleep(1)
            to_do = stack.enter_context(ToDoList(folder))
            await indices.ask(removal.carry_out, to_do)
            await indices.ask(removal.before_writing, to_do)
            await indices.make_searchable("blogs", "posts", "links", "pages")
            storage = Storage(indices, folder, await indices.ask(read_exclusions))
            stack.callback(asyncio.create_task(_watch_verdicts(storage)).cancel)
            yield storage
            if not self.error:
                await indices.ask(removal.carry_out, to_do)

    def _indices(self, store: Store) -> AsyncStore:
        indices = AsyncStore(store, self._note_rejection, self._fail)
        self._opened.callback(indices.close)
        return indices

    def _fail(self, error: Exception) -> None:
        if self.error is None:
            if not isinstance(error, BlogspiderError):
                logger.error("A fault in blogspider ends the crawl.", exc_info=error)
                error = BlogspiderError(f"The crawl ended at a fault in blogspider: {error!r}")
            self.error = error
            if not is_closing(self.crawler):
                self._closing = asyncio.create_task(self.crawler.engine.close_spider_async(reason="error"))

    def _note_rejection(self, rejection: Rejection) -> None:
        self.rejected[rejection.action.id] = rejection.action.target
        self.crawler.stats.set_value("blogspider/rejected", len(self.rejected))
        logger.warning(
            "A document for %s was rejected. %s", rejection.action.target, printable(rejection.reason)
        )


def is_closing(crawler: Crawler) -> bool:
    """Scrapy has no signal for the moment at which it starts to close a spider."""
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


async def _watch_verdicts(storage: Storage) -> None:
    while True:
        await asyncio.sleep(removal.HEEDED_EVERY_SECONDS)
        with suppress(BlogspiderError):  # If it lasts, a write will say so.
            await storage.heed_removals()
