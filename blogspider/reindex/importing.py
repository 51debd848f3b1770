"""Copying other WARC files into the repository, each page under the blog that it belongs to."""

import asyncio
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from blogspider.crawl.reading import repository_writer
from blogspider.crawl.workers import PAGE_SECONDS, WorkerFailed, Workers
from blogspider.extract import read_page
from blogspider.fetch.answers import REDIRECTS
from blogspider.index.lookup import enclosing_keys
from blogspider.model.urls import site_of, url_key
from blogspider.reindex.catalogue import FILE_SECONDS, Entry
from blogspider.repository.reader import answer_at

BATCH = 256


async def import_entries(
    workers: Workers, repository: Path, new: Sequence[Entry], held: Sequence[Entry]
) -> int:
    """Returns how many records were copied. Those that the repository already has are not."""
    guesses = await _guess_homes(workers, [entry for entry in new if not entry.home and entry.status == 200])
    known = {url_key(entry.home): entry.home for entry in [*held, *new] if entry.home and not entry.verdict}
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


async def _guess_homes(workers: Workers, entries: Sequence[Entry]) -> dict[Entry, str]:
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


def _identity(entry: Entry) -> tuple[str | None, ...]:
    return entry.date, url_key(entry.home or ""), entry.key, entry.digest, entry.moved_to, entry.verdict


def _home_named_by(entry: Entry) -> str | None:
    with entry.path.open("rb") as file:
        page = read_page(answer_at(file, entry.offset))
    return None if page.kind == "other" or page.problem == "bot_challenge" else page.leads.home


def _copy(repository: Path, entries: Sequence[Entry]) -> None:
    writer = repository_writer(repository)
    for entry in entries:
        assert entry.home
        if entry.moved_to:
            writer.add_move(entry.home, entry.moved_to, entry.date)
        elif entry.verdict:
            writer.add_verdict(entry.home, entry.verdict, entry.date)
        else:
            with entry.path.open("rb") as file:
                writer.add(entry.home, answer_at(file, entry.offset))
