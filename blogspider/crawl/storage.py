"""The indices and the repository, as a crawl reads and writes them."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from cachetools import LRUCache

from blogspider.crawl.exclusions import Exclusions
from blogspider.crawl.pages.stored_page import StoredPage, get_pages, read_pages
from blogspider.index import blogs, verdicts
from blogspider.index.async_store import AsyncStore
from blogspider.index.ledger import Ledger, read_ledger
from blogspider.index.store import Store
from blogspider.model import schedule
from blogspider.model.blog_state import BlogState, KnownBlog, State
from blogspider.model.clock import iso, now_iso, parse_iso
from blogspider.model.records import Fetched, Json, Post
from blogspider.model.urls import url_key, within
from blogspider.model.verdicts import Verdict, text_key
from blogspider.repository import Note, NoteKind, verdict_note
from blogspider.repository.writer import writer_for

PAGE_BYTES_CACHED = 200_000_000
BYTES_A_PAGE = 700  # Beside its content.
DOCUMENTS_CACHED = 200_000  # In ledgers: about 60 MB.


class BlogNote(NamedTuple):
    home: str
    note: Note


class Redirect(NamedTuple):
    """An answer that is archived although there is nothing in it to read."""

    home: str
    answer: Fetched


class Forget(NamedTuple):
    blog_key: str


Write = StoredPage | BlogState | BlogNote | Redirect | Forget


class Storage:
    def __init__(self, indices: AsyncStore, repository: Path, exclusions: Exclusions) -> None:
        self.indices = indices
        self.repository = repository
        self.exclusions = exclusions
        self.counts: Counter[str] = Counter()  # Such as "posts/new".
        self.pages_between_turns = LRUCache[str, dict[str, StoredPage]](PAGE_BYTES_CACHED, _pages_size)
        self._ledgers = LRUCache[str, Ledger](DOCUMENTS_CACHED, _ledger_size)
        self._written: set[str] = set()  # The keys of the blogs whose documents may still be on their way.
        self._has_had_answers = False
        self._wanted: set[str] = set()
        self._next_lookup: asyncio.Task[dict[str, KnownBlog]] | None = None
        self._looking_up = asyncio.Lock()

    async def store(self, writes: Iterable[Write]) -> None:
        for write in writes:
            match write:
                case StoredPage():
                    self._written.add(write.blog)
                    self.indices.add(write.saving())
                case BlogState():
                    self.save_blog(write, {})
                case Forget(key):
                    self._written.add(key)
                    self.indices.add(blogs.forgetting(key))
                case BlogNote(home, note):
                    writer_for(self.repository).add_note(home, note)
                case Redirect(home, answer):
                    writer_for(self.repository).add(home, answer)
        await self.indices.keep_pace()

    def save_blog(self, state: BlogState, summary: Json) -> None:
        self._written.add(state.key)
        self._has_had_answers |= state.state is State.DONE and not state.absence
        is_blocked = self.exclusions.may_be_blocked(state.key, url_key(state.moving_from or state.url))
        self.indices.add(blogs.saving(state, summary, starts_hidden=is_blocked))

    async def others_answer(self, now: str) -> bool:
        """Whether our own connection works, as far as the other blogs' last checks tell."""
        lately = {"range": {"checked_at": {"gte": iso(parse_iso(now) - schedule.LATEST)}}}
        answered = {"bool": {"filter": [lately, {"term": {"state": State.DONE}}]}}
        return (
            self._has_had_answers or await self.indices.ask(lambda store: store.count("blogs", answered)) > 0
        )

    async def blog(self, key: str) -> KnownBlog | None:
        """Those that are asked for at about the same time are read in one request."""
        if key in self._written:
            await self.indices.write([])
        self._wanted.add(key)
        self._next_lookup = self._next_lookup or asyncio.create_task(self._look_up())
        return (await asyncio.shield(self._next_lookup)).get(key)

    async def pages(self, blog_key: str, keys: Sequence[str], *fields: str) -> list[StoredPage]:
        if blog_key in self._written:
            await self.indices.write([])
        return list((await self.indices.ask(get_pages, [(blog_key, key) for key in keys], *fields)).values())

    async def open_blog(self, home: str, *, is_new: bool) -> tuple[dict[str, StoredPage], Ledger]:
        key = url_key(home)
        if is_new:
            self.keep_ledger(ledger := Ledger(key))
            return {}, ledger
        if (pages := self.pages_between_turns.pop(key, None)) is None:
            if key in self._written:
                await self.indices.make_searchable("pages")
            pages = await self.indices.ask(read_pages, key)
        return pages, await self.ledger(key)

    async def ledger(self, blog_key: str) -> Ledger:
        if blog_key not in self._ledgers:
            if blog_key in self._written:
                await self.indices.make_searchable("posts", "links")
            self._ledgers[blog_key] = await self.indices.ask(read_ledger, blog_key)
        return self._ledgers[blog_key]

    def keep_ledger(self, ledger: Ledger) -> None:
        self._ledgers[ledger.key] = ledger
        if ledger.posts or ledger.links:
            self._written.add(ledger.key)

    async def sample_posts(self, blog_key: str, size: int) -> list[Post]:
        await self.indices.make_searchable("posts")
        return await self.indices.ask(_sample_posts, blog_key, size)

    async def discard(self, state: BlogState, superseded_by: str) -> None:
        """Delete a blog's posts, and keep a rebuild from using what the repository holds for it so far."""
        await self.store([BlogNote(state.url, Note(NoteKind.MOVED, superseded_by))])
        await self.indices.flush()
        self.counts["posts/gone"] += await self.indices.ask(blogs.discard_contents, state)
        self.keep_ledger(Ledger(state.key))
        self.pages_between_turns.pop(state.key, None)
        self.exclusions.discard_blog(state.key)

    async def carry_verdict(self, old_home: str, new_home: str) -> None:
        ruling = await self.indices.ask(verdicts.verdict_on, url_key(old_home))
        if ruling and not await self.indices.ask(verdicts.verdict_on, url_key(new_home)):
            await self._give([Verdict(url_key(new_home), new_home, ruling, now_iso())])

    async def carry_takedowns(self, old_home: str, new_home: str) -> None:
        """Before the new home is read, to the same paths there."""
        old, new, posts = url_key(old_home), url_key(new_home), self.exclusions.removals.posts
        keys = [new + key.removeprefix(old) for key in posts if within(key.partition("#")[0], old)]
        await self._give([Verdict(key, f"https://{key}", "remove_post", now_iso()) for key in keys])
        await self.heed_removals()

    async def take_down_renamed(self, blog_key: str, posts: Iterable[Post]) -> set[str]:
        """Returns the keys of those that were taken down under another address."""
        down = self.exclusions.removals.posts
        marks = {post.key: text_key(blog_key, post.text, post.published) for post in (posts if down else ())}
        if renamed := {key: mark for key, mark in marks.items() if mark and mark in down}:
            urls = {each.key: each.url for each in await self.indices.ask(verdicts.all_verdicts)}
            await self._give(
                [Verdict(k, urls[m], "remove_post", now_iso()) for k, m in renamed.items() if m in urls]
            )
        return set(renamed)

    async def heed_removals(self) -> None:
        """The user may remove a blog that is being crawled."""
        self.exclusions.set_removals(await self.indices.ask(verdicts.read_removals))

    async def _give(self, given: Sequence[Verdict]) -> None:
        await self.store(BlogNote(each.url, verdict_note(each)) for each in given)
        await self.indices.ask(verdicts.record, given)

    async def _look_up(self) -> dict[str, KnownBlog]:
        async with self._looking_up:
            keys, self._wanted, self._next_lookup = self._wanted, set(), None
            return await self.indices.ask(blogs.read_blogs, keys)


def _sample_posts(store: Store, blog_key: str, size: int) -> list[Post]:
    """The newest, which a new feed lists whatever its addresses, and as many others as good as at random."""
    body = {"query": {"term": {"blog": blog_key}}, "_source": ["url", "title", "text"]}
    newest = store.search("posts", body | {"size": size // 2, "sort": [{"published": "desc"}, "digest"]})
    others = store.search("posts", body | {"size": size, "sort": ["digest"]})
    hits = {hit["_id"]: hit["_source"] for reply in (newest, others) for hit in reply["hits"]["hits"]}
    return msgspec.convert(list(hits.values())[:size], list[Post])


def _pages_size(pages: dict[str, StoredPage]) -> int:
    return min(sum(BYTES_A_PAGE + len(page.parsed or b"") for page in pages.values()), PAGE_BYTES_CACHED)


def _ledger_size(ledger: Ledger) -> int:
    return min(10 + len(ledger.posts) + len(ledger.links), DOCUMENTS_CACHED)
