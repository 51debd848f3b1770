"""A feed's entries: their addresses, identity and text."""

import re
import zlib
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

import msgspec
from msgspec.structs import replace

from blogspider.extract import limits
from blogspider.extract.addresses import ResolvedUrl, Resolver
from blogspider.extract.dates import Calendar
from blogspider.extract.homes import home_of_feed, may_hold, posts_roam
from blogspider.extract.language import language_of
from blogspider.extract.markup.webpage import read_fragment
from blogspider.extract.page import Anchor, FeedEntry, Leads, Metadata, Page
from blogspider.extract.paths import is_usual_feed
from blogspider.extract.syndication.items import Channel, Item
from blogspider.extract.syndication.paging import is_archive, older_batches
from blogspider.extract.text import plain, tidy
from blogspider.model.platforms import platform_of
from blogspider.model.records import Fetched
from blogspider.model.urls import host_of, site_of

LONGEST_SUMMARY = 2000  # A feed with longer descriptions has its whole posts there.
LONGEST_FRAGMENT = 200

_FEED_SERVICE = re.compile(r"(?:feed|rss)\w*\.|.*\.rss\.")
_NO_PART = re.compile(
    r"(?:more(?:-\d+)?|top|main|content|(?:utm_|ref=|xtor=).*|(?:rss|atom|feed)(?:-\D*)?|[!/]*)"
)
_COMMENT = re.compile(r"#comment-\d|[?&]showComment=")
_READ_MORE = re.compile(
    r"(?:(?:Continue reading|Read (?:[Mm]ore|on|the (?:rest|full)))\b[^.!?]{0,150}"
    r"|(?:더|계속) ?(?:보기|읽기))\W*$"
)
_CUT_SHORT = re.compile(r"(?:…|\.\.\.)[\])]?$")
_FEED_FOOTER = re.compile(
    r"The post .+ (?:appeared first|first appeared) on |.+ was originally published in .+ on Medium"
)


class Located(NamedTuple):
    item: Item
    page: ResolvedUrl
    fragment: str
    subject: ResolvedUrl | None  # Someone else's article, which the entry is about.


def read_feed(fetched: Fetched, channel: Channel) -> Page:
    url, head, items = fetched.url, channel.head, channel.items[: limits.MAX_FEED_ENTRIES]
    resolver = Resolver(url)
    meta = Metadata(
        title=tidy(head.title)[: limits.MAX_TITLE_LENGTH],
        description=" ".join(read_fragment(head.summary, url).lines)[: limits.MAX_DESCRIPTION_LENGTH],
        language=channel.language[:20],
        generator=plain(channel.generator, limits.MAX_NAME_LENGTH),
    )
    korean = language_of(" ".join(item.title for item in items[:20]), meta.language) == "ko"
    calendar = Calendar(fetched.fetched_at, korean=korean)
    link = next(filter(None, map(resolver.resolve, filter(None, head.links))), None)
    own_sites = {resolver.site, link.site if link else ""}
    former_site = _former_site(url, link)

    items.sort(key=lambda item: calendar.value(item.published or item.updated) or "", reverse=True)
    located = [found for item in items if (found := _locate(item, resolver, own_sites, url))]
    has_whole_summaries = any(len(item.summary) > LONGEST_SUMMARY for item in items)
    leads, entries = Leads(is_archive=is_archive(url, channel), min_interval=channel.min_interval), []
    for place, part in _with_parts(located, link.key if link else ""):
        entry = _entry(place, part, calendar, head.author, has_whole_summaries=has_whole_summaries)
        copies = [(entry, place.page)]
        if place.page.site == former_site and (here := resolver.rebased(place.page)):
            key, address = (
                x.replace(old, new, 1)
                for x, old, new in (
                    (entry.key, place.page.key, here.key),
                    (entry.url, place.page.url, here.url),
                )
            )
            copies.append((replace(entry, key=key, url=address), here))
        for copy, page in copies:
            entries.append(copy)
            leads.pages.setdefault(page.key, page.url)
            leads.stamps.setdefault(
                page.key, f"{zlib.crc32(msgspec.msgpack.encode(replace(copy, guid=''))):08x}"
            )
    partial = {entry.page_key for entry in entries if not entry.is_whole}
    leads.whole = [key for key in leads.pages if key not in partial]
    has_moved = former_site and is_usual_feed(url) and not platform_of(host_of(url))
    leads.home = home_of_feed(url, link.url if link and not has_moved else None, leads.pages)
    leads.older = older_batches(fetched, channel, leads.home)
    problem = "too_many_entries" if len(channel.items) > limits.MAX_FEED_ENTRIES else None
    problem = problem or ("long_url" if resolver.saw_long_url else None)
    return Page(url, "feed", problem, leads, meta, entries=entries)


def carry_over(old: Page, new: Page) -> Page:
    """A feed's new version, with what the old one said of the entries that have rolled off it."""
    if old.kind != "feed" or new.kind != "feed":
        return new
    keys = {entry.key for entry in new.entries}
    # An entry that is back under another address was renamed. Some feeds number their entries anew each time.
    renamed = {(entry.guid, entry.published) for entry in new.entries if entry.guid and entry.published}
    rolled_off = [x for x in old.entries if x.key not in keys and (x.guid, x.published) not in renamed]
    return replace(new, entries=[*new.entries, *rolled_off][: limits.MAX_KEPT_ENTRIES])


def _former_site(url: str, link: ResolvedUrl | None) -> str | None:
    """A feed that names another site may have been moved with its blog, so its entries are tried on both."""
    host = host_of(url)
    is_feed_service = platform.shared_host if (platform := platform_of(host)) else _FEED_SERVICE.match(host)
    return link.site if link and link.site != site_of(url) and not is_feed_service else None


def _locate(item: Item, resolver: Resolver, own_sites: Collection[str], feed_url: str) -> Located | None:
    """The first of the entry's addresses that is its blog's own."""
    addresses = [(link, page) for link in item.links if link and (page := resolver.resolve(link))]
    if not addresses or _COMMENT.search(addresses[0][0]):
        return None
    own = (
        x
        for x in addresses
        if x[1].site in own_sites or (posts_roam(feed_url) and may_hold(feed_url, x[1].key))
    )
    link, page = next(own, addresses[0])
    fragment = unquote(link.partition("#")[2].strip())[:LONGEST_FRAGMENT]
    first = addresses[0][1]
    subject = (
        first
        if first.site != page.site and not _FEED_SERVICE.match(first.site) and not posts_roam(feed_url)
        else None
    )
    return Located(item, page, "" if _NO_PART.fullmatch(fragment) else quote(fragment, "/!?=&:@,"), subject)


def _with_parts(located: list[Located], home_key: str) -> list[tuple[Located, str]]:
    """Each distinct entry, with what tells it from the others on its page: nothing, for most."""
    distinct = list(
        {(x.page.key, x.fragment, x.item.title or x.item.published): x for x in reversed(located)}.values()
    )[::-1]
    on_page = Counter(place.page.key for place in distinct)
    at_address = Counter((place.page.key, place.fragment) for place in distinct)
    with_fragment = Counter(place.fragment for place in distinct)
    # One that many pages have, each with a single entry, only says where the reader came from.
    is_tracked = len(on_page) == len(distinct) > 1 and len(with_fragment) == 1
    parts: dict[tuple[str, str], Located] = {}
    for place in distinct:
        if is_tracked:
            place = place._replace(fragment="")
        item, part = place.item, place.fragment
        if at_address[place.page.key, part] > 1 or (place.page.key == home_key and not part):
            guid = "" if item.guid in item.links else item.guid
            part += f"~{zlib.crc32((guid or item.published + item.title).encode()):08x}"
        parts.setdefault((place.page.key, part), place)
    return [(place, part) for (_, part), place in parts.items()]


def _entry(
    place: Located, part: str, calendar: Calendar, feed_author: str, *, has_whole_summaries: bool
) -> FeedEntry:
    item, page = place.item, place.page
    title = tidy(item.title)[: limits.MAX_TITLE_LENGTH]
    outline = read_fragment(item.content or item.summary, page.url, title)
    lines, is_cut = _without_footer(outline.lines)
    return FeedEntry(
        key=f"{page.key}#{part}" if part else page.key,
        url=f"{page.url}#{place.fragment}" if place.fragment else page.url,
        guid=item.guid[: limits.MAX_URL_LENGTH],
        title=title,
        published=calendar.value(item.published),
        updated=calendar.value(item.updated),
        author=_author((item.author or feed_author)[:2000]),
        labels=_labels(item.labels),
        categories=_labels(item.categories),
        lines=lines,
        zones=outline.zones[: len(lines)],
        anchors=outline.anchors
        + ([Anchor(place.subject.url, title[: limits.MAX_NAME_LENGTH], 0)] if place.subject else []),
        is_whole=bool(lines and not is_cut and (item.content or has_whole_summaries)),
    )


@lru_cache(maxsize=64)
def _author(written: str) -> str:
    """RSS gives an email address, and perhaps a name after it."""
    return re.sub(r"^\S+@\S+(?: \((.*)\))?$", r"\1", plain(written, 200))[: limits.MAX_NAME_LENGTH]


def _without_footer(lines: list[str]) -> tuple[list[str], bool]:
    """Without what the feed adds after the text, and whether that text was cut short."""
    if lines and _FEED_FOOTER.match(lines[-1][:1000]):
        lines = lines[:-1]
    if not lines:
        return [], False
    last = lines[-1]
    if more := _READ_MORE.search(last, max(0, len(last) - 200)):
        return [*lines[:-1], *filter(None, [last[: more.start()].rstrip()])], True
    return lines, bool(_CUT_SHORT.search(last[-5:]))


def _labels(written: list[str]) -> list[str]:
    longest = limits.MAX_NAME_LENGTH
    return [label for x in written[: limits.MAX_LABELS] if 0 < len(label := plain(x, longest + 1)) <= longest]
