"""Copying other WARC files into the repository, each page under the blog that it belongs to."""

import asyncio
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import msgspec

from blogspider.extract import read_page
from blogspider.index.lookup import enclosing_keys
from blogspider.model.answers import REDIRECTS
from blogspider.model.urls import site_of, url_key
from blogspider.repository import Note, NoteKind, scope_in, scope_note
from blogspider.repository.catalogue import Listing
from blogspider.repository.writer import writer_for
from blogspider.workers import FILE_SECONDS, PAGE_SECONDS, ProcessPool, WorkerFailed

BATCH = 256
DECISIONS = (NoteKind.VERDICT, NoteKind.TAKEN_DOWN, NoteKind.PUT_BACK, NoteKind.COPY)


async def import_records(
    pool: ProcessPool, repository: Path, new: Sequence[Listing], held: Sequence[Listing]
) -> int:
    """Returns how many records were copied. Those that the repository already has are not."""
    guesses = await _guess_homes(
        pool, [listing for listing in new if not listing.home and listing.status == 200]
    )
    known = {
        url_key(listing.home): listing.home for listing in [*held, *new] if listing.home and not listing.note
    }
    votes = Counter(map(url_key, guesses.values()))
    spellings = {url_key(home): home for home in guesses.values()} | known

    def home_for(listing: Listing) -> str | None:
        usable = listing in guesses or listing.status in REDIRECTS
        owner = owner_of(listing.key, known, votes) if usable else None
        return listing.home or (spellings[owner] if owner else None)

    seen = {_identity(listing) for listing in held}
    # Between our own crawls a page may change and change back; another tool's copy adds nothing.
    contents = {_identity(listing)[1:] for listing in held}
    chosen = []
    for listing in new:
        placed = listing._replace(home=home_for(listing))
        identity = _identity(placed)
        if placed.home and identity not in seen and (listing.home or identity[1:] not in contents):
            seen.add(identity)
            contents.add(identity[1:])
            chosen.append(placed)
    await pool.call(FILE_SECONDS, _copy, repository, chosen)
    return len(chosen)


def without_decisions(foreign: Sequence[Listing], held: Sequence[Listing]) -> list[Listing]:
    """Of another collection's records: no verdict, and no word on how a blog of ours is to be crawled."""
    ours = {url_key(e.home) for e in held if e.home and (e.note is None or e.says(NoteKind.SCOPE))}
    return [
        listing
        for listing in foreign
        if listing.note is None
        or listing.says(NoteKind.GONE)
        or not (listing.says(*DECISIONS) or url_key(listing.home or "") in ours)
    ]


def owner_of(key: str, known: Collection[str], votes: Mapping[str, int]) -> str | None:
    """The nearest known blog around the key, or else the home around it that most pages name."""
    around = [outer for outer in enclosing_keys(key) if len(outer) >= len(site_of(key))]
    if owner := next((outer for outer in around if outer in known), None):
        return owner
    return max((outer for outer in reversed(around) if outer in votes), key=votes.__getitem__, default=None)


async def _guess_homes(pool: ProcessPool, listings: Sequence[Listing]) -> dict[Listing, str]:
    async def guess(listing: Listing) -> str | None:
        try:
            return await pool.call(PAGE_SECONDS, _home_named_by, listing)
        except WorkerFailed:
            return None

    guesses: dict[Listing, str] = {}
    for start in range(0, len(listings), BATCH):
        batch = listings[start : start + BATCH]
        homes = await asyncio.gather(*map(guess, batch))
        guesses |= {listing: home for listing, home in zip(batch, homes, strict=True) if home}
    return guesses


def _identity(listing: Listing) -> tuple[object, ...]:
    return (
        listing.date,
        url_key(listing.home or ""),
        listing.key,
        listing.digest,
        _without_privileges(listing.note),
    )


def _home_named_by(listing: Listing) -> str | None:
    page = read_page(listing.answer())
    return None if page.kind == "other" or page.problem == "bot_challenge" else page.leads.home


def _copy(repository: Path, listings: Sequence[Listing]) -> None:
    writer = writer_for(repository)
    for listing in listings:
        assert listing.home
        if note := _without_privileges(listing.note):
            writer.add_note(listing.home, note, listing.date)
        elif item := listing.item():
            writer.add_item(item, listing.date)
        else:
            writer.add(listing.home, listing.answer())


def _without_privileges(note: Note | None) -> Note | None:
    """Someone else's archive must not open this machine's network to the crawler."""
    if note and note.kind is NoteKind.SCOPE:
        return scope_note(msgspec.structs.replace(scope_in(note), private=[]))
    return note
