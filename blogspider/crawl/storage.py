"""Where a crawl keeps things, and what it must know of the other blogs there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import msgspec

from blogspider.crawl import removal
from blogspider.crawl.limits import Share
from blogspider.crawl.locks import crawl_lease
from blogspider.crawl.nesting import NestedBlogs
from blogspider.crawl.pages.page_store import PageStore
from blogspider.errors import BlogspiderError
from blogspider.index import blogs
from blogspider.index.async_store import AsyncStore
from blogspider.index.lease import LeaseTaken
from blogspider.index.ledger import Ledgers
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.index.verdicts import read_removals
from blogspider.model.blog_state import BlogState, Scope
from blogspider.model.verdicts import Removals
from blogspider.repository import Note, NoteKind
from blogspider.repository.writer import writer_for
from blogspider.repository.wrong_clock import note_future_files
from blogspider.terminal import say

VERDICTS_EVERY_SECONDS = 3


@dataclass
class Storage:
    indices: AsyncStore
    ledgers: Ledgers
    pages: PageStore
    repository: Path
    nested: NestedBlogs
    removals: Removals

    def note(self, home: str, kind: NoteKind, value: str) -> None:
        writer_for(self.repository).add_note(home, Note(kind, value))

    async def discard(self, state: BlogState, superseded_by: str) -> None:
        """Delete a blog's posts, and keep a rebuild from using what the repository holds for it so far."""
        self.note(state.url, NoteKind.MOVED, superseded_by)
        await self.indices.flush()
        self.ledgers.counts["posts/gone"] += await self.indices.ask(blogs.discard_contents, state)
        self.ledgers.forget(state.key)
        self.pages.put_aside(state.key, {})
        self.nested.discard(state.key)

    async def heed_removals(self) -> None:
        """The user may remove a blog that is being crawled. What we wrote meanwhile is erased at the end."""
        removals = await self.indices.ask(read_removals)
        if removals.blogs - self.removals.blogs or removals.posts - self.removals.posts:
            removal.promise_erasure(self.repository)
        self.removals = removals
        for key in removals.blogs:
            self.nested.add(key)


@asynccontextmanager
async def open_storage(
    indices: AsyncStore, ledgers: Ledgers, folder: Path, share: Share
) -> AsyncIterator[Storage]:
    """For this share alone to write to, while the user's removals are watched for."""
    with ExitStack() as stack:
        for attempt in count():
            with suppress(LeaseTaken):
                await asyncio.to_thread(stack.enter_context, crawl_lease(indices.store, share))
                break
            if not attempt:
                say("Waiting for another crawl or reindex to end.")
            await asyncio.sleep(1)
        note_future_files(folder)
        await indices.ask(removal.carry_out, folder)
        await indices.make_searchable("blogs", "posts", "links", "pages")
        nested, removals = await asyncio.gather(indices.ask(read_nested), indices.ask(read_removals))
        storage = Storage(indices, ledgers, PageStore(indices), folder, nested, removals)
        await storage.heed_removals()
        stack.callback(asyncio.create_task(_watch_verdicts(storage)).cancel)
        yield storage
        await indices.flush()
        await storage.heed_removals()
        await indices.ask(removal.carry_out, folder)


async def _watch_verdicts(storage: Storage) -> None:
    while True:
        await asyncio.sleep(VERDICTS_EVERY_SECONDS)
        with suppress(BlogspiderError):  # If it lasts, a write will say so.
            await storage.heed_removals()


def scope_note(scope: Scope) -> Note:
    return Note(NoteKind.SCOPE, msgspec.json.encode(scope).decode())


def scope_in(note: Note) -> Scope:
    try:
        return msgspec.json.decode(note.value, type=Scope)
    except msgspec.DecodeError:  # Damage costs only the note.
        return Scope(depth=1)


def read_nested(store: Store) -> NestedBlogs:
    claiming = [HAS_POSTS, {"term": {"state": "removed"}}]
    query = {
        "bool": {"filter": {"regexp": {"key": ".*[/?].*"}}, "should": claiming, "minimum_should_match": 1}
    }
    return NestedBlogs(hit["_source"]["key"] for hit in store.scan("blogs", query, ["key"]))
