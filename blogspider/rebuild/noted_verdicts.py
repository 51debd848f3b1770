"""The verdicts that the repository notes, and keeping them equal to the engine's."""

from collections.abc import Collection, Sequence

import msgspec

from blogspider.crawl.locks import switch_lease
from blogspider.index import verdicts
from blogspider.index.store import Store
from blogspider.model.verdicts import RULINGS, Verdict
from blogspider.repository import NoteKind, verdict_note
from blogspider.repository.catalogue import Listing, last_notes
from blogspider.repository.writer import RepositoryWriter


def noted_verdicts(listings: Sequence[Listing]) -> list[Verdict]:
    """Those that were not withdrawn."""
    noted = [
        {"key": key, "url": listing.home, "verdict": ruling, "decided_at": listing.date}
        for key, listing in last_notes(listings, NoteKind.VERDICT).items()
        if (ruling := listing.says(NoteKind.VERDICT)) in RULINGS
    ]
    on_posts = {key: e for e in listings if (key := e.says(NoteKind.TAKEN_DOWN, NoteKind.PUT_BACK))}
    return msgspec.convert(noted, list[Verdict]) + [
        Verdict(key, listing.home or key, "remove_post", listing.date)
        for key, listing in on_posts.items()
        if listing.says(NoteKind.TAKEN_DOWN)
    ]


def missing_from(some: Sequence[Verdict], wanted: Sequence[Verdict]) -> list[Verdict]:
    given = {(each.key, each.verdict) for each in some}
    return [each for each in wanted if (each.key, each.verdict) not in given]


def reconcile(
    store: Store, writer: RepositoryWriter, listings: Sequence[Listing], known: Collection[str]
) -> int:
    """Returns how many the engine got back. On a blog that it knows it is believed."""
    with switch_lease(store):
        store.refresh("verdicts")
        live, noted = verdicts.all_verdicts(store), noted_verdicts(listings)
        decided = {*known, *(each.key for each in live if not each.is_on_post)}
        lost = []
        for each in missing_from(live, noted):
            if each.is_on_post or each.key not in decided:
                lost.append(each)
            else:
                writer.add_note(each.url, verdict_note(each, undo=True))
        for each in missing_from(noted, live):  # Given on another worker.
            writer.add_note(each.url, verdict_note(each))
        verdicts.record(store, lost)
    return len({(each.url, each.verdict) for each in lost})  # A post has one for each of its keys.
