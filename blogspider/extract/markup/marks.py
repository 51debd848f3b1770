"""The links, dates, tags and authors that the walk saw, read into the outline."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from blogspider.extract import roles
from blogspider.extract.addresses import Resolver
from blogspider.extract.dates import Calendar, Source
from blogspider.extract.limits import MAX_LABELS, MAX_LINKS, MAX_NAME_LENGTH, MAX_URL_LENGTH
from blogspider.extract.markup.outline import FoundElement, WalkedPage
from blogspider.extract.page import Anchor, Dated, Label, LabelKind, Outline
from blogspider.extract.paths import is_listing, label_kind, label_of_list, viewed_page
from blogspider.extract.text import tidy

LONGEST_BYLINE = 200
LONGEST_NOTICE = 400
SHORTEST_TITLE, LONGEST_CAPTION = 8, 24  # In bytes of UTF-8 and in characters.
MAX_DATES = 300
IN_CLASSES = "classes"  # The slot of labels that were read from an entry's classes.

_MAY_HOLD_DATE = re.compile(r"(?:19|20)\d\d|\d\d년|['’]\d\d")
_SAYS_MODIFIED = re.compile(r"\D*(?:updated|modified|edited|수정|업데이트|更新)", re.IGNORECASE)
_LABEL_CLASS = re.compile(r"(?<!\S)(tag|category)-([\w-]{1,100})(?!\S)")
_TOOL_CAPTION = re.compile(
    r"\b(?:rss|atom|feeds?|subscribe|print\w*|amp|embed|trackback|(?:log|sign) ?(?:in|out|up)|admin\w*|cart"
    r"|checkout|edit|history)\b|구독|인쇄|로그인|관리|트랙백",
    re.IGNORECASE,
)
_SIGN_UP = re.compile(
    r"/(?:(?:sign|log)-?(?:up|in)|subscribe|membership|upgrade|pricing|plans|join|register|checkout)/?(?:[?#.]|$)"
)
_DATELESS = roles.CODE | roles.COMMENTS | roles.PICTURE
_RELS = ("sponsored", "ugc", "nofollow")
_XFN = {"friend", "acquaintance", "contact", "met", "colleague", "co-worker"}


class Links(NamedTuple):
    followed: dict[str, str]  # URL key to address, within the site.
    feeds: list[str]  # Links within the site that may be feeds.
    by_line: dict[int, str]  # The key of the first link on each line that could lead to a post.


def read_links(walked: WalkedPage, resolver: Resolver, key: str, former_site: str | None) -> Links:
    outline, result = walked.outline, Links({}, [], {})
    lines, zones, site = outline.lines, outline.zones, resolver.site
    lists_a_label = label_of_list(key) is not None
    for link in walked.links[:MAX_LINKS]:
        element, _, slot, line, text = link
        href, rel = element.get("href") or "", element.get("rel")
        rels = rel.lower().split() if rel else ()
        target = resolver.resolve(href) if href and href[0] != "#" else None
        if "license" in rels and line < len(lines) and len(lines[line]) <= LONGEST_NOTICE:
            zones[line] |= roles.FURNITURE
        is_inward = target is None or target.site == site
        if (
            is_inward
            and line < len(lines)
            and not zones[line] & roles.ASIDE
            and _leads_to_sign_up(href[-100:])
        ):
            zones[line] |= roles.SIGN_UP
        if target and target.site != site:
            told = next((name for name in _RELS if name in rels), "friend" if _XFN.intersection(rels) else "")
            outline.anchors.append(Anchor(target.url, text[:MAX_NAME_LENGTH], line, told))
            target = resolver.rebased(target) if target.site == former_site else None
        kind = _label_kind(link, href[:MAX_URL_LENGTH] if target else "", rels) if text else None
        if text and (kind or (target and link.role & (roles.TAGS | roles.CATEGORIES))):
            label = _without_count(link)[: MAX_NAME_LENGTH + 1]
            outline.labels.append(Label(label, kind or _kind_by_role(link), slot, line, guessed=not kind))
        elif "author" in rels or (target and "/author/" in href and target.site == site):
            outline.authors.append((line, text[:MAX_NAME_LENGTH]))
        if target is None:
            continue
        if not target.crawlable or (target.names_a_tool and not _is_titled(link, target.key, key, outline)):
            result.feeds.append(target.url)
            continue
        if "nofollow" not in rels:
            result.followed.setdefault(target.key, target.url)
        if lists_a_label and not is_listing(target.key) and (title := _text_of(link)):
            outline.link_texts.append((target.key, title))
        if line < len(lines) and text and not kind and target.key not in (key, site):
            result.by_line.setdefault(line, target.key)
            is_heading = zones[line] & roles.HEADING and 2 * len(text) > len(lines[line])
            if is_heading and not is_listing(target.key):
                outline.teasers[line] = target.key
    return result


@lru_cache(maxsize=4096)
def _leads_to_sign_up(href: str) -> bool:
    return bool(_SIGN_UP.search(href))


def _is_titled(link: FoundElement, target_key: str, page_key: str, outline: Outline) -> bool:
    """Whether the link reads as a post's title, and not as the caption of a button."""
    text, zone = _text_of(link), outline.zone(link.line)
    if viewed_page(target_key) == page_key or zone & (roles.ASIDE | roles.BYLINE):
        return False
    is_caption = len(text) <= LONGEST_CAPTION and _TOOL_CAPTION.search(text)
    return bool(text and zone & roles.HEADING) or (len(text.encode()) >= SHORTEST_TITLE and not is_caption)


def _text_of(link: FoundElement) -> str:
    """A skimmed page's links come without their text."""
    element = link.element
    text = link.text or ("".join(map(str, islice(element.itertext(), 20))) if len(element) else element.text)
    return tidy((text or "")[:LONGEST_NOTICE])[:MAX_NAME_LENGTH]


def _label_kind(link: FoundElement, href: str, rels: list[str] | tuple[()]) -> LabelKind | None:
    if "category" in rels:
        return "category"
    if kind := label_kind(href):
        return kind
    if "tag" in rels:
        return "category" if link.role & roles.CATEGORIES else "tag"
    return None


def _kind_by_role(mark: FoundElement) -> LabelKind:
    return "tag" if mark.role & roles.TAGS else "category"


def _without_count(link: FoundElement) -> str:
    """Some themes end a tag's link with the number of its posts, in an element of its own."""
    count = (link.element[-1].text or "").strip() if len(link.element) else ""
    return (count.isdigit() and link.text.removesuffix(count).rstrip()) or link.text


def read_marks(walked: WalkedPage, calendar: Calendar) -> None:
    outline = walked.outline
    lines, zones = outline.lines, outline.zones
    for mark in walked.marked:
        if outline.zone(mark.line) & roles.COMMENTS:
            continue
        if mark.role & roles.ENTRY:
            outline.labels += _labels_in_classes(mark)
        elif mark.role & roles.DATE and len(outline.dates) < MAX_DATES:
            if dated := _marked_date(mark, calendar):
                outline.dates.append(dated)
        elif not 0 < len(mark.text) <= MAX_NAME_LENGTH:
            continue
        elif mark.role & roles.AUTHOR:
            outline.authors.append((mark.line, mark.text))
        elif mark.role & (roles.TAGS | roles.CATEGORIES) and mark.element.tag != "a" and _is_innermost(mark):
            outline.labels.append(
                Label(mark.text, _kind_by_role(mark), f"{mark.slot}>text", mark.line, guessed=True)
            )
    taken = {dated.line for dated in outline.dates}
    for number, line in enumerate(lines):
        if zones[number] & _DATELESS or len(line) > LONGEST_BYLINE or number in taken:
            continue
        reading = calendar.read(line, expected=False) if _MAY_HOLD_DATE.search(line) else None
        if reading and len(outline.dates) < 2 * MAX_DATES:
            source = Source.MODIFIED if _SAYS_MODIFIED.match(line) else Source.TEXT
            outline.dates.append(
                Dated(reading.value, int(source), walked.slots[number], number, reading.day_first)
            )


def _is_innermost(mark: FoundElement) -> bool:
    """Whether the element holds one label, perhaps after an icon, and no list of them."""
    return len(mark.element) == 0 or (len(mark.element) == 1 and mark.element[0].tag in ("i", "svg"))


def _labels_in_classes(entry: FoundElement) -> list[Label]:
    """WordPress names a post's tags in its classes, even under a theme that shows none."""
    found = _LABEL_CLASS.findall(entry.element.get("class") or "")[:MAX_LABELS]
    return [
        Label(slug.replace("-", " "), kind, IN_CLASSES, entry.line)
        for kind, slug in found
        if not slug.isdigit()
    ]


def _marked_date(mark: FoundElement, calendar: Calendar) -> Dated | None:
    get = mark.element.get
    written = (get("datetime"), get("content"), get("title"), mark.text)
    reading = next((found for text in written if text and (found := calendar.read(tidy(text[:200])))), None)
    if reading is None:
        return None
    if mark.role & roles.PUBLISHED:
        source = Source.MICROFORMAT
    elif mark.role & roles.MODIFIED or _SAYS_MODIFIED.match(mark.text):
        source = Source.MODIFIED
    else:
        source = Source.ELEMENT
    return Dated(reading.value, int(source), mark.slot, mark.line, reading.day_first, reading.is_relative)
