"""`blogspider export`: JSON Lines or OPML, in a fixed order, on standard output."""

import argparse
import json
import re
import sys
from collections.abc import Iterable

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.index.documents import POST_FIELDS
from blogspider.index.lookup import HAS_POSTS
from blogspider.model.records import Json
from search_ui.opml import opml

# Each field, and its value for a blog that the rank jobs have not seen yet.
BLOG_FIELDS: Json = {
    **dict.fromkeys(["url", "title", "description", "language", "feed_url", "post_count", "last_post"]),
    **{"spam_score": 0.0, "is_spam": False, "spam_reasons": []},
    **dict.fromkeys(["mirror_of", "mirror_grade", "verdict"]),
}
# JSON allows these unescaped, but terminals obey the first and line readers split on the rest.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", choices=["posts", "blogs", "opml"])


def run(args: argparse.Namespace, config: Config) -> None:
    store = open_store(config, write=False)
    store.refresh("posts", "blogs")
    if args.what == "posts":
        hits = store.scan("posts", fields=POST_FIELDS, sort=["blog", "key"], page=500)
        _write_lines({name: hit["_source"].get(name) for name in POST_FIELDS} for hit in hits)
    elif args.what == "blogs":
        listed = {"bool": {"should": [HAS_POSTS, {"term": {"is_spam": True}}]}}
        blogs = (hit["_source"] for hit in store.scan("blogs", listed, list(BLOG_FIELDS), sort=["key"]))
        _write_lines(
            {name: blog.get(name, default) for name, default in BLOG_FIELDS.items()} for blog in blogs
        )
    else:
        shown = {"bool": {"filter": HAS_POSTS, "must_not": {"term": {"hidden": True}}}}
        hits = store.scan("blogs", shown, ["url", "title", "feed_url"], sort=["key"])
        sys.stdout.buffer.write(opml("blogspider", (hit["_source"] for hit in hits)))


def _write_lines(rows: Iterable[Json]) -> None:
    for row in rows:
        line = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(row, ensure_ascii=False))
        sys.stdout.buffer.write(line.encode() + b"\n")
