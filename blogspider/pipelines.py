"""The pipelines that follow the user's: find what changed, analyse it, and index it.

Items of other types pass through untouched.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, Self

import msgspec
from scrapy.crawler import Crawler

from blogspider.extensions.backend import Backend
from blogspider.index import bulk, documents
from blogspider.index.ledger import Indexed, Ledger
from blogspider.items import BlogItem, LinksItem, PostItem
from blogspider.model.clock import parse_iso
from blogspider.model.records import Blog, Link, Post
from blogspider.model.urls import url_key
from blogspider.workers import BLOG_SECONDS

_POST_FIELDS = frozenset(field.name for field in fields(PostItem))
_NEEDED_FIELDS = frozenset({"url", "blog_url", "title", "text"})


class _Pipeline:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Backend.of(crawler))


class ChangePipeline(_Pipeline):
    """Sets `new_digest` on a post that differs from the indexed one. A field of a wrong type raises."""

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Mapping) and item.keys() >= _NEEDED_FIELDS:  # As from ItemAdapter.asdict().
            item = PostItem(**{name: item[name] for name in item.keys() & _POST_FIELDS})
        if isinstance(item, PostItem):
            post = _as_post(item)
            ledger = await self.backend.ledger(item.blog_url)
            indexed, id = ledger.documents["posts"], ledger.id_of(post.key)
            digest = _digest([item.blog_url, post])
            item.key, item.new_digest = post.key, digest
            if id in indexed and indexed[id].digest == digest:
                item.new_digest, indexed[id] = None, indexed[id]._replace(published=post.published)
        return item


class AnalysisPipeline(_Pipeline):
    """Sets `document` on a changed post. Posts that come together go to a worker process together."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._waiting: list[tuple[str, Post, str]] = []
        self._batch: asyncio.Task[list[bytes]] | None = None

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PostItem) and item.new_digest:
            position = len(self._waiting)
            self._waiting.append((item.blog_url, _as_post(item), item.new_digest))
            self._batch = self._batch or asyncio.create_task(self._analyse_waiting())
            item.document = (await asyncio.shield(self._batch))[position]
        return item

    async def _analyse_waiting(self) -> list[bytes]:
        posts, self._waiting, self._batch = self._waiting, [], None
        return await self.backend.workers.call(BLOG_SECONDS, documents.encoded_posts, posts)


class IndexPipeline(_Pipeline):
    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PostItem) and item.new_digest and item.document:
            ledger = await self.backend.ledger(item.blog_url)
            indexed, body, item.document = Indexed(item.new_digest, item.published), item.document, None
            await self.backend.ledgers.put(ledger, "posts", ledger.id_of(item.key), indexed, body)
        elif isinstance(item, LinksItem):
            await self._replace_links(await self.backend.ledger(item.blog_url), item.blog_url, item.links)
        elif isinstance(item, BlogItem):
            ledger = await self.backend.ledger(item.url)
            blog = msgspec.convert(item, Blog, from_attributes=True)
            ledger.url, ledger.details = blog.url, documents.blog_details(blog)
            if item.post_keys is not None:
                unlisted = ledger.ids_other_than("posts", item.post_keys)
                await self.backend.ledgers.delete(ledger, "posts", unlisted)
        return item

    async def _replace_links(self, ledger: Ledger, blog_url: str, links: Sequence[Link]) -> None:
        ledgers, indexed, blog = self.backend.ledgers, ledger.documents["links"], Blog(url=blog_url)
        by_id = {ledger.id_of(url_key(link.url)): link for link in msgspec.convert(links, list[Link])}
        for id, link in by_id.items():
            new = Indexed(_digest(link))
            if id not in indexed or indexed[id].digest != new.digest:
                document = documents.link_document(blog, link) | {"digest": new.digest}
                await ledgers.put(ledger, "links", id, new, msgspec.json.encode(document))
        await ledgers.delete(ledger, "links", indexed.keys() - by_id.keys())


def _as_post(item: PostItem) -> Post:
    post = msgspec.convert(item, Post, from_attributes=True)
    if post.published and not post.published.startswith(f"{parse_iso(post.published):%Y-%m-%d}"):
        raise ValueError(f"published must look like 2024-03-10T09:00:00+09:00, not {post.published}")
    return post


def _digest(value: object) -> str:
    return bulk.doc_id(msgspec.json.encode(value).decode())
