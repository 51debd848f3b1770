"""The one reader and writer of a blog's crawl state. The pipeline and the rank jobs own other fields."""

from collections.abc import Iterable, Iterator

import msgspec

from blogspider.index import bulk
from blogspider.index.documents import blog_counts, blog_identity
from blogspider.index.store import Store
from blogspider.model.blog_state import BlogState, Contents, KnownBlog
from blogspider.model.records import Json

FIELDS = [*BlogState.__struct_fields__, *Contents.__struct_fields__]
FOLLOWED: Json = {"exists": {"field": "next_check"}}
OWN_INDICES = ("posts", "links", "pages", "evidence")


def due(now: str) -> Json:
    """The query for the blogs to check. One that was last checked "later" met a clock that was ahead."""
    either = [
        {"range": {"next_check": {"lte": now}}},
        {"range": {"checked_at": {"gt": now}}},
        {"term": {"state": "crawling"}},
    ]
    return {"bool": {"filter": FOLLOWED, "should": either, "minimum_should_match": 1}}


def read_blogs(store: Store, keys: Iterable[str]) -> dict[str, KnownBlog]:
    found = map(as_known, store.get_many("blogs", map(bulk.doc_id, keys), FIELDS).values())
    return {blog.state.key: blog for blog in found}


def scan_blogs(store: Store, query: Json | None = None) -> Iterator[KnownBlog]:
    return (as_known(hit["_source"]) for hit in store.scan("blogs", query, FIELDS))


def as_known(document: Json) -> KnownBlog:
    return KnownBlog(msgspec.convert(document, BlogState), msgspec.convert(document, Contents))


def saving(state: BlogState, summary: Json | None = None, *, starts_hidden: bool = False) -> bulk.Action:
    """With `starts_hidden`, a blog that is new to the index is hidden until it is first judged."""
    fields = msgspec.to_builtins(state) | blog_identity(state.url) | (summary or {})
    initial = {"hidden": True} if starts_hidden else None
    return bulk.patch("blogs", bulk.doc_id(state.key), fields, create=True, initial=initial)


def emptying(key: str) -> bulk.Action:
    fields = blog_counts([]) | {"revision": None, "home_text": "", "description": ""}
    return bulk.patch("blogs", bulk.doc_id(key), fields)


def forgetting(key: str) -> bulk.Action:
    return bulk.delete("blogs", bulk.doc_id(key))


def discard_contents(store: Store, state: BlogState) -> int:
    """Delete all that is indexed for a blog, and leave `state` to say why. Returns the number of posts."""
    deleted = [store.delete_matching(index, {"term": {"blog": state.key}}) for index in OWN_INDICES]
    store.write([saving(state), emptying(state.key)])
    return deleted[0]
