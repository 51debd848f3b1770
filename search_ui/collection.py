"""The size and languages of the whole collection."""

import msgspec

from blogspider.errors import NothingIndexed
from blogspider.index.lookup import HAS_POSTS, SHOWN
from blogspider.index.store import Store

LANGUAGES = 20


class Language(msgspec.Struct):
    code: str
    blogs: int


class Collection(msgspec.Struct):
    """Counts leave out the blogs that searches leave out."""

    blogs: int
    posts: int
    languages: list[Language]


def is_all_hidden(store: Store) -> bool:
    return not store.count("blogs", SHOWN) and store.count("blogs", HAS_POSTS) > 0


def collection(store: Store) -> Collection:
    totals = {
        "posts": {"sum": {"field": "post_count"}},
        "languages": {"terms": {"field": "language", "size": LANGUAGES}},
    }
    reply = store.search("blogs", {"size": 0, "track_total_hits": True, "query": SHOWN, "aggs": totals})
    if not (blogs := reply["hits"]["total"]["value"]):
        raise NothingIndexed
    found = reply["aggregations"]
    languages = [Language(bucket["key"], bucket["doc_count"]) for bucket in found["languages"]["buckets"]]
    return Collection(blogs, int(found["posts"]["value"]), languages)
