"""Dropping the records that no rebuild needs: old versions of pages, and blogs' former addresses."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from blogspider.crawl.pages.parsing import read_answer
from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.model.urls import url_key
from blogspider.rebuild.replay import by_page, latest
from blogspider.rebuild.unchecked_moves import unchecked
from blogspider.repository import NoteKind
from blogspider.repository.catalogue import Listing, by_blog, catalogue, last_notes
from blogspider.repository.reader import archives
from blogspider.repository.rewriting import rewrite
from blogspider.workers import FILE_SECONDS, ProcessPool


async def compact(pool: ProcessPool, folder: Path) -> int:
    """Returns how many records were dropped. Each file is replaced whole, so a kill loses nothing."""
    listings = (await catalogue(pool, archives(folder))).listings
    blogs, in_doubt = by_blog(listings), {url_key(move.home or "") for move in unchecked(listings)}
    calls = (pool.call(FILE_SECONDS, _needed, held) for held in blogs.values() if held)
    needed = {listing for some in await asyncio.gather(*calls) for listing in some}
    needed.update(last_notes(listings, NoteKind.SCOPE).values())
    dropped: dict[Path, set[int]] = defaultdict(set)
    for listing in listings:
        is_page = listing.note is None or listing.says(NoteKind.GONE, NoteKind.SCOPE)
        if listing.home and is_page and listing not in needed and url_key(listing.home) not in in_doubt:
            dropped[listing.path].add(listing.offset)
    held = Counter(listing.path for listing in listings)
    for path, offsets in dropped.items():  # The oldest first, so what is left is always a whole history.
        if len(offsets) == held[path]:
            path.unlink()
        else:
            rewrite(path, lambda record: record.offset not in offsets)  # noqa: B023 (called at once)
    return sum(map(len, dropped.values()))


def _needed(listings: Sequence[Listing]) -> list[Listing]:
    home = listings[-1].home or ""
    return [listing for history in by_page(listings).values() for listing in _shortest(home, history)]


def _shortest(home: str, history: list[Listing]) -> list[Listing]:
    """A part of the history that is checked to replay as the whole does."""
    if len(history) == 1:
        return history
    whole = latest(home, history)
    trials = [_covering(home, history, whole)] if whole.is_feed else [history[-1:], history[-2:]]
    return next((part for part in trials if _essence(latest(home, part)) == _essence(whole)), history)


def _covering(home: str, history: list[Listing], feed: StoredPage) -> list[Listing]:
    """Few versions of a feed that hold all of its entries between them."""
    versions = [
        set() if listing.note else _entries(read_answer(home, listing.answer())) for listing in history
    ]
    last_seen = {each: number for number, version in enumerate(versions) for each in version}
    uncovered, kept = _entries(feed), []
    for number, (listing, version) in enumerate(zip(history, versions, strict=True)):
        is_last_chance = any(last_seen[each] == number for each in version & uncovered)
        if is_last_chance or not version or number == len(history) - 1:
            kept.append(listing)
            uncovered -= version
    return kept


def _entries(stored: StoredPage) -> set[bytes]:
    page = stored.page()
    return set(map(msgspec.msgpack.encode, page.entries if page else ()))


def _essence(stored: StoredPage) -> tuple[StoredPage, set[bytes]]:
    """The order of a feed's earlier entries does not matter."""
    return (msgspec.structs.replace(stored, parsed=None) if stored.is_feed else stored), _entries(stored)
