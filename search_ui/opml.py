"""Blogs as an OPML 2.0 subscription list."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from lxml import etree

from search_ui.markup import add, serialised, web_address


def opml(title: str, blogs: Iterable[Mapping[str, Any]]) -> bytes:
    """Each blog has `url`, `title` and `feed_url`. One with no feed is listed as a plain link."""
    root = etree.Element("opml", version="2.0")
    add(add(root, "head"), "title", title)
    body = add(root, "body")
    for blog in blogs:
        home, feed = web_address(blog["url"]), web_address(blog.get("feed_url"))
        name = blog.get("title") or blog["url"]
        # OPML lets `text` hold HTML, while `title` is plain. Without a "<" there is no markup to disarm.
        text = escape(name, quote=False) if "<" in name else name
        if feed:
            add(body, "outline", type="rss", text=text, title=name, xmlUrl=feed, htmlUrl=home)
        elif home:
            add(body, "outline", type="link", text=text, title=name, url=home)
    return serialised(root)
