"""Where each post's text is. A theme repeats on every page, so what does not repeat is the post."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise

from blogspider.extract import roles
from blogspider.extract.assembly.draft import LONGEST_BYLINE, Draft, distinct, is_usual
from blogspider.extract.dates import Source
from blogspider.extract.markup.marks import IN_CLASSES
from blogspider.extract.markup.reading import NEXT_TO_NO_TEXT, lines_read
from blogspider.extract.page import Box, Outline

HOLDS_TEXT = 0.8  # A box with this share of a page's own prose holds the post.
SOME_TEXT = 0.25  # A box that the markup or the other pages point to needs only this share.
OPENING_LINES = 6

_READING_TIME = re.compile(r"\b\d+ min(?:ute)?s? read\b", re.IGNORECASE)
_POSTED = re.compile(r"(?:posted|published) (?:on|by|in|at)\b.{,150}", re.IGNORECASE)
_REST_OF_POST = re.compile(r"\.(?:entry|asset)-more$")
_NOT_TEXT = roles.ASIDE | roles.BYLINE | roles.TITLE | roles.HIDDEN
_ENDS_A_POST = roles.TITLE | roles.TOP_HEADING | roles.COMMENTS


class Prose:
    """How much text is a page's own: not linked, not beside the post, and not on most other pages."""

    def __init__(self, outline: Outline, theme: set[str]) -> None:
        weights = (
            0 if zone & (_NOT_TEXT | roles.PICTURE) or line in theme else len(line) - linked
            for line, linked, zone in zip(outline.lines, outline.linked, outline.zones, strict=True)
        )
        self._before = list(accumulate(weights, initial=0))
        self._zones = outline.zones
        self.total = self._before[-1]
        self.in_bodies: Counter[str] = Counter()  # By slot.
        for box in outline.boxes:
            if box.role & roles.BODY:
                self.in_bodies[box.slot] += self.of(box)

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
            parts = _parts(body, draft.page.outline, prose)
            draft.start, draft.end, draft.slot = parts[0].start, prose.end_of(parts[-1]), body.slot
            draft.breaks = {n for above, below in pairwise(parts) for n in range(above.end, below.start)}
            draft.sources["text"] = body.slot


def keep_text(draft: Draft, theme: set[str]) -> None:
    """Leaves out the title, the furniture inside the body, and the theme's lines at either end of it."""
    outline = draft.page.outline
    lines, zones = outline.lines, outline.zones
    start = draft.start if draft.title_line is None else max(draft.start, draft.title_line + 1)
    adverts = {n for n in draft.breaks if lines[n] in theme or outline.linked[n]}
    kept = [
        n for n in range(start, draft.end) if not zones[n] & (_NOT_TEXT | roles.PICTURE) and n not in adverts
    ]
    bylines = _bylines(draft)
    own = [
        i for i, n in enumerate(kept) if zones[n] & roles.CODE or (lines[n] not in theme and n not in bylines)
    ]
    kept = kept[own[0] : own[-1] + 1] if own else []
    pictures = [n for n in _pictures(draft, kept, theme) if n not in adverts]
    draft.kept = lines_read(outline, sorted(kept + pictures), draft.title)


def _pictures(draft: Draft, text: list[int], theme: set[str]) -> list[int]:
    """Those in the body. A comic or a photograph often stands outside it, where a linked one is a teaser."""
    outline = draft.page.outline
    own = [
        number
        for number, zone in enumerate(outline.zones)
        if zone & roles.PICTURE and not zone & _NOT_TEXT and outline.lines[number] not in theme
    ]
    inside = [number for number in own if draft.start <= number < draft.end]
    if inside or not own or sum(len(outline.lines[number]) for number in text) >= NEXT_TO_NO_TEXT:
        return inside
    return [number for number in own if not outline.linked[number] or (len(own) == 1 and not text)]


def _parts(body: Box, outline: Outline, prose: Prose) -> list[Box]:
    """The boxes that the post is in, in order.

    Adverts split it into boxes of one name. Movable Type and its heirs put its rest in "entry-more".
    """
    parts = [body]
    if body.role & roles.BODY:
        start, end = _extent_of_post(body, outline)
        name = body.slot.rpartition(">")[2]
        for box in outline.boxes:
            is_alike = box.role & roles.BODY and box.slot.rpartition(">")[2] == name and prose.of(box)
            is_apart = box.end <= body.start or box.start >= body.end
            if is_alike and is_apart and start <= box.start and box.end <= end:
                parts.append(box)
        parts.sort(key=lambda box: (box.end, -box.start))
    rest = (box for box in outline.boxes if box.start == parts[-1].end and _REST_OF_POST.search(box.slot))
    return [*parts, *islice(rest, 1)]


def _extent_of_post(body: Box, outline: Outline) -> tuple[int, int]:
    """The lines around the body, up to the edges of its entry, another entry, a title or the comments."""
    edges = [edge for box in outline.boxes if box.role & roles.ENTRY for edge in (box.start, box.end)]
    edges += (n for n in outline.teasers if not outline.zone(n) & roles.ASIDE)
    edges += (n for n, zone in enumerate(outline.zones) if zone & _ENDS_A_POST)
    return (
        max((edge for edge in edges if edge <= body.start), default=0),
        min((edge for edge in edges if edge >= body.end), default=len(outline.lines)),
    )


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
    found = {
        n for n in found if n < len(lines) and (len(lines[n]) < LONGEST_BYLINE or _POSTED.fullmatch(lines[n]))
    }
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
    if prose.of(box) >= SOME_TEXT * prose.total:
        return True
    is_one_of_its_boxes = prose.in_bodies[box.slot] >= HOLDS_TEXT * prose.total
    return bool(box.role & roles.BODY) and (is_one_of_its_boxes or prose.total < NEXT_TO_NO_TEXT)
