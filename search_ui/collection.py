"""The size and languages of the whole collection."""

import msgspec

from blogspider.errors import NothingIndexed
from blogspider.index.lookup import HAS_POSTS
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


def collection(store: Store) -> Collection:
    shown = {"filter": HAS_POSTS, "must_not": {"term": {"hidden": True}}}
    totals = {
        "posts": {"sum": {"field": "post_count"}},
        "languages": {"terms": {"field": "language", "size": LANGUAGES}},
    }
    reply = store.search(
        "blogs", {"size": 0, "track_total_hits": True, "query": {"bool": shown}, "aggs": totals}
    )
    if not (blogs := reply["hits"]["total"]["value"]):
        raise NothingIndexed
    found = reply["aggregations"]
    languages = [Language(bucket["key"], bucket["doc_count"]) for bucket in found["languages"]["buckets"]]
    return Collection(blogs, int(found["posts"]["value"]), languages)
