"""The progress of running crawls, kept in the engine so that any process can show it."""

import time

import msgspec

from blogspider.index import bulk
from blogspider.index.store import Store
from blogspider.model.progress import Progress

STALE_SECONDS = 30  # A crawl reports every few seconds, so one that has been silent this long was killed.


def reporting(crawl: str, progress: Progress) -> bulk.Action:
    document = {"progress": msgspec.to_builtins(progress), "expires": int(time.time()) + STALE_SECONDS}
    return bulk.put("progress", crawl, document)


def ending(crawl: str) -> bulk.Action:
    return bulk.delete("progress", crawl)


def read_progress(store: Store) -> Progress | None:
    """Of all running crawls together, or None if there is none."""
    query = {"range": {"expires": {"gte": int(time.time())}}}
    hits = store.search("progress", {"size": 1000, "query": query})["hits"]["hits"]
    crawls = [msgspec.convert(hit["_source"]["progress"], Progress) for hit in hits]
    if not crawls:
        return None
    counts = ("blogs", "blogs_searchable", "blogs_finished", "posts", "requests")
    slowest = max(crawls, key=lambda crawl: crawl.seconds_left or 0)
    return msgspec.structs.replace(slowest, **{n: sum(getattr(c, n) for c in crawls) for n in counts})
