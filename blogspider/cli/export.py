"""`blogspider export`: JSON Lines or OPML, in a fixed order, on standard output; or a pack or a site."""

import argparse
import json
import re
import sys
from collections.abc import Iterable, Iterator

from blogspider.cli import pack, site
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.index.documents import POST_FIELDS
from blogspider.index.lookup import HAS_POSTS, SHOWN
from blogspider.index.store import Store
from blogspider.model.clock import parse_iso
from blogspider.model.records import Json
from search_ui.opml import opml
from search_ui.publisher import Publisher

# Each field, and its value for a blog that the rank jobs have not seen yet.
BLOG_FIELDS: Json = {
    **dict.fromkeys(["url", "title", "description", "language", "feed_url", "post_count", "last_post"]),
    **{"spam_score": 0.0, "is_spam": False, "spam_reasons": []},
    **dict.fromkeys(["mirror_of", "mirror_grade", "verdict"]),
    "hidden": False,
}
LINK_FIELDS = (
    *("site", "url", "target_site", "anchors", "pages", "post_count", "posts"),
    *("followed", "sponsored", "blogroll"),
)
# JSON allows these unescaped, but terminals obey the first and line readers split on the rest.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="what", required=True)
    parser.set_defaults(query=None)
    rows = {name: kinds.add_parser(name, help="as JSON Lines") for name in _ROWS}
    rows["posts"].add_argument(
        "--query", metavar="Q", action="append", help="only the posts that match this search; may be repeated"
    )
    kinds.add_parser("opml", help="the shown blogs, as a subscription list").add_argument(
        "--query", metavar="Q", action="append", help="a folder of the blogs that fit; may be repeated"
    )
    pack.add_arguments(kinds.add_parser("pack", help="the shown blogs, as one file for `blogspider import`"))
    site.add_arguments(kinds.add_parser("site", help="the directory of topics, as a static site"))


def run(args: argparse.Namespace, config: Config) -> None:
    if args.what in ("pack", "site"):
        (pack if args.what == "pack" else site).run(args, config)
        return
    store = open_store(config, write=False)
    store.refresh("posts", "blogs", "links")
    if args.query:
        _write_found(store, args.what, args.query)
    elif args.what in _ROWS:
        _write_lines(_ROWS[args.what](store))
    else:
        hits = store.scan("blogs", SHOWN, ["url", "title", "feed_url"], sort=["key"])
        publisher = Publisher.from_env()
        sys.stdout.buffer.write(opml(publisher.name, (hit["_source"] for hit in hits), publisher=publisher))


def _write_found(store: Store, what: str, queries: list[str]) -> None:
    from search_ui.news import subscriptions  # The other exports start faster without these.
    from search_ui.search import Search, Searcher

    searcher, searches = Searcher(store), list(map(Search, queries))
    if what == "opml":
        sys.stdout.buffer.write(subscriptions(searcher, searches, Publisher.from_env()))
    else:
        _write_lines(_posts(store, {"bool": {"should": list(map(searcher.post_query, searches))}}))


def _posts(store: Store, query: Json | None = None) -> Iterator[Json]:
    hidden = {hit["_source"]["key"] for hit in store.scan("blogs", {"term": {"hidden": True}}, ["key"])}
    for hit in store.scan("posts", query, ["blog", "injected", *POST_FIELDS], sort=["blog", "key"], page=500):
        post = {name: hit["_source"].get(name) for name in POST_FIELDS}
        is_hidden = hit["_source"]["blog"] in hidden or hit["_source"].get("injected", False)
        yield post | {"published": _instant(post["published"]), "hidden": is_hidden}


def _blogs(store: Store) -> Iterator[Json]:
    listed = {"bool": {"should": [HAS_POSTS, {"term": {"is_spam": True}}]}}
    for hit in store.scan("blogs", listed, list(BLOG_FIELDS), sort=["key"]):
        blog = {name: hit["_source"].get(name, default) for name, default in BLOG_FIELDS.items()}
        yield blog | {"last_post": _instant(blog["last_post"])}


def _links(store: Store) -> Iterator[Json]:
    hits = store.scan("blogs", fields=["key", "url", "hidden"])
    blogs = {hit["_source"].get("key"): hit["_source"] for hit in hits}
    for hit in store.scan("links", fields=["blog", *LINK_FIELDS], sort=["blog", "target"]):
        link, blog = hit["_source"], blogs.get(hit["_source"]["blog"])
        if blog:  # Else it is being crawled for the first time, or deleted.
            fields = {name: link.get(name) for name in LINK_FIELDS}
            yield {"blog_url": blog.get("url"), **fields, "hidden": blog.get("hidden", False)}


_ROWS = {"posts": _posts, "blogs": _blogs, "links": _links}


def _instant(stored: str | None) -> str | None:
    """One format for all, with the author's offset. A bare day becomes its midnight in UTC."""
    return stored and parse_iso(stored).isoformat(timespec="seconds")


def _write_lines(rows: Iterable[Json]) -> None:
    for row in rows:
        line = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(row, ensure_ascii=False))
        sys.stdout.buffer.write(line.encode() + b"\n")
