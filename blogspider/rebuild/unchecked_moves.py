"""Format 1 took any redirect to a site with posts for a move. Those moves get today's test, once."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from blogspider.crawl.locating.moves import SAMPLE_SIZE, OldPost, is_a_move
from blogspider.crawl.pages.composing import StoredBlog
from blogspider.index import verdicts
from blogspider.index.store import Store
from blogspider.model.clock import parse_iso
from blogspider.model.urls import url_key
from blogspider.model.verdicts import Verdict
from blogspider.rebuild.replay import replay_blog
from blogspider.repository import WITHDRAWN, Note, NoteKind
from blogspider.repository.catalogue import Listing, last_notes
from blogspider.repository.writer import RepositoryWriter
from blogspider.workers import FILE_SECONDS, ProcessPool

LONGEST_CRAWL = timedelta(hours=6)
SAME_MOMENT = timedelta(seconds=10)


async def check_moves(
    pool: ProcessPool,
    store: Store,
    writer: RepositoryWriter,
    listings: Sequence[Listing],
    were_seeds: Collection[str],
) -> list[str]:
    """Notes each finding in the repository, and returns the blogs that had not moved."""
    restored = []
    for move in unchecked(listings):
        old_home, new_home = move.home or "", move.says(NoteKind.MOVED) or ""
        old = [listing for listing in _answers(listings, old_home) if listing < move]
        if not old or not (new := _answers(listings, new_home)):
            continue  # Another worker's repository has the other half.
        if await pool.call(FILE_SECONDS, _has_moved, old_home, old, new_home, new):
            writer.add_note(old_home, Note(NoteKind.MOVED, new_home), move.date)
            continue
        _withdraw_carried_verdict(store, writer, listings, move, new_home)
        came_with_it = old[0] < new[0] and parse_iso(move.date) - parse_iso(new[0].date) < LONGEST_CRAWL
        if came_with_it and url_key(new_home) not in were_seeds:
            writer.add_note(new_home, Note(NoteKind.MOVED, new_home))
        writer.add_note(old_home, Note(NoteKind.NOT_MOVED, move.date))
        restored.append(old_home)
    return restored


def unchecked(listings: Sequence[Listing]) -> list[Listing]:
    moves = [e for e in listings if (to := e.says(NoteKind.MOVED)) and url_key(to) != url_key(e.home or "")]
    checked = {(e.home, e.date) for e in moves if e.note and e.note.version > 1}
    checked |= {(e.home, date) for e in listings if (date := e.says(NoteKind.NOT_MOVED))}
    return [move for move in moves if (move.home, move.date) not in checked]


def _answers(listings: Sequence[Listing], home: str) -> list[Listing]:
    key = url_key(home)
    return [
        listing for listing in listings if listing.home and not listing.note and url_key(listing.home) == key
    ]


def _has_moved(old_home: str, old: Sequence[Listing], new_home: str, new: Sequence[Listing]) -> bool:
    posts = replay_blog(old, StoredBlog(old_home, []))[1].posts
    sample = [
        OldPost(post.url, post.title, post.text) for post in posts[:: max(1, len(posts) // SAMPLE_SIZE)]
    ]
    there = [
        line
        for post in replay_blog(new, StoredBlog(new_home, []))[1].posts
        for line in (post.title, post.text)
    ]
    return is_a_move(sum(post.is_in(there) for post in sample), len(sample))


def _withdraw_carried_verdict(
    store: Store, writer: RepositoryWriter, listings: Sequence[Listing], move: Listing, new_home: str
) -> None:
    """It was noted just before the move, and repeats the old blog's."""
    rulings = last_notes((listing for listing in listings if listing < move), NoteKind.VERDICT)
    old, carried = (
        rulings.get(url_key(move.home or "")),
        last_notes(listings, NoteKind.VERDICT).get(url_key(new_home)),
    )
    if (
        old
        and carried
        and old.note == carried.note
        and abs(parse_iso(move.date) - parse_iso(carried.date)) < SAME_MOMENT
    ):
        writer.add_note(new_home, Note(NoteKind.VERDICT, WITHDRAWN))
        verdicts.withdraw(store, [Verdict(url_key(new_home), new_home, "allow", carried.date)])
