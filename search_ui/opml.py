"""Blogs as an OPML 2.0 subscription list."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from lxml import etree

from search_ui.markup import add, serialised, web_address
from search_ui.publisher import Publisher

Blogs = Iterable[Mapping[str, Any]]


def opml(
    title: str,
    blogs: Blogs = (),
    *,
    folders: Mapping[str, Blogs] | None = None,
    publisher: Publisher | None = None,
) -> bytes:
    """Each blog has `url`, `title` and `feed_url`. One with no feed is listed as a plain link."""
    root = etree.Element("opml", version="2.0")
    add(head := add(root, "head"), "title", title)
    if publisher and publisher.contact:
        add(head, "ownerName", publisher.signature)
        if publisher.contact_link:
            add(head, "ownerEmail" if publisher.email else "ownerId", publisher.contact)
    body = add(root, "body")
    _add_blogs(body, blogs)
    for name, inside in (folders or {}).items():
        _add_blogs(add(body, "outline", text=_as_html(name), title=name), inside)
    return serialised(root)


def _as_html(name: str) -> str:
    """OPML lets `text` hold HTML, while `title` is plain. Without a "<" there is no markup to disarm."""
    return escape(name, quote=False) if "<" in name else name


def _add_blogs(parent: etree._Element, blogs: Blogs) -> None:
    for blog in blogs:
        home, feed = web_address(blog["url"]), web_address(blog.get("feed_url"))
        name = blog.get("title") or blog["url"]
        if feed:
            add(parent, "outline", type="rss", text=_as_html(name), title=name, xmlUrl=feed, htmlUrl=home)
        elif home:
            add(parent, "outline", type="link", text=_as_html(name), title=name, url=home)
