"""RSS, RDF, Atom, JSON Feed and the WordPress API, read into one shape with every field as written."""

import html
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from blogspider.extract.limits import MAX_FEED_ENTRIES, MAX_TEXT_LENGTH, MAX_TITLE_LENGTH, MAX_URL_LENGTH
from blogspider.extract.syndication.xml import local_name, name_of, text_of
from blogspider.extract.text import plain, storable

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_FOREIGN = ("search.yahoo.com/mrss", "itunes.com")  # Their titles and categories describe attached media.
_HOURS = {"hourly": 1, "daily": 24, "weekly": 7 * 24, "monthly": 30 * 24, "yearly": 365 * 24}
_NUMBER = re.compile(r"[0-9]{1,7}")
_LINK_RANKS = {"alternate": 1, "related": 2}
_PREFIX = re.compile(r"(?<=<)(/?)\w+:")
_MARKUP = re.compile(r"</\w+>|<\w+ [^<>=]*=|<\w+ ?/>|(?<! )<(?:br|p)>|<(?:br|p)>(?! )", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")

Fields = dict[str, list[etree._Element]]


@dataclass(slots=True, kw_only=True)
class Item:
    links: list[str]  # The best first.
    guid: str = ""
    title: str = ""
    published: str = ""
    updated: str = ""
    author: str = ""
    labels: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    content: str = ""  # HTML, as is the summary.
    summary: str = ""


@dataclass(slots=True, kw_only=True)
class Channel:
    head: Item
    items: list[Item]  # Up to one more than the limit, so that passing it shows.
    language: str = ""
    generator: str = ""
    min_interval: int = 0  # Seconds.
    relations: dict[str, str] = field(default_factory=dict)  # Links such as "next", by their rel.


def xml_channel(root: etree._Element) -> Channel:
    channel = next((child for child in root if name_of(child) == "channel"), root)
    fields = _fields(channel)
    return Channel(
        head=_xml_item(channel),
        items=[_xml_item(element) for element in _limited(root.iter("{*}item", "{*}entry"))],
        language=_first(fields, "language") or root.get("{http://www.w3.org/XML/1998/namespace}lang", ""),
        generator=_first(fields, "generator"),
        min_interval=_min_interval(fields),
        relations={x.get("rel", ""): _based(x.get("href", ""), _bases(x)) for x in fields.get("link", ())},
    )


def json_channel(feed: dict[str, Any]) -> Channel:
    head = _json_item(feed)
    head.links, head.summary = [_string(feed, "home_page_url")], _as_html(_string(feed, "description"))
    return Channel(
        head=head,
        items=[_json_item(item) for item in _limited(_list(feed, "items"))],
        language=_string(feed, "language"),
        relations={"next": _string(feed, "next_url")},
    )


def wordpress_channel(posts: list[Any], home: str) -> Channel:
    return Channel(head=Item(links=[home]), items=[_wordpress_item(post) for post in _limited(posts)])


def _min_interval(channel: Fields) -> int:
    """The longer of RSS's <ttl>, in minutes, and the syndication module's time between updates."""

    def number(name: str) -> int:
        return int(text) if _NUMBER.fullmatch(text := _first(channel, name)) else 0

    period = _first(channel, "updateperiod").lower() or ("daily" if number("updatefrequency") else "")
    return max(60 * number("ttl"), 3600 * _HOURS.get(period, 0) // (number("updatefrequency") or 1))


def _limited(items: Iterable[Any]) -> Iterable[Any]:
    return islice(items, MAX_FEED_ENTRIES + 1)


def _fields(parent: etree._Element) -> Fields:
    fields: Fields = {}
    for child in parent:
        fields.setdefault(_field_name(child.tag), []).append(child)
    return fields


@lru_cache(maxsize=256)
def _field_name(tag: str) -> str:
    return "" if any(namespace in str(tag) for namespace in _FOREIGN) else local_name(tag).lower()


def _first(fields: Fields, *names: str, read: Callable[[etree._Element], str] = text_of) -> str:
    for name in names:
        for child in fields.get(name, ()):
            if value := read(child):
                return value
    return ""


def _xml_item(element: etree._Element) -> Item:
    fields = _fields(element)
    labels = [
        child.get("label") or child.get("term") or text_of(child)
        for child in (*fields.get("category", ()), *fields.get("subject", ()))
        if not (child.get("scheme") or "").endswith("#kind")  # Blogger's mark for "this is a post".
    ]
    author = _first(_fields(fields["author"][0]), "name") if "author" in fields else ""
    bases = _bases(element)
    return Item(
        links=[_based(link, bases) for link in dict.fromkeys(_xml_links(fields)) if link],
        guid=_first(fields, "guid", "id"),
        title=_first(fields, "title", read=_xml_title),
        published=_first(fields, "published", "pubdate", "issued", "date", "created"),
        updated=_first(fields, "updated", "modified"),
        author=author or _first(fields, "creator", "author"),
        labels=labels + tags.split(",") if (tags := _first(fields, "tag")) else labels,
        content=_first(fields, "encoded", "content", read=_xml_html),
        summary=_first(fields, "description", "summary", "subtitle", read=_xml_html),
    )


def _xml_links(fields: Fields) -> list[str]:
    """A link blog's entry leads to someone else's article, and has its own address further down."""
    ranked = [(0, False, _first(fields, "origlink"))]
    for link in fields.get("link", ()):
        if rank := _LINK_RANKS.get(link.get("rel", "alternate")):
            ranked.append((rank, "html" not in link.get("type", "html"), link.get("href") or text_of(link)))
    for guid in (*fields.get("guid", ()), *fields.get("id", ())):
        if (text := text_of(guid)).startswith("http"):
            ranked.append((_LINK_RANKS["related"] + 1, guid.get("isPermaLink") == "false", text))
    return [address for _, _, address in sorted(ranked, key=itemgetter(0, 1))]


def _bases(element: etree._Element) -> list[str]:
    """The innermost first."""
    holders = (element, *element.iterancestors())
    return [base[: MAX_URL_LENGTH + 1] for holder in holders if (base := holder.get(_XML_BASE))]


def _based(link: str, bases: list[str]) -> str:
    try:
        for base in bases:
            link = urljoin(base, link)
    except ValueError:
        return ""
    return link


def _xml_title(element: etree._Element) -> str:
    kind, text = element.get("type"), text_of(element)
    if kind == "html" and not len(element):
        return _text_of_html(text)
    return text if kind in ("text", "xhtml") else plain(text, MAX_TITLE_LENGTH)


def _xml_html(element: etree._Element) -> str:
    if len(element):  # XHTML, or HTML that was never escaped.
        markup = "".join(etree.tostring(child, encoding="unicode") for child in element)
        return html.escape(element.text or "") + _PREFIX.sub(r"\1", markup[:MAX_TEXT_LENGTH])
    kind, text = element.get("type", ""), text_of(element)
    if "html" in kind or (kind != "text" and "<" in text and _MARKUP.search(text)):
        return text
    return _as_html(text) if kind == "text" else text.replace("<", "&lt;").replace("\n\n", "<br>")


def _as_html(text: str) -> str:
    return html.escape(text, quote=False).replace("\n\n", "<br>")


def _text_of_html(markup: str) -> str:
    return html.unescape(_TAG.sub("", markup[: MAX_TITLE_LENGTH * 10]))


def _json_item(item: Any) -> Item:
    guid = _string(item, "id")
    return Item(
        links=[_string(item, "url"), guid if guid.startswith("http") else "", _string(item, "external_url")],
        guid=guid,
        title=_string(item, "title"),
        published=_string(item, "date_published"),
        updated=_string(item, "date_modified"),
        author=_name_of_first(_list(item, "authors")) or _string(item, "author", "name"),
        labels=[tag for tag in _list(item, "tags") if isinstance(tag, str)],
        content=_string(item, "content_html") or _as_html(_string(item, "content_text")),
        summary=_as_html(_string(item, "summary")),
    )


def _wordpress_item(post: Any) -> Item:
    groups = _list(post, "_embedded", "wp:term")
    terms = [(_string(term, "taxonomy"), _string(term, "name")) for x in groups for term in _list(x)]
    return Item(
        links=[_string(post, "link")],
        guid=_string(post, "guid", "rendered"),
        title=_text_of_html(_string(post, "title", "rendered")),
        published=_string(post, "date_gmt") + "Z",
        updated=_string(post, "modified_gmt") + "Z",
        author=_name_of_first(_list(post, "_embedded", "author")),
        labels=[name for taxonomy, name in terms if taxonomy == "post_tag"],
        categories=[name for taxonomy, name in terms if taxonomy == "category"],
        content=_string(post, "content", "rendered"),
    )


def _name_of_first(people: list[Any]) -> str:
    return _string(people[0], "name") if people else ""


def _at(value: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _string(value: Any, *path: str) -> str:
    found = _at(value, path)
    return storable(found[:MAX_TEXT_LENGTH]) if isinstance(found, str) else ""


def _list(value: Any, *path: str) -> list[Any]:
    found = _at(value, path)
    return found if isinstance(found, list) else []
