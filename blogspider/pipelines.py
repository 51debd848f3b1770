"""Our two pipelines, between which the user's run. Items of other types pass through untouched."""

import copy
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Self

import msgspec
from scrapy.crawler import Crawler

from blogspider import signals
from blogspider.crawl.commit import CommitItem, commit, commit_unclosed
from blogspider.extensions.services import Services
from blogspider.index.documents import blog_details
from blogspider.items import BlogItem, Item, LinksItem, PostItem
from blogspider.model.clock import parse_iso
from blogspider.model.records import Blog, Link, Post, Supplied
from blogspider.model.urls import url_key

UNCLOSED_ITEMS = 500  # Another spider's items are written when so many have come, and at its end.
_POST_FIELDS = frozenset(field.name for field in fields(PostItem))
_NEEDED_FIELDS = frozenset({"url", "blog_url", "title", "text"})


class _Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.services = Services.of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def archive(self, item: Item) -> None:
        if not item.archived:
            supplied, item.archived = copy.deepcopy(_as_record(item)), True
            self.services.draft_of(supplied.blog_url).supplied[supplied.key] = supplied


class ArchivePipeline(_Pipeline):
    """Keeps an item that came from no archived page, as it is before other pipelines edit it."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Item):
            self.archive(item)
        return item


class IndexPipeline(_Pipeline):
    """Gathers a blog's items, and indexes what has changed when they are closed. A wrong type raises."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._unclosed = 0
        self._is_writing = False

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Mapping) and item.keys() >= _NEEDED_FIELDS:  # As from ItemAdapter.asdict().
            item = PostItem(**{name: item[name] for name in item.keys() & _POST_FIELDS})
        if not isinstance(item, Item):
            return item
        self.archive(item)  # A pipeline may have made it.
        record = _as_record(item)
        draft = self.services.draft_of(record.blog_url)
        draft.url = record.blog_url
        if record.post:
            draft.posts[record.post.key] = record.post
        elif record.details:
            draft.details, draft.post_keys = blog_details(record.details), record.post_keys
        else:
            draft.links = record.links
        self._unclosed += not draft.will_be_closed
        if self._unclosed >= UNCLOSED_ITEMS and not self._is_writing:
            await self._write_unclosed(everything=False)
        return item

    async def commit(self, closing: CommitItem) -> None:
        services, draft = self.services, self.services.draft_of(closing.blog_url)
        if draft.under_way:
            await draft.is_complete.wait()
        del services.drafts[url_key(closing.blog_url)]
        receipt = await commit(await services.storage(), services.pool, draft, closing)
        await self.crawler.signals.send_catch_log_async(signals.committed, item=closing, receipt=receipt)

    async def close_spider(self) -> None:
        with self.services.ending_the_crawl_on_error():
            await self._write_unclosed(everything=True)

    async def _write_unclosed(self, *, everything: bool) -> None:
        services, self._unclosed, self._is_writing = self.services, 0, True
        try:
            for key in list(services.drafts) if not services.error else ():
                draft = services.drafts.get(key)
                if draft and (draft.supplied or draft.posts) and (everything or not draft.will_be_closed):
                    del services.drafts[key]
                    await commit_unclosed(await services.storage(), services.pool, draft)
        finally:
            self._is_writing = False


def _as_record(item: Item) -> Supplied:
    if isinstance(item, LinksItem):
        return Supplied(item.blog_url, links=msgspec.convert(item.links, list[Link]))
    if isinstance(item, BlogItem):
        return Supplied(
            item.url, details=msgspec.convert(item, Blog, from_attributes=True), post_keys=item.post_keys
        )
    post = msgspec.convert(item, Post, from_attributes=True)
    if post.published and not post.published.startswith(f"{parse_iso(post.published):%Y-%m-%d}"):
        raise ValueError(f"published must look like 2024-03-10T09:00:00+09:00, not {post.published}")
    post.tags = list(dict.fromkeys(post.tags))
    return Supplied(item.blog_url, post)
