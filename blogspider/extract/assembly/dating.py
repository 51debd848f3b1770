"""Which of the dates on a page is the day that the post was published."""

from collections import Counter
from collections.abc import Sequence

from blogspider.extract import roles
from blogspider.extract.assembly.draft import LONGEST_BYLINE, NEAR, Draft, distinct, is_usual
from blogspider.extract.dates import Source, date_in_path, is_near
from blogspider.extract.page import Dated


def settle_dates(drafts: Sequence[Draft], listed: dict[str, str]) -> None:
    """`listed` has the dates that the blog's lists of posts give, by URL key."""
    found = {draft: _candidates(draft) for draft in drafts}
    lone = {draft: _lone_date(draft) for draft in drafts}
    pages = distinct(drafts)
    counts = Counter(
        pair for draft in pages for pair in {(x.slot, x.value[:10]) for x in found[draft] + lone[draft]}
    )
    # The time of the last build, or the date of the newest post in a sidebar.
    constant = {pair for pair, count in counts.items() if is_usual(count, len(pages)) and count > 2}
    day_first = {dated.slot for draft in pages for dated in found[draft] if dated.day_first == dated.value}
    days_in_feed = Counter(x.entry.published[:10] for x in drafts if x.entry and x.entry.published)
    # Some generators stamp every entry of the feed with the time of the build.
    trusts_feed = len(days_in_feed) > 1 or days_in_feed.total() < 3
    for draft in drafts:
        varying = [x for x in found[draft] if (x.slot, x.value[:10]) not in constant]
        ranked = varying or [x for x in found[draft] if x.source != Source.MODIFIED]
        values = [((x.slot in day_first and x.day_first) or x.value, _source(x)) for x in ranked]
        values += [(listed[draft.key], "a list of posts")] if draft.key in listed else []
        values += [(x.value, _source(x)) for x in lone[draft] if (x.slot, x.value[:10]) not in constant]
        draft.shows_date = draft.key in listed or any(dated.line >= 0 for dated in varying)
        best = _agreeing(values, date_in_path(draft.key))
        draft.only_modified = not (draft.entry or draft.key in listed or date_in_path(draft.key)) and all(
            dated.source == Source.MODIFIED for dated in ranked
        )
        if (entry := draft.entry) and ((entry.published and trusts_feed) or not best):
            best = (in_feed, "the feed") if (in_feed := entry.published or entry.updated) else None
        if best:
            draft.published, draft.sources["published"] = best


def _source(dated: Dated) -> str:
    where = f"metadata ({dated.slot})" if dated.line < 0 else dated.slot
    return f"{where}, the date of the last edit" if dated.source == Source.MODIFIED else where


def _candidates(draft: Draft) -> list[Dated]:
    """The most trusted first, and among those the nearest."""
    outline = draft.page.outline
    ranked = [((dated.source, 0), dated) for dated in draft.page.meta.dates]
    for dated in outline.dates:
        zone = outline.zone(dated.line)
        distance = draft.distance(dated.line)
        is_in_text = draft.start <= dated.line < draft.end and not zone & roles.BYLINE
        if dated.source == Source.TEXT and is_in_text and distance > 2:
            continue
        if zone & roles.ASIDE and (distance > 1 or dated.line >= draft.end):
            continue
        if distance <= NEAR or dated.source == Source.MICROFORMAT:
            is_after = dated.line > draft.start + 2
            ranked.append(((dated.source, distance + NEAR * is_after), dated))
    return [dated for _, dated in sorted(ranked, key=lambda pair: pair[0])]


def _lone_date(draft: Draft) -> list[Dated]:
    """The page's only date, even in a side column. In a link or an excerpt, it is another's."""
    outline = draft.page.outline
    if len(outline.dates) != 1 or (dated := outline.dates[0]).source == Source.MODIFIED:
        return []
    if not outline.zone(dated.line) & roles.FURNITURE or outline.linked[dated.line]:
        return []
    return [dated] if len(outline.lines[dated.line]) < LONGEST_BYLINE else []


def _agreeing(values: list[tuple[str, str]], in_path: str | None) -> tuple[str, str] | None:
    """A permalink's date stands in for a missing one, and picks among several. Each comes with its source."""
    if in_path is None:
        return values[0] if values else None
    agreeing = [pair for pair in values if is_near(pair[0], in_path)]
    return (agreeing or values or [(in_path if len(in_path) == 10 else f"{in_path}-01", "the address")])[0]
