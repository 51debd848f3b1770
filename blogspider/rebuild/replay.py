"""A blog's stored pages again, from its records, by the functions that a crawl uses."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from blogspider.crawl.pages.composing import Material, compose
from blogspider.crawl.pages.parsing import read_answer
from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.model.answers import GONE
from blogspider.model.records import Blog
from blogspider.model.urls import url_key, within
from blogspider.repository import NoteKind
from blogspider.repository.catalogue import Entry


def replay_blog(entries: Sequence[Entry], material: Material) -> tuple[list[StoredPage], Blog]:
    """`material` has all but the pages."""
    histories = by_page(entries)
    pages = [
        latest(material.home, history) for key, history in histories.items() if key not in material.taken_down
    ]
    return pages, compose(material._replace(stored=pages))


def by_page(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    histories: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        histories[entry.key or url_key((entry.says(NoteKind.GONE) or "").split()[0])].append(entry)
    return histories


def latest(home: str, history: Sequence[Entry]) -> StoredPage:
    """The last two records are all that count, except that a feed remembers the entries of all."""
    stored = _after(home, history[-2:])
    needs_all = stored.is_feed or stored.parsed is None or any(entry.note for entry in history)
    return _after(home, history) if needs_all and len(history) > 2 else stored


def _after(home: str, history: Sequence[Entry]) -> StoredPage:
    stored = None
    for entry in history:
        stored = _after_loss(home, entry, stored) if entry.note else _after_answer(home, entry, stored)
    assert stored
    return stored


def _after_loss(home: str, entry: Entry, old: StoredPage | None) -> StoredPage:
    if old and old.is_feed:
        return replace(old, gone=True)
    url, _, location = (entry.says(NoteKind.GONE) or "").partition(" ")
    return StoredPage(
        blog=url_key(home),
        key=url_key(url),
        url=url,
        checked_at=entry.date,
        gone=True,
        location=location or None,
        moved=bool(location),
    )


def _after_answer(home: str, entry: Entry, old: StoredPage | None) -> StoredPage:
    new = read_answer(home, entry.answer(), old)
    if old is None or old.parsed is None:
        return new
    if old.is_feed and not new.is_feed:
        return replace(old, location=new.location, moved=new.moved, gone=new.status in GONE)
    if new.key == new.blog and new.target and not within(url_key(new.target), new.blog):
        return old  # A move is told by a note.
    # Format 1 has no notes of losses, only the answers that were believed.
    return replace(new, gone=True) if new.status in GONE or (old.likely_post and not new.likely_post) else new
