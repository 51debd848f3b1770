"""Sitemaps, in XML or plain text, and sitemap indexes."""

import re
from itertools import islice

from lxml import etree

from blogspider.extract.addresses import Resolver
from blogspider.extract.homes import site_home
from blogspider.extract.limits import MAX_SITEMAP_ENTRIES
from blogspider.extract.page import Leads, Page
from blogspider.extract.syndication.xml import name_of, parse_xml, text_of
from blogspider.model.urls import host_of

ADDRESS_LINE = re.compile(r"^[ \t]*(https?://[^\s<>]+)[ \t\r]*$", re.MULTILINE)
# Most of a large sitemap's elements, which would only fill the memory.
_EXTENSION_TAG = re.compile(r"</?(?:image|video|news|xhtml):[^<>]*>")


def read_xml_sitemap(url: str, text: str) -> Page:
    root = parse_xml(_EXTENSION_TAG.sub("", text))
    listed = [
        (_field(entry, "loc"), _field(entry, "lastmod")[:40])
        for entry in islice(root, MAX_SITEMAP_ENTRIES + 1)
    ]
    return _sitemap(url, listed, is_index=name_of(root) == "sitemapindex")


def read_text_sitemap(url: str, text: str) -> Page:
    lines = islice(ADDRESS_LINE.finditer(text), MAX_SITEMAP_ENTRIES + 1)
    return _sitemap(url, [(line[1], "") for line in lines], is_index=False)


def _field(entry: etree._Element, name: str) -> str:
    return next((text_of(child) for child in entry if name_of(child) == name), "")


def _sitemap(url: str, listed: list[tuple[str, str]], *, is_index: bool) -> Page:
    """`listed` has each address with the time of its last change."""
    resolver, host = Resolver(url), host_of(url)
    leads = Leads(home=site_home(url))
    for address, changed in sorted(listed[:MAX_SITEMAP_ENTRIES], key=lambda pair: pair[1], reverse=True):
        stated = resolver.resolve(address) if address else None
        # Another host is the site that this one keeps a sitemap for, or a name that this site once had.
        here = resolver.rebased(stated) if stated and host_of(stated.site) != host else None
        for target in filter(None, (stated, here)):
            if is_index:
                leads.sitemaps.append(target.url)
            elif target.crawlable:
                leads.pages.setdefault(target.key, target.url)
                if changed:
                    leads.stamps[target.key] = changed
    problem = "long_url" if resolver.saw_long_url else None
    return Page(url, "sitemap", "too_many_entries" if len(listed) > MAX_SITEMAP_ENTRIES else problem, leads)
