"""Whether a page is a post, as far as the page alone can tell."""

import re

from blogspider.extract import roles
from blogspider.extract.dates import Source, date_in_path
from blogspider.extract.markup.lists import lists_posts, opens_with_prose
from blogspider.extract.page import Page
from blogspider.extract.paths import first_page_of, is_attachment, names_a_list, plainly_names_a_list
from blogspider.model.platforms import platform_of
from blogspider.model.urls import site_of, split

LONGEST_REDIRECT_NOTICE = 500  # A page with more text is a post that has also been given a new address.
FEWEST_IN_A_SECTION = 3
A_LIST = "It is a list of posts."
THE_HOME = "It is the home page."
_NOT_FOUND = re.compile(
    r"(?:404|(?:(?:error )?404\W+)?(?:page |file )?not found|페이지를 찾을 수 없습니다)\W*(?:$| [|–—·-] )",
    re.IGNORECASE,
)


def why_not_a_post(page: Page, key: str) -> str | None:
    """The reason, in plain words."""
    if reason := why_ruled_out(page, key):
        return reason
    return A_LIST if has_list_address(page, key) and not opens_with_prose(page.outline, key) else None


def has_list_address(page: Page, key: str) -> bool:
    """Whether the address says "list", and neither the page nor its platform says "post"."""
    if page.meta.declares == "post" or not names_a_list(key):
        return False
    platform = platform_of(split(key)[0])
    return not (platform and platform.post_path)


def is_plain_list(page: Page, key: str) -> bool:
    return has_list_address(page, key) and plainly_names_a_list(key) and not _is_dated_article(page)


def why_ruled_out(page: Page, key: str) -> str | None:
    """By its address and what it declares, whatever its text."""
    meta = page.meta
    if meta.noindex:
        return "It asks not to be indexed (noindex)."
    if key == site_of(key):
        return THE_HOME
    if page.leads.redirect and sum(map(len, page.outline.lines)) < LONGEST_REDIRECT_NOTICE:
        return f"It only forwards to {page.leads.redirect}."
    if meta.declares == "attachment" or (is_attachment(key) and meta.declares != "post"):
        return "It is the page of an attached file."
    if meta.declares == "error" or (_NOT_FOUND.match(meta.title) and not (meta.dates or page.outline.dates)):
        return "It says that nothing was found."
    if meta.declares == "listing":
        return A_LIST
    if is_plain_list(page, key) and not _may_continue_a_post(key):
        return A_LIST
    host, path, _ = split(key)
    platform = platform_of(host)
    if platform and platform.post_path and not platform.post_path.fullmatch(path):
        return f"{platform.name} puts no post at such an address."
    return None


def looks_like_post(page: Page, key: str) -> bool:
    """For a page that `why_not_a_post` has let through."""
    outline, declares = page.outline, page.meta.declares
    if declares in ("post", "page", "product"):
        return declares == "post"
    if lists_posts(outline, key):
        return False
    if has_list_address(page, key):
        return _is_dated_article(page)
    if _is_dated_article(page) or len(date_in_path(key) or "") == len("2020-03-04"):
        return True
    if sum(other.startswith(key + "/") for other in page.leads.pages) >= FEWEST_IN_A_SECTION:
        return False
    shown = (outline.zone(dated.line) for dated in outline.dates)
    is_dated = page.meta.dates or any(not zone & roles.ASIDE for zone in shown) or date_in_path(key)
    return bool(is_dated) or sum(bool(box.role & roles.BODY) for box in outline.boxes) == 1


def _may_continue_a_post(key: str) -> bool:
    first = first_page_of(key)
    return first is not None and first[0] != site_of(key) and not names_a_list(first[0])


def _is_dated_article(page: Page) -> bool:
    return page.meta.declares == "article" and any(x.source == Source.METADATA for x in page.meta.dates)
