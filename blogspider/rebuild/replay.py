"""A blog's stored pages again, from its records, by the functions that a crawl uses."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from blogspider.crawl.pages.composing import StoredBlog, compose
from blogspider.crawl.pages.parsing import read_answer
from blogspider.crawl.pages.stored_page import StoredPage, page_for
from blogspider.model.answers import GONE
from blogspider.model.records import Blog, Supplied
from blogspider.model.urls import url_key, within
from blogspider.repository import NoteKind
from blogspider.repository.catalogue import Listing


def replay_blog(listings: Sequence[Listing], source: StoredBlog) -> tuple[list[StoredPage], Blog]:
    """`source` has all but the pages."""
    histories = by_page(listings)
    pages = [
        latest(source.home, history)
        for key, history in histories.items()
        if Supplied.post_key(key) not in source.taken_down
    ]
    return pages, compose(source._replace(stored=pages))


def by_page(listings: Sequence[Listing]) -> dict[str, list[Listing]]:
    histories: dict[str, list[Listing]] = defaultdict(list)
    for listing in listings:
        histories[listing.key or url_key((listing.says(NoteKind.GONE) or "").split()[0])].append(listing)
    return histories


def latest(home: str, history: Sequence[Listing]) -> StoredPage:
    """The last two records are all that count, except that a feed remembers the entries of all."""
    if item := history[-1].item():
        return page_for(item, history[-1].date)
    stored = _after(home, history[-2:])
    needs_all = stored.is_feed or stored.parsed is None or any(listing.note for listing in history)
    return _after(home, history) if needs_all and len(history) > 2 else stored


def _after(home: str, history: Sequence[Listing]) -> StoredPage:
    stored = None
    for listing in history:
        stored = _after_loss(home, listing, stored) if listing.note else _after_answer(home, listing, stored)
    assert stored
    return stored


def _after_loss(home: str, listing: Listing, old: StoredPage | None) -> StoredPage:
    if old and old.is_feed:
        return replace(old, gone=True)
    url, _, location = (listing.says(NoteKind.GONE) or "").partition(" ")
    return StoredPage(
        blog=url_key(home),
        key=url_key(url),
        url=url,
        checked_at=listing.date,
        gone=True,
        location=location or None,
        moved=bool(location),
    )


def _after_answer(home: str, listing: Listing, old: StoredPage | None) -> StoredPage:
    new = read_answer(home, listing.answer(), old)
    if old is None or old.parsed is None:
        return new
    if old.is_feed and not new.is_feed:
        return replace(old, location=new.location, moved=new.moved, gone=new.status in GONE)
    if new.key == new.blog and new.target and not within(url_key(new.target), new.blog):
        return old  # A move is told by a note.
    # Format 1 has no notes of losses, only the answers that were believed.
    return replace(new, gone=True) if new.status in GONE or (old.likely_post and not new.likely_post) else new
