"""The state of a blog's ways in, its home page and its feed, and what follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from blogspider.crawl.stored import StoredPage
from blogspider.fetch.failures import FetchFailed
from blogspider.model.urls import url_key, within

Chain = list[StoredPage]  # An address and its redirects.


class Trouble(NamedTuple):
    subject: str  # Opens the sentence, as in "The feed https://...".
    failure: FetchFailed

    def __str__(self) -> str:
        return f"{self.subject} {self.failure.phrase}."


def gives_a_feed(chain: Chain) -> bool:
    return bool(chain) and chain[-1].is_working() and chain[-1].is_feed()


def ever_gave_a_feed(chain: Chain) -> bool:
    return any(hop.is_feed() for hop in chain)


@dataclass(frozen=True)
class Entrances:
    home: Chain
    feed: Chain  # The first that works, or else the one that should. Empty if the blog names none.
    failures: Mapping[str, FetchFailed]

    @property
    def new_address(self) -> str | None:
        """Where the home page sends its readers for good, if that is out of the blog."""
        front = self.home[-1]
        target = front.location if front.moved else None if front.location else front.forwards_to
        return target if target and not within(url_key(target), front.blog) else None

    @property
    def are_open(self) -> bool:
        return self.home[-1].is_working() or gives_a_feed(self.feed)

    @property
    def home_trouble(self) -> Trouble | None:
        first = self.home[0]
        # A home page that has always redirected, say to /en/, is in order. One that starts to is not.
        diverted = first.parsed and first.location and not first.moved
        failure = self._failure_of(first if diverted else self.home[-1])
        return Trouble(f"The home page {first.url}", failure) if failure else None

    @property
    def feed_trouble(self) -> Trouble | None:
        if not self.feed or gives_a_feed(self.feed):
            return None
        return Trouble(
            f"The feed {self.feed[0].url}", self._failure_of(self.feed[-1]) or FetchFailed("not_a_feed")
        )

    @property
    def breakdown(self) -> Trouble | None:
        """The trouble that keeps the blog from being followed as before, and so calls for backing off."""
        if gives_a_feed(self.feed):
            return None
        return self.home_trouble or (self.feed_trouble if ever_gave_a_feed(self.feed) else None)

    def sources(self, lists: list[StoredPage]) -> list[str]:
        """The keys to ask at a refresh: the feed's, or else those of all pages that list posts."""
        pages = self.feed if gives_a_feed(self.feed) else [*self.home, *lists, *self.feed]
        return list(dict.fromkeys(stored.key for stored in pages if not stored.moved))

    def _failure_of(self, stored: StoredPage) -> FetchFailed | None:
        if stored.is_working():
            return None
        if failure := self.failures.get(stored.key):
            return failure
        if stored.location:
            return FetchFailed("redirects_away", f"to {stored.location[:200]}")
        return FetchFailed("not_found", f"HTTP {stored.status}")
