"""What a page declares about itself: JSON-LD and OpenGraph, then plain <meta> and <link> elements."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml import etree

from blogspider.extract.dates import Calendar, Source
from blogspider.extract.limits import (
    MAX_DESCRIPTION_LENGTH,
    MAX_HEAD_ELEMENTS,
    MAX_LABELS,
    MAX_NAME_LENGTH,
    MAX_TITLE_LENGTH,
)
from blogspider.extract.page import Dated, Declared, Label, LabelKind, Metadata
from blogspider.extract.text import folded, plain, tidy

Properties = dict[str, list[str]]

_PUBLISHED = (
    *("article:published_time", "og:article:published_time", "datepublished", "og:regdate", "date"),
    *("dc.date", "dcterms.created", "dc.date.issued", "article:published", "pubdate"),
)
_MODIFIED = ("article:modified_time", "og:updated_time", "datemodified")
_POST_TYPES = re.compile(r"Posting$|Article$|^Review$|^Recipe$")
# The classes that WordPress gives <body>.
_BODY_CLASSES: tuple[tuple[Declared, re.Pattern[str]], ...] = (
    ("attachment", re.compile(r" (?:single-)?attachment ")),
    ("product", re.compile(r" single-product ")),
    ("error", re.compile(r" error404 ")),
    (
        "listing",
        re.compile(
            r" (?:search-results|post-type-archive) | archive (?:paged|date|tag|category|author|tax-)"
        ),
    ),
    ("post", re.compile(r" single-post ")),
    ("page", re.compile(r" page-(?:id-\d+|template-default) ")),
)
_CUSTOM_TYPE = re.compile(r" single single-[\w-]+ postid-\d")
_BUY_BUTTON = re.compile(r"add to (?:cart|basket|bag)|장바구니 ?(?:담기)?|바로 ?구매", re.IGNORECASE)


def read_properties(root: etree._Element) -> Properties:
    """The page's OpenGraph properties and other <meta> values, by name in lower case."""
    properties: Properties = {}
    head, has_open_graph = root.find("head"), False
    for element in root.iter("meta"):
        name = element.get("property")
        if name and name.startswith(("og:", "article:")) and element.getparent() is head:
            has_open_graph = True
            continue
        name = name or element.get("name") or element.get("itemprop") or element.get("http-equiv")
        if name and (content := element.get("content")):
            properties.setdefault(name.lower(), []).append(content)
    if has_open_graph:
        from extruct.opengraph import OpenGraphExtractor  # Slow to import, and many blogs never need it.

        for item in OpenGraphExtractor().extract_items(root):
            for name, content in item["properties"]:
                properties.setdefault(name.lower(), []).append(content)
    return properties


def read_metadata(root: etree._Element, properties: Properties, calendar: Calendar) -> Metadata:
    def first(*names: str, limit: int = MAX_NAME_LENGTH) -> str:
        return next(
            (text for name in names for x in properties.get(name, ()) if (text := plain(x, limit))), ""
        )

    things = list(_json_ld(root))
    post = next((thing for thing in things if any(map(_POST_TYPES.search, _types(thing)))), {})
    site = next((thing for thing in things if {"WebSite", "Blog"} & set(_types(thing))), {})
    web_page = next((thing for thing in things if "WebPage" in _types(thing)), {})
    title = next((x for x in root.iter("title") if next(x.iterancestors("svg"), None) is None), None)
    meta = Metadata(
        title=plain(title.text, MAX_TITLE_LENGTH) if title is not None else "",
        headline=plain(post.get("headline") or post.get("name"), MAX_TITLE_LENGTH),
        shared_title=first("og:title", "twitter:title", limit=MAX_TITLE_LENGTH),
        site_name=first("og:site_name") or plain(site.get("name"), MAX_NAME_LENGTH),
        description=first("description", "og:description", limit=MAX_DESCRIPTION_LENGTH),
        author=_name(post.get("author")) or first("author", "article:author", "og:article:author"),
        language=tidy(root.get("lang") or root.get("xml:lang") or first("og:locale", "content-language"))[
            :20
        ],
        generator=first("generator"),
    )
    literal = tidy((title.text or "")[:MAX_TITLE_LENGTH]) if title is not None else ""
    meta.literal_title = literal if literal != meta.title else ""
    if meta.author.startswith("http"):
        meta.author = ""

    stated = [("json-ld", (post or web_page).get("datePublished"), Source.METADATA)]
    stated += [(name, first(name), Source.METADATA) for name in _PUBLISHED if name in properties]
    stated += [(name, first(name), Source.MODIFIED) for name in _MODIFIED if name in properties]
    meta.dates = [
        Dated(value, int(source), name) for name, x, source in stated if (value := calendar.value(x))
    ]

    meta.labels += _labels(properties.get("article:tag"), "tag", "article:tag")
    meta.labels += _labels(post.get("keywords"), "tag", "json-ld")
    meta.labels += _labels(properties.get("keywords"), "tag", "keywords")
    meta.labels += _labels(properties.get("article:section"), "category", "article:section")
    meta.labels += _labels(post.get("articleSection"), "category", "json-ld")

    meta.declares = _declared(root, things, first("og:type"), is_article=bool(post))
    return meta


def _declared(
    root: etree._Element, things: list[dict[str, Any]], og_type: str, *, is_article: bool
) -> Declared:
    if _sells_something(root):
        return "product"
    body = root.find("body")
    classes = f" {body.get('class') or ''} " if body is not None else ""
    for kind, pattern in _BODY_CLASSES:
        if pattern.search(classes):
            return kind
    types = {name for thing in things for name in _types(thing)}
    if og_type.startswith("product") or ("Product" in types and not is_article and og_type != "article"):
        return "product"
    if _CUSTOM_TYPE.search(classes) and not is_article:
        return "item"
    if "CollectionPage" in types and not is_article:
        return "listing"
    return "article" if is_article or og_type == "article" else ""


def _sells_something(root: etree._Element) -> bool:
    """Whether a form puts the very thing that the page is about into a cart."""
    title = folded(root.findtext("head/title") or "")
    for form in root.iter("form"):
        controls = list(form.iter("input", "button"))
        if any(_BUY_BUTTON.fullmatch((x.text or x.get("value") or "").strip()) for x in controls):
            names = (folded(x.get("value") or "") for x in controls if "name" in (x.get("name") or ""))
            if any(len(name) > 5 and title.startswith(name[:12]) for name in names):
                return True
    return False


def _json_ld(root: etree._Element) -> Iterator[dict[str, Any]]:
    for script in islice(root.iter("script"), MAX_HEAD_ELEMENTS):
        if script.get("type") != "application/ld+json" or not (script.text or "").strip():
            continue
        from extruct.jsonld import JsonLdExtractor

        try:
            items = JsonLdExtractor().extract_items(script)
        except (ValueError, RecursionError):
            continue  # One broken block must not hide the others.
        for item in items:
            graph = item.get("@graph", item) if isinstance(item, dict) else None
            yield from (x for x in (graph if isinstance(graph, list) else [graph]) if isinstance(x, dict))


def _types(thing: dict[str, Any]) -> list[str]:
    return _strings(thing.get("@type"))


def _strings(value: object) -> list[str]:
    return [x for x in (value if isinstance(value, list) else [value]) if isinstance(x, str)]


def _name(person: object) -> str:
    if isinstance(person, list) and person:
        person = person[0]
    return plain(person.get("name") if isinstance(person, dict) else person, MAX_NAME_LENGTH)


def _labels(value: object, kind: LabelKind, slot: str) -> list[Label]:
    parts = [part for text in _strings(value)[:MAX_LABELS] for part in text.split(",", MAX_LABELS)]
    texts = (plain(part, MAX_NAME_LENGTH + 1) for part in parts[:MAX_LABELS])
    return [Label(text, kind, slot) for text in texts if 0 < len(text) <= MAX_NAME_LENGTH]
