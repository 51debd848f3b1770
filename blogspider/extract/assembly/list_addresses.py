"""Pages whose address says "list", such as /posts/2019-10. One is a post if it is like the blog's posts."""

from collections import Counter
from collections.abc import Sequence

from blogspider.extract.assembly.draft import LONGEST_BYLINE, Draft
from blogspider.extract.dates import Source
from blogspider.extract.markup.kinds import has_list_address

OPENING_LINES, OPENING_LENGTH = 3, 30  # As much of a post as any excerpt of it has.
COMMON_LAYOUT = 0.25  # The share of the posts that have their text in the same place.
MOST_LINKED = 0.4
SHORTEST_TEXT = 100  # Less is the caption of a list.


def confirmed_lists(drafts: Sequence[Draft]) -> set[Draft]:
    """Those that are no posts. An entry in the feed settles the doubt."""
    doubted = {draft for draft in drafts if draft.entry is None and has_list_address(draft.page, draft.key)}
    if not doubted:
        return set()
    dated = [draft for draft in drafts if draft.published and draft.kept]
    posts = [draft for draft in dated if draft not in doubted] or dated
    layouts = Counter(draft.slot for draft in posts)
    folders = {draft.key.rpartition("/")[0] for draft in posts}
    titles = Counter(draft.title for draft in drafts)
    openings = Counter(x for draft in posts for x in _beginnings(draft, draft.kept[:OPENING_LINES]))

    def quotes_a_post(draft: Draft) -> bool:
        """An opening that several posts have is a habit of the author's."""
        return posts is not dated and any(openings[x] == 1 for x in _beginnings(draft, draft.kept))

    return doubted - {
        draft
        for draft in doubted.intersection(dated)
        if draft.title
        and titles[draft.title] == 1
        and len(draft.text) >= SHORTEST_TEXT
        and draft.key not in folders
        and layouts[draft.slot] >= COMMON_LAYOUT * len(posts)
        and _is_one_text(draft)
        and not quotes_a_post(draft)
    }


def _beginnings(draft: Draft, numbers: list[int]) -> set[str]:
    lines = draft.page.outline.lines
    return {lines[number][:OPENING_LENGTH] for number in numbers if len(lines[number]) >= OPENING_LENGTH}


def _is_one_text(draft: Draft) -> bool:
    """Neither mostly links nor broken up by the dates of several posts."""
    outline = draft.page.outline
    days = {
        dated.value[:10]
        for dated in outline.dates
        if draft.kept[0] <= dated.line <= draft.kept[-1]
        and (dated.source != Source.TEXT or len(outline.lines[dated.line]) < LONGEST_BYLINE)
    }
    linked = sum(outline.linked[line] for line in draft.kept)
    return len(days - {(draft.published or "")[:10]}) < 2 and linked < MOST_LINKED * len(draft.text)
