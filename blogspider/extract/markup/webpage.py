"""An HTML page, parsed once."""

import re
from bisect import bisect_left
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from blogspider.extract import limits
from blogspider.extract.addresses import ResolvedUrl, Resolver
from blogspider.extract.dates import Calendar
from blogspider.extract.homes import home_of_all_languages, home_of_page
from blogspider.extract.markup.kinds import has_list_address, looks_like_post, why_not_a_post, why_ruled_out
from blogspider.extract.markup.lists import listed_dates
from blogspider.extract.markup.marks import Links, read_links, read_marks
from blogspider.extract.markup.metadata import Properties, read_metadata, read_properties
from blogspider.extract.markup.outline import WalkedPage, skim, walk
from blogspider.extract.markup.reading import lines_read
from blogspider.extract.page import Leads, Outline, Page
from blogspider.extract.paths import is_comment_feed, is_listing, is_usual_feed, listing_root
from blogspider.extract.roles import ENTRY
from blogspider.extract.text import tidy
from blogspider.model.platforms import platform_of
from blogspider.model.records import Fetched
from blogspider.model.urls import split, url_key

LONGEST_REDIRECT_DELAY = 10  # Seconds. A longer one reloads a page that is meant to be read.
MAX_FEEDS = 5
LONGEST_CHALLENGE = 2000

_FEED_TYPE = re.compile(r"(?:rss|atom|rdf)\+xml|feed\+json")
_SIDE_FEED_TITLE = re.compile(
    r"\bcomments? (?:feed|rss|on)\b|^(?:(?:recent|latest|all) )?comments\b|댓글|\bposts tagged\b"
    r"|\btag (?:atom |rss )?feed$",
    re.IGNORECASE,
)
_REFRESH = re.compile(r"\s*(\d{1,6})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|one moment, please|attention required! \| cloudflare|checking your browser.*"
    r"|ddos-guard|making sure you.re not a bot|vercel security checkpoint|(?:human|bot) verification"
    r"|잠시만 기다리십시오|client challenge|are you a (?:ro)?bot)[.…!?]*",
    re.IGNORECASE,
)
# A browser reads on after these, and themes rely on it. libxml2 stops.
_EARLY_END = re.compile(rb"</(?:html|body|HTML|BODY) *>")
_HANGUL = re.compile(r"[가-힣]")


def read_html(fetched: Fetched, text: str) -> Page:
    root = _parse(text)
    url, key = fetched.url, url_key(fetched.url)
    properties = read_properties(root)
    calendar = Calendar(fetched.fetched_at, korean=bool(_HANGUL.search(root.findtext("head/title") or "")))
    meta = read_metadata(root, properties, calendar)
    meta.noindex, meta.nofollow = _robots(properties, fetched.headers)

    base = root.find("head/base")
    resolver = Resolver(url, base.get("href", "") if base is not None else "")
    leads = Leads(redirect=_redirect(root, properties, resolver, url))
    canonical, translations = _read_head_links(root, resolver, leads)
    canonical = canonical or _first(properties.get("og:url"), resolver)
    meta.canonical = canonical.url if canonical else ""
    page = Page(url, "html", leads=leads, meta=meta)

    only_links = is_listing(key) and why_ruled_out(page, key) and not _CHALLENGE_TITLE.fullmatch(meta.title)
    walked = skim(root) if only_links else walk(root)
    if _is_challenge(fetched, meta.title, walked.outline):
        raise limits.Refused("bot_challenge")
    links = read_links(walked, resolver, key, _former_site(canonical, key))
    leads.pages = {} if meta.nofollow else links.followed | translations
    leads.feeds = leads.feeds or [x for x in links.feeds if is_usual_feed(x) and _is_main_feed(x)][:1]
    if only_links:
        page.outline.link_texts = walked.outline.link_texts
    else:
        _read_outline(page, key, walked, links, calendar)
    teasers = walked.outline.teasers.values()
    home = home_of_page(url, leads, links.followed, teasers)
    leads.home = home_of_all_languages(home, meta.language, translations, links.followed)

    if len(walked.links) > limits.MAX_LINKS:
        page.problem = "too_many_links"
    elif resolver.saw_long_url:
        page.problem = "long_url"
    return page


def read_fragment(html: str, url: str, title: str = "") -> Outline:
    """The lines, zones and outside links of a piece of HTML, such as a feed entry's content."""
    if "<" not in html and "&" not in html:  # As most summaries are.
        line = tidy(html)[: limits.MAX_TEXT_LENGTH]
        return Outline([line], zones=[0]) if line else Outline()
    try:
        walked = walk(_parse(html))
    except limits.Refused:
        return Outline()
    if walked.links:
        read_links(walked, Resolver(url), "", None)
    outline = walked.outline
    kept = lines_read(outline, range(len(outline.lines)), title)
    for anchor in outline.anchors:
        anchor.line = bisect_left(kept, anchor.line)
    lines, zones = [outline.lines[n] for n in kept], [outline.zones[n] for n in kept]
    return Outline(lines, zones=zones, anchors=outline.anchors)


def _read_outline(page: Page, key: str, walked: WalkedPage, links: Links, calendar: Calendar) -> None:
    page.outline = outline = walked.outline
    read_marks(walked, calendar)
    is_no_post = bool(why_not_a_post(page, key))
    page.leads.likely_post = not is_no_post and looks_like_post(page, key)
    if not page.leads.likely_post or has_list_address(page, key):
        outline.listed_dates = listed_dates(outline, links.by_line)
    if is_no_post:
        page.outline = _abridged(outline, is_later_page=bool(listing_root(page.url)))


def _is_challenge(fetched: Fetched, title: str, outline: Outline) -> bool:
    if fetched.headers.get("cf-mitigated") == "challenge":
        return True
    # A post may well be called "Just a moment", but it has text or is marked up as a post.
    is_bare = sum(map(len, outline.lines)) < LONGEST_CHALLENGE and not any(
        x.role & ENTRY for x in outline.boxes
    )
    return is_bare and bool(_CHALLENGE_TITLE.fullmatch(title))


def _former_site(canonical: ResolvedUrl | None, key: str) -> str | None:
    """A site that was built for another host names that one as canonical, and in all of its links."""
    return canonical.site if canonical and split(canonical.key)[1] == split(key)[1] else None


def _parse(text: str) -> etree._Element:
    if text.count("<") > limits.MAX_HTML_TAGS:
        raise limits.Refused("too_many_elements")
    # huge_tree raises the depth limit from 256 to 2,048, which old posts with unclosed tags do need.
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    # extruct needs lxml.html's class for the root. On every element, it would slow the walk down.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    markup = _EARLY_END.sub(b"", text.encode(errors="replace"))
    root = etree.fromstring(markup, parser) if markup.strip() else None
    parser.set_element_class_lookup(None)
    if root is None:
        raise limits.Refused("unreadable")
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise limits.Refused("too_deep")
    return root


def _robots(properties: Properties, headers: dict[str, str]) -> tuple[bool, bool]:
    """noindex and nofollow, from the rules addressed to all robots or to this one."""
    rules = {
        word
        for value in (*properties.get("robots", ()), *properties.get("blogspider", ()))
        for word in re.split(r"[\s,]+", value.lower())
    }
    addressed = True
    for rule in headers.get("x-robots-tag", "").lower().split(","):
        name, _, rule = rule.strip().rpartition(":")
        if name and not name.startswith(("max-", "unavailable_after")):
            addressed = name == "blogspider"
        if addressed:
            rules.update(rule.split())
    return bool(rules & {"noindex", "none"}), bool(rules & {"nofollow", "none"})


def _redirect(root: etree._Element, properties: Properties, resolver: Resolver, url: str) -> str | None:
    target = None
    refresh = _REFRESH.match(properties.get("refresh", [""])[0])
    if refresh and int(refresh[1]) <= LONGEST_REDIRECT_DELAY:
        # Inside <noscript>, it only sends browsers without scripts to an apology.
        if not root.xpath("//noscript//meta[@http-equiv]"):
            target = resolver.resolve(refresh[2])
    elif (platform := platform_of(split(url)[0])) and platform.readable_host:
        frames = [
            frame.get("src", "") for frame in root.iter("frame", "iframe") if frame.get("id") == "mainFrame"
        ]
        target = _first(frames, resolver)
    return target.url if target and target.url != url else None


def _read_head_links(
    root: etree._Element, resolver: Resolver, leads: Leads
) -> tuple[ResolvedUrl | None, dict[str, str]]:
    """Fills in the feeds and sitemaps. Returns the canonical address, and the site's translations by key."""
    canonical, translations = None, {}
    for link in islice(root.iter("link"), limits.MAX_HEAD_ELEMENTS):
        rel, href = (link.get("rel") or "").lower(), link.get("href")
        if rel not in ("canonical", "alternate", "feed", "sitemap", "alternate feed") or not href:
            continue
        target = resolver.resolve(href)
        if target is None:
            continue
        if rel == "canonical":
            canonical = canonical or target
        elif rel == "sitemap":
            leads.sitemaps = [target.url]
        elif _is_feed_link(link):
            is_unset = target.key == resolver.site  # Themes name the home page when the blog has no feed.
            if not is_unset and _is_main_feed(target.url, link.get("title") or ""):
                leads.feeds.append(target.url)
        elif link.get("hreflang") and target.site == resolver.site and target.crawlable:
            translations[target.key] = target.url
    leads.feeds = sorted(dict.fromkeys(leads.feeds), key=is_usual_feed, reverse=True)[:MAX_FEEDS]
    return canonical, translations


def _is_feed_link(link: etree._Element) -> bool:
    media_type = (link.get("type") or "").lower()
    return bool(_FEED_TYPE.search(media_type) or is_usual_feed(link.get("href") or ""))


def _is_main_feed(url: str, title: str = "") -> bool:
    return not (is_comment_feed(url) or _SIDE_FEED_TITLE.search(title[:300]) or is_listing(url_key(url)))


def _first(hrefs: list[str] | None, resolver: Resolver) -> ResolvedUrl | None:
    return resolver.resolve(hrefs[0]) if hrefs and hrefs[0] else None


def _abridged(outline: Outline, *, is_later_page: bool) -> Outline:
    """A page that is no post matters for its links and listed dates, and a home page for its words."""
    if is_later_page:
        return Outline(listed_dates=outline.listed_dates, link_texts=outline.link_texts)
    outline.boxes, outline.labels, outline.dates, outline.authors = [], [], [], []
    outline.lines = [line[: limits.MAX_DESCRIPTION_LENGTH] for line in outline.lines]
    return outline
