"""All that was read of one blog, sorted by what it is."""

from collections.abc import Mapping, Sequence

from blogspider.extract.assembly.entries import blog_entries, final_key
from blogspider.extract.homes import may_hold
from blogspider.extract.page import Metadata, Page
from blogspider.extract.syndication.overlap import holds_comments
from blogspider.model.urls import url_key, within


class BlogInputs:
    def __init__(self, home: str, pages: Sequence[Page], redirects: Mapping[str, str]) -> None:
        self.home_key = home_key = url_key(home)
        pages = sorted(pages, key=lambda page: (len(page.url), page.url))
        html = {url_key(page.url): page for page in reversed(pages) if page.kind == "html"}
        self.redirects = {key: url_key(x.leads.redirect) for key, x in html.items() if x.leads.redirect}
        self.redirects.update(redirects)

        front_key = self.final_key(home_key)  # The root may only lead on to /en/.
        self.front_key = front_key if within(front_key, home_key) and front_key in html else home_key
        self.front = html.get(self.front_key) or Page(home, "html")

        feeds = [page for page in pages if page.kind == "feed"]
        feeds = [feed for feed in feeds if not holds_comments(feed, feeds)]
        self.feed = self._main_feed(feeds)
        self.feed_meta = self.feed.meta if self.feed else Metadata()
        feeds.sort(key=lambda feed: (feed is self.feed, not feed.leads.is_archive))
        self.entries = blog_entries(feeds, home)
        self.catalogues = feeds + [page for page in pages if page.kind == "sitemap"]

        listed = {x for key in self.entries for x in (key, self.final_key(key)) if may_hold(home, x)}
        self.pages = {key: html[key] for key in sorted(html) if within(key, home_key) or key in listed}

    def final_key(self, key: str) -> str:
        return final_key(key, self.redirects)

    def _main_feed(self, feeds: list[Page]) -> Page | None:
        superseded = {url_key(url) for feed in feeds for url in feed.leads.older} | self.redirects.keys()
        current = [feed for feed in feeds if not feed.leads.is_archive]
        feeds = [feed for feed in current if url_key(feed.url) not in superseded] or current
        named = [self.final_key(url_key(url)) for url in self.front.leads.feeds]
        return min(feeds, key=lambda x: [*named, url_key(x.url)].index(url_key(x.url)), default=None)
