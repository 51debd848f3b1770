"""Sample blogs as the pages and feeds that a crawler meets."""

import datetime
import json
import re
from collections.abc import Mapping, Sequence
from email.utils import format_datetime
from html import escape
from string import Template
from urllib.parse import quote

from blogspider.sample.content import Entry, Site

FEED_LENGTH = 5  # As on real blogs, older posts are found only through links.
_LINK = re.compile(r"\[([^\]]+)\]\(([^)]+)\)")


def render(sites: Sequence[Site], newest: datetime.date | None = None) -> dict[str, str]:
    """Every page and feed, by its address. `newest` moves all dates, but no address, to end on that day."""
    later = newest - max(e.date for site in sites for e in site.posts) if newest else datetime.timedelta()
    by_name = {site.name: site for site in sites}
    return {url: page for site in sites for url, page in _Renderer(site, by_name, later).pages().items()}


def _link(url: str, text: str) -> str:
    return f'<a href="{url}">{escape(text)}</a>'


class _Renderer:
    def __init__(self, site: Site, sites: Mapping[str, Site], later: datetime.timedelta) -> None:
        self.site = site
        self.sites = sites
        self.later = later
        self.newest_first = sorted(site.posts, key=self.instant, reverse=True)
        self.feed_url = site.url + "feed.xml"

    def instant(self, entry: Entry) -> datetime.datetime:
        return datetime.datetime.combine(entry.date, datetime.time(9), datetime.UTC) + self.later

    def pages(self) -> dict[str, str]:
        site = self.site
        pages = {
            site.url: self.page("", self.listing(self.newest_first)),
            site.url + "robots.txt": "User-agent: *\nDisallow: /admin/\n",
            self.feed_url: self.rss() if site.theme.feed == "rss" else self.atom(),
        }
        for entry in site.posts:
            pages[site.url_of(entry)] = self.post(entry)
            for kind, name in [("category", entry.category), *(("tag", tag) for tag in entry.tags)]:
                if name:
                    filed = [other for other in self.newest_first if name in (other.category, *other.tags)]
                    pages[self.listing_url(kind, name)] = self.page(name, self.listing(filed))
        return pages

    def page(self, title: str, main: str, head: str = "") -> str:
        site = self.site
        friends = [self.sites[name] for name in site.blogroll]
        blogroll = "".join(f"<li>{_link(friend.url, friend.title)}</li>" for friend in friends)
        return f"""<!doctype html>
<html lang="{site.language}"><head><meta charset="utf-8">
<title>{escape(f"{title} | {site.title}" if title else site.title)}</title>
<meta name="description" content="{escape(site.description)}">
<link rel="alternate" type="application/{site.theme.feed}+xml" href="{self.feed_url}">{head}</head>
<body><header>{_link(site.url, site.title)}<p>{escape(site.description)}</p></header>
<main>{main}</main>
<aside><h3>{"이웃 블로그" if site.language == "ko" else "Blogroll"}</h3>
<ul class="blogroll">{blogroll}</ul></aside>
</body></html>"""

    def listing(self, entries: Sequence[Entry]) -> str:
        items = (f"<li>{_link(self.site.url_of(e), e.title)} {self.day(e)}</li>" for e in entries)
        return f"<ul>{''.join(items)}</ul>"

    def listing_url(self, kind: str, name: str) -> str:
        return f"{self.site.url}{kind}/{quote(name.lower().replace(' ', '-'))}/"

    def post(self, entry: Entry) -> str:
        theme = self.site.theme
        original = self.sites[self.site.copy_of or self.site.name]
        tags = (
            Template(theme.tag).substitute(url=self.listing_url("tag", tag), name=escape(tag))
            for tag in entry.tags
        )
        category_url = self.listing_url("category", entry.category)
        category = f'<a rel="category tag" href="{category_url}">{escape(entry.category)}</a>'
        about = {
            "@context": "https://schema.org",
            "@type": "BlogPosting",
            "headline": entry.title,
            "datePublished": self.instant(entry).isoformat(),
            "keywords": entry.tags,
        }
        fields = {
            "url": self.site.url_of(entry),
            "title": escape(entry.title),
            "instant": self.instant(entry).isoformat(),
            "day": self.day(entry),
            "body": self.body(entry),
            "tags": " ".join(tags),
            "category": category if entry.category else "",
            "json_ld": json.dumps(about, ensure_ascii=False),
        }
        head = f'<link rel="canonical" href="{original.url_of(entry)}">' + Template(theme.head).substitute(
            fields
        )
        return self.page(entry.title, Template(theme.post).substitute(fields), head)

    def body(self, entry: Entry) -> str:
        paragraphs = "".join(f"<p>{escape(line)}</p>" for line in entry.text.splitlines())
        return _LINK.sub(lambda link: f'<a href="{self.resolve(link[2])}">{link[1]}</a>', paragraphs)

    def resolve(self, target: str) -> str:
        if "://" in target:
            return target
        name, slug = target.split("/")
        (entry,) = (entry for entry in self.sites[name].posts if entry.slug == slug)
        return self.sites[name].url_of(entry)

    def day(self, entry: Entry) -> str:
        date = self.instant(entry)
        if self.site.language == "ko":
            return f"{date.year}년 {date.month}월 {date.day}일"
        return f"{date:%B} {date.day}, {date.year}"

    def rss(self) -> str:
        site = self.site
        items = "".join(
            f"<item><title>{escape(entry.title)}</title><link>{site.url_of(entry)}</link>"
            f"<pubDate>{format_datetime(self.instant(entry))}</pubDate>"
            f"<description>{escape(self.body(entry))}</description></item>"
            for entry in self.newest_first[:FEED_LENGTH]
        )
        return (
            '<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel>'
            f"<title>{escape(site.title)}</title><link>{site.url}</link>"
            f"<description>{escape(site.description)}</description>{items}</channel></rss>"
        )

    def atom(self) -> str:
        site = self.site
        entries = "".join(
            f'<entry><title>{escape(entry.title)}</title><link href="{site.url_of(entry)}"/>'
            f"<id>{site.url_of(entry)}</id><updated>{self.instant(entry).isoformat()}</updated>"
            f'<content type="html">{escape(self.body(entry))}</content></entry>'
            for entry in self.newest_first[:FEED_LENGTH]
        )
        return (
            '<?xml version="1.0" encoding="utf-8"?><feed xmlns="http://www.w3.org/2005/Atom">'
            f'<title>{escape(site.title)}</title><link href="{site.url}"/><id>{site.url}</id>'
            f"<updated>{self.instant(self.newest_first[0]).isoformat()}</updated>{entries}</feed>"
        )
