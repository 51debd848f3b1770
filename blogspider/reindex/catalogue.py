"""What a set of WARC files holds, without the bodies."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from blogspider.crawl.stored import digest_of
from blogspider.crawl.workers import WorkerFailed, Workers
from blogspider.errors import BlogspiderError
from blogspider.model.urls import url_key
from blogspider.repository.reader import records

FILE_SECONDS = 3600


class Entry(NamedTuple):
    """One record. Entries sort by age."""

    date: str
    path: Path
    offset: int
    home: str | None
    key: str = ""
    status: int = 0
    digest: str = ""
    moved_to: str | None = None
    verdict: str | None = None


class Catalogue(NamedTuple):
    entries: list[Entry]
    damaged: int


async def catalogue(workers: Workers, paths: Sequence[Path]) -> Catalogue:
    async def list_one(path: Path) -> Catalogue:
        try:
            return await workers.call(FILE_SECONDS, _list_file, path)
        except WorkerFailed as error:
            raise BlogspiderError(f"{path} could not be read: {str(error).splitlines()[-1]}") from None

    parts = await asyncio.gather(*map(list_one, paths))
    return Catalogue(sorted(e for part in parts for e in part.entries), sum(part.damaged for part in parts))


def by_blog(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """Each blog's answers, oldest first. A move drops what the blog's old address had."""
    blogs: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.home and entry.moved_to:
            blogs[url_key(entry.home)] = []
        elif entry.home and not entry.verdict:
            blogs[url_key(entry.home)].append(entry)
    return dict(blogs)


def _list_file(path: Path) -> Catalogue:
    entries, damaged, after_damage = [], 0, False
    for record in records(path):
        damaged += record is None and not after_damage
        after_damage = record is None
        if record:
            entry = Entry(
                record.date,
                path,
                record.offset,
                record.home,
                moved_to=record.moved_to,
                verdict=record.verdict,
            )
            if answer := record.answer:
                entry = entry._replace(
                    key=url_key(answer.url), status=answer.status, digest=digest_of(answer)
                )
            entries.append(entry)
    return Catalogue(entries, damaged)
