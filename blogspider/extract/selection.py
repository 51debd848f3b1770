"""Which of a blog's pages are posts, and whether the site is a blog at all."""

import re
from collections.abc import Sequence

from blogspider.extract.draft import Draft
from blogspider.extract.kinds import cannot_be_post
from blogspider.extract.lists import lists_posts
from blogspider.extract.page import Page
from blogspider.extract.paths import is_standing_page

FEWEST_DATED = 1 / 3  # Where this share of the pages is dated, one without a date is no post.
SHORTEST_UNDATED = 200

_MANUAL_MAKER = re.compile(
    r"sphinx|docutils|mkdocs|gitbook|doxygen|javadoc|pkgdown|rustdoc|mediawiki", re.IGNORECASE
)


def may_be_post(draft: Draft, home_key: str) -> bool:
    page, key = draft.page, draft.key
    if key == home_key or cannot_be_post(page, key):
        return False
    if page.meta.declares in ("post", "page", "product"):
        return page.meta.declares == "post"
    return not is_standing_page(key[len(home_key) :]) and not lists_posts(page.outline, key)


def posts_among(drafts: Sequence[Draft]) -> list[Draft]:
    drafts = [draft for draft in drafts if (draft.title or draft.kept) and not _is_list(draft)]
    dated = [draft for draft in drafts if draft.published or draft.page.meta.declares == "post"]
    if dated and len(dated) >= FEWEST_DATED * len(drafts):
        return dated
    return [draft for draft in drafts if draft.published or len(draft.text) >= SHORTEST_UNDATED]


def why_not_a_blog(pages: Sequence[Page], posts: Sequence[Draft]) -> str | None:
    if any(draft.published for draft in posts):
        return None
    if any(page.meta.declares == "product" for page in pages):
        return "It is a shop: it has product pages and no dated posts."
    if any(_MANUAL_MAKER.search(page.meta.generator) for page in pages):
        return "It is a manual: a documentation tool made it, and it has no dated posts."
    return None


def _is_list(draft: Draft) -> bool:
    """A list of posts without headings, which has a date on every other line."""
    if draft.page.meta.declares == "post":
        return False
    outline = draft.page.outline
    days = {dated.value[:10] for dated in outline.dates if draft.start <= dated.line < draft.end}
    length = sum(map(len, outline.lines[draft.start : draft.end]))
    return len(days) >= 3 and sum(outline.linked[draft.start : draft.end]) > 0.4 * length
