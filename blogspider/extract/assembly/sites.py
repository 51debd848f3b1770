"""Whether a site is a blog at all."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from blogspider.extract.assembly.draft import Draft
from blogspider.extract.page import Page

PRODUCTS_PER_POST = 3  # More than this make a shop with a news page, and not a blog with a shop.

_MANUAL_MAKER = re.compile(
    r"sphinx|docutils|mkdocs|gitbook|doxygen|javadoc|pkgdown|rustdoc|mediawiki|docusaurus|vitepress|vuepress"
    r"|starlight|antora",
    re.IGNORECASE,
)


def why_not_a_blog(front: Page, pages: Mapping[str, Page], posts: Sequence[Draft]) -> str | None:
    """A sentence for the user. `pages` has all of the site's pages, by key."""
    products = sum(page.meta.declares == "product" for page in pages.values())
    if products > PRODUCTS_PER_POST * sum(bool(draft.published) for draft in posts) and products > 1:
        return (
            f"It looks like a shop: {products:,} of its pages are products, and few or none are dated posts."
        )
    post_keys = {draft.key for draft in posts}
    items = {key for key, page in pages.items() if page.meta.declares == "item"} - post_keys
    if _is_catalogue(front, items, post_keys):
        return (
            f"It looks like a catalogue: {len(items):,} of its pages are entries of one, "
            f"and {len(posts):,} are posts."
        )
    if posts:
        return None
    if 2 * sum(page.meta.noindex for page in pages.values()) > len(pages):
        return "Its pages ask not to be indexed (noindex)."
    if is_manual(pages.values()):
        return "It looks like a manual: a documentation tool made it, and it has no dated posts."
    return None


def is_manual(pages: Iterable[Page]) -> bool:
    made = [bool(_MANUAL_MAKER.search(page.meta.generator)) for page in pages]
    return 2 * sum(made) > len(made)


def _is_catalogue(front: Page, items: Collection[str], posts: Collection[str]) -> bool:
    """Items outnumber the posts, both on the site and on a home page that was written to present them."""
    if len(items) <= max(1, len(posts)):
        return False
    linked = front.leads.pages.keys()
    return not posts or (front.meta.declares == "page" and len(linked & items) > len(linked & posts))
