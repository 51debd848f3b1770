"""One blog's stored pages, and the decision for each: trust it, or fetch it again."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.crawl.steps import Plan, Step
from blogspider.crawl.walking.home_and_feed import Chain
from blogspider.extract.page import FeedEntry
from blogspider.model.answers import MAX_REDIRECTS
from blogspider.model.clock import now_iso
from blogspider.model.urls import origin_of, url_key


class Trust(NamedTuple):
    """Stored pages are trusted if they were checked since these times."""

    started: str  # When this process began: even a page that failed is not asked twice.
    sources_since: str  # The home page, the feeds and the sitemaps.
    pages_since: str


class Pages:
    def __init__(
        self, home: str, stored: dict[str, StoredPage], trust: Trust, barred: Collection[str]
    ) -> None:
        """`barred` has the keys of posts that were taken down."""
        self.home = home
        self.key = url_key(home)
        self.stored = stored
        self.trust = trust
        self.barred = barred
        self.sources: Collection[str] = ()  # The keys of the pages that tell of new and edited posts.
        self.visited: set[str] = set()
        self._entries: dict[str, FeedEntry] | None = None

    def respell(self, former_home: str) -> None:
        """If the home is now spelled otherwise, as with https or without www, its pages are too."""
        before, now = origin_of(former_home) + "/", origin_of(self.home) + "/"
        for key, stored in self.stored.items() if before != now else ():
            if stored.url.startswith(before):
                url = now + stored.url.removeprefix(before)
                self.stored[key] = replace(
                    stored, url=url, etag=None, last_modified=None, digest=None, reading=None
                )

    def get(self, key: str, url: str) -> StoredPage:
        return self.stored.get(key) or StoredPage(blog=self.key, key=key, url=url)

    def keep(self, stored: StoredPage) -> None:
        self.stored[stored.key] = stored
        if stored.is_feed:
            self._entries = None

    @property
    def entries(self) -> dict[str, FeedEntry]:
        """Every entry that the blog's feeds have had, by its page's key."""
        if self._entries is None:
            feeds = (stored.page() for stored in self.stored.values() if stored.is_feed)
            self._entries = {entry.page_key: entry for feed in feeds if feed for entry in feed.entries}
        return self._entries

    def was_just_checked(self, stored: StoredPage) -> bool:
        # A later date than now was written by a clock that was ahead.
        return self.trust.started <= stored.checked_at <= max(now_iso(), self.trust.started)

    def fetch(
        self, addresses: Iterable[tuple[str, str]], *, as_source: bool = False, is_sitemap: bool = False
    ) -> Plan[list[StoredPage]]:
        """The pages with these keys and addresses. A failure keeps what was stored."""
        pages = [self.get(key, url) for key, url in addresses]
        self.visited.update(page.key for page in pages)
        urls = {page.key: page.url for page in pages}
        steps = [
            Step(page.url, page.validators(), is_sitemap=is_sitemap)
            for page in pages
            if not self._is_trusted(page, as_source or page.key in self.sources)
        ]
        if steps:
            yield steps
        return [self.get(key, url) for key, url in urls.items()]

    def reach(
        self, url: str, may_enter: Callable[[str], bool], *, as_source: bool = True, is_sitemap: bool = False
    ) -> Plan[Chain]:
        """The page at `url`, and those that it leads on to."""
        chain: Chain = []
        while len(chain) < MAX_REDIRECTS:
            chain += yield from self.fetch([(url_key(url), url)], as_source=as_source, is_sitemap=is_sitemap)
            target = chain[-1].target
            if target is None or not may_enter(url_key(target)) or url_key(target) == chain[-1].key:
                break
            url = target
        return chain

    def _is_trusted(self, stored: StoredPage, is_source: bool) -> bool:
        if stored.key in self.barred or self.was_just_checked(stored):
            return True
        since = self.trust.sources_since if is_source else self.trust.pages_since
        is_recent = stored.key in self.stored and since <= stored.checked_at <= self.trust.started
        return is_recent and not stored.due and not (is_source and stored.failures)
