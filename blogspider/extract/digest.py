"""Whether a page, fetched again, still says the same."""

import hashlib
import re

import msgspec
from msgspec.structs import replace

from blogspider.extract import roles
from blogspider.extract.assembly.draft import LONGEST_BYLINE
from blogspider.extract.dates import Source
from blogspider.extract.page import Page

_CACHE_BUSTER = re.compile(
    r"[?&](?:v|ver|t|ts|cb|r|rand|time|timestamp|token)=(?:[\d.]{6,}|[\da-f]{8,})(?=&|$)"
)
_COUNTER = re.compile(
    r"(?:\d[\d,.]{0,20}k?|\ban?|\bone|\bno) ?(?:\w{1,10} ago|(?:초|분|시간|일|주|달|개월|년) ?전"
    r"|comments?|responses?|repl(?:y|ies)|views?|likes?|(?:milli)?seconds|ms\b|queries)"
    r"|(?:댓글|조회수?|공감|좋아요|comments|views|likes|today|total)\W{0,3}\d[\d,]*"
    r"|just now|yesterday|방금|어제",
    re.IGNORECASE,
)


def reading_digest(page: Page) -> str:
    """Leaves out what changes without an edit: readers' comments, sidebars, counters and "3 hours ago"."""
    outline, leads = page.outline, page.leads
    lines = [
        _COUNTER.sub("", line) if len(line) < LONGEST_BYLINE or zone & roles.BYLINE else line
        for line, zone in zip(outline.lines, outline.zones, strict=True)
        if not zone & roles.ASIDE
    ]
    dates = [x for x in (*page.meta.dates, *outline.dates) if not outline.zone(x.line) & roles.ASIDE]
    links = [x.url for x in outline.anchors if not outline.zone(x.line) & roles.COMMENTS]
    links += [*leads.feeds, *leads.sitemaps, *leads.older, *([] if leads.likely_post else leads.pages)]
    read = (
        (page.kind, page.problem, leads.redirect, leads.min_interval, replace(page.meta, dates=[])),
        list(filter(None, lines)),
        [dated.value for dated in dates if not dated.is_relative and dated.source != Source.MODIFIED],
        [label.text for label in outline.labels if not outline.zone(label.line) & roles.ASIDE],
        sorted({_CACHE_BUSTER.sub("", link) for link in links}),
        [replace(entry, guid="", updated=None) for entry in page.entries],
    )
    return hashlib.blake2b(msgspec.msgpack.encode(read), digest_size=16).hexdigest()
