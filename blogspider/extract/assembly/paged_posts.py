"""A post that goes on at /2/ and /3/ is one post."""

import re
from collections.abc import Sequence

from blogspider.extract.assembly.draft import Draft
from blogspider.extract.paths import first_page_of
from blogspider.extract.text import folded

_PAGER = re.compile(r"(?:(?:pages?|페이지|next|prev(?:ious)?|of|다음|이전)|[\d\W])+", re.IGNORECASE)


def join_paged_posts(drafts: Sequence[Draft]) -> list[Draft]:
    """Adds later pages to their first, and leaves them out of the result."""
    by_key = {draft.key: draft for draft in drafts}
    numbered = [
        (found, draft) for draft in drafts if draft.entry is None and (found := first_page_of(draft.key))
    ]
    joined = set()
    for (key, number), part in sorted(numbered, key=lambda pair: pair[0]):
        first = by_key.get(key) or by_key.get(key.removesuffix(".html"))
        if first is None or first in joined or not _continues(first, part, number):
            continue
        joined.add(part)
        first.aliases.append(part.key)
        for page in (first, part):
            page.kept = [n for n in page.kept if not _is_pager(page, n)]
        if all(part.lines() != page.lines()[: len(part.kept)] for page in (first, *first.later_pages)):
            first.later_pages.append(part)  # Else only its comments are paged.
    return [draft for draft in drafts if draft not in joined]


def _continues(first: Draft, part: Draft, number: int) -> bool:
    """The same date, and the same title but for a page number."""
    if not part.key.removesuffix(".html").endswith(f"/{number}") and "?" not in part.key:
        # "wren-2" is far more often a sequel, or another post of the same title.
        is_same = (part.title, part.published) == (first.title, first.published)
        return is_same and first.key in part.page.leads.pages
    is_same_day = not part.published or part.published[:10] == (first.published or "")[:10]
    title = re.sub(r"(?:page)?1(?:of)?\d*$", "", folded(first.title))
    same_title = rf"{re.escape(title)}(?:(?:page|페이지)?{number}(?:(?:of)?\d+|페이지)?|continued)?"
    return is_same_day and (part.title == first.title or bool(re.fullmatch(same_title, folded(part.title))))


def _is_pager(draft: Draft, number: int) -> bool:
    outline = draft.page.outline
    return bool(outline.linked[number] and _PAGER.fullmatch(outline.lines[number][:80]))
