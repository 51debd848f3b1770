"""One walk over a page's elements, which leaves its visible text as lines and boxes."""

import operator
import re
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from lxml import etree

from blogspider.extract import roles
from blogspider.extract.limits import MAX_LINKS, MAX_TEXT_LENGTH
from blogspider.extract.markup.layout import (
    ABSENT,
    ABSENT_TAGS,
    APART,
    BESIDE,
    BLOCK,
    BLOCK_TAGS,
    GAP,
    HIDDEN,
    continues_word,
    layout_of,
    with_spaces,
)
from blogspider.extract.markup.pictures import words_of_picture
from blogspider.extract.page import Box, Outline
from blogspider.extract.text import storable, tidy

_BLOCKS = frozenset(BLOCK_TAGS)
_CONTAINERS = frozenset(("article", "body", "div", "main", "section", "td", "center", "header"))
_MARKED = roles.DATE | roles.AUTHOR | roles.TAGS | roles.CATEGORIES
_OF_A_LINE = roles.HEADING | roles.TOP_HEADING | roles.CODE
_OF_A_POST = roles.BODY | roles.ENTRY
_BOXED = roles.ZONES & ~_OF_A_LINE | roles.WIDGET
_LABEL_ROLES = roles.TAGS | roles.CATEGORIES
_PERMALINK_SIGNS = frozenset(("#", "¶", "§", "🔗", "link"))
_NOTE_MARK = re.compile(r"[0-9]{1,3}")
FOLDED_SHARE = 0.8  # What is hidden and holds this much of a post waits for a script to show it.
LONGEST_MARK = 500
MAX_CODE_ROWS = 50_000  # Past this many lines on a page, a block of code is kept as one.


class FoundElement(NamedTuple):
    """A link, or an element whose role asks for a closer look."""

    element: etree._Element
    role: int  # Its own, with TAGS and CATEGORIES from the elements around it.
    slot: str
    line: int
    text: str


class WalkedPage(NamedTuple):
    outline: Outline
    slots: list[str]  # Of each line.
    links: list[FoundElement]
    marked: list[FoundElement]


def skim(root: etree._Element) -> WalkedPage:
    """Only the links, at a fraction of the cost of a walk."""
    links = [FoundElement(element, 0, "", 0, "") for element in islice(root.iter("a"), MAX_LINKS + 1)]
    return WalkedPage(Outline(), [], links, [])


def walk(root: etree._Element) -> WalkedPage:
    """Half of the time in extraction is spent in this loop, which is why it is one function."""
    result = WalkedPage(Outline(), [], [], [])
    outline, slots, links, marked = result
    lines, linked, zones, boxes = outline.lines, outline.linked, outline.zones, outline.boxes
    pieces: list[str] = []  # All the text so far. The current line begins at `line_start`.
    notes: list[str] = []  # What stands beside the current line.
    pictures: list[tuple[str, bool]] = []  # The alt texts on that line, and whether each is in a link.
    line_start = in_links = link_depth = hidden_depth = 0
    context, name, slot = 0, "", ""  # Of the innermost open element.
    stack: list[tuple[str, int, int, int, int, int, str, str] | None] = []  # None for plain inline elements.

    def end_line() -> None:
        nonlocal line_start, in_links
        if text := tidy(with_spaces("".join(pieces[line_start:] + notes))):
            lines.append(text[:MAX_TEXT_LENGTH])
            linked.append(len(text) if link_depth else min(in_links, len(text)))
            zones.append(context & _OF_A_LINE)
            slots.append(slot)
        for text, is_linked in pictures:
            lines.append(text)
            linked.append(len(text) * is_linked)
            zones.append(roles.PICTURE)
            slots.append(slot)
        del notes[:], pictures[:]
        pieces.append(" ")
        line_start, in_links = len(pieces), 0

    def text_from(first_piece: int, joiner: str) -> str:
        """Only its opening, or elements nested around one long text would each read all of it."""
        if len(pieces) == first_piece + 1:
            return tidy(pieces[-1][:LONGEST_MARK])
        return tidy(joiner.join([piece[:LONGEST_MARK] for piece in pieces[first_piece : first_piece + 50]]))

    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "start":
            tag = element.tag
            classes = identifier = style = ""
            for attribute in element.keys():  # noqa: SIM118 (iterating an element gives its children)
                if attribute == "class" or attribute == "itemprop":
                    classes += f" {element.get(attribute)}"[:600]
                elif attribute == "id" and tag in _BLOCKS:
                    identifier = element.get("id")[:80]
                elif attribute == "style":
                    style += f";{element.get('style')}"[:600]
                elif attribute == "hidden" and element.get("hidden") != "until-found":
                    style = f"display:none;{style}"
            role, own_name, layout = _describe(tag, classes, identifier, style)
            if layout & ~BLOCK or tag == "dialog":
                layout = _in_place(element, layout, pieces[-1] if pieces else "")
            if layout & BLOCK or tag == "br":
                if len(pieces) > line_start:
                    end_line()
            elif not (role or layout or tag in ("a", "img")):
                stack.append(None)
                if text := element.text:
                    pieces.append(text)
                continue
            elif layout & APART:
                pieces.append(GAP)
            if layout & HIDDEN:
                role |= roles.HIDDEN
                hidden_depth += not layout & BLOCK
            stack.append((tag, role, layout, len(lines), len(pieces), context, name, slot))
            context |= role
            if layout & BLOCK and (own_name != tag or tag in _CONTAINERS):
                name, slot = own_name, f"{name}>{own_name}"
            if layout & ABSENT:
                walker.skip_subtree()
            elif tag == "img":
                if not (hidden_depth or context & roles.HEADING) and (text := words_of_picture(element)):
                    pictures.append((text, link_depth > 0))
                    pieces.append("")  # So that the line is ended.
            elif tag == "pre":
                walker.skip_subtree()
                rows = _rows_of_code(element, max(1, MAX_CODE_ROWS - len(lines)))
                lines += rows
                linked += [0] * len(rows)
                zones += [roles.CODE] * len(rows)
                slots += [slot] * len(rows)
            else:
                link_depth += tag == "a"
                if (text := element.text) and (len(pieces) > line_start or not text.isspace()):
                    pieces.append(text)
            continue

        if (opened := stack.pop()) is None:
            if text := element.tail:
                pieces.append(text)
            continue
        tag, role, layout, first_line, first_piece, outer_context, outer_name, outer_slot = opened
        if tag == "a" and not layout & ABSENT:
            link_depth -= 1
            text = text_from(first_piece, "")
            if text in _PERMALINK_SIGNS and context & roles.HEADING:
                del pieces[max(first_piece, line_start) :]
            elif first_piece >= line_start:
                in_links += 0 if hidden_depth else len(text)
                is_mark = _NOTE_MARK.fullmatch(text) and "#" in element.get("href", "")
                if is_mark and first_piece and not pieces[first_piece - 1].endswith(" "):
                    pieces[first_piece:] = [GAP, text, GAP]
            else:
                in_links += len(text_from(line_start, ""))
            if len(links) <= MAX_LINKS:
                links.append(FoundElement(element, role | context & _LABEL_ROLES, slot, first_line, text))
        if role & roles.ENTRY:
            marked.append(FoundElement(element, role, slot, first_line, ""))
        elif role & _MARKED and len(pieces) - first_piece < 50:
            marked.append(FoundElement(element, role, slot, first_line, text_from(first_piece, " ")))
        if layout & BLOCK:
            if len(pieces) > line_start:
                end_line()
            if role & _OF_A_POST or (len(lines) > first_line and (tag in _CONTAINERS or role & _BOXED)):
                boxes.append(Box(slot, role, first_line, len(lines)))
        elif role & roles.BODY:
            end_line()
            boxes.append(Box(f"{name}>{tag}", role, first_line, len(lines)))
        if layout and not layout & BLOCK:
            if layout & (HIDDEN | BESIDE) and first_piece >= line_start:
                notes += [] if layout & HIDDEN else [" ", *pieces[first_piece:]]
                pieces[first_piece:] = [""]
            hidden_depth -= bool(layout & HIDDEN)
            if layout & APART:
                pieces.append(GAP)
        context, name, slot = outer_context, outer_name, outer_slot
        if (text := element.tail) and (len(pieces) > line_start or not text.isspace()):
            pieces.append(text)
    end_line()
    _spread_zones(outline)
    return result


@lru_cache(maxsize=8192)
def _describe(tag: str, classes: str, identifier: str, style: str) -> tuple[int, str, int]:
    role, name = roles.describe(tag, classes, identifier)
    layout = layout_of(tag, classes, identifier, style)
    if layout & ABSENT and tag in ABSENT_TAGS:
        return 0, tag, layout
    return role, name, layout & ~ABSENT if role & _OF_A_POST else layout


def _in_place(element: etree._Element, layout: int, before: str) -> int:
    """The part of an element's layout that depends on what it holds and follows."""
    is_simple = element.tag in ("sup", "del") and not len(element)
    if is_simple and continues_word(before, element.text or "", element.tail or ""):
        return layout & ~APART
    if element.tag == "dialog" and element.get("open") is None:
        return layout | HIDDEN
    if layout & HIDDEN and next(element.iterdescendants("br", *BLOCK_TAGS), None) is not None:
        return layout | BLOCK
    return layout


def _rows_of_code(pre: etree._Element, most: int) -> list[str]:
    """Highlighted code has an element for every token, so lxml joins it, not the walk."""
    for element in pre.iter("br", "div", "tr"):
        element.tail = "\n" + storable(element.tail or "").replace("\x0c", "")
    etree.strip_elements(pre, *ABSENT_TAGS, with_tail=False)
    code = etree.tostring(pre, method="text", encoding="unicode", with_tail=False)[:MAX_TEXT_LENGTH]
    return list(filter(None, map(tidy, code.split("\n", most))))


def _spread_zones(outline: Outline) -> None:
    """Gives each line the roles of the boxes around it.

    A box around the post itself is no furniture, whatever its name ("content-sidebar-wrap", "comments-open").
    """
    lines, zones = outline.lines, outline.zones
    prose = list(accumulate(map(operator.sub, map(len, lines), outline.linked), initial=0))

    def prose_in(box: Box) -> int:
        return prose[box.end] - prose[box.start]

    bodies = [box for box in outline.boxes if box.role & roles.BODY]
    body = max(bodies, key=prose_in, default=None)
    headline = next((i for i, zone in enumerate(zones) if zone & roles.TOP_HEADING), -1)
    covered: dict[int, int] = {}  # For each role, the line from which outer boxes have already spread it.
    for box in reversed(outline.boxes):
        if not box.role & _BOXED:
            continue
        zone = box.role & _BOXED & roles.ZONES
        if box.role & roles.WIDGET and not (body and body.start <= box.start < body.end):
            zone |= roles.FURNITURE
        if body and body.start <= box.start < body.end and prose_in(box) > FOLDED_SHARE * prose_in(body):
            zone &= ~roles.HIDDEN
        if not zone or box.start >= covered.get(zone, len(lines)):
            continue
        share = prose_in(box) / max(1, prose[-1])
        if body is not None:
            holds_post = box.start <= body.start < box.end and body.end <= box.end
        else:
            holds_post = share > 0.6 and (box.start <= headline < box.end or not zone & roles.COMMENTS)
        if holds_post and not zone & roles.TITLE:
            continue
        covered[zone] = box.start
        zones[box.start : box.end] = [bits | zone for bits in zones[box.start : box.end]]
