"""Copying other WARC files into the repository, each page under the blog that it belongs to."""

import asyncio
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import msgspec

from blogspider.crawl.storage import scope_in, scope_note
from blogspider.extract import read_page
from blogspider.index.lookup import enclosing_keys
from blogspider.model.answers import REDIRECTS
from blogspider.model.urls import site_of, url_key
from blogspider.repository import Note, NoteKind
from blogspider.repository.catalogue import Entry
from blogspider.repository.writer import writer_for
from blogspider.workers import FILE_SECONDS, PAGE_SECONDS, ProcessPool, WorkerFailed

BATCH = 256


async def import_entries(
    workers: ProcessPool, repository: Path, new: Sequence[Entry], held: Sequence[Entry]
) -> int:
    """Returns how many records were copied. Those that the repository already has are not."""
    guesses = await _guess_homes(workers, [entry for entry in new if not entry.home and entry.status == 200])
    known = {url_key(entry.home): entry.home for entry in [*held, *new] if entry.home and not entry.note}
    votes = Counter(map(url_key, guesses.values()))
    spellings = {url_key(home): home for home in guesses.values()} | known

    def home_for(entry: Entry) -> str | None:
        usable = entry in guesses or entry.status in REDIRECTS
        owner = owner_of(entry.key, known, votes) if usable else None
        return entry.home or (spellings[owner] if owner else None)

    seen = {_identity(entry) for entry in held}
    # Between our own crawls a page may change and change back; another tool's copy adds nothing.
    contents = {_identity(entry)[1:] for entry in held}
    chosen = []
    for entry in new:
        placed = entry._replace(home=home_for(entry))
        identity = _identity(placed)
        if placed.home and identity not in seen and (entry.home or identity[1:] not in contents):
            seen.add(identity)
            contents.add(identity[1:])
            chosen.append(placed)
    await workers.call(FILE_SECONDS, _copy, repository, chosen)
    return len(chosen)


def owner_of(key: str, known: Collection[str], votes: Mapping[str, int]) -> str | None:
    """The nearest known blog around the key, or else the home around it that most pages name."""
    around = [outer for outer in enclosing_keys(key) if len(outer) >= len(site_of(key))]
    if owner := next((outer for outer in around if outer in known), None):
        return owner
    return max((outer for outer in reversed(around) if outer in votes), key=votes.__getitem__, default=None)


async def _guess_homes(workers: ProcessPool, entries: Sequence[Entry]) -> dict[Entry, str]:
    async def guess(entry: Entry) -> str | None:
        try:
            return await workers.call(PAGE_SECONDS, _home_named_by, entry)
        except WorkerFailed:
            return None

    guesses: dict[Entry, str] = {}
    for start in range(0, len(entries), BATCH):
        batch = entries[start : start + BATCH]
        homes = await asyncio.gather(*map(guess, batch))
        guesses |= {entry: home for entry, home in zip(batch, homes, strict=True) if home}
    return guesses


def _identity(entry: Entry) -> tuple[object, ...]:
    return entry.date, url_key(entry.home or ""), entry.key, entry.digest, _without_privileges(entry.note)


def _home_named_by(entry: Entry) -> str | None:
    page = read_page(entry.answer())
    return None if page.kind == "other" or page.problem == "bot_challenge" else page.leads.home


def _copy(repository: Path, entries: Sequence[Entry]) -> None:
    writer = writer_for(repository)
    for entry in entries:
        assert entry.home
        if note := _without_privileges(entry.note):
            writer.add_note(entry.home, note, entry.date)
        else:
            writer.add(entry.home, entry.answer())


def _without_privileges(note: Note | None) -> Note | None:
    """Someone else's archive must not open this machine's network to the crawler."""
    if note and note.kind is NoteKind.SCOPE:
        return scope_note(msgspec.structs.replace(scope_in(note), private=[]))
    return note
