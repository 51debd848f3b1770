"""Which of a blog's pages are posts."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from blogspider.extract.assembly.draft import Draft, is_in_menu, is_usual
from blogspider.extract.assembly.list_addresses import confirmed_lists
from blogspider.extract.assembly.sites import is_manual
from blogspider.extract.dates import date_in_path
from blogspider.extract.markup.kinds import A_LIST, THE_HOME, is_plain_list, why_not_a_post
from blogspider.extract.markup.lists import lists_posts
from blogspider.extract.page import Page
from blogspider.extract.paths import first_page_of, is_standing_name, is_standing_page

# With this many dated pages, or this share of them, an undated page is a post only in a folder of dated ones.
ENOUGH_DATED, ENOUGH_DATED_SHARE = 10, 1 / 3
SHORTEST_UNDATED = 200
MOST_MENU_PAGES = 0.2  # Where a greater share of the pages is at the top level, that is where the posts are.

_STANDING = "It is a standing page, such as About or Contact."


def why_no_candidate(draft: Draft, home_key: str, pages: Mapping[str, Page]) -> str | None:
    """What rules a page out before it is compared with the others. The feed's word outweighs its address."""
    page, key = draft.page, draft.key
    if reason := THE_HOME if key == home_key else why_not_a_post(page, key):
        return reason
    if page.meta.declares == "product":
        return "It is a product."
    if page.meta.declares == "post" or draft.entry:
        return None
    is_placed_so = is_standing_page(key[len(home_key) :], page.meta.language)
    if page.meta.declares == "page" or (is_placed_so and is_in_menu(key, pages.values())):
        return _STANDING
    if is_plain_list(page, key):  # Such as /wren/page/2, which counts only as the rest of a post.
        first = pages.get((first_page_of(key) or ("",))[0])
        return None if first and first.leads.likely_post else A_LIST
    return A_LIST if lists_posts(page.outline, key) else None


def rejections(drafts: Sequence[Draft], home_key: str, *, has_feed: bool) -> dict[Draft, str]:
    """The pages that the comparison shows to be no posts, each with the reason."""
    reasons = {x: A_LIST for x in drafts if x.entry is None and is_plain_list(x.page, x.key)}
    reasons |= dict.fromkeys(_standing_pages(drafts, home_key), _STANDING)
    reasons |= dict.fromkeys(confirmed_lists([x for x in drafts if x not in reasons]), A_LIST)
    reasons |= dict.fromkeys(_catalogue_entries(drafts, has_feed=has_feed), "It is an entry of a catalogue.")
    drafts = [draft for draft in drafts if draft not in reasons]
    sections, menu = _sections(drafts), _menu_pages(drafts, home_key)
    for draft in drafts:
        if not (draft.title or draft.kept):
            reasons[draft] = "It shows neither a title nor text."
        elif draft.page.meta.declares == "post" or draft.entry:
            continue
        elif draft.key in sections or _is_list(draft):
            reasons[draft] = A_LIST
        elif draft.key in menu:
            reasons[draft] = _STANDING
    return reasons | _undated([draft for draft in drafts if draft not in reasons], home_key)


def _undated(drafts: Sequence[Draft], home_key: str) -> dict[Draft, str]:
    if is_manual(draft.page for draft in drafts):
        reason = "It is a page of a manual, with no date of publication."
        return {draft: reason for draft in drafts if not draft.published or draft.only_modified}
    dated = {
        draft for draft in drafts if draft.published or draft.entry or draft.page.meta.declares == "post"
    }
    is_dated_blog = bool(dated) and len(dated) >= min(ENOUGH_DATED, ENOUGH_DATED_SHARE * len(drafts))
    folders = {_folder(draft.key) for draft in dated if "?" not in draft.key} - {home_key}
    reasons = {}
    for draft in drafts:
        if draft not in dated and len(draft.text) < SHORTEST_UNDATED:
            reasons[draft] = "It has no date, and next to no text."
        elif draft not in dated and is_dated_blog and _folder(draft.key) not in folders:
            reasons[draft] = "It has no date, and lies apart from the blog's dated posts."
    return reasons


def _standing_pages(drafts: Sequence[Draft], home_key: str) -> list[Draft]:
    """At an address such as /search, a post shows a date and has a title of its own."""

    def is_like_a_post(draft: Draft) -> bool:
        return draft.shows_date and not (draft.only_modified or is_standing_name(draft.title))

    return [
        draft
        for draft in drafts
        if is_standing_page(draft.key[len(home_key) :], draft.page.meta.language)
        and not (draft.entry or draft.page.meta.declares == "post" or is_like_a_post(draft))
    ]


def _catalogue_entries(drafts: Sequence[Draft], *, has_feed: bool) -> set[Draft]:
    """Items are posts, as a comic's pages are, where a site with a feed dates them or has nothing else."""
    items = {draft for draft in drafts if draft.page.meta.declares == "item" and draft.entry is None}
    if not has_feed:
        return items
    has_posts = any(draft.page.meta.declares == "post" for draft in drafts)
    return {draft for draft in items if has_posts and not draft.shows_date}


def _sections(drafts: Sequence[Draft]) -> set[str]:
    """The keys of folders of posts, such as /cooking above /cooking/bread and /cooking/soup."""
    children = Counter(_folder(draft.key) for draft in drafts if draft.published and draft.kept)
    return {key for key, count in children.items() if count >= 2 and not date_in_path(key)}


def _menu_pages(drafts: Sequence[Draft], home_key: str) -> set[str]:
    """The keys of top-level pages that most pages link to, on a blog whose posts lie deeper."""
    top_level = {draft.key for draft in drafts if draft.key.count("/") == home_key.count("/") + 1}
    by_query = Counter(_folder(draft.key) for draft in drafts if "?" in draft.key)
    if 2 * by_query.total() > len(drafts):  # Posts at ?p=12 lie apart from ?page=projects.
        top_level = {draft.key for draft in drafts if 2 * by_query[_folder(draft.key)] < by_query.total()}
    elif len(top_level) > MOST_MENU_PAGES * len(drafts):
        return set()
    linked = Counter(key for draft in drafts for key in draft.page.leads.pages.keys() & top_level)
    return {key for key, count in linked.items() if is_usual(count, len(drafts)) and not date_in_path(key)}


def _folder(key: str) -> str:
    """For an address with a query: the same address with other values."""
    return re.sub(r"=[^&]*", "=", key) if "?" in key else key.rpartition("/")[0]


def _is_list(draft: Draft) -> bool:
    """A list of posts without headings, which has a date on every other line."""
    outline = draft.page.outline
    days = {dated.value[:10] for dated in outline.dates if draft.start <= dated.line < draft.end}
    length = sum(map(len, outline.lines[draft.start : draft.end]))
    return len(days) >= 3 and sum(outline.linked[draft.start : draft.end]) > 0.4 * length
