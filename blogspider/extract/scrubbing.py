"""Cutting posts that were taken down out of the feeds and lists that repeat them."""

import json
from collections import Counter
from collections.abc import Collection
from itertools import takewhile
from urllib.parse import urljoin

import lxml.html
from lxml import etree
from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from blogspider.extract.formats import read_page
from blogspider.extract.page import Page
from blogspider.extract.syndication.xml import ROOT, parse_xml
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_FRAME = ("html", "body", "main")


def without_posts(answer: Fetched, page: Page, keys: Collection[str]) -> Fetched | None:
    """The answer without those posts, or None if it does not hold them. `page` is what it reads as."""
    if not keys or not holds_any(page, keys):
        return None
    content_type = answer.headers.get("content-type", "")
    text = html_to_unicode(content_type, answer.body)[1]
    headers = answer.headers | {"content-type": f"{content_type.partition(';')[0]}; charset=utf-8"}
    blank = replace(answer, headers=headers)
    if page.kind == "html":
        return replace(blank, body=_list_without(text, answer.url, keys))
    if text.lstrip().startswith(("{", "[")):
        return replace(blank, body=_json_without(text, blank, keys))
    return replace(blank, body=_xml_without(text, blank, keys))


def holds_any(page: Page, keys: Collection[str]) -> bool:
    if page.kind != "html":
        return any(entry.key in keys or entry.page_key in keys for entry in page.entries)
    is_listed = not page.leads.likely_post and not page.leads.pages.keys().isdisjoint(keys)
    return is_listed or bool(_parts(page.url, keys))


def _parts(url: str, keys: Collection[str]) -> list[str]:
    """The fragments of the posts that are parts of this page."""
    start = url_key(url) + "#"
    return [key.removeprefix(start) for key in keys if key.startswith(start)]


def _holds(blank: Fetched, body: bytes, keys: Collection[str]) -> bool:
    """Asked of a feed with one entry, so that the feed reader decides which post that is."""
    return holds_any(read_page(replace(blank, body=body)), keys)


def _json_without(text: str, blank: Fetched, keys: Collection[str]) -> bytes:
    feed = json.loads(text, strict=False)

    def holding(items: list[object]) -> bytes:
        return json.dumps(items if isinstance(feed, list) else feed | {"items": items}).encode()

    items = feed if isinstance(feed, list) else feed["items"]
    return holding([item for item in items if not _holds(blank, holding([item]), keys)])


def _xml_without(text: str, blank: Fetched, keys: Collection[str]) -> bytes:
    root = ROOT.search(text)
    tree = parse_xml(text[root.start() if root else 0 :])
    entries = [(each.getparent(), each) for each in tree.iter("{*}item", "{*}entry")]
    for parent, entry in entries:
        parent.remove(entry)
    kept = []
    for parent, entry in entries:
        parent.append(entry)
        if not _holds(blank, etree.tostring(tree, encoding="utf-8"), keys):
            kept.append((parent, entry))
        parent.remove(entry)
    for parent, entry in kept:
        parent.append(entry)
    return bytes(etree.tostring(tree, encoding="utf-8"))


def _list_without(text: str, url: str, keys: Collection[str]) -> bytes:
    tree = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    marks = [link for link in tree.xpath("//a[@href]") if _key_of(url, link.get("href")) in keys]
    for part in _parts(url, keys):
        # With nothing to tell where the post is, all of the page's text must go.
        marks += tree.xpath("//*[@id = $part or @name = $part]", part=part) or tree.xpath("//body/*")
    for element in [each for mark in marks for each in _passage(mark)]:
        if element.getparent() is not None:
            element.drop_tree()
    return bytes(lxml.html.tostring(tree, encoding="utf-8", doctype="<!doctype html>"))


def _key_of(url: str, href: str) -> str:
    try:
        return url_key(urljoin(url, href))
    except ValueError:
        return ""


def _passage(mark: lxml.html.HtmlElement) -> list[lxml.html.HtmlElement]:
    """What goes with a link to a post, or with its anchor: all that stands under the same heading."""
    around = [mark, *mark.iterancestors()]
    if block := [each for each in around if each.tag in ("article", "li")][:1]:
        levels = Counter(heading.tag for heading in block[0].iter(*_HEADINGS))
        if not levels or levels[min(levels)] == 1:
            return block
    top = next((each for each in around if each.tag in _HEADINGS), None)
    if top is None:
        return [mark]
    level = top.tag
    while top.getparent().tag not in _FRAME and len(list(top.getparent().iter(level))) == 1:
        top = top.getparent()
    if top.tag != level:
        return [top]
    passage = [top, *takewhile(lambda each: next(each.iter(level), None) is None, top.itersiblings())]
    for element in passage:
        element.tail = None
    return passage
