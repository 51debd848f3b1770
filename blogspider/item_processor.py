"""Runs the pipelines, and accounts for each of a blog's items: indexed, dropped or failed."""

from typing import Any

from scrapy.exceptions import DropItem
from scrapy.extensions.corestats import CoreStats
from scrapy.pipelines import ItemPipelineManager
from scrapy.signals import item_scraped

from blogspider import signals
from blogspider.crawl.commit import CommitItem
from blogspider.errors import BlogspiderError
from blogspider.extensions.services import Services
from blogspider.index import bulk
from blogspider.items import BlogItem, Item, PostItem
from blogspider.model.urls import url_key
from blogspider.pipelines import IndexPipeline


class ItemProcessor(ItemPipelineManager):
    async def open_spider_async(self) -> None:
        assert self.crawler
        self._services = Services.of(self.crawler)
        # Each handler of this signal costs a task for every item, so we keep Scrapy's count ourselves.
        if core_stats := self.crawler.get_extension(CoreStats):
            self.crawler.signals.disconnect(core_stats.item_scraped, item_scraped)
        await super().open_spider_async()

    async def process_item_async(self, item: Any) -> Any:
        assert self.crawler
        services = self._services
        with services.ending_the_crawl_on_error():  # Scrapy would log it and carry on without the item.
            if not isinstance(item, CommitItem):
                is_ours = isinstance(item, Item)
                item = await (
                    self._process_counted(item, services) if is_ours else super().process_item_async(item)
                )
                self.crawler.stats.inc_value("item_scraped_count")
                return item
            pipeline = self.crawler.get_item_pipeline(IndexPipeline)
            if pipeline is None:
                raise BlogspiderError("blogspider.pipelines.IndexPipeline must stay enabled.")
            await pipeline.commit(item)
        return item

    async def close_spider_async(self) -> None:
        assert self.crawler
        await self.crawler.signals.send_catch_log_async(signals.closing)
        try:
            await super().close_spider_async()
        finally:
            await Services.of(self.crawler).close_storage()

    async def _process_counted(self, item: Item, services: Services) -> Any:
        """Scrapy starts items in the order in which they were yielded, so all are counted before the last."""
        blog_url = item.url if isinstance(item, BlogItem) else item.blog_url
        key = item.key or url_key(item.url) if isinstance(item, PostItem) else None
        draft = services.draft_of(blog_url)
        draft.will_be_closed |= item.archived
        draft.under_way += 1
        draft.is_complete.clear()
        try:
            return await super().process_item_async(item)
        except DropItem:
            services.draft_of(blog_url).dropped.update(filter(None, [key]))
            raise
        except BlogspiderError:
            raise
        except Exception as error:  # The indexed post stays as it is.
            id = bulk.doc_id(url_key(blog_url), key) if key else ""
            draft.failures[id] = f"A pipeline raised {error!r:.200}."
            services.count("item_errors")
            raise
        finally:
            draft.under_way -= 1
            if not draft.under_way:
                draft.is_complete.set()
