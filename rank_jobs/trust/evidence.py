"""Reads the evidence on blogs from the indices, and keeps it for each until its revision changes."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil

import msgspec
import numpy as np

from blogspider.index.bulk import doc_id, put
from blogspider.index.documents import post_id
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.text.fingerprints import unpack
from rank_jobs.trust.records import Blog, Content, LinkFacts, Outlinks, PostFacts
from rank_jobs.trust.signals import post_signals
from rank_jobs.trust.takeovers import takeover_signals
from rank_jobs.trust.templates import SAMPLED_POSTS, Template, template_of
from rank_jobs.trust.traces import traces_of

BLOGS_AT_ONCE = 1000
POSTS_AT_ONCE = 20_000
PAGE = 5000
REPEATED = 3  # Words in this many of a blog's posts are its formula, and tell no post from another.
_DIGITS = re.compile(r"\d+")
_POST_COLUMNS = [
    "blog",
    "key",
    "title",
    "canonical",
    "tags",
    "sketch",
    {"field": "published", "format": "epoch_second"},
]


class _Kept(msgspec.Struct):
    blog: str
    revision: str | None
    content: bytes
    links: bytes


def read_blogs(store: Store) -> list[Blog]:
    """Every blog that has been read, has moved or has been judged, in order of key."""
    store.refresh("blogs")
    known = [{"exists": {"field": field}} for field in ("post_count", "moved_to", "weight")]
    hits = store.scan("blogs", {"bool": {"should": known}}, Blog.__struct_fields__, page=PAGE)
    blogs = (
        msgspec.convert({k: v for k, v in hit["_source"].items() if v is not None}, Blog) for hit in hits
    )
    return sorted(blogs, key=lambda blog: blog.key)


def gather(store: Store, blogs: Sequence[Blog], *, full: bool) -> Iterator[tuple[Blog, Content, Outlinks]]:
    """The evidence on each blog, in the order given."""
    refreshed = False
    for some in _batches(blogs):
        found = {} if full else store.get_many("evidence", (doc_id(blog.key) for blog in some))
        kept = {document["blog"]: msgspec.convert(document, _Kept) for document in found.values()}
        stale = [b for b in some if not b.revision or b.key not in kept or kept[b.key].revision != b.revision]
        if stale:
            if not refreshed:  # After the revisions were read, so the posts are at least as new as those.
                store.refresh("posts", "links")
                refreshed = True
            fresh = {one.blog: one for one in _examine(store, stale)}
            store.write(
                put("evidence", doc_id(key), msgspec.structs.asdict(one)) for key, one in fresh.items()
            )
            kept |= fresh
        for blog in some:
            one = kept[blog.key]
            yield blog, _CONTENT.decode(one.content), _OUTLINKS.decode(one.links)


def content_of(
    key: str,
    home: str,
    posts: Sequence[PostFacts],
    links: Sequence[LinkFacts],
    read_template: Callable[[], Template],
) -> Content:
    """`home` is the blog's title, description and home page text."""
    paths = [post.key.removeprefix(key).removesuffix(".html") for post in posts]
    sketches = list(_sketches(posts, paths))
    hashes = np.frombuffer(b"".join(sketches), "<u4")
    holders = np.repeat(np.arange(len(posts), dtype="<u4"), [len(sketch) // 4 for sketch in sketches])
    _, which, repeats = np.unique(hashes, return_inverse=True, return_counts=True)
    repeated = repeats[which] >= REPEATED
    formula = np.bincount(holders, repeated, len(posts)) / np.bincount(holders, minlength=len(posts))
    return Content(
        signals=[
            *takeover_signals(home, [post.title for post in posts]),
            *post_signals(posts, links, formula.tolist(), read_template),
        ],
        traces=traces_of(posts, paths, links),
        paths=b"".join(_hash(path.encode()) for path in paths),
        texts=b"".join(_hash(b"%d%b" % (p.size, sketch)) for p, sketch in zip(posts, sketches, strict=True)),
        days=np.array([post.day for post in posts], "<i4").tobytes(),
        hashes=hashes[~repeated].tobytes(),
        holders=holders[~repeated].tobytes(),
    )


def _sketches(posts: Sequence[PostFacts], paths: Sequence[str]) -> Iterator[bytes]:
    """A post that is only a picture is known by its title, date and path.

    Anyone may have a series such as "Day 1", "Day 2", so its whole address keeps such a post from matching.
    """
    wordings = [_DIGITS.sub("", post.title) for post in posts]
    uses = Counter(wordings)
    for post, path, wording in zip(posts, paths, wordings, strict=True):
        address = post.key if uses[wording] >= REPEATED else path
        yield post.hashes or _hash(f"{post.title}\n{post.day}\n{address}".encode())


def _examine(store: Store, blogs: Sequence[Blog]) -> Iterator[_Kept]:
    theirs = {"terms": {"blog": [blog.key for blog in blogs if blog.post_count]}}
    posts: dict[str, list[PostFacts]] = defaultdict(list)
    for hit in store.scan(
        "posts", theirs, (), page=PAGE, docvalue_fields=_POST_COLUMNS, stored_fields="_none_"
    ):
        posts[hit["fields"]["blog"][0]].append(_post(hit["fields"]))
    links: dict[str, list[LinkFacts]] = defaultdict(list)
    for hit in store.scan("links", theirs, page=PAGE):
        links[hit["_source"]["blog"]].append(msgspec.convert(hit["_source"], LinkFacts))
    homes = store.get_many(
        "blogs", (doc_id(blog.key) for blog in blogs), ("title", "description", "home_text")
    )
    for blog in blogs:
        home = "\n".join(text for _, text in sorted(homes.get(doc_id(blog.key), {}).items()) if text)
        own_links = sorted(links[blog.key], key=lambda link: link.target)
        own_posts = sorted(posts[blog.key])
        content = content_of(blog.key, home, own_posts, own_links, partial(_template, store, blog, own_posts))
        yield _Kept(blog.key, blog.revision, *map(msgspec.msgpack.encode, (content, Outlinks.of(own_links))))


def _template(store: Store, blog: Blog, posts: Sequence[PostFacts]) -> Template:
    """Few blogs need this, so theirs are the only texts that are read."""
    sample = posts[:: ceil(len(posts) / SAMPLED_POSTS)]
    ids = (post_id({"blog": blog.key, "key": post.key}) for post in sample)
    found = store.get_many("posts", ids, ("title", "text")).values()
    return template_of([(post.get("title") or "", post.get("text") or "") for post in found])


def _post(fields: Json) -> PostFacts:
    key, title, published, canonical, sketch = (
        fields.get(name, [""])[0] for name in ("key", "title", "published", "canonical", "sketch")
    )
    day = int(float(published or 0) // 86_400)
    return PostFacts(key, title, day, canonical, fields.get("tags", []), *unpack(sketch))


def _batches(blogs: Sequence[Blog]) -> Iterator[list[Blog]]:
    batch: list[Blog] = []
    posts = 0
    for blog in blogs:
        batch.append(blog)
        posts += blog.post_count
        if len(batch) == BLOGS_AT_ONCE or posts >= POSTS_AT_ONCE:
            yield batch
            batch, posts = [], 0
    if batch:
        yield batch


def _hash(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


_CONTENT = msgspec.msgpack.Decoder(Content)
_OUTLINKS = msgspec.msgpack.Decoder(Outlinks)
