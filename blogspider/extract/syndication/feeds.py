"""RSS, RDF, Atom and JSON Feed, read into one shape."""

import re
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urljoin

from lxml import etree
from msgspec.structs import replace

from blogspider.extract import limits
from blogspider.extract.addresses import Resolver, Target
from blogspider.extract.dates import Calendar
from blogspider.extract.homes import home_of_feed
from blogspider.extract.language import language_of
from blogspider.extract.page import Entry, Leads, Metadata, Page
from blogspider.extract.paths import is_usual_feed
from blogspider.extract.syndication.xml import name_of, text_of
from blogspider.extract.text import plain, storable
from blogspider.model.platforms import platform_of
from blogspider.model.records import Fetched
from blogspider.model.urls import host_of, site_of

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_FOREIGN = ("search.yahoo.com/mrss", "itunes.com")  # Their titles and categories describe attached media.


class Item(NamedTuple):
    """A feed or one of its entries, with every field as written."""

    link: str
    title: str
    published: str
    updated: str
    author: str
    labels: list[str]
    html: str


def read_xml_feed(fetched: Fetched, root: etree._Element) -> Page:
    channel = next((child for child in root if name_of(child) == "channel"), root)
    fields = _fields(channel)
    elements = root.iter("{*}item", "{*}entry")
    meta = Metadata(
        language=_first(fields, "language")[:20], generator=plain(_first(fields, "generator"), 100)
    )
    items = [_xml_item(element, _fields(element)) for element in _limited(elements)]
    return _page(fetched, _xml_item(channel, fields), items, meta)


def read_json_feed(fetched: Fetched, feed: dict[str, Any]) -> Page:
    listed = feed.get("items")
    items = [_json_item(item) for item in _limited(listed if isinstance(listed, list) else [])]
    head = _json_item(feed)._replace(link=_string(feed, "home_page_url"), html=_string(feed, "description"))
    return _page(fetched, head, items, Metadata(language=_string(feed, "language")[:20]))


def carry_over(old: Page, new: Page) -> Page:
    """A feed's new version, with what the old one said of the entries that have rolled off it."""
    if old.kind != "feed" or new.kind != "feed":
        return new
    rolled_off = [entry for entry in old.entries if entry.key not in new.leads.pages]
    return replace(new, entries=[*new.entries, *rolled_off][: limits.MAX_FEED_ENTRIES])


def _page(fetched: Fetched, head: Item, items: list[Item], meta: Metadata) -> Page:
    meta.title = plain(head.title, limits.MAX_TITLE_LENGTH)
    meta.description = plain(head.html, limits.MAX_DESCRIPTION_LENGTH)
    korean = language_of(" ".join(item.title for item in items[:20]), meta.language) == "ko"
    calendar, resolver = Calendar(fetched.fetched_at, korean=korean), Resolver(fetched.url)
    leads, entries = Leads(), []
    link = resolver.resolve(head.link) if head.link else None
    former_host = _former_host(fetched.url, link)

    def date_of(item: Item) -> str:
        return calendar.value(item.published or item.updated) or ""

    for item in sorted(items[: limits.MAX_FEED_ENTRIES], key=date_of, reverse=True):
        target = resolver.resolve(item.link) if item.link else None
        if target is None or target.key in leads.pages:
            continue
        stamp = zlib.crc32(repr(item[1:]).encode())
        for place in (target, resolver.rebased(target) if target.site == former_host else None):
            if place:
                leads.pages[place.key], leads.stamps[place.key] = place.url, f"{stamp:08x}"
                entries.append(_entry(place.key, item, calendar, head.author))
    has_moved = former_host and is_usual_feed(fetched.url)
    leads.home = home_of_feed(fetched.url, link.url if link and not has_moved else None, leads.pages)
    problem = "too_many_entries" if len(items) > limits.MAX_FEED_ENTRIES else None
    problem = problem or ("long_url" if resolver.saw_long_url else None)
    return Page(fetched.url, "feed", problem, leads, meta, entries=entries)


def _former_host(url: str, link: Target | None) -> str | None:
    """A feed that names another site may have been moved with its blog, so its entries are tried on both."""
    host = host_of(url)
    is_feed_service = platform_of(host) or re.match(r"(?:feed|rss)\w*\.|.*\.rss\.", host)
    return link.site if link and link.site != site_of(url) and not is_feed_service else None


def _entry(key: str, item: Item, calendar: Calendar, feed_author: str) -> Entry:
    author = re.sub(r"^\S+@\S+(?: \((.*)\))?$", r"\1", plain(item.author or feed_author, 200))
    labels = (plain(label, limits.MAX_NAME_LENGTH + 1) for label in item.labels[: limits.MAX_LABELS])
    return Entry(
        key=key,
        title=plain(item.title, limits.MAX_TITLE_LENGTH),
        published=calendar.value(item.published),
        updated=calendar.value(item.updated),
        author=author[: limits.MAX_NAME_LENGTH],
        labels=[label for label in labels if 0 < len(label) <= limits.MAX_NAME_LENGTH],
        html=storable(item.html[: limits.MAX_TEXT_LENGTH]),
    )


def _limited(items: Iterable[Any]) -> list[Any]:
    """One more than the limit, so that passing it shows."""
    return [item for _, item in zip(range(limits.MAX_FEED_ENTRIES + 1), items, strict=False)]


def _fields(parent: etree._Element) -> dict[str, list[etree._Element]]:
    fields: dict[str, list[etree._Element]] = {}
    for child in parent:
        if not any(namespace in str(child.tag) for namespace in _FOREIGN):
            fields.setdefault(name_of(child).lower(), []).append(child)
    return fields


def _first(fields: dict[str, list[etree._Element]], *names: str) -> str:
    return next((text for name in names for child in fields.get(name, ()) if (text := text_of(child))), "")


def _xml_item(element: etree._Element, fields: dict[str, list[etree._Element]]) -> Item:
    categories = [*fields.get("category", ()), *fields.get("subject", ())]
    labels = [
        child.get("label") or child.get("term") or text_of(child)
        for child in categories
        if not (child.get("scheme") or "").endswith("#kind")  # Blogger's mark for "this is a post".
    ]
    labels += _first(fields, "tag").split(",")
    author = _first(_fields(fields["author"][0]), "name") if "author" in fields else ""
    return Item(
        link=_xml_link(element, fields),
        title=_first(fields, "title"),
        published=_first(fields, "published", "pubdate", "issued", "date", "created"),
        updated=_first(fields, "updated", "modified"),
        author=author or _first(fields, "creator", "author"),
        labels=labels,
        html=_first(fields, "encoded", "content", "description", "summary", "subtitle"),
    )


def _xml_link(element: etree._Element, fields: dict[str, list[etree._Element]]) -> str:
    alternates = [child for child in fields.get("link", ()) if child.get("rel", "alternate") == "alternate"]
    written = [_first(fields, "origlink"), *(child.get("href") or text_of(child) for child in alternates)]
    written += [
        text
        for child in (*fields.get("guid", ()), *fields.get("id", ()))
        if child.get("isPermaLink") != "false" and (text := text_of(child)).startswith("http")
    ]
    link = next(filter(None, written), "")
    try:
        for holder in (element, *element.iterancestors()):
            link = urljoin(holder.get(_XML_BASE) or "", link)
    except ValueError:
        return ""
    return link


def _json_item(item: Any) -> Item:
    item = item if isinstance(item, dict) else {}
    authors, tags = item.get("authors"), item.get("tags")
    author = authors[0] if isinstance(authors, list) and authors else item.get("author")
    identifier = _string(item, "id")
    return Item(
        link=_string(item, "url") or (identifier if identifier.startswith("http") else ""),
        title=_string(item, "title"),
        published=_string(item, "date_published"),
        updated=_string(item, "date_modified"),
        author=_string(author, "name") if isinstance(author, dict) else "",
        labels=[tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else [],
        html=_string(item, "content_html") or _string(item, "content_text") or _string(item, "summary"),
    )


def _string(item: dict[str, Any], name: str) -> str:
    value = item.get(name)
    return storable(value) if isinstance(value, str) else ""
