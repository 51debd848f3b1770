"""Where each post's text is. A theme repeats on every page, so what does not repeat is the post."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from blogspider.extract import roles
from blogspider.extract.assembly.draft import LONGEST_BYLINE, Draft, distinct, is_usual
from blogspider.extract.dates import Source
from blogspider.extract.markup.marks import IN_CLASSES
from blogspider.extract.page import Box, Outline

HOLDS_TEXT = 0.8  # A box with this share of a page's own prose holds the post.
SOME_TEXT = 0.25  # A box that the markup or the other pages point to needs only this share.
NEXT_TO_NO_TEXT = 400
OPENING_LINES = 6

_READING_TIME = re.compile(r"\b\d+ min(?:ute)?s? read\b", re.IGNORECASE)
_REST_OF_POST = re.compile(r"\.(?:entry|asset)-more$")
_NOT_TEXT = roles.ASIDE | roles.BYLINE | roles.TITLE


class Prose:
    """How much text is a page's own: not linked, not beside the post, and not on most other pages."""

    def __init__(self, outline: Outline, theme: set[str]) -> None:
        weights = (
            0 if zone & _NOT_TEXT or line in theme else len(line) - linked
            for line, linked, zone in zip(outline.lines, outline.linked, outline.zones, strict=True)
        )
        self._before = list(accumulate(weights, initial=0))
        self._zones = outline.zones
        self.total = self._before[-1]

    def of(self, box: Box) -> int:
        return self._before[box.end] - self._before[box.start]

    def end_of(self, box: Box) -> int:
        """Before the comments and furniture that a theme puts in the same box as the text."""
        last_prose = bisect_left(self._before, self._before[box.end], box.start, box.end)
        return next((n for n in range(last_prose, box.end) if self._zones[n] & roles.ASIDE), box.end)


def theme_lines(drafts: Sequence[Draft]) -> set[str]:
    pages = distinct(drafts)
    counts: Counter[str] = Counter()
    amid: Counter[str] = Counter()  # A post's opening may be quoted beside most other posts, and is its own.
    for draft in pages:
        lines, zones = draft.page.outline.lines, draft.page.outline.zones
        counts.update(set(lines))
        amid.update({line for line, zone in zip(lines, zones, strict=True) if not zone & roles.ASIDE})
    return {line for line, count in counts.items() if is_usual(count, len(pages)) and amid[line] != 1}


def locate_bodies(drafts: Sequence[Draft], theme: set[str]) -> None:
    """Each page picks a box. They then vote, so that a post with one long quotation keeps the rest too."""
    proses = [Prose(draft.page.outline, theme) for draft in drafts]
    picks = [_pick(draft.page.outline.boxes, prose) for draft, prose in zip(drafts, proses, strict=True)]
    votes = Counter(box.slot for box in picks if box)
    for draft, prose, pick in zip(drafts, proses, picks, strict=True):
        boxes = draft.page.outline.boxes
        voted = [box for box in boxes if box.slot in votes and _may_hold(box, prose)]
        body = max(voted, key=lambda box: (votes[box.slot], prose.of(box)), default=pick)
        if body and pick and pick.slot == body.slot:
            body = pick
        if body:
            draft.start, draft.end, draft.slot = body.start, prose.end_of(_extended(body, boxes)), body.slot
            draft.sources["text"] = body.slot


def keep_text(draft: Draft, theme: set[str]) -> None:
    """Leaves out the title, the furniture inside the body, and the theme's lines at either end of it."""
    outline = draft.page.outline
    lines, zones = outline.lines, outline.zones
    start = draft.start if draft.title_line is None else max(draft.start, draft.title_line + 1)
    kept = [number for number in range(start, draft.end) if not zones[number] & _NOT_TEXT]
    bylines = _bylines(draft)
    own = [
        i for i, n in enumerate(kept) if zones[n] & roles.CODE or (lines[n] not in theme and n not in bylines)
    ]
    draft.kept = kept[own[0] : own[-1] + 1] if own else []


def _extended(body: Box, boxes: list[Box]) -> Box:
    """Movable Type and its heirs put the rest of a post in a second box, such as "entry-more"."""
    rest = (box for box in boxes if box.start == body.end and _REST_OF_POST.search(box.slot))
    return Box(body.slot, body.role, body.start, next(rest, body).end)


def _bylines(draft: Draft) -> set[int]:
    """Short lines that give the date, the author or the tags, where no class says so."""
    outline, day = draft.page.outline, (draft.published or "")[:10]
    lines = outline.lines
    found = {
        dated.line
        for dated in outline.dates
        if dated.source != Source.TEXT or day in (dated.value[:10], (dated.day_first or "-")[:10])
    }
    for number in range(draft.start, min(draft.start + OPENING_LINES, len(lines))):
        if lines[number] == draft.page.meta.author or _READING_TIME.search(lines[number]):
            found.add(number)
    labelled = {label.line for label in outline.labels if label.slot != IN_CLASSES}
    found = {n for n in found if n < len(lines) and len(lines[n]) < LONGEST_BYLINE}
    return found | {n for n in labelled if n < len(lines) and 2 * outline.linked[n] > len(lines[n])}


def _pick(boxes: list[Box], prose: Prose) -> Box | None:
    marked = [box for box in boxes if box.role & roles.BODY and _may_hold(box, prose)]
    candidates = marked or boxes
    most = max(map(prose.of, candidates), default=0)
    if not most and not marked:
        return None
    # Inner boxes come first.
    return next(box for box in candidates if prose.of(box) >= HOLDS_TEXT * most)


def _may_hold(box: Box, prose: Prose) -> bool:
    """A photo post has next to no text, and then any stray line outweighs its body."""
    return prose.of(box) >= SOME_TEXT * prose.total or (
        prose.total < NEXT_TO_NO_TEXT and bool(box.role & roles.BODY)
    )
