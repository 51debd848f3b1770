"""The user's verdicts, which a rebuild keeps even if the engine has lost them."""

from collections.abc import Collection, Iterable

from blogspider.index import bulk
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.urls import url_key
from blogspider.reindex.catalogue import Entry
from blogspider.repository import WITHDRAWN


def restore_verdicts(store: Store, entries: Iterable[Entry], known_blogs: Collection[str]) -> int:
    """Where the engine knows the blog it is believed: the user may have decided anew on another machine."""
    latest = {url_key(entry.home): entry for entry in entries if entry.home and entry.verdict}
    held = store.get_many("verdicts", map(bulk.doc_id, latest))
    lost: list[Json] = [
        {"key": key, "url": entry.home, "verdict": entry.verdict, "decided_at": entry.date}
        for key, entry in latest.items()
        if entry.verdict != WITHDRAWN and key not in known_blogs and bulk.doc_id(key) not in held
    ]
    store.write(bulk.put("verdicts", bulk.doc_id(verdict["key"]), verdict) for verdict in lost)
    return len(lost)


def removed_keys(store: Store) -> set[str]:
    store.refresh("verdicts")
    return {hit["_source"]["key"] for hit in store.scan("verdicts", {"term": {"verdict": "remove"}})}
