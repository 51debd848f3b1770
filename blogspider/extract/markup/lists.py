"""Pages that list posts. Some themes date a post in the list, and not on its own page."""

from bisect import bisect_right
from itertools import pairwise

from blogspider.extract import roles
from blogspider.extract.dates import Source
from blogspider.extract.page import Outline

SHORTEST_SENTENCE = 20
BYLINE_LINES = 2  # A date this close above the first title shows that dates come before their titles.


def lists_posts(outline: Outline, key: str) -> bool:
    """Whether the page is mostly headings that lead to other pages, each with its share of the text."""
    teasers = _leading_away(outline, key)
    if len(teasers) < 2:
        return False
    prose = _prose(outline)
    parts = [sum(prose[start:end]) for start, end in pairwise([0, *teasers, len(prose)])]
    return parts[0] < 0.25 * sum(parts) and max(parts) < 0.9 * sum(parts)


def opens_with_prose(outline: Outline, key: str) -> bool:
    """Whether the page has a sentence of its own before any heading that leads elsewhere."""
    prose = _prose(outline)[: next(iter(_leading_away(outline, key)), None)]
    return any(
        length >= SHORTEST_SENTENCE and not zone & roles.BYLINE
        for length, zone in zip(prose, outline.zones, strict=False)
    )


def listed_dates(outline: Outline, links: dict[int, str]) -> dict[str, str]:
    """By URL key. `links` has the key of the link on each line."""
    dates = [
        dated
        for dated in outline.dates
        if dated.source != Source.MODIFIED
        and dated.day_first in (None, dated.value)
        and not outline.zone(dated.line) & roles.ASIDE
    ]
    teasers = _teasers(outline)
    if len(teasers) < 2:
        beside = {links[dated.line]: dated.value for dated in dates if dated.line in links}
        return beside if len(beside) > 2 else {}
    lead = _lead_of_dates([dated.line for dated in dates], teasers)
    listed: dict[str, str] = {}
    for dated in sorted(dates, key=lambda dated: dated.source):
        position = bisect_right(teasers, dated.line + lead) - 1
        if position >= 0 and (
            dated.source != Source.TEXT or abs(dated.line - teasers[position]) <= max(lead, BYLINE_LINES)
        ):
            listed.setdefault(outline.teasers[teasers[position]], dated.value)
    return listed


def _lead_of_dates(dates: list[int], teasers: list[int]) -> int:
    """How many lines before its title a post's date may stand: 0 where dates follow their titles."""
    lead = min((teasers[0] - line for line in dates if line < teasers[0]), default=0)
    if lead <= BYLINE_LINES:
        return BYLINE_LINES if lead else 0
    return lead if max(dates) < teasers[-1] and len(dates) == len(teasers) else 0


def _prose(outline: Outline) -> list[int]:
    return [
        0 if zone & (roles.ASIDE | roles.PICTURE) else len(line) - linked
        for line, linked, zone in zip(outline.lines, outline.linked, outline.zones, strict=True)
    ]


def _leading_away(outline: Outline, key: str) -> list[int]:
    """Without the logo and other headings that lead upwards."""
    return [line for line in _teasers(outline) if not key.startswith(outline.teasers[line] + "/")]


def _teasers(outline: Outline) -> list[int]:
    return sorted(line for line in outline.teasers if not outline.zones[line] & roles.ASIDE)
