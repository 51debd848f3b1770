"""Titles of posts and of the blog. What every page's <title> shares is the site's name, not the post's."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum

from blogspider.extract import roles
from blogspider.extract.assembly.draft import Draft, distinct, is_usual
from blogspider.extract.limits import MAX_TITLE_LENGTH
from blogspider.extract.page import Metadata, Outline
from blogspider.extract.text import folded, plain

LINES_INTO_TEXT = 6  # Some themes put the title in the same box as the text.

_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«›‹>/~@]{1,3}|::?)\s+|\s*[|｜]\s*|\s*::\s*|:\s+")
_GENERIC = re.compile(r"home(?: ?page)?|index|about|blog|posts|welcome|untitled|홈", re.IGNORECASE)
_SOURCES = {"headline": "JSON-LD", "shared_title": "OpenGraph", "title": "<title>"}


class Agreement(IntEnum):
    """Why a line may be the title, the best reason last."""

    NONE = 0
    HEADING = 1
    MARKED = 2  # hAtom or h-entry says so, or it is an <h1> that is part of the declared title.
    DECLARED = 3


_SHOWN = {
    Agreement.HEADING: "the heading nearest the text",
    Agreement.MARKED: "entry-title, p-name or <h1>",
    Agreement.DECLARED: "a line of the page that its metadata confirms",
}


class Titles:
    """Learns from all of a blog's pages what to strip from the titles that they declare."""

    def __init__(self, drafts: Sequence[Draft], site_names: set[str]) -> None:
        pages = distinct(drafts)
        parts = {part for name in site_names for part in _SEPARATOR.split(name)}
        self._site_titles = site_names
        self._site_names = {folded(name) for name in site_names} - {""}
        self._site_words = self._site_names | {folded(part) for part in parts} - {""}
        self._affixes: dict[str, tuple[str, str]] = {}  # Only for the sources that differ from post to post.
        for source in _SOURCES:
            values = [value for draft in pages if (value := getattr(draft.page.meta, source))]
            if not any(is_usual(count, len(values)) and count > 2 for count in Counter(values).values()):
                self._affixes[source] = _shared_affixes(values)

    @property
    def site_name(self) -> str:
        prefix, suffix = self._affixes.get("title", ("", ""))
        return next(filter(None, _SEPARATOR.split(suffix or prefix)), "")

    def settle(self, draft: Draft, theme: set[str]) -> None:
        """Prefers the title as shown, since a declared one is often cut short or decorated."""
        stated = {source: x for source in self._affixes if (x := self._stripped(draft.page.meta, source))}
        declared = list(stated.values())
        agreement, line = self._best_line(draft, declared, theme)
        if agreement > Agreement.HEADING or (agreement and not declared):
            shown, draft.title_line = draft.page.outline.lines[line], line
            # Some themes escape a heading twice. Where <title> agrees, the markup is the author's words.
            draft.title = shown if shown in draft.page.meta.literal_title else plain(shown, MAX_TITLE_LENGTH)
            draft.sources["title"] = _SHOWN[agreement]
        elif declared:
            draft.title, draft.sources["title"] = declared[0], _SOURCES[next(iter(stated))]
        in_feed = draft.entry.title if draft.entry else ""
        # Only the page tells whether markup in a feed's title is the author's words.
        is_as_shown = plain(draft.title, MAX_TITLE_LENGTH) == in_feed
        if in_feed and not is_as_shown and not (draft.title and in_feed.endswith(("...", "…"))):
            draft.title, draft.sources["title"] = in_feed, "the feed"

    def _best_line(self, draft: Draft, declared: list[str], theme: set[str]) -> tuple[Agreement, int]:
        outline = draft.page.outline
        whole = [getattr(draft.page.meta, source) for source in self._affixes]
        forms = {folded(title) for title in (*declared, *whole)} - {""}
        ranked = [(Agreement.NONE, 0, False, 0, 0)]
        for number, line in enumerate(outline.lines[: draft.start + LINES_INTO_TEXT]):
            zone = outline.zones[number]
            is_heading = bool(zone & (roles.HEADING | roles.TITLE))
            if len(line) > MAX_TITLE_LENGTH or zone & roles.PICTURE or (line in theme and not is_heading):
                continue
            form = _as_declared(line)
            is_subheading = number >= draft.start and not zone & roles.TITLE and declared
            if not form or form in self._site_names:
                continue
            if form in forms:
                agreement = Agreement.DECLARED
            elif not is_heading or is_subheading or line in theme or zone & roles.ASIDE:
                continue
            else:
                agreement = Agreement.MARKED if _is_marked(outline, number, forms) else Agreement.HEADING
            prominence = is_heading + (not zone & roles.ASIDE)
            heads_text = number < draft.start and bool(zone & (roles.TOP_HEADING | roles.TITLE))
            ranked.append(
                (
                    agreement,
                    prominence,
                    heads_text and agreement == Agreement.DECLARED,
                    -abs(draft.start - number),
                    number,
                )
            )
        best = max(ranked)
        return best[0], best[-1]

    def _stripped(self, meta: Metadata, source: str) -> str:
        title: str = getattr(meta, source)
        if title in self._site_titles:
            return ""
        prefix, suffix = self._affixes[source]
        # Where <title> is this and more, the site's name is the more, and any shared ending is a series'.
        if title == meta.title or not meta.title.startswith(title):
            title = "" if title == suffix.strip() else title.removesuffix(suffix)
            title = title.removeprefix(prefix) if not suffix else title
        for separator in _SEPARATOR.finditer(title):
            if folded(title[separator.end() :]) in self._site_words:
                return title[: separator.start()]
            if folded(title[: separator.start()]) in self._site_names:
                return title[separator.end() :]
        return "" if folded(title) in self._site_names else title


def blog_title(candidates: Iterable[str], brands: Collection[str]) -> str:
    """The first that is a name, without a "Home" or the platform's brand beside it."""
    for candidate in candidates:
        parts = [part for part in _SEPARATOR.split(candidate) if part.strip()]
        if named := [part for part in parts if not _GENERIC.fullmatch(part) and part not in brands]:
            return (candidate if named == parts else named[0]).strip(" |")
    return ""


def _as_declared(line: str) -> str:
    """For comparing with metadata, which has lost whatever looked like markup."""
    return folded(plain(line, MAX_TITLE_LENGTH) if "<" in line or "&" in line else line)


def _is_marked(outline: Outline, line: int, declared: set[str]) -> bool:
    zone, form = outline.zones[line], _as_declared(outline.lines[line])
    if zone & roles.TITLE:
        is_whole = not (outline.zone(line + 1) | outline.zone(line - 1)) & roles.TITLE
        has_subtitle = any(title in form for title in declared)
        return is_whole and not has_subtitle and line not in outline.teasers
    return bool(zone & roles.TOP_HEADING) and any(form in title for title in declared)


def _shared_affixes(titles: list[str]) -> tuple[str, str]:
    """The longest beginning and ending, up to a separator, that most titles have."""
    prefixes: Counter[str] = Counter()
    suffixes: Counter[str] = Counter()
    titles = sorted(set(titles))
    for title in titles:
        for separator in _SEPARATOR.finditer(title):
            prefixes[title[: separator.end()]] += 1
            suffixes[title[separator.start() :]] += 1

    def longest(counts: Counter[str]) -> str:
        most = max(counts.values(), default=0)
        usual = (
            text for text, count in counts.items() if is_usual(count, len(titles)) and count >= 0.9 * most
        )
        return max(usual, key=len, default="")

    return longest(prefixes), longest(suffixes)
