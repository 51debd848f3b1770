"""Sitemaps and sitemap indexes."""

from itertools import islice

from lxml import etree

from blogspider.extract.addresses import Resolver
from blogspider.extract.homes import site_home
from blogspider.extract.limits import MAX_SITEMAP_ENTRIES
from blogspider.extract.page import Leads, Page
from blogspider.extract.syndication.xml import name_of, text_of
from blogspider.model.urls import host_of


def read_sitemap(url: str, root: etree._Element) -> Page:
    resolver, host = Resolver(url), host_of(url)
    leads = Leads(home=site_home(url))
    is_index = name_of(root) == "sitemapindex"
    entries = [{name_of(child): text_of(child) for child in x} for x in islice(root, MAX_SITEMAP_ENTRIES)]
    for fields in sorted(entries, key=lambda fields: fields.get("lastmod", ""), reverse=True):
        target = resolver.resolve(fields["loc"]) if fields.get("loc") else None
        # A sitemap speaks for its own host alone, so any other is a name that the site once had.
        if target and host_of(target.site) != host:
            target = resolver.rebased(target)
        if target and is_index:
            leads.sitemaps.append(target.url)
        elif target and target.crawlable:
            leads.pages.setdefault(target.key, target.url)
            if fields.get("lastmod"):
                leads.stamps[target.key] = fields["lastmod"][:40]
    problem = "long_url" if resolver.saw_long_url else None
    return Page(url, "sitemap", "too_many_entries" if len(root) > MAX_SITEMAP_ENTRIES else problem, leads)
