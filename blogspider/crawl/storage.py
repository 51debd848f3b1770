"""Where a crawl keeps things, and what it must know of the other blogs there."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from blogspider.crawl.nesting import NestedBlogs
from blogspider.crawl.page_store import PageStore
from blogspider.index import blogs
from blogspider.index.async_store import AsyncStore
from blogspider.index.ledger import Ledgers
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.model.blog_state import BlogState, Scope
from blogspider.model.verdicts import Removals
from blogspider.repository import Note, NoteKind
from blogspider.repository.writer import writer_for


@dataclass
class Storage:
    indices: AsyncStore
    ledgers: Ledgers
    pages: PageStore
    repository: Path
    nested: NestedBlogs
    removals: Removals = field(default_factory=Removals)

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
