"""Found posts as an Atom feed (RFC 4287)."""

from collections.abc import Iterable
from datetime import UTC, datetime

from lxml import etree

from search_ui.markup import add, serialised, web_address
from search_ui.publisher import Publisher
from search_ui.search import FoundPost

# Atom wants a time for every entry. A fixed one keeps an undated post from looking new at each poll.
UNDATED = datetime(1970, 1, 1, tzinfo=UTC)


def atom(
    title: str,
    feed_url: str | None,
    page_url: str | None,
    posts: Iterable[FoundPost],
    *,
    feed_id: str | None = None,
    subtitle: str = "",
    publisher: Publisher | None = None,
) -> bytes:
    """A feed whose address is relative, or that has none, needs a `feed_id`."""
    linkable = [post for post in posts if web_address(post.url)]
    namespace = "http://www.w3.org/2005/Atom"
    feed = etree.Element(etree.QName(namespace, "feed"), nsmap={None: namespace})
    add(feed, "title", title, type="text")
    if subtitle := subtitle or (publisher.description if publisher else ""):
        add(feed, "subtitle", subtitle, type="text")
    add(feed, "id", feed_id or feed_url)
    add(feed, "updated", max(map(_updated, linkable), default=UNDATED).isoformat())
    if feed_url:
        add(feed, "link", rel="self", type="application/atom+xml", href=feed_url)
    if page_url:
        add(feed, "link", rel="alternate", type="text/html", href=page_url)
    add(feed, "generator", "blogspider")
    if publisher and publisher.contact:
        author = add(feed, "author")
        add(author, "name", publisher.signature)
        if publisher.contact_link:
            add(author, "email" if publisher.email else "uri", publisher.contact)
    for post in linkable:
        _add_entry(feed, post)
    return serialised(feed)


def _add_entry(feed: etree._Element, post: FoundPost) -> None:
    entry = add(feed, "entry")
    add(entry, "title", post.title or post.url, type="text")
    add(entry, "id", post.url)
    add(entry, "link", rel="alternate", type="text/html", href=post.url)
    add(entry, "updated", _updated(post).isoformat())
    if post.published:
        add(entry, "published", _updated(post).isoformat())
    author = add(entry, "author")
    add(author, "name", post.author or post.blog_title or post.blog_url)
    if home := web_address(post.blog_url):
        add(author, "uri", home)
    for tag in post.tags:
        add(entry, "category", term=tag)
    add(entry, "summary", post.preview, type="text")


def _updated(post: FoundPost) -> datetime:
    moment = datetime.fromisoformat(post.published) if post.published else UNDATED
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
