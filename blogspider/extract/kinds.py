"""Whether a page is a post, as far as the page alone can tell."""

from blogspider.core.platforms import platform_of
from blogspider.core.urls import site_of, split
from blogspider.extract import roles
from blogspider.extract.dates import date_in_path
from blogspider.extract.page import Page
from blogspider.extract.paths import is_attachment, is_index, is_listing


def cannot_be_post(page: Page, key: str) -> bool:
    if page.meta.noindex or page.leads.redirect or key == site_of(key):
        return True
    if page.meta.declares in ("listing", "attachment", "error") or is_attachment(key):
        return True
    host, path, _ = split(key)
    platform = platform_of(host)
    if platform and platform.name != "WordPress" and platform.post_path:
        return not platform.post_path.fullmatch(path)
    return page.meta.declares != "post" and (is_listing(key) or is_index(key))


def lists_posts(page: Page, key: str) -> bool:
    """Whether the page is mostly headings that lead to other pages, each with its share of the text."""
    outline = page.outline
    teasers = [line for line in outline.teasers if not outline.zones[line] & roles.ASIDE]
    teasers = [line for line in teasers if not key.startswith(outline.teasers[line] + "/")]
    if page.meta.declares == "post" or len(teasers) < 2:
        return False
    prose = [
        0 if zone & roles.ASIDE else len(line) - linked
        for line, linked, zone in zip(outline.lines, outline.linked, outline.zones, strict=True)
    ]
    bounds = [0, *teasers, len(prose)]
    parts = [sum(prose[start:end]) for start, end in zip(bounds, bounds[1:], strict=False)]
    return parts[0] < 0.25 * sum(parts) and max(parts) < 0.9 * sum(parts)


def looks_like_post(page: Page, key: str) -> bool:
    if page.meta.declares in ("post", "page", "product"):
        return page.meta.declares == "post"
    if lists_posts(page, key):
        return False
    outline = page.outline
    shown = {
        x.value[:10]
        for x in outline.dates
        if x.line < len(outline.zones) and not outline.zones[x.line] & roles.ASIDE
    }
    if page.meta.declares == "article" and page.meta.dates:
        return True
    below = sum(other.startswith(key + "/") for other in page.leads.pages)
    return below < 3 and bool(shown or page.meta.dates or date_in_path(key))
