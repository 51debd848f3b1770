"""The pages index, with the blogs that were just put aside still in memory."""

from cachetools import LRUCache

from blogspider.crawl.pages.stored_page import StoredPage, read_pages
from blogspider.index.async_store import AsyncStore

BYTES_CACHED = 200_000_000
BYTES_A_RECORD = 700


class PageStore:
    def __init__(self, indices: AsyncStore) -> None:
        self._indices = indices
        self._written: set[str] = set()
        self._put_aside = LRUCache[str, dict[str, StoredPage]](BYTES_CACHED, _size)

    async def load(self, blog_key: str) -> dict[str, StoredPage]:
        if (pages := self._put_aside.pop(blog_key, None)) is not None:
            return pages
        if blog_key in self._written:
            await self._indices.make_searchable("pages")
        return await self._indices.ask(read_pages, blog_key)

    async def save(self, page: StoredPage) -> None:
        self._written.add(page.blog)
        await self._indices.add(page.saving())

    async def flush(self) -> None:
        await self._indices.flush()

    def put_aside(self, blog_key: str, pages: dict[str, StoredPage]) -> None:
        self._put_aside[blog_key] = pages


def _size(pages: dict[str, StoredPage]) -> int:
    return min(sum(BYTES_A_RECORD + len(page.parsed or b"") for page in pages.values()), BYTES_CACHED)
