"""What a set of WARC files holds, without the bodies."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from blogspider.errors import BlogspiderError
from blogspider.model.answers import digest_of
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key
from blogspider.repository import Note, NoteKind
from blogspider.repository.reader import answer_at, records
from blogspider.repository.wrong_clock import latest_dates
from blogspider.workers import FILE_SECONDS, ProcessPool, WorkerFailed


class Entry(NamedTuple):
    """One record. Entries sort by age."""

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
        with self.path.open("rb") as file:
            return answer_at(file, self.offset)

    def says(self, *kinds: NoteKind) -> str | None:
        return self.note.value if self.note and self.note.kind in kinds else None


class Catalogue(NamedTuple):
    entries: list[Entry]
    damaged: int


async def catalogue(workers: ProcessPool, paths: Sequence[Path]) -> Catalogue:
    latest = {name: date for up in {p.parent for p in paths} for name, date in latest_dates(up).items()}

    async def list_one(path: Path) -> Catalogue:
        try:
            return await workers.call(FILE_SECONDS, _list_file, path, latest.get(path.name))
        except WorkerFailed as error:
            raise BlogspiderError(f"{path} could not be read: {str(error).splitlines()[-1]}") from None

    parts = await asyncio.gather(*map(list_one, paths))
    return Catalogue(sorted(e for part in parts for e in part.entries), sum(part.damaged for part in parts))


def by_blog(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Each blog's answers and deletions, oldest first. A move drops what the blog's old address had."""
    cancelled = {(e.home, date) for e in entries if (date := e.says(NoteKind.NOT_MOVED))}
    blogs: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.home and entry.says(NoteKind.MOVED) and (entry.home, entry.date) not in cancelled:
            blogs[url_key(entry.home)] = []
        elif entry.home and (entry.note is None or entry.says(NoteKind.GONE)):
            blogs[url_key(entry.home)].append(entry)
    return dict(blogs)


def last_notes(entries: Iterable[Entry], kind: NoteKind) -> dict[str, Entry]:
    """By blog key."""
    return {url_key(entry.home): entry for entry in entries if entry.home and entry.says(kind)}


def _list_file(path: Path, latest: str | None) -> Catalogue:
    entries, damaged, after_damage = [], 0, False
    for record in records(path):
        damaged += record is None and not after_damage
        after_damage = record is None
        if record:
            written_by = min(record.date, latest or record.date)
            entry = Entry(written_by, record.date, path, record.offset, record.home, note=record.note)
            if answer := record.answer:
                entry = entry._replace(
                    key=url_key(answer.url), status=answer.status, digest=digest_of(answer)
                )
            entries.append(entry)
    return Catalogue(entries, damaged)
