"""What the blogs of one crawl share."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from scrapy.crawler import Crawler

from blogspider import repository
from blogspider.config import Config
from blogspider.crawl.claims import Claims
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.workers import Workers
from blogspider.crawl.writer import Writer
from blogspider.fetch.fetcher import Fetcher
from blogspider.index.bulk import Rejection, doc_id, patch
from blogspider.index.lookup import HAS_POSTS, is_removed
from blogspider.index.store import Store
from blogspider.model.clock import now_iso
from blogspider.model.records import Json
from blogspider.model.urls import operator_of
from blogspider.terminal import printable, printable_lines

T = TypeVar("T")
logger = logging.getLogger(__name__)
BLOGS_PER_OPERATOR = 8  # They share one rate limit, so more would only keep other blogs waiting.
BACKLOG_BYTES = 32_000_000


class Session:
    def __init__(
        self, crawler: Crawler, config: Config, store: Store, workers: Workers, limits: Limits, share: Share
    ) -> None:
        self.crawler = crawler
        self.store = store
        self.workers = workers
        self.limits = limits
        self.share = share
        self.repository = repository.folder(config)
        self.started_at = now_iso()
        self.writer = Writer(store, self._note_rejection)
        self.fetcher = Fetcher(crawler, lambda: workers.backlog_bytes > BACKLOG_BYTES)
        self.finished: set[str] = set()  # Keys of the blogs that this crawl has taken on.
        self.claims = Claims()
        self.site_locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._loaded: set[str] = set()
        self._places = asyncio.Semaphore(limits.blogs_at_once)
        self._operator_places: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(BLOGS_PER_OPERATOR)
        )

    async def open(self) -> None:
        await self.ask(lambda: self.store.refresh("blogs", "posts", "links", "pages", "tasks"))
        has_path = {"regexp": {"key": ".*[/?].*"}}
        claiming = [HAS_POSTS, {"term": {"state": "removed"}}]
        query = {"bool": {"filter": has_path, "should": claiming, "minimum_should_match": 1}}
        self.claims = Claims(blog["key"] for blog in await self.scan("blogs", query, ["key"]))

    async def ask(self, read: Callable[[], T]) -> T:
        """Talk to the engine off the event loop, waiting for it if it is away."""
        return await asyncio.to_thread(self.store.patiently, read)

    async def scan(self, index: str, query: Json, fields: list[str] | None = None) -> list[Json]:
        return await self.ask(lambda: [hit["_source"] for hit in self.store.scan(index, query, fields)])

    async def get(self, index: str, *key: str) -> Json | None:
        return await self.ask(lambda: self.store.get(index, doc_id(*key)))

    async def is_removed(self, blog_key: str) -> bool:
        return await self.ask(lambda: is_removed(self.store, blog_key))

    async def pages_of(self, blog_key: str) -> list[Json]:
        if blog_key in self._loaded:  # This crawl has written some, which a search does not see yet.
            await self.writer.flush()
            await self.ask(lambda: self.store.refresh("pages"))
        self._loaded.add(blog_key)
        return await self.scan("pages", {"term": {"blog": blog_key}})

    async def discard(self, blog_key: str, fields: Json) -> None:
        """Delete all that is indexed for a blog, and leave `fields` on its document to say why."""
        await self.writer.flush()
        for index in ("posts", "links", "pages"):
            await self.ask(partial(self.store.delete_matching, index, {"term": {"blog": blog_key}}))
        await self.writer.commit(patch("blogs", doc_id(blog_key), fields))

    @asynccontextmanager
    async def place(self, url: str) -> AsyncIterator[None]:
        """Room for one more blog to be crawled."""
        async with self._operator_places[operator_of(url)], self._places:
            yield

    async def emit(self, item: Json) -> None:
        """Send an item through the pipelines. Unlike yielding it, this keeps the order and waits."""
        scraper = self.crawler.engine.scraper
        await scraper.start_itemproc_async(item, response=None)
        # A closing scraper waits for its items, but Scrapy wakes it only after a response's.
        if (slot := scraper.slot) and slot.closing and not slot.closing.called and slot.is_idle():
            assert self.crawler.spider
            slot.closing.callback(self.crawler.spider)

    def count(self, name: str, amount: int = 1) -> None:
        self.crawler.stats.inc_value(f"blogspider/{name}", amount)

    def note_problem(self, url: str, reason: str, detail: object = "") -> None:
        self.count(f"problems/{reason}")
        logger.info("%s: %s %s", reason, printable(url[:200]), printable_lines(str(detail)))

    def _note_rejection(self, rejection: Rejection) -> None:
        self.count("rejected")
        logger.warning(
            "A document for %s was rejected. %s", rejection.action.target, printable(rejection.reason)
        )
