"""One post at several addresses. Only one blog's pages are merged, so none can displace another's post."""

from collections.abc import Mapping, Sequence

from blogspider.extract.assembly.draft import Draft
from blogspider.extract.paths import viewed_page
from blogspider.model.urls import url_key

TELLING_LENGTH = 200  # Two posts with this much text in common are one, whatever their titles.


def merge(drafts: Sequence[Draft], prominence: Mapping[str, int]) -> list[list[Draft]]:
    """Groups of one post's pages, each with the page that stands for it first."""
    parents = list(range(len(drafts)))

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number

    first_with: dict[tuple[object, ...], int] = {}
    for number, draft in enumerate(drafts):
        for mark in _marks(draft):
            parents[root(number)] = root(first_with.setdefault(mark, number))
    groups: dict[int, list[Draft]] = {}
    for number, draft in enumerate(drafts):
        groups.setdefault(root(number), []).append(draft)
    return [sorted(group, key=lambda x: _preference(x, prominence[x.key])) for group in groups.values()]


def _marks(draft: Draft) -> list[tuple[object, ...]]:
    """Pages that share any of these are one post.

    A canonical link counts only together with the title, since broken themes give every page the same one.
    """
    text, canonical = draft.text, draft.page.meta.canonical
    marks: list[tuple[object, ...]] = [("address", viewed_page(draft.key), draft.title)]
    if canonical and url_key(canonical).partition("/")[2]:
        marks.append(("address", url_key(canonical), draft.title))
    if len(text) > TELLING_LENGTH:
        marks.append(("text", text))
    elif draft.title:
        marks.append(("short", text, draft.title, draft.published))
    return marks


def _preference(draft: Draft, prominence: int) -> tuple[bool, bool, int, bool, bool, int, str]:
    is_canonical = url_key(draft.page.meta.canonical) == draft.key
    return (
        bool(draft.page.leads.redirect),
        "?" in draft.key or "%3F" in draft.key,  # A saved copy of a site names "?p=12" as canonical.
        prominence,
        not is_canonical,
        draft.entry is None,
        len(draft.key),
        draft.key,
    )
