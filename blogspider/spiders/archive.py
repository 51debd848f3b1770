"""The spider of `blogspider reindex`. It reads the repository, and its items take the usual pipelines."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any, cast

from scrapy import Spider

from blogspider.crawl import removal
from blogspider.crawl.nesting import NestedBlogs
from blogspider.crawl.pages.composing import Material
from blogspider.crawl.storage import scope_note
from blogspider.errors import BadInput, BlogspiderError
from blogspider.extensions.backend import Backend
from blogspider.index import blogs, schema
from blogspider.index.store import Store
from blogspider.index.verdicts import read_removals
from blogspider.item_processor import ItemProcessor
from blogspider.items import items_of
from blogspider.model.blog_state import BlogState
from blogspider.model.clock import now_iso
from blogspider.model.schedule import has_lasted
from blogspider.model.urls import host_of, url_key
from blogspider.rebuild import carried_over
from blogspider.rebuild.importing import import_entries
from blogspider.rebuild.replay import replay_blog
from blogspider.rebuild.unchecked_moves import check_moves
from blogspider.repository import NoteKind
from blogspider.repository.catalogue import Entry, by_blog, catalogue, last_notes
from blogspider.repository.reader import archives
from blogspider.repository.writer import writer_for
from blogspider.terminal import counted, say
from blogspider.workers import FILE_SECONDS, WorkerFailed

BLOGS_PER_WORKER = 4


class ArchiveSpider(Spider):
    """It has no name, since it needs the locks that `blogspider reindex` holds."""

    staging: Store

    def __init__(self, live: Store, folder: Path, imports: Sequence[Path], *, allow_loss: bool) -> None:
        super().__init__("archive")
        self.completed = False
        self._live = live
        self._folder = folder
        self._imports = imports
        self._allow_loss = allow_loss
        self._done = 0

    async def start(self) -> AsyncIterator[Any]:
        self._backend = Backend.of(self.crawler)
        try:
            await self._survey(await self._entries())
            self.staging = await asyncio.to_thread(schema.stage, self._live)
            await self._backend.connect(lambda: self.staging)
            await self._rebuild()
            self.completed = True
        except WorkerFailed as error:
            self._backend.fail(BlogspiderError(f"The rebuild failed: {str(error).splitlines()[-1]}"))
        except BlogspiderError as error:
            self._backend.fail(error)
        return
        yield

    async def _entries(self) -> list[Entry]:
        workers = self._backend.workers
        entries, damaged = await catalogue(workers, archives(self._folder))
        if self._imports:
            offered = await catalogue(workers, self._imports)
            if not offered.entries:
                raise BadInput("No HTTP answers were found in those files.")
            copied = await import_entries(workers, self._folder, offered.entries, entries)
            say(f"Imported {copied:,} of {counted(len(offered.entries), 'record')}: those that are new.")
            entries, damaged = (
                (await catalogue(workers, archives(self._folder))).entries,
                damaged + offered.damaged,
            )
        if damaged:
            say(f"Skipped {counted(damaged, 'damaged record')}.")
        return entries

    async def _survey(self, entries: list[Entry]) -> None:
        """Gather what is carried over, and make sure that nothing is lost."""
        store, workers, live = self._live, self._backend.workers, schema.live_indices(self._live)
        self._states, seeds = carried_over.live_states(store) if "blogs" in live else ({}, set())
        self._troubled = carried_over.troubled_pages(store) if "pages" in live else {}
        if restored := await check_moves(workers, store, writer_for(self._folder), entries, seeds):
            say(
                f"Restoring {counted(len(restored), 'blog')} that had not really moved, such as {restored[0]}"
            )
            entries = (await catalogue(workers, archives(self._folder))).entries
        if lost_verdicts := carried_over.restore_verdicts(store, entries, self._states):
            say(f"Restored {counted(lost_verdicts, 'verdict')} from the repository.")
        self._archived, self._scopes = by_blog(entries), last_notes(entries, NoteKind.SCOPE)
        self._removals = read_removals(store, {*self._states, *self._archived, *self._scopes})
        if any(
            self._removals.covers(url_key(e.home or "")) or e.key in self._removals.posts
            for e in entries
            if e.key
        ):
            removal.promise_erasure(self._folder)
        is_checked = "posts" in live and not self._allow_loss
        if is_checked and (lost := carried_over.unarchived_posts(store, self._archived, self._removals)):
            raise BlogspiderError(
                f"Nothing was changed: the rebuild would lose {counted(len(lost), 'indexed post')} "
                f"that {self._folder} does not hold, such as {lost[0]}\n"
                "If other workers crawled them, name their repository folders after `reindex`. "
                "To give the posts up, add --allow-loss."
            )
        doubted = [
            s.url
            for s in self._states.values()
            if s.losing_since and not has_lasted(s.losing_since, now_iso())
        ]
        if is_checked and doubted:
            raise BlogspiderError(
                f"Nothing was changed: most posts of {doubted[0]} no longer read as posts, and are "
                "being kept for two weeks in case that is an outage. To give them up now, add --allow-loss."
            )
        for key, note in last_notes(entries, NoteKind.MOVED).items():
            new_home = note.says(NoteKind.MOVED) or key
            if not self._archived[key] and url_key(new_home) != key:
                self._states.setdefault(key, BlogState(url=note.home or key).moved(new_home))
        for key, note in self._scopes.items():  # So that a removal can be shown and undone.
            if self._removals.covers(key):
                self._states.setdefault(key, BlogState(url=note.home or key))

    async def _rebuild(self) -> None:
        by_host: dict[str, list[str]] = defaultdict(list)
        for key, entries in self._archived.items():
            if entries and not self._removals.covers(key):
                by_host[host_of(key)].append(key)
        waiting, nested = iter(by_host.values()), NestedBlogs(self._removals.blogs)

        async def rebuild_hosts() -> None:
            for keys in waiting:
                for key in sorted(keys, key=len, reverse=True):  # An inner blog claims its pages first.
                    if await self._rebuild_blog(key, nested.inside(key)):
                        nested.add(key)

        await asyncio.gather(
            *(rebuild_hosts() for _ in range(BLOGS_PER_WORKER * self._backend.workers.count))
        )
        for key, state in self._states.items():
            came_by_a_false_move = state.page_count and state.moved_from and self._archived.get(key) == []
            if not came_by_a_false_move and (not self._archived.get(key) or self._removals.covers(key)):
                kept = state.removed() if self._removals.covers(key) else state.emptied()
                await self._backend.indices.add(blogs.saving(kept), blogs.emptying(key))

    async def _rebuild_blog(self, key: str, nested: list[str]) -> int:
        backend, entries, live, note = (
            self._backend,
            self._archived[key],
            self._states.get(key),
            self._scopes.get(key),
        )
        scope, barred = carried_over.scope_of(live, note), self._removals.posts | self._removals.blogs
        material = Material(entries[-1].home or key, [], nested, barred, scope.not_before if scope else None)
        pages, blog = await backend.workers.call(FILE_SECONDS, replay_blog, entries, material)
        await backend.indices.add(
            *(page.saving() for page in carried_over.with_troubles(pages, self._troubled.get(key, [])))
        )
        ledger = await backend.ledgers.open(blog.url, is_new=True)
        await cast(ItemProcessor, self.crawler.engine.scraper.itemproc).deliver(items_of(blog))
        posts = (await backend.ledgers.settle(ledger)).post_count
        state = carried_over.rebuilt_state(
            blog.url, live, scope, sum(page.parsed is not None for page in pages), posts
        )
        await backend.indices.add(blogs.saving(state))
        if live and note is None:
            writer_for(self._folder).add_note(blog.url, scope_note(state.scope))
        self._done += 1
        if self._done % 100 == 0:
            say(f"Rebuilding: {self._done:,}/{len(self._archived):,} blogs")
        return posts
