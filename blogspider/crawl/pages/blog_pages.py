"""One blog's stored pages, as they stand during a turn."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.extract.page import FeedEntry
from blogspider.index.ledger import Ledger
from blogspider.model.urls import origin_of, url_key


class Freshness(NamedTuple):
    """A stored page is not asked for again if it was checked since these times."""

    started: str  # When this process began: even a page that failed is not asked twice.
    sources_since: str  # The home page, the feeds and the sitemaps.
    pages_since: str


class Pages:
    def __init__(
        self,
        home: str,
        stored: dict[str, StoredPage],
        ledger: Ledger,
        freshness: Freshness,
        sources: Collection[str],
    ) -> None:
        """`sources` has the keys of the pages that tell of new and edited posts."""
        self.home = home
        self.key = url_key(home)
        self.stored = stored
        self.ledger = ledger
        self.freshness = freshness
        self.sources = frozenset(sources)
        self.visited: set[str] = set()
        self.held_back: set[str] = set()  # The keys of those that are saved by the commit, and not before.
        self.version = 0  # Grows with each `put`.
        self._entries: dict[str, FeedEntry] | None = None

    def respell(self, former_home: str) -> None:
        """If the home is now spelled otherwise, as with https or without www, its pages are too."""
        before, now = origin_of(former_home) + "/", origin_of(self.home) + "/"
        for key, stored in self.stored.items() if before != now else ():
            if stored.url.startswith(before) and not stored.supplied:
                url = now + stored.url.removeprefix(before)
                self.stored[key] = replace(stored.without_validators(), url=url, digest=None, reading=None)

    def at(self, url: str) -> StoredPage:
        return self.get(url_key(url), url)

    def get(self, key: str, url: str) -> StoredPage:
        return self.stored.get(key) or StoredPage(blog=self.key, key=key, url=url)

    def put(self, stored: StoredPage) -> None:
        self.stored[stored.key] = stored
        self.version += 1
        if stored.is_feed:
            self._entries = None

    def source_feeds(self) -> list[StoredPage]:
        return [page for key in sorted(self.sources) if (page := self.get(key, "")).is_feed]

    def unsaved(self) -> list[StoredPage]:
        return [self.stored[key] for key in sorted(self.held_back)]

    def is_post(self, stored: StoredPage) -> bool:
        return stored.likely_post or self.ledger.has_post(stored.key)

    @property
    def entries(self) -> dict[str, FeedEntry]:
        """Every entry that the blog's feeds have had, by its page's key."""
        if self._entries is None:
            feeds = (stored.page() for stored in self.stored.values() if stored.is_feed)
            self._entries = {entry.page_key: entry for feed in feeds if feed for entry in feed.entries}
        return self._entries
