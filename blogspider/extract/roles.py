"""What an element is for, going by its tag, class and id. Themes everywhere use the same English words."""

import re
from functools import lru_cache

from blogspider.model.platforms import PLATFORMS

HEADING = 1
CODE = 1 << 1
FURNITURE = 1 << 2  # Navigation, sidebars, share buttons and other posts' teasers.
COMMENTS = 1 << 3
BYLINE = 1 << 4  # About the post and no part of its text: dates, tags and the author.
BLOGROLL = 1 << 5
TITLE = 1 << 6  # The title of an hAtom or h-entry post.
ENTRY = 1 << 7
BODY = 1 << 8
DATE = 1 << 9
PUBLISHED = 1 << 10
MODIFIED = 1 << 11
AUTHOR = 1 << 12
TAGS = 1 << 13
CATEGORIES = 1 << 14
HIDDEN = 1 << 15  # As `layout` has it.
MICROFORMAT = 1 << 16  # The role comes from hAtom, h-entry or microdata, and is no guess.
TOP_HEADING = 1 << 17
WIDGET = 1 << 18  # Furniture, except within a post: there, it is a note or a page builder's paragraph.
SIGN_UP = 1 << 19  # A line with a link to the site's form for joining, paying or signing in.
PICTURE = 1 << 20  # A line that is a picture's alt text.

ASIDE = FURNITURE | COMMENTS
# These pass to the lines inside.
ZONES = HEADING | TOP_HEADING | CODE | ASIDE | BYLINE | BLOGROLL | TITLE | HIDDEN

_BY_TAG = {"nav": FURNITURE, "aside": WIDGET, "form": FURNITURE, "footer": BYLINE, "article": ENTRY}
_BY_TAG |= {"time": DATE, "pre": CODE, "h1": HEADING | TOP_HEADING} | {f"h{n}": HEADING for n in range(2, 7)}

_MICROFORMATS = {
    ENTRY: "hentry h-entry",
    TITLE: "entry-title p-name",
    BODY: "entry-content e-content articlebody",
    DATE | PUBLISHED: "published dt-published datepublished",
    DATE | MODIFIED: "updated dt-updated datemodified",
    AUTHOR: "p-author fn",
    TAGS: "p-category",
}
_BY_NAME = {name: role | MICROFORMAT for role, names in _MICROFORMATS.items() for name in names.split()}
_BY_NAME |= {name: BODY for platform in PLATFORMS for name in platform.body_names}
_BY_NAME |= {name: FURNITURE for platform in PLATFORMS for name in platform.furniture_names}

# Classes that describe the post or the layout, such as "tag-sharing" or "has-sidebar", and name no part.
_DESCRIPTIVE = re.compile(
    r"(?:tag|category|author|has|no|with|is|format|type|status|js|fa|icon)-|(?:to|num)-comments|.*[:\[]"
)
_PART_WORDS = r"list|links?|cloud|name|box|bio|info|item|wrap|wrapper|container|card|meta|section"
_NAMES_A_PART = re.compile(rf"(?:tag|category|author)-(?:{_PART_WORDS})$")
_PATTERNS = tuple(
    (role, re.compile(pattern))
    for role, pattern in (
        (
            BODY,
            r"^(?:blog-?)?(?:post|entry|article|blog|single|markdown|story)-?(?:content|body|text|entry)$",
        ),
        (BODY, r"theme-post-content$"),
        (WIDGET, r"^(?!elementor).*\bwidgets?\b"),
        (
            COMMENTS,
            r"\b(?:comment(?!ar[yi]|ed|s-open)[a-z]*|disqus|respond|reply|trackbacks?|pingbacks?|webmentions?)\b",
        ),
        (
            FURNITURE,
            r"\b(?:side-?bar|nav|navbar|navigation|menu|breadcrumbs?|pagination|paginator|pager|prev|previous"
            r"|next|related(?:posts)?|recent|popular|recommend(?:ed)?|share|sharing|social|sociable|subscribe"
            r"|subscription|newsletter|toc|table-?of-?contents|tag-?cloud|ads?|advert\w*|cookies?|modal"
            r"|copyright|licen[sc]e|licensing|donate|reward|addtoany|addthis|yarpp|site-footer|site-header)\b",
        ),
        (
            BYLINE,
            r"\b(?:meta|metadata|postmeta(?:data)?|byline|author|tags|categories|post-info|post-footer)\b",
        ),
        (
            BLOGROLL,
            r"blog-?roll|\bxoxo\b|\bfriends?\b|\blinkcat\b|\b(?:blog|link)-?list\d*\b|\bwidget-links\b",
        ),
        (
            DATE,
            r"\b(?:(?:post|pub|entry)?(?:date|time)|datetime|timestamp|posted-on|created|publish(?:ed)?)\b",
        ),
        (MODIFIED, r"\b(?:updated?|modified|lastmod|edited)\b"),
        (AUTHOR, r"\b(?:author(?:-name)?|writer|nickname)$"),
        (TAGS, r"\btags?\b(?!-?cloud)|\btaglist\b"),
        (CATEGORIES, r"\b(?:categor(?:y|ies)|cat-links)\b"),
    )
)
_STATES = ("active", "current", "selected")  # Which element has them differs from page to page.
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_-]+")
_DIGITS = re.compile(r"\d+")


def describe(tag: str, classes: str, identifier: str) -> tuple[int, str]:
    """An element's role bits, and a name that it has on every page of the blog."""
    role = _BY_TAG.get(tag, 0)
    if tag in ("html", "body"):
        return role, tag
    names = classes.split()
    for name in names:
        role |= _role_of(name)
    # The id of a heading or a section is made from the author's words.
    is_section = role & HEADING or "section" in names or (tag == "section" and names)
    if identifier and (not is_section or identifier == "comments"):
        role |= _role_of(identifier)
    if role & BODY or (role & ENTRY and role & MICROFORMAT):
        role &= ENTRY | BODY | MICROFORMAT
    if role & PUBLISHED:
        role &= ~MODIFIED
    label = next((name for name in names if name not in _STATES), identifier if tag == "div" else "")
    return role, f"{tag}.{_DIGITS.sub('', label)[:40]}" if label else tag


def words_of(name: str) -> str:
    """One spelling for "postBody", "post_body" and "post-body"."""
    return _WORD_BREAK.sub("-", name).lower()


@lru_cache(maxsize=8192)
def _role_of(name: str) -> int:
    if (known := _BY_NAME.get(name.lower())) is not None:
        return known
    words = words_of(name).partition("-with-")[0]  # As in "headingWithStickyNavbar".
    if _DESCRIPTIVE.match(words) and not _NAMES_A_PART.match(words):
        return 0
    role = 0
    for bits, pattern in _PATTERNS:
        if pattern.search(words):
            role |= bits
    return role
