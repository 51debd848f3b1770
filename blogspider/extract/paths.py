"""What a URL key says about its page, before the page is fetched."""

import re
from functools import lru_cache
from urllib.parse import unquote

from blogspider.extract.limits import MAX_PATH_SEGMENTS
from blogspider.extract.page import LabelKind

_TAG = r"tags?|tagged|labels?|keywords?|태그"
_CATEGORY = r"categor(?:y|ies)|카테고리"
_YEAR = r"(?:19|2\d)\d\d"
_GROUPING = rf"/(?:{_TAG}|{_CATEGORY}|authors?)"
_LISTING = re.compile(
    rf"{_GROUPING}[/?]|/{_YEAR}(?:/\d\d?){{1,2}}(?:/page/\d+)?(?:\.html)?(?:\?|$)"
    rf"|/archives?/{_YEAR}(?:-[01]\d|(?:\d\d)?/page/\d+)$|/{_YEAR}_\d\d_\d\d_archive\.html"
    r"|[?&](?:tags?|cat|category_name|author|m|year)=|^[^?]*\?category=[^&]*(?<!\d)$",
    re.IGNORECASE,
)
# A blog has few of these, and a post may be named the same: /git/tag, /posts/2019-10, /archives/2019.
_OVERVIEW = re.compile(
    rf"{_GROUPING}(?:\.html)?$|/{_YEAR}-[01]\d$|/archives?/{_YEAR}(?:\d\d)?$", re.IGNORECASE
)
_ONE_LABEL = re.compile(rf"{_GROUPING}/[^/]+$|\?", re.IGNORECASE)
_PAGINATION = re.compile(
    r"/page[/-]?\d+(?:\.html)?(?:\?|$)|/index\d+\.html$|[?&](?:page|paged|offset|updated-max)=\d",
    re.IGNORECASE,
)
_INDEX = re.compile(
    r"/(?:(?:blog|posts?|page|articles|archives?|series|all(?:-archives|-tags|-categories|-posts)?|sitemap)(?:\.html?)?)$",
    re.IGNORECASE,
)
_ATTACHMENT = re.compile(r"/attachment/|[?&]attachment_id=")
_STANDING = re.compile(
    r"/(?:about(?:[-_]?(?:me|us))?|contact(?:[-_]?(?:me|us))?|privacy(?:-policy)?|terms(?:-of-\w+)?|disclaimer"
    r"|cookie-policy|imprint|impressum|search|404|offline|guestbook|subscribe|links|blogroll|friends|resume|cv"
    r"|profile|license|copyright|sample-page|소개|문의|개인정보-?처리-?방침|이용-?약관|방명록)(?:\.html?)?",
    re.IGNORECASE,
)
_LABEL = re.compile(
    rf"(?:/|[?&])(?:(?P<tag>{_TAG})|{_CATEGORY}|cat|category_name|topics?)(?:\.html)?(?:/?#|/|(?<!category)=|=(?!\d))[^/#]",
    re.IGNORECASE,
)
# Not .js: a link to /Next.js is far more often a post than a script.
_ASSET = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|heic|psd|css|json|xml|rss|atom|rdf|txt|csv|tsv|pdf"
    r"|docx?|xlsx?|pptx?|hwpx?|od[tsp]|epub|mobi|zip|gz|tgz|bz2|xz|7z|rar|tar|dmg|exe|msi|apk|iso|jar|bin|deb|rpm"
    r"|mp[34]|m4[av]|mov|avi|wmv|flv|swf|mkv|webm|og[gv]|wav|flac|woff2?|ttf|otf|eot|ipynb|ics|gpx|km[lz])$",
    re.IGNORECASE,
)
_USUAL_FEED = re.compile(r"(?:^|/)(?:feed|rss2?|atom|index(?=\.xml))(?:\.xml|\.json|/)?$")
_COMMENT_FEED = re.compile(r"/comments?[/.]|=comments|댓글", re.IGNORECASE)
# Paths and queries have a pattern each: one that opens with a fixed character is searched far faster.
_TRAP_PATH = re.compile(
    r"/(?:wp-(?:admin|json|login|content|includes)(?![\w-])|xmlrpc\.php|cdn-cgi/|comment-page-\d|attachment/"
    r"|(?:trackback|embed|amp|print|login|logout|signin|signup|cart|checkout)\?"
    r"|(?:calendar|events)/(?:[a-z]+/)?\d{4}(?:[-/]\d\d?){0,2}$)",
    re.IGNORECASE,
)
_TRAP_QUERY = re.compile(
    r"[?&](?:s|redirect_to|add-to-cart|orderby|sort|format|output|cpage|feed|attachment_id|ical|outlook-ical"
    r"|\w*calendar\w*|cal|tribe[\w-]+|eventdate|month|week|day|yr|mo)=",
    re.IGNORECASE,
)
_VIEW = re.compile(r"/(?:trackback|embed|amp|print)$", re.IGNORECASE)
_FOLDER_OF_POSTS = re.compile(r"/(?:posts?|blog|\d\d(?:\d\d)?/\d\d)$")
_FEED = re.compile(r"/(?:feeds?|rss2?|atom|feeds?/(?:rdf|posts/\w+))$", re.IGNORECASE)
_FORM = re.compile(
    r"[^/]*/(?:manage|admin|login|logout|signin|signup|cart|checkout)(?:[/?]|\.php|$)"
    r"|[^?]*\?(?:.*&)?(?:q|action|date)=",
    re.IGNORECASE,
)
_POST_ID = re.compile(r"[?&](?:p|id|no|idx|post|post_?id|entry|article|slug|document_srl|wr_id)=")
_PART = re.compile(r"(.+?)(?:(?:/page)?/|[-_]|[?&](?:page|paged|pg)=)([2-9]|[1-9]\d)(\.html?|&.+)?")


@lru_cache(maxsize=4096)
def is_listing(key: str) -> bool:
    """A tag, category, author or date archive. Pagination and indexes are not: they lead to every post."""
    return bool(_LISTING.search(key)) and not _POST_ID.search(key)


def plainly_names_a_list(key: str) -> bool:
    """Such as /tag/song or /page/2. Blogs do put posts at /2020/03/04 and /category/birds/wren."""
    return bool(_PAGINATION.search(key) or (is_listing(key) and _ONE_LABEL.search(key)))


def names_an_index(key: str) -> bool:
    """Such as /archives or /posts."""
    return bool(_INDEX.search(key))


def is_index(key: str) -> bool:
    """A later page of a list, or a list of all posts, of all tags or of a year."""
    return bool(_PAGINATION.search(key) or _INDEX.search(key) or _OVERVIEW.search(key))


@lru_cache(maxsize=4096)
def names_a_list(key: str) -> bool:
    """Going by the address alone. The page has the last word."""
    return is_listing(key) or is_index(key)


def is_attachment(key: str) -> bool:
    return bool(_ATTACHMENT.search(key))


def is_standing_page(path_in_blog: str, language: str = "") -> bool:
    """About, Contact and the like, also in the folder of the page's own language, or as in ?page=about."""
    path, _, query = path_in_blog.partition("?")
    folder, _, name = path[1:].rpartition("/")
    if folder.lower() in ("", "page", "pages", language.lower(), language[:2].lower()) and is_standing_name(
        name
    ):
        return True
    pairs = (pair.partition("=") for pair in query.split("&"))
    return bool(query) and any(
        name == "page_id" or is_standing_name(value or name) for name, _, value in pairs
    )


def is_standing_name(name: str) -> bool:
    """Takes a title, or the last part of an address."""
    return bool(_STANDING.fullmatch("/" + "-".join(name.split())))


def first_page_of(key: str) -> tuple[str, int] | None:
    """For a key that may be a later page of a post, such as /wren/2: the first page's key, and the number."""
    found = _PART.fullmatch(key)
    if found is None:
        return None
    rest = found[3] or ""
    if rest.startswith("&") and "?" not in found[1]:
        rest = "?" + rest[1:]
    return found[1] + rest, int(found[2])


def viewed_page(key: str) -> str:
    """The key without an ending such as /print or /amp."""
    return _VIEW.sub("", key)


def label_of_list(key: str) -> tuple[LabelKind, str] | None:
    """The kind and the slug of the one tag or category whose posts the page lists."""
    kind = label_kind(key) if is_listing(key) else None
    if kind is None:
        return None
    first = re.sub(r"/page[/-]?\d+(?=\.html|$)|[?&]paged?=\d+", "", key)
    slug = unquote(re.split(r"[/=]", first)[-1].removesuffix(".html"))
    return (kind, slug) if label_kind(first) and not slug.isdigit() else None


def is_asset(address: str) -> bool:
    """Takes an address, not a key: /about-robots.txt/ is a page, and only its closing slash says so."""
    return bool(_ASSET.search(address.partition("?")[0].split("/", 3)[-1]))


def names_a_tool(key: str) -> bool:
    """A feed, a form or another view of a post. A post may be named the same: /go/embed, /posts/rss."""
    if (view := _VIEW.search(key)) and not _FOLDER_OF_POSTS.search(key, 0, view.start()):
        return True
    return bool(_FEED.search(key) or _FORM.match(key))


def is_usual_feed(address: str) -> bool:
    """Named as generators name a blog's main feed."""
    return bool(_USUAL_FEED.search(address))


def is_comment_feed(address: str) -> bool:
    return bool(_COMMENT_FEED.search(address))


def is_trap(key: str) -> bool:
    """Forms, calendars, searches and self-repeating paths, whose addresses never run out."""
    segments = key.partition("?")[0].split("/")[1:]
    if len(segments) > MAX_PATH_SEGMENTS:
        return True
    repeats = len(segments) > 3 and any(segments.count(name) > 2 for name in segments if not name.isdigit())
    return repeats or bool(_TRAP_PATH.search(key) or ("?" in key and _TRAP_QUERY.search(key)))


def listing_root(address: str) -> str | None:
    """The address before its tag, archive or page-number part."""
    forms = (_LISTING, _OVERVIEW, _PAGINATION)
    starts = [found.start() for form in forms if (found := form.search(address.rstrip("/")))]
    return address[: min(starts)].partition("?")[0].rstrip("/") + "/" if starts else None


@lru_cache(maxsize=4096)
def label_kind(href: str) -> LabelKind | None:
    """Whether a link leads to the list of one tag or category."""
    found = _LABEL.search(href)
    if not found:
        return None
    return "tag" if found["tag"] else "category"
