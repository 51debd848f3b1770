"""XML as feeds and sitemaps really are: often malformed, and sometimes hostile."""

import html
import re
from functools import lru_cache

from lxml import etree

from blogspider.extract.limits import MAX_TEXT_LENGTH, MAX_XML_REPAIRS, MAX_XML_TAGS, Refused
from blogspider.extract.text import storable

ROOT = re.compile(r"<(?:\w{1,20}:)?(rss|feed|RDF|urlset|sitemapindex)[\s>]")
_FEED_END = re.compile(r"</(?:\w{1,20}:)?(?:rss|channel(?=>\s*$)|feed|RDF)\s*>", re.IGNORECASE)
_ENTRY_START = re.compile(r"<(?:item|entry)[\s>]")
_SOUND_ENTITY = r"(?:amp|lt|gt|quot|apos|#3[49]|#x27|#82[0-9][0-9]);"  # The commonest that need no repair.
_AMPERSAND = re.compile(rf"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!{_SOUND_ENTITY})(?:#?\w{{1,32}};)?", re.DOTALL)


def parse_xml(text: str) -> etree._Element:
    """Parses from the root element on. No DTD is read, so no entity can be declared, fetched or expanded."""
    if text.count("<") > MAX_XML_TAGS:
        raise Refused("too_many_elements")
    repaired, repairs = _AMPERSAND.subn(lambda found: _repaired(found[0]), storable(text), MAX_XML_REPAIRS)
    if repairs == MAX_XML_REPAIRS:
        raise Refused("unreadable")
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(repaired.encode(), parser)
    if root is None:
        raise Refused("unreadable")
    if any("depth" in error.message for error in parser.error_log):
        raise Refused("too_deep")
    return root


def if_broken_off(feed: str) -> str | None:
    """For a feed that stops before its end: its text without the entry that it stops in."""
    complete = max(feed.rfind("</item>"), feed.rfind("</entry>"), 0)
    if _FEED_END.search(feed, complete) or re.match(r"<[^<>]*/>", feed):
        return None
    unfinished = _ENTRY_START.search(feed, complete)
    return feed[: unfinished.start()] if unfinished else feed


def name_of(element: etree._Element) -> str:
    return local_name(element.tag)


def local_name(tag: str) -> str:
    """Without the namespace, since feeds often declare a wrong one, or none."""
    return str(tag).rpartition("}")[2].rpartition(":")[2]


def text_of(element: etree._Element) -> str:
    if not len(element):
        return (element.text or "").strip()[:MAX_TEXT_LENGTH]
    text = ""
    for piece in element.itertext():
        text += str(piece)
        if len(text) > MAX_TEXT_LENGTH:
            break
    return text.strip()[:MAX_TEXT_LENGTH]


def _repaired(found: str) -> str:
    return found if found.startswith("<") else _as_xml(found)


@lru_cache(maxsize=4096)
def _as_xml(entity: str) -> str:
    """Turns an HTML entity into its character, and a bare ampersand into text."""
    return html.escape(storable(html.unescape(entity)), quote=False)
