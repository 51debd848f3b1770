"""Before a rebuild: what the repository holds, what is carried over, and whether anything would be lost."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from blogspider.errors import BadInput, BlogspiderError
from blogspider.index import schema
from blogspider.index.store import Store
from blogspider.index.verdicts import all_verdicts, read_removals
from blogspider.model.absence import Absence
from blogspider.model.blog_state import BlogState
from blogspider.model.clock import now_iso
from blogspider.model.records import Supplied
from blogspider.model.urls import url_key
from blogspider.model.verdicts import Verdict
from blogspider.model.visibility import Copying
from blogspider.rebuild import carried_over
from blogspider.rebuild.importing import import_records, without_decisions
from blogspider.rebuild.noted_verdicts import missing_from, noted_verdicts, reconcile
from blogspider.rebuild.unchecked_moves import check_moves
from blogspider.repository import NoteKind, identity
from blogspider.repository.catalogue import Listing, by_blog, catalogue, last_notes, last_values
from blogspider.repository.reader import archives
from blogspider.repository.to_do import Chore, ToDoList
from blogspider.repository.writer import writer_for
from blogspider.terminal import counted, say
from blogspider.workers import ProcessPool


class Survey:
    def __init__(self, live: Store, to_do: ToDoList, *, allow_loss: bool, same_collection: bool) -> None:
        self.live = live
        self.allow_loss = allow_loss
        self._same_collection = same_collection  # The user's word on the imports.
        self.foreign_verdicts: list[Verdict] = []  # Those of other collections that differ from ours.
        self._to_do, self._folder, self._writer = to_do, to_do.folder, writer_for(to_do.folder)
        versions = {index: version for index, (_, version) in schema.live_indices(live).items()}
        self.has_live_posts = "posts" in versions
        self._is_upgrade = any((version or 0) < schema.version(index) for index, version in versions.items())
        self.known, self._former_seeds = carried_over.live_blogs(live) if "blogs" in versions else ({}, set())
        self.troubled = carried_over.troubled_pages(live) if "pages" in versions else {}

    async def take(self, pool: ProcessPool, imports: Sequence[Path]) -> None:
        listings = await self._with_imports(pool, imports)
        if kept := await check_moves(pool, self.live, self._writer, listings, self._former_seeds):
            say(f"Restoring {counted(len(kept), 'blog')} that had not really moved, such as {kept[0]}")
            listings = await self._listed(pool)
        if lost_verdicts := reconcile(self.live, self._writer, listings, self.known):
            say(f"Restored {counted(lost_verdicts, 'verdict')} from the repository.")
        self.archived, self.scopes = by_blog(listings), last_notes(listings, NoteKind.SCOPE)
        self._moves = last_notes(listings, NoteKind.MOVED)
        self.absences = last_values(listings, NoteKind.ABSENCE, Absence)
        copies = last_values(listings, NoteKind.COPY, Copying)
        self.copies = {key: copies[key] for key in copies.keys() - self.known}
        self._once_removed = {
            url_key(e.home or ""): e for e in listings if e.says(NoteKind.VERDICT) == "remove"
        }
        self.removals = read_removals(self.live, {*self.known, *self.archived, *self.scopes})
        if any(
            self.removals.covers(url_key(e.home or "")) or Supplied.post_key(e.key) in self.removals.posts
            for e in listings
            if e.key
        ):
            self._to_do.add(Chore.ERASE)
        if self.has_live_posts and not self.allow_loss and self._archive_the_rest():
            self.archived = by_blog(await self._listed(pool))

    @cached_property
    def blog_keys(self) -> list[str]:
        """Of the blogs to rebuild."""
        return [key for key, listings in self.archived.items() if listings and not self.removals.covers(key)]

    def states_without_pages(self) -> Iterator[BlogState]:
        states = {key: blog.state for key, blog in self.known.items()}
        for key, note in self._moves.items():
            new_home = note.says(NoteKind.MOVED) or key
            if not self.archived[key] and url_key(new_home) != key:
                states.setdefault(key, BlogState(url=note.home or key).moved(new_home))
        originals = {url_key(copy.original or "") for copy in self.copies.values()}
        for key, note in (self._once_removed | self.scopes).items():
            # So that a removal can be shown and undone, and a blog whose removal was lifted is crawled.
            if (key in self.scopes or key in originals) and (
                key in self._once_removed or self.removals.covers(key)
            ):
                states.setdefault(key, BlogState(url=note.home or key).removed())
        for key, state in states.items():
            came_by_a_false_move = state.page_count and state.moved_from and self.archived.get(key) == []
            if self.removals.covers(key):
                yield state.removed()
            elif not (came_by_a_false_move or self.archived.get(key)):
                yield state.emptied()

    def _archive_the_rest(self) -> bool:
        """Earlier formats kept another spider's posts in the index alone. Now a missing one is damage."""
        if not (lost := carried_over.unarchived_posts(self.live, self.archived, self.removals)):
            return False
        if not self._is_upgrade:
            raise BlogspiderError(
                f"Nothing was changed: the rebuild would lose {counted(len(lost), 'indexed post')} "
                f"that {self._folder} does not hold, such as {min(lost.values())}\n"
                "If other workers crawled them, name their repository folders after `reindex`. "
                "To give the posts up, add --allow-loss."
            )
        for item in carried_over.as_supplied(self.live, lost, self.archived):
            self._writer.add_item(item, now_iso())
        say(f"Moved {counted(len(lost), 'post')} that only the index held into the repository.")
        return True

    async def _with_imports(self, pool: ProcessPool, imports: Sequence[Path]) -> list[Listing]:
        listings, damaged = await catalogue(pool, archives(self._folder))
        if imports:
            offered = await catalogue(pool, imports)
            if not offered.listings:
                raise BadInput("No HTTP answers were found in those files.")
            self._to_do.add(Chore.ERASE)  # They may hold what was removed.
            copied = await import_records(
                pool, self._folder, self._accepted(offered.listings, listings), listings
            )
            say(f"Imported {copied:,} of {counted(len(offered.listings), 'record')}: those that are new.")
            listings, damaged = await self._listed(pool), damaged + offered.damaged
        if damaged:
            say(f"Skipped {counted(damaged, 'damaged record')}.")
        return listings

    def _accepted(self, offered: list[Listing], held: list[Listing]) -> list[Listing]:
        """An import into an empty collection is a restore, and so brings its verdicts."""
        folders = {folder: identity.collections_of(folder) for folder in {e.path.parent for e in offered}}
        given = all_verdicts(self.live)
        if self._same_collection or not (held or self.known or given):
            identity.join(self._folder, set[str]().union(*folders.values()))
            return offered
        ours = identity.collections_of(self._folder)
        foreign = [listing for listing in offered if ours.isdisjoint(folders[listing.path.parent])]
        self.foreign_verdicts = missing_from(given, noted_verdicts(foreign))
        unnamed = [listing for listing in foreign if not folders[listing.path.parent]]
        if not (self.known or given) and missing_from(noted_verdicts(held), noted_verdicts(unnamed)):
            # A wrong guess would either erase what a friend removed, or bring back what a worker did.
            raise BadInput(
                "Nothing was changed: these archives hold verdicts, and do not say whose they are.\n"
                "If they are your own workers', add --same-collection. "
                "If not, run `blogspider reindex` alone first."
            )
        return sorted({*offered} - {*foreign} | {*without_decisions(foreign, held)})

    async def _listed(self, pool: ProcessPool) -> list[Listing]:
        return (await catalogue(pool, archives(self._folder))).listings
