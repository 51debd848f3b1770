"""Writing a pack: JSON Lines under Zstandard. docs/sharing.md describes the rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import BinaryIO

import msgspec
import zstandard

from blogspider.errors import BadInput
from blogspider.extract import may_hold
from blogspider.index.documents import POST_FIELDS
from blogspider.index.lookup import SHOWN
from blogspider.index.store import Store
from blogspider.model.addresses import endpoint, is_plainly_private
from blogspider.model.clock import now_iso
from blogspider.model.records import Json, Link
from blogspider.model.urls import url_key

FORMAT, VERSION = "blogspider-pack", 1
COMPRESSION = 10
# A paid or private feed has its key in its address. Without the address, the home page names the public one.
_MAY_HOLD_A_KEY = re.compile(r"\?(?!(feed|format|alt|type)=\w{1,8}$)|[\w-]{20}")


def is_header(fields: Json, name: str) -> bool:
    if fields.get("format") == FORMAT and fields.get("version") != VERSION:
        raise BadInput(f"{name} is a pack in a format that this version cannot read. Upgrade blogspider.")
    return fields.get("format") == FORMAT


def is_private(url: str) -> bool:
    """By its spelling. The crawler checks what a name resolves to."""
    host = url.split("/", 3)[2] if "://" in url else ""
    if re.fullmatch(r"[a-z0-9.-]+", host):  # Most need no parsing.
        return is_plainly_private(host)
    return is_plainly_private((endpoint(url) or "").rpartition(":")[0])


def write_pack(store: Store, file: BinaryIO, only: Collection[str] | None = None) -> Counter[str]:
    """Of the shown blogs, or those of them with these keys. Counts the rows by type, and "private" blogs."""
    counts, encoder = Counter[str](), msgspec.json.Encoder()
    compressor = zstandard.ZstdCompressor(COMPRESSION, write_checksum=True)
    with compressor.stream_writer(file, closefd=False) as packed:
        packed.write(encoder.encode({"format": FORMAT, "version": VERSION, "created": now_iso()}) + b"\n")
        for row in _rows(store, _public_blogs(store, only, counts), is_narrowed=only is not None):
            counts[row["type"]] += 1
            packed.write(encoder.encode({name: value for name, value in row.items() if value}) + b"\n")
    return counts


def public_feeds(store: Store) -> dict[str, str | None]:
    """The key of each shown blog that may be handed on, with its feed if that may be too."""
    return {key: _public_feed(blog) for key, blog in _public_blogs(store, None, Counter()).items()}


def _public_feed(blog: Json) -> str | None:
    feed = blog.get("feed_url") or ""
    is_public = feed and not (is_private(feed) or _MAY_HOLD_A_KEY.search(_beyond(feed, blog["key"])))
    return feed if is_public else None


def _public_blogs(store: Store, only: Collection[str] | None, counts: Counter[str]) -> dict[str, Json]:
    fields = ["key", "url", "title", "description", "language", "feed_url", "private", "unverified"]
    blogs = {}
    for hit in store.scan("blogs", SHOWN, fields, sort=["key"]):
        blog = hit["_source"]
        if only is None or blog["key"] in only:
            if is_private(blog["url"]) or endpoint(blog["url"]) in blog.get("private", ()):
                counts["private"] += 1
            else:
                blogs[blog["key"]] = blog
    return blogs


def _rows(store: Store, blogs: dict[str, Json], *, is_narrowed: bool) -> Iterator[Json]:
    query = {"terms": {"blog": list(blogs)}} if is_narrowed else None
    for blog in blogs.values():
        yield {
            "type": "blog",
            "blog_url": blog["url"],
            "blog_title": blog.get("title"),
            "description": blog.get("description"),
            "language": blog.get("language"),
            "feed_url": _public_feed(blog),
        }
    left_out = defaultdict(set)
    fields = [*POST_FIELDS, "key", "aliases", "blog", "injected"]
    for hit in store.scan("posts", query, fields, sort=["blog", "key"], page=500):
        post = hit["_source"]
        if (key := post.pop("blog")) not in blogs:
            continue
        if post.pop("injected", False) or not may_hold(blogs[key]["url"], url_key(post["url"])):
            left_out[key].add(post["url"])
        else:
            own_key = post["key"] if "#" in post["key"] else None
            yield {"type": "post", **post, "blog_url": blogs[key]["url"], "key": own_key}
    for hit in store.scan("links", query, ["blog", *Link.__struct_fields__], sort=["blog", "target"]):
        link = hit["_source"]
        key, posts = link.pop("blog"), link["posts"]
        link["posts"] = [url for url in posts if url not in left_out.get(key, ())]
        if key in blogs and (link["posts"] or not posts) and not is_private(link["url"]):
            yield {"type": "link", "blog_url": blogs[key]["url"], **link}


def _beyond(feed: str, blog_key: str) -> str:
    """The path and query of the feed's address, without the blog's own path."""
    _, slash, path = feed.partition("://")[2].partition("/")
    return (slash + path).removeprefix("/" + blog_key.partition("/")[2])
