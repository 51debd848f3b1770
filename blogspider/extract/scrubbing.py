"""Cutting posts that were taken down out of the feeds and lists that repeat them."""

import json
from collections.abc import Collection, Iterator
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

_TEASER = (
    "ancestor::*[self::article or self::li or contains(@class, 'entry') or contains(@class, 'post')]"
    "[not(self::body or self::html or self::main)]"
)


def without_posts(answer: Fetched, page: Page, keys: Collection[str]) -> Fetched | None:
    """The answer without those posts, or None if it does not hold them. `page` is what it reads as."""
    held = {entry.key for entry in page.entries} | {entry.page_key for entry in page.entries}
    if page.kind == "html" and not page.leads.likely_post:
        held = set(page.leads.pages)
    if not keys or held.isdisjoint(keys):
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


def _holds(blank: Fetched, body: bytes, keys: Collection[str]) -> bool:
    """Asked of a feed with one entry, so that the feed reader decides which post that is."""
    return any(e.key in keys or e.page_key in keys for e in read_page(replace(blank, body=body)).entries)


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
    for teaser in list(_teasers(tree, url, keys)):
        if teaser.getparent() is not None:
            teaser.drop_tree()
    return bytes(lxml.html.tostring(tree, encoding="utf-8", doctype="<!doctype html>"))


def _teasers(tree: lxml.html.HtmlElement, url: str, keys: Collection[str]) -> Iterator[lxml.html.HtmlElement]:
    """Around each link to such a post, the widest block that has no other post's heading."""

    def is_theirs(link: lxml.html.HtmlElement) -> bool:
        try:
            return url_key(urljoin(url, link.get("href"))) in keys
        except ValueError:
            return False

    for link in filter(is_theirs, tree.xpath("//a[@href]")):
        teaser = link
        for block in reversed(link.xpath(_TEASER)):
            if not all(
                map(
                    is_theirs,
                    block.xpath(
                        ".//*[self::h1 or self::h2 or self::h3]//a[@href][not(starts-with(@href, '#'))]"
                    ),
                )
            ):
                break
            teaser = block
            if block.tag in ("article", "li"):
                break
        yield teaser
