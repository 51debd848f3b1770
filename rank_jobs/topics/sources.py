"""What the topic job reads from the indices."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.lookup import HAS_POSTS, INJECTED
from blogspider.index.store import Store
from blogspider.model.records import Json
from rank_jobs.trust import Anchors

LONGEST_TEXT = 500


class BlogFacts(msgspec.Struct, kw_only=True, gc=False):
    """All that a blog's scores are made from, but for the posts, which `revision` stands for."""

    key: str
    url: str
    title: str = ""
    description: str = ""
    feed_url: str | None = None
    language: str | None = None
    last_post: str | None = None
    post_count: int
    partly_read: bool = False
    unreachable_since: str | None = None
    cited_by: int = 0
    weight: float = 1.0
    hidden: bool = False
    injected_posts: int = 0
    revision: str | None = None
    anchors: Anchors = {}

    def digest(self, edition: str) -> str:
        return doc_id(edition, msgspec.json.encode(self, order="sorted").decode())


class PostTerms(msgspec.Struct, kw_only=True, gc=False):
    blog: str = ""
    title: str = ""
    tags: list[str] = []
    categories: list[str] = []
    title_terms: str
    tag_terms: list[str] = []
    category_terms: list[str] = []
    body_terms: str


_BLOG_FIELDS = [field for field in BlogFacts.__struct_fields__ if field != "anchors"]


def read_blogs(
    store: Store, anchors: Mapping[str, Anchors], keys: Sequence[str] | None = None
) -> list[BlogFacts]:
    """The blogs that have posts, in order of key: all, or those of `keys`."""
    store.refresh("blogs")
    wanted = [HAS_POSTS] if keys is None else [HAS_POSTS, {"terms": {"key": list(keys)}}]
    hits = store.scan("blogs", {"bool": {"filter": wanted}}, _BLOG_FIELDS)
    return sorted((_facts(hit["_source"], anchors) for hit in hits), key=lambda blog: blog.key)


def read_posts(store: Store, keys: Sequence[str]) -> dict[str, list[PostTerms]]:
    """Each blog's posts, in a fixed order."""
    posts = defaultdict(list)
    theirs = {"bool": {"filter": {"terms": {"blog": list(keys)}}, "must_not": INJECTED}}
    hits = store.scan("posts", theirs, PostTerms.__struct_fields__)
    for hit in sorted(hits, key=lambda hit: hit["_id"]):
        posts[hit["_source"]["blog"]].append(msgspec.convert(hit["_source"], PostTerms))
    return posts


def read_digests(store: Store) -> dict[str, str]:
    """For each blog that is ranked, what it was ranked from."""
    hits = store.scan(
        "topics", fields=[], page=5000, docvalue_fields=["key", "inputs"], stored_fields="_none_"
    )
    return {hit["fields"]["key"][0]: hit["fields"]["inputs"][0] for hit in hits}


def _facts(document: Json, anchors: Mapping[str, Anchors]) -> BlogFacts:
    blog = msgspec.convert(
        {field: value for field, value in document.items() if value is not None}, BlogFacts
    )
    blog.title = (blog.title or blog.key)[:LONGEST_TEXT]
    blog.description = blog.description[:LONGEST_TEXT]
    blog.weight = round(blog.weight, 2)  # A slight change is not worth scoring the blog again.
    blog.anchors = anchors.get(blog.key, {})
    return blog
