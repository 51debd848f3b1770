"""Runs the pipelines, and knows when a blog's items are through them."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from blogspider.errors import BlogspiderError
from blogspider.extensions.backend import Backend
from blogspider.items import Item, PostItem, blog_url_of
from blogspider.model.urls import url_key

closing = object()  # A signal: the last moment at which items reach the pipelines.
QUIET_SECONDS = 1


@dataclass
class Delivery:
    """The items of one blog, on their way through the pipelines."""

    expected: int
    under_way: int = 0
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    async def completed(self) -> None:
        """Items that a spider middleware has filtered out never come, so silence counts as the end too."""
        while self.under_way or self.expected > 0:
            self.changed.clear()
            before = (self.expected, self.under_way)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.changed.wait(), QUIET_SECONDS)
            for _ in range(10):  # A stalled event loop is not silence.
                await asyncio.sleep(0)
            if before == (self.expected, 0) and not self.under_way:
                return


class ItemProcessor(ItemPipelineManager):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.deliveries: dict[str | None, Delivery] = {}

    @contextmanager
    def expecting(self, items: Sequence[Item]) -> Iterator[Delivery]:
        """For the items of one blog."""
        url = blog_url_of(items[0])
        self.deliveries[url] = Delivery(len(items))
        try:
            yield self.deliveries[url]
        finally:
            del self.deliveries[url]

    async def deliver(self, items: Sequence[Item]) -> None:
        """For items that come from no callback."""
        assert self.crawler
        scraper, waiting = self.crawler.engine.scraper, iter(items)

        async def pass_on() -> None:
            for item in waiting:
                await scraper.start_itemproc_async(item, response=None)

        await asyncio.gather(*(pass_on() for _ in range(scraper.concurrent_items)))

    async def process_item_async(self, item: Any) -> Any:
        assert self.crawler
        backend = Backend.of(self.crawler)
        delivery = self.deliveries.get(blog_url_of(item)) or Delivery(0)
        delivery.expected -= 1
        delivery.under_way += 1
        try:
            return await self._process(item, backend)
        except BlogspiderError as error:
            backend.fail(error)  # Scrapy would log it and carry on without the item.
            return item
        finally:
            delivery.under_way -= 1
            if not delivery.under_way:
                delivery.changed.set()

    async def close_spider_async(self) -> None:
        assert self.crawler
        await self.crawler.signals.send_catch_log_async(closing)
        await super().close_spider_async()
        await Backend.of(self.crawler).settle()

    async def _process(self, item: Any, backend: Backend) -> Any:
        try:
            return await super().process_item_async(item)
        except DropItem:
            if isinstance(item, PostItem):  # Any other exception leaves the indexed post as it is.
                ledger = await backend.ledger(item.blog_url)
                await backend.ledgers.delete(ledger, "posts", [ledger.id_of(item.key or url_key(item.url))])
            raise
        except Exception:
            backend.crawler.stats.inc_value("blogspider/item_errors")
            raise
