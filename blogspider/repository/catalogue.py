"""What a set of WARC files holds, without the bodies."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from blogspider.errors import BlogspiderError
from blogspider.index import bulk
from blogspider.model.answers import digest_of
from blogspider.model.records import Fetched, Supplied
from blogspider.model.urls import url_key
from blogspider.repository import Note, NoteKind, T, decoded
from blogspider.repository.reader import record_at, records
from blogspider.repository.wrong_clock import latest_dates
from blogspider.workers import FILE_SECONDS, ProcessPool, WorkerFailed


class Listing(NamedTuple):
    """Where one record is, and what it holds. Listings sort by age."""

    written_by: str  # Its date, unless the clock was ahead.
    date: str
    path: Path
    offset: int
    home: str | None
    key: str = ""
    status: int = 0
    digest: str = ""
    note: Note | None = None

    def answer(self) -> Fetched:
        answer = record_at(self.path, self.offset).answer
        assert answer
        return answer

    def item(self) -> Supplied | None:
        return None if self.status or self.note else record_at(self.path, self.offset).item

    def says(self, *kinds: NoteKind) -> str | None:
        return self.note.value if self.note and self.note.kind in kinds else None


class Catalogue(NamedTuple):
    listings: list[Listing]
    damaged: int


async def catalogue(pool: ProcessPool, paths: Sequence[Path]) -> Catalogue:
    latest = {name: date for up in {p.parent for p in paths} for name, date in latest_dates(up).items()}

    async def list_one(path: Path) -> Catalogue:
        try:
            return await pool.call(FILE_SECONDS, _list_file, path, latest.get(path.name))
        except WorkerFailed as error:
            raise BlogspiderError(f"{path} could not be read: {str(error).splitlines()[-1]}") from None

    parts = await asyncio.gather(*map(list_one, paths))
    return Catalogue(sorted(e for part in parts for e in part.listings), sum(part.damaged for part in parts))


def by_blog(listings: Sequence[Listing]) -> dict[str, list[Listing]]:
    """Each blog's answers, items and deletions, oldest first. A move drops those of its old address."""
    cancelled = {(e.home, date) for e in listings if (date := e.says(NoteKind.NOT_MOVED))}
    blogs: dict[str, list[Listing]] = defaultdict(list)
    for listing in listings:
        if listing.home and listing.says(NoteKind.MOVED) and (listing.home, listing.date) not in cancelled:
            blogs[url_key(listing.home)] = []
        elif listing.home and (listing.note is None or listing.says(NoteKind.GONE)):
            blogs[url_key(listing.home)].append(listing)
    return dict(blogs)


def last_notes(listings: Iterable[Listing], kind: NoteKind) -> dict[str, Listing]:
    """By blog key."""
    return {url_key(listing.home): listing for listing in listings if listing.home and listing.says(kind)}


def last_values(listings: Iterable[Listing], kind: NoteKind, type: type[T]) -> dict[str, T]:
    """Of the notes that hold JSON, by blog key."""
    notes = last_notes(listings, kind).items()
    return {key: value for key, listing in notes if (value := decoded(listing.note, type))}


def _list_file(path: Path, latest: str | None) -> Catalogue:
    listings, damaged, after_damage = [], 0, False
    for record in records(path):
        damaged += record is None and not after_damage
        after_damage = record is None
        if record:
            written_by = min(record.date, latest or record.date)
            listing = Listing(written_by, record.date, path, record.offset, record.home, note=record.note)
            if answer := record.answer:
                listing = listing._replace(
                    key=url_key(answer.url), status=answer.status, digest=digest_of(answer)
                )
            elif record.item:
                listing = listing._replace(key=record.item.key, digest=bulk.digest(record.item))
            listings.append(listing)
    return Catalogue(listings, damaged)
