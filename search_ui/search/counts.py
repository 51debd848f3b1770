"""The fits of the topics that are offered. Each count takes a whole search, and the same ones recur."""

import threading
from collections.abc import Hashable, Iterable

from cachetools import TTLCache

from blogspider.index.store import Store

# They lapse, since a year of activity and a blog's new posts move them without a new state.
_counts: TTLCache[tuple[Hashable, str], int] = TTLCache(20_000, ttl=600)
_lock = threading.Lock()


def ranking_state(store: Store) -> Hashable:
    """It changes with every full ranking and every verdict. The engine caches the answer in between."""
    sums = {field: {"sum": {"field": field}} for field in ("weight", "post_count", "hidden")}
    first = {"terms": {"field": "inputs", "size": 1, "order": {"_key": "asc"}}}
    found = store.search("topics", {"size": 0, "aggs": sums | {"inputs": first}})["aggregations"]
    return store.name("topics"), str(found["inputs"]["buckets"]), *(found[field]["value"] for field in sums)


def remembered(state: Hashable, labels: Iterable[str]) -> dict[str, int]:
    with _lock:
        return {label: count for label in labels if (count := _counts.get((state, label))) is not None}


def remember(state: Hashable, label: str, count: int) -> None:
    with _lock:
        _counts[state, label] = count
