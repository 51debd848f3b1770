"""Who links to a blog, and with what words."""

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.model.records import Json
from search_ui.sites import Site

CANDIDATES = 200
SHOWN = 20
ANCHORS = 4
OTHER_ADDRESSES = 50
SOURCE_FIELDS = ["url", "title", "post_count", "hidden", "mirror_of", "spam_signals"]


class Citation(msgspec.Struct):
    """A blog that links to another, with its commonest anchor texts."""

    url: str
    title: str
    anchors: list[str]
    blogroll: bool


def citations(store: Store, blog: Site) -> tuple[list[Citation], int]:
    """Followed links from other sites, most links first, and how many more sites link but have no say."""
    links = _links_to(store, blog)
    words = {
        "anchors": {"terms": {"field": "anchors", "size": ANCHORS}},
        "blogroll": {"filter": {"term": {"blogroll": True}}},
    }
    by_blog = {"blogs": {"terms": {"field": "blog", "size": CANDIDATES}, "aggs": words}}
    reply = store.search("links", {"size": 0, "query": links, "aggs": by_blog})
    buckets = {doc_id(bucket["key"]): bucket for bucket in reply["aggregations"]["blogs"]["buckets"]}
    sources = store.get_many("blogs", buckets, SOURCE_FIELDS)
    citing = [
        Citation(
            source["url"],
            source.get("title", ""),
            [anchor["key"] for anchor in buckets[id]["anchors"]["buckets"]],
            buckets[id]["blogroll"]["doc_count"] > 0,
        )
        for id, source in sources.items()
        if _may_cite(source)
    ]
    return citing[:SHOWN], len(buckets) - len(citing)


def _may_cite(blog: Json) -> bool:
    """The trust job counts `cited_by` by the same rule."""
    silenced = blog.get("hidden") or blog.get("mirror_of") or blog.get("spam_signals")
    return bool(blog.get("post_count")) and not silenced


def _links_to(store: Store, blog: Site) -> Json:
    """Links to the blog's former addresses count. Those to a separate blog under its address do not."""
    below = {"bool": {"filter": [_continuing("key", blog.key, "/"), HAS_POSTS]}}
    moved = {"term": {"moved_to": blog.url}}
    replies = store.search_many(
        [("blogs", {"size": OTHER_ADDRESSES, "_source": ["key"], "query": q}) for q in (below, moved)]
    )
    inner, former = ([_within("target", hit["_source"]["key"]) for hit in r["hits"]["hits"]] for r in replies)
    own = {"bool": {"filter": [_within("target", blog.key), {"term": {"target_site": blog.site}}]}}
    return {
        "bool": {
            "filter": [{"bool": {"should": [own, *former]}}, {"term": {"followed": True}}],
            "must_not": [{"term": {"site": blog.site}}, *inner],
        }
    }


def _within(field: str, key: str) -> Json:
    return {"bool": {"should": [{"term": {field: key}}, *(_continuing(field, key, mark) for mark in "/?")]}}


def _continuing(field: str, key: str, mark: str) -> Json:
    """Values that start with key + mark. A prefix query is capped at 1,000 characters, so use a range."""
    return {"range": {field: {"gte": key + mark, "lt": key + chr(ord(mark) + 1)}}}
