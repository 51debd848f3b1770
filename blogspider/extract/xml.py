"""XML as feeds and sitemaps really are: often malformed, and sometimes hostile."""

import html
import re

from lxml import etree

from blogspider.extract.limits import Refused
from blogspider.extract.text import storable

ROOT = re.compile(r"<(?:\w{1,20}:)?(rss|feed|RDF|urlset|sitemapindex)[\s>]")
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(#?\w{1,32};)?", re.DOTALL)


def parse_xml(text: str) -> etree._Element:
    """Parses from the root element on. No DTD is read, so no entity can be declared, fetched or expanded."""
    repaired = _AMPERSAND.sub(_repair, storable(text))
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(repaired.encode(), parser)
    if root is None:
        raise Refused("unreadable")
    if any("depth" in error.message for error in parser.error_log):
        raise Refused("too_deep")
    return root


def name_of(element: etree._Element) -> str:
    """Without the namespace, since feeds often declare a wrong one, or none."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def text_of(element: etree._Element) -> str:
    if len(element):
        return etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip()
    return (element.text or "").strip()


def _repair(found: re.Match[str]) -> str:
    """Turns an HTML entity into its character, and a bare ampersand into text."""
    if found[0].startswith("<"):
        return found[0]
    return html.escape(storable(html.unescape(found[0])), quote=False)
