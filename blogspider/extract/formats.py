"""One answer from a server, read as whatever it turns out to be. Content types are too often wrong to ask."""

import json
import re
import zlib
from typing import Any

from w3lib.encoding import html_to_unicode

from blogspider.extract.homes import site_home
from blogspider.extract.limits import MAX_PAGE_BYTES, MAX_XML_BYTES, Refused
from blogspider.extract.markup.webpage import read_html
from blogspider.extract.page import Leads, Page
from blogspider.extract.syndication.feeds import read_feed
from blogspider.extract.syndication.items import json_channel, wordpress_channel, xml_channel
from blogspider.extract.syndication.paging import wordpress_api_home
from blogspider.extract.syndication.sitemaps import ADDRESS_LINE, read_text_sitemap, read_xml_sitemap
from blogspider.extract.syndication.xml import ROOT, if_broken_off, parse_xml
from blogspider.model.records import Fetched

SNIFFED_LENGTH = 8192
_HTML = re.compile(r"<(?:!doctype html|html|head|body|title|meta|div|p|h1|article)[\s>]", re.IGNORECASE)
_HTML_ROOT = re.compile(r"<(?:!doctype html|html)[\s>]", re.IGNORECASE)


def read_page(fetched: Fetched) -> Page:
    """Reads a 200 answer. Bad input gives a page whose `problem` says what was wrong."""
    try:
        return _read(fetched)
    except Refused as refusal:
        return Page(fetched.url, "other", refusal.problem, Leads(home=site_home(fetched.url)))


def _read(fetched: Fetched) -> Page:
    body = _unpacked(fetched.body)
    content_type = fetched.headers.get("content-type", "").lower()
    _, text = html_to_unicode(content_type, body)
    opening = text[:SNIFFED_LENGTH]
    root = ROOT.search(opening)
    if root and not _HTML_ROOT.search(opening, 0, root.start()):
        xml = text[root.start() :]
        if root[1] in ("urlset", "sitemapindex"):
            page = read_xml_sitemap(fetched.url, xml)
        else:
            intact = if_broken_off(xml)
            page = read_feed(fetched, xml_channel(parse_xml(intact or xml)))
            page.problem = "broken_off" if intact else page.problem
        if "<!ENTITY" in opening[: root.start()]:
            page.problem = "xml_entities"
        return page
    if "<!ENTITY" in opening and not _HTML_ROOT.search(opening):
        raise Refused("xml_entities")
    if ADDRESS_LINE.match(opening.lstrip()) and not _HTML.search(opening):
        return read_text_sitemap(fetched.url, text)
    if len(body) > MAX_PAGE_BYTES:
        raise Refused("too_large")
    if opening.lstrip().startswith("{") and "jsonfeed.org" in text:
        return read_feed(fetched, json_channel(_json(text)))
    if opening.lstrip().startswith("[") and (home := wordpress_api_home(fetched.url)):
        return read_feed(fetched, wordpress_channel(_json(text), home))
    is_untyped = content_type.partition(";")[0] in (
        "",
        "application/octet-stream",
        "application/xml",
        "text/xml",
    )
    if "html" in content_type or (is_untyped and _HTML.search(opening)):
        return read_html(fetched, text)
    return Page(fetched.url, "other", leads=Leads(home=site_home(fetched.url)))


def _json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise Refused("unreadable") from None


def _unpacked(body: bytes) -> bytes:
    """Sitemaps come as gzip files, apart from any content coding."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_XML_BYTES + 1)
        except zlib.error:
            raise Refused("unreadable") from None
    if len(body) > MAX_XML_BYTES:
        raise Refused("too_large")
    return body
