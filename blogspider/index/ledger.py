"""What is indexed for each blog, so that only changes are written and the blog's counts stay true."""

import asyncio
from collections import Counter
from collections.abc import Collection
from typing import Literal, NamedTuple

import msgspec
from cachetools import LRUCache

from blogspider.index import bulk
from blogspider.index.async_store import AsyncStore
from blogspider.index.documents import blog_counts, blog_identity
from blogspider.index.store import Store
from blogspider.model.blog_state import Contents
from blogspider.model.records import Json
from blogspider.model.urls import url_key

Kind = Literal["posts", "links"]
DOCUMENTS_CACHED = 200_000  # About 60 MB.


class Indexed(NamedTuple):
    digest: str
    published: str | None = None
    is_new: bool = False  # In this crawl, whose summary compares its end with its start.


class Ledger:
    """One blog's indexed posts and links, by id."""

    def __init__(self, url: str, posts: dict[str, Indexed], links: dict[str, Indexed]) -> None:
        self.url = url
        self.key = url_key(url)
        self.documents: dict[Kind, dict[str, Indexed]] = {"posts": posts, "links": links}
        self.details: Json = {}

    def id_of(self, key: str) -> str:
        return bulk.doc_id(self.key, key)

    def has_post(self, key: str) -> bool:
        return self.id_of(key) in self.documents["posts"]

    def ids_other_than(self, kind: Kind, keys: Collection[str]) -> set[str]:
        return self.documents[kind].keys() - map(self.id_of, keys)

    def summary(self) -> Json:
        digests = sorted(each.digest for documents in self.documents.values() for each in documents.values())
        counts = blog_counts([post.published for post in self.documents["posts"].values()])
        fields = blog_identity(self.url) | self.details | counts
        return fields | {"revision": bulk.doc_id(msgspec.json.encode([fields, digests]).decode())}


class Ledgers:
    def __init__(self, indices: AsyncStore) -> None:
        self.counts: Counter[str] = Counter()  # Such as "posts/new".
        self._indices = indices
        self._open: dict[str, asyncio.Task[Ledger]] = {}
        self._written: set[str] = set()
        self._closed = LRUCache[str, Ledger](
            DOCUMENTS_CACHED, lambda each: min(_size(each), DOCUMENTS_CACHED)
        )

    async def open(self, blog_url: str, *, is_new: bool = False) -> Ledger:
        key = url_key(blog_url)
        if key not in self._open:
            self._open[key] = asyncio.create_task(self._load(blog_url, key, is_new))
        return await asyncio.shield(self._open[key])

    async def put(self, ledger: Ledger, kind: Kind, id: str, indexed: Indexed, body: bytes) -> None:
        before = ledger.documents[kind].get(id)
        if before is None or not before.is_new:
            self.counts[f"{kind}/{'edited' if before else 'new'}"] += 1
        ledger.documents[kind][id] = indexed._replace(is_new=before is None or before.is_new)
        await self._indices.add(bulk.Action("index", kind, id, body))

    async def delete(self, ledger: Ledger, kind: Kind, ids: Collection[str]) -> None:
        held = {id: indexed for id in ids if (indexed := ledger.documents[kind].pop(id, None))}
        short_lived = sum(indexed.is_new for indexed in held.values())
        self.counts.update({f"{kind}/gone": len(held) - short_lived, f"{kind}/new": -short_lived})
        await self._indices.add(*(bulk.delete(kind, id) for id in held))

    def note_rejected(self, action: bulk.Action) -> None:
        for loading in self._open.values():
            if action.target == "posts" and loading.done() and not loading.exception():
                loading.result().documents["posts"].pop(action.id, None)

    async def settle(self, ledger: Ledger) -> Contents:
        """Write the blog's summary after its posts, since its revision tells the rank jobs they are there."""
        await self._indices.flush()
        summary = ledger.summary()
        await self._indices.add(bulk.patch("blogs", bulk.doc_id(ledger.key), summary, create=True))
        self._written.add(ledger.key)
        self.release(ledger)
        return msgspec.convert(summary, Contents)

    async def settle_all(self) -> None:
        for loading in list(self._open.values()):
            await self.settle(await loading)

    def release(self, ledger: Ledger) -> None:
        self._open.pop(ledger.key, None)
        self._closed[ledger.key] = ledger

    def forget(self, blog_key: str) -> None:
        self._open.pop(blog_key, None)
        self._closed.pop(blog_key, None)

    async def _load(self, url: str, key: str, is_new: bool) -> Ledger:
        if cached := self._closed.pop(key, None):
            return cached
        if is_new:
            return Ledger(url, {}, {})
        if key in self._written:
            await self._indices.make_searchable("posts", "links")
        return await self._indices.ask(_read, url)


def _read(store: Store, url: str) -> Ledger:
    def indexed(index: Kind, *fields: str) -> dict[str, Indexed]:
        hits = store.scan(index, {"term": {"blog": url_key(url)}}, [], docvalue_fields=list(fields))
        return {hit["_id"]: Indexed(*(hit["fields"].get(f, [None])[0] for f in fields)) for hit in hits}

    return Ledger(url, indexed("posts", "digest", "published"), indexed("links", "digest"))


def _size(ledger: Ledger) -> int:
    return 10 + sum(map(len, ledger.documents.values()))
