"""Runs the pipelines, and accounts for each of a blog's items: indexed, dropped or failed."""

from typing import Any

from scrapy.exceptions import DropItem
from scrapy.extensions.corestats import CoreStats
from scrapy.pipelines import ItemPipelineManager
from scrapy.signals import item_scraped

from blogspider import signals
from blogspider.crawl.commit import WHOLE_BLOG, CommitItem
from blogspider.extensions.services import Services
from blogspider.index import bulk
from blogspider.items import BlogItem, Item, PostItem
from blogspider.model.urls import url_key
from blogspider.pipelines import IndexPipeline


class ItemProcessor(ItemPipelineManager):
    async def open_spider_async(self) -> None:
        assert self.crawler
        pipeline = self.crawler.get_item_pipeline(IndexPipeline)
        assert pipeline, "IndexPipeline must stay enabled."
        self._pipeline, self._services = pipeline, Services.of(self.crawler)
        # A handler of this signal costs a task for every item, a tenth of our time, so we keep the count.
        if core_stats := self.crawler.get_extension(CoreStats):
            self.crawler.signals.disconnect(core_stats.item_scraped, item_scraped)
        await super().open_spider_async()

    async def process_item_async(self, item: Any) -> Any:
        if isinstance(item, CommitItem):
            with self._services.ending_the_crawl_on_error():  # Scrapy would log it and carry on.
                await self._pipeline.commit(item)
            return item
        item = await (
            self._process_ours(item) if isinstance(item, Item) else super().process_item_async(item)
        )
        self._services.crawler.stats.inc_value("item_scraped_count")
        return item

    async def close_spider_async(self) -> None:
        await self._services.crawler.signals.send_catch_log_async(signals.closing)
        try:
            await super().close_spider_async()
        finally:
            await self._services.close_storage()

    async def _process_ours(self, item: Item) -> Any:
        """Scrapy starts items in the order of their yielding, so all are counted before their CommitItem."""
        blog_url = item.url if isinstance(item, BlogItem) else item.blog_url
        key = item.key or url_key(item.url) if isinstance(item, PostItem) else None
        draft = self._services.draft_of(blog_url)
        draft.will_be_closed |= item.archived
        self._pipeline.archive(item)  # Before any pipeline edits it, since a rebuild runs them again.
        draft.under_way += 1
        draft.all_through.clear()
        try:
            return await super().process_item_async(item)
        except DropItem:
            self._services.draft_of(blog_url).dropped.update(filter(None, [key]))
            raise
        except Exception as error:  # The indexed post stays as it is.
            id = bulk.doc_id(url_key(blog_url), key) if key else WHOLE_BLOG
            draft.failures[id] = f"A pipeline raised {error!r:.200}."
            self._services.count("item_errors")
            raise
        finally:
            draft.under_way -= 1
            if not draft.under_way:
                draft.all_through.set()
