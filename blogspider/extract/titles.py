"""Titles of posts and of the blog. What every page's <title> shares is the site's name, not the post's."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from blogspider.extract import roles
from blogspider.extract.draft import Draft, distinct, is_usual
from blogspider.extract.limits import MAX_TITLE_LENGTH
from blogspider.extract.page import Metadata
from blogspider.extract.text import folded

_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»«›‹>/~@]{1,3}|::?)\s+|\s*[|｜]\s*|\s*::\s*|:\s+")
_GENERIC = re.compile(r"home(?: ?page)?|index|about|blog|posts|welcome|untitled|홈", re.IGNORECASE)
_SOURCES = ("headline", "shared_title", "title")


class Titles:
    def __init__(self, drafts: Sequence[Draft], site_names: set[str]) -> None:
        pages = distinct(drafts)
        self._site_names = {folded(name) for name in site_names} - {""}
        self._affixes: dict[str, tuple[str, str]] = {}
        for source in _SOURCES:
            values = [value for draft in pages if (value := getattr(draft.page.meta, source))]
            if not any(is_usual(count, len(values)) and count > 2 for count in Counter(values).values()):
                self._affixes[source] = _shared_affixes(values)

    @property
    def site_name(self) -> str:
        prefix, suffix = self._affixes.get("title", ("", ""))
        return next(filter(None, _SEPARATOR.split(suffix or prefix)), "")

    def settle(self, draft: Draft, theme: set[str]) -> None:
        """Prefers the heading that the metadata confirms, since a heading is neither cut short nor decorated."""
        outline, meta = draft.page.outline, draft.page.meta
        declared = [title for source in self._affixes if (title := self._stripped(meta, source))]
        whole = [getattr(meta, source) for source in self._affixes]
        exact = {folded(title) for title in (*declared, *whole)} - {""}
        forms = [folded(title) for title in whole if title]
        best, best_rank = None, (0, 0, 0)
        for number in range(min(draft.start + 6, len(outline.lines))):
            line, zone = outline.lines[number], outline.zones[number]
            if len(line) > MAX_TITLE_LENGTH or (not zone & (roles.HEADING | roles.TITLE) and line in theme):
                continue
            form = folded(line)
            agreement = 0 if form in self._site_names else _agreement(form, zone, exact, forms)
            is_in_text = number >= draft.start and not zone & roles.TITLE and bool(declared)
            if agreement < 3 and (line in theme or zone & roles.ASIDE or is_in_text):
                continue
            is_heading = bool(zone & (roles.HEADING | roles.TITLE))
            rank = (agreement, is_heading + (not zone & roles.ASIDE), -abs(draft.start - number))
            if agreement and (best is None or rank > best_rank):
                best, best_rank = number, rank
        if best is not None and (best_rank[0] > 1 or not declared):
            draft.title, draft.title_line = outline.lines[best], best
        else:
            draft.title = declared[0] if declared else ""
        if (
            draft.entry
            and draft.entry.title
            and not (draft.title and draft.entry.title.endswith(("...", "…")))
        ):
            draft.title = draft.entry.title

    def _stripped(self, meta: Metadata, source: str) -> str:
        title: str = getattr(meta, source)
        prefix, suffix = self._affixes[source]
        if source == "title" or not meta.title.startswith(title) or meta.title == title:
            title = title.removesuffix(suffix)
            title = title.removeprefix(prefix) if not suffix else title
        for separator in _SEPARATOR.finditer(title):
            if folded(title[separator.end() :]) in self._site_names:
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


def _agreement(form: str, zone: int, exact: set[str], declared: list[str]) -> int:
    """3 for a line that is the declared title, 2 for a heading that is part of it, and 1 for any heading."""
    if form in exact:
        return 3
    if not form or not zone & (roles.HEADING | roles.TITLE):
        return 0
    if zone & (roles.TITLE | roles.TOP_HEADING) and any(form in title for title in declared):
        return 2
    return 1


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
