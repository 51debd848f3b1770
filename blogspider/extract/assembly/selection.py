"""Which of a blog's pages are posts."""

from collections import Counter
from collections.abc import Sequence

from blogspider.extract.assembly.doubts import confirmed_lists
from blogspider.extract.assembly.draft import Draft, is_usual
from blogspider.extract.assembly.sites import is_manual
from blogspider.extract.dates import date_in_path
from blogspider.extract.markup.kinds import cannot_be_post
from blogspider.extract.markup.lists import lists_posts
from blogspider.extract.paths import is_standing_page

# With this many dated pages, or this share of them, an undated page is a post only in a folder of dated ones.
ENOUGH_DATED, ENOUGH_DATED_SHARE = 10, 1 / 3
SHORTEST_UNDATED = 200
MOST_MENU_PAGES = 0.2  # Where a greater share of the pages is at the top level, that is where the posts are.


def may_be_post(draft: Draft, home_key: str) -> bool:
    page, key = draft.page, draft.key
    if key == home_key or cannot_be_post(page, key):
        return False
    if page.meta.declares in ("post", "page", "product"):
        return page.meta.declares == "post"
    return not is_standing_page(key[len(home_key) :]) and not lists_posts(page.outline, key)


def posts_among(drafts: Sequence[Draft], home_key: str, *, has_feed: bool) -> list[Draft]:
    ruled_out = confirmed_lists(drafts) | _catalogue_entries(drafts, has_feed=has_feed)
    drafts = [draft for draft in drafts if draft not in ruled_out]
    others = _sections(drafts) | _menu_pages(drafts, home_key)
    drafts = [
        draft
        for draft in drafts
        if (draft.title or draft.kept)
        and (draft.page.meta.declares == "post" or not (draft.key in others or _is_list(draft)))
    ]
    if is_manual(draft.page for draft in drafts):
        return [draft for draft in drafts if draft.published and not draft.only_modified]
    dated = {draft for draft in drafts if draft.published or draft.page.meta.declares == "post"}
    is_dated_blog = bool(dated) and len(dated) >= min(ENOUGH_DATED, ENOUGH_DATED_SHARE * len(drafts))
    folders = {_folder(draft.key) for draft in dated} - {home_key}
    return [
        draft
        for draft in drafts
        if draft in dated
        or (len(draft.text) >= SHORTEST_UNDATED and (not is_dated_blog or _folder(draft.key) in folders))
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
    if len(top_level) > MOST_MENU_PAGES * len(drafts):
        return set()
    linked = Counter(key for draft in drafts for key in draft.page.leads.pages.keys() & top_level)
    return {key for key, count in linked.items() if is_usual(count, len(drafts)) and not date_in_path(key)}


def _folder(key: str) -> str:
    return key.rpartition("/")[0]


def _is_list(draft: Draft) -> bool:
    """A list of posts without headings, which has a date on every other line."""
    outline = draft.page.outline
    days = {dated.value[:10] for dated in outline.dates if draft.start <= dated.line < draft.end}
    length = sum(map(len, outline.lines[draft.start : draft.end]))
    return len(days) >= 3 and sum(outline.linked[draft.start : draft.end]) > 0.4 * length
