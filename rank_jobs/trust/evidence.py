"""Reads the evidence on blogs from the indices, and keeps it for each until it or the rules change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import msgspec

from blogspider.index.bulk import doc_id, put
from blogspider.index.documents import post_id
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.text.fingerprints import unpack
from rank_jobs.facts import LinkFacts, PostFacts
from rank_jobs.trust.examining import examine, is_silent
from rank_jobs.trust.records import BLOG_FIELDS, BlogRecord, Content, Outlinks
from rank_jobs.trust.rules import rules_digest
from rank_jobs.workers import RankWorkers, partitioned

PAGE = 5000
# Every blog that has been read, has moved or has been judged.
_KNOWN = {"bool": {"should": [{"exists": {"field": name}} for name in ("post_count", "moved_to", "weight")]}}
_POST_COLUMNS = [
    "blog",
    "key",
    "title",
    "canonical",
    "tags",
    "sketch",
    "from_feed",
    {"field": "published", "format": "epoch_second"},
]


class _Kept(msgspec.Struct):
    blog: str
    inputs: str | None
    content: bytes
    links: bytes


def read_blogs(store: Store, query: Json = _KNOWN) -> list[BlogRecord]:
    """In order of key."""
    store.refresh("blogs")
    hits = store.scan("blogs", query, BLOG_FIELDS, page=PAGE)
    return sorted((BlogRecord.of(hit["_source"]) for hit in hits), key=lambda blog: blog.key)


def renew_evidence(store: Store, workers: RankWorkers, blogs: Sequence[BlogRecord], *, full: bool) -> None:
    inputs = {} if full else _read_inputs(store)
    stale = [blog for blog in blogs if not blog.revision or inputs.get(blog.key) != _inputs(blog)]
    if stale:
        # After the revisions were read, so the posts are at least as new as those.
        store.refresh("posts", "links")
        list(workers.map(partial(_renew, store), partitioned(stale)))


def read_evidence(
    store: Store, blogs: Sequence[BlogRecord]
) -> Iterator[tuple[BlogRecord, Content, Outlinks]]:
    """Of blogs whose evidence has been renewed, in the order given."""
    for some in partitioned(blogs):
        found = store.get_many("evidence", (doc_id(blog.key) for blog in some))
        for blog in some:
            kept = msgspec.convert(found[doc_id(blog.key)], _Kept)
            yield blog, _CONTENT.decode(kept.content), _OUTLINKS.decode(kept.links)


def read_posts(store: Store, keys: Sequence[str]) -> dict[str, list[PostFacts]]:
    """For each of these blogs, in order of key."""
    posts: dict[str, list[PostFacts]] = defaultdict(list)
    theirs = {"terms": {"blog": keys}}
    for hit in store.scan(
        "posts", theirs, (), page=PAGE, docvalue_fields=_POST_COLUMNS, stored_fields="_none_"
    ):
        posts[hit["fields"]["blog"][0]].append(_post(hit["fields"]))
    for some in posts.values():
        some.sort()
    return posts


def blogs_linking_to(store: Store, sites: Sequence[str]) -> set[str]:
    store.refresh("links")
    return {
        hit["_source"]["blog"] for hit in store.scan("links", {"terms": {"target_site": sites}}, ["blog"])
    }


def _read_inputs(store: Store) -> dict[str, str]:
    store.refresh("evidence")
    hits = store.scan(
        "evidence", None, (), page=PAGE, docvalue_fields=["blog", "inputs"], stored_fields="_none_"
    )
    return {hit["fields"]["blog"][0]: hit["fields"].get("inputs", [""])[0] for hit in hits}


def _renew(store: Store, blogs: Sequence[BlogRecord]) -> None:
    examined = store.patiently(lambda: list(_examine(store, blogs)))
    store.write(put("evidence", doc_id(kept.blog), msgspec.structs.asdict(kept)) for kept in examined)


def _inputs(blog: BlogRecord) -> str:
    """A digest of all that the evidence on a blog is made from."""
    return doc_id(rules_digest(), f"{blog.revision} {blog.partly_read} {is_silent(blog)}")


def _examine(store: Store, blogs: Sequence[BlogRecord]) -> Iterator[_Kept]:
    keys = [blog.key for blog in blogs if blog.post_count]
    posts, theirs = read_posts(store, keys), {"terms": {"blog": keys}}
    links: dict[str, list[LinkFacts]] = defaultdict(list)
    for hit in store.scan("links", theirs, page=PAGE):
        links[hit["_source"]["blog"]].append(msgspec.convert(hit["_source"], LinkFacts))
    homes = store.get_many(
        "blogs", (doc_id(blog.key) for blog in blogs), ("title", "description", "home_text")
    )
    for blog in blogs:
        home = homes.get(doc_id(blog.key), {})
        own_links = sorted(links[blog.key], key=lambda link: link.target)
        examined = examine(blog, home, posts[blog.key], own_links, partial(_texts, store, blog))
        yield _Kept(blog.key, _inputs(blog), *map(msgspec.msgpack.encode, examined))


def _texts(store: Store, blog: BlogRecord, posts: Sequence[PostFacts]) -> list[str]:
    """Few blogs need this, so theirs are the only texts that are read."""
    ids = [post_id({"blog": blog.key, "key": post.key}) for post in posts]
    found = store.get_many("posts", ids, ("text",))
    return [found.get(id, {}).get("text") or "" for id in ids]


def _post(fields: Json) -> PostFacts:
    key, title, published, canonical, sketch = (
        fields.get(name, [""])[0] for name in ("key", "title", "published", "canonical", "sketch")
    )
    day = int(float(published or 0) // 86_400)
    path = key.removeprefix(fields["blog"][0]).removesuffix(".html")
    return PostFacts(
        key,
        path,
        title,
        day,
        canonical,
        fields.get("tags", []),
        *unpack(sketch),
        fields.get("from_feed", [False])[0],
    )


_CONTENT = msgspec.msgpack.Decoder(Content)
_OUTLINKS = msgspec.msgpack.Decoder(Outlinks)
