"""Our pipeline, which follows the user's. Items of other types pass through untouched."""

import asyncio
import copy
from collections.abc import Mapping
from contextlib import suppress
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

UNCLOSED_SECONDS = 1  # Another spider yields no CommitItem, so its items are written this often.
_POST_FIELDS = frozenset(field.name for field in fields(PostItem))
_NEEDED_FIELDS = frozenset({"url", "blog_url", "title", "text"})


class IndexPipeline:
    """Gathers a blog's items, and indexes what has changed when they are closed. A wrong type raises."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.services = Services.of(crawler)
        self._is_closing = asyncio.Event()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        self._writing = asyncio.create_task(self._keep_writing_unclosed())

    async def close_spider(self) -> None:
        self._is_closing.set()
        await self._writing

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Mapping) and item.keys() >= _NEEDED_FIELDS:  # As from ItemAdapter.asdict().
            item = PostItem(**{name: item[name] for name in item.keys() & _POST_FIELDS})
        if not isinstance(item, Item):
            return item
        record = _as_record(item)
        self.archive(item)  # A pipeline may have made it, or made it valid.
        draft = self.services.draft_of(record.blog_url)
        draft.url = record.blog_url
        if record.post:
            draft.posts[record.post.key] = record.post
        elif record.details:
            draft.details, draft.post_keys = blog_details(record.details), record.post_keys
        else:
            draft.links = record.links
        return item

    def archive(self, item: Item) -> None:
        """Keep an item that came from no archived page, as it is now, if it is valid."""
        if not item.archived:
            with suppress(msgspec.ValidationError, ValueError):
                supplied, item.archived = copy.deepcopy(_as_record(item)), True
                self.services.draft_of(supplied.blog_url).supplied[supplied.key] = supplied

    async def commit(self, closing: CommitItem) -> None:
        services, draft = self.services, self.services.draft_of(closing.blog_url)
        if draft.under_way:
            await draft.all_through.wait()
        del services.drafts[url_key(closing.blog_url)]
        receipt = await commit(await services.storage(), services.pool, draft, closing)
        await self.crawler.signals.send_catch_log_async(signals.committed, item=closing, receipt=receipt)

    async def _keep_writing_unclosed(self) -> None:
        services, is_last = self.services, False
        with services.ending_the_crawl_on_error():
            while not (is_last or services.error):
                with suppress(TimeoutError):
                    is_last = await asyncio.wait_for(self._is_closing.wait(), UNCLOSED_SECONDS)
                keys = [key for key, draft in services.drafts.items() if is_last or not draft.will_be_closed]
                if drafts := [
                    d for d in map(services.drafts.pop, keys) if d.supplied or d.posts or d.dropped
                ]:
                    storage = await services.storage()
                    await asyncio.gather(
                        *(commit_unclosed(storage, services.pool, draft) for draft in drafts)
                    )


def _as_record(item: Item) -> Supplied:
    """Raises for a field of a wrong type, and for text that cannot be stored, such as half an emoji."""
    if isinstance(item, LinksItem):
        record = Supplied(item.blog_url, links=msgspec.convert(item.links, list[Link]))
    elif isinstance(item, BlogItem):
        details = msgspec.convert(item, Blog, from_attributes=True)
        record = Supplied(item.url, details=details, post_keys=item.post_keys)
    else:
        post = msgspec.convert(item, Post, from_attributes=True)
        if post.published and not post.published.startswith(f"{parse_iso(post.published):%Y-%m-%d}"):
            raise ValueError(f"published must look like 2024-03-10T09:00:00+09:00, not {post.published}")
        post.tags = list(dict.fromkeys(post.tags))
        record = Supplied(item.blog_url, post)
    msgspec.msgpack.encode(record)
    return record
