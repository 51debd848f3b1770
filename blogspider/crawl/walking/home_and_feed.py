"""How a blog's home page and feeds have answered, and what follows from that."""

from typing import NamedTuple

from blogspider.crawl.pages.stored_page import Chain, StoredPage
from blogspider.extract import may_hold
from blogspider.model.problems import FetchFailed, Trouble
from blogspider.model.urls import url_key, within


def gives_a_feed(chain: Chain) -> bool:
    return bool(chain) and chain[-1].is_working and chain[-1].is_feed


def ever_gave_a_feed(chain: Chain) -> bool:
    return any(hop.is_feed and not hop.gone for hop in chain)


def trouble_with_feed(chain: Chain) -> Trouble | None:
    """Why new posts may be missing from it."""
    if not gives_a_feed(chain):
        failure = _failure_of(chain[-1]) or FetchFailed("not_a_feed")
    elif chain[-1].problem == "broken_off":
        failure = FetchFailed("broken_off")
    elif not chain[-1].leads().pages:
        failure = FetchFailed("empty_feed")
    else:
        return None
    return Trouble(f"The feed {chain[0].url}", failure)


class HomeAndFeed(NamedTuple):
    home: Chain  # Empty while the feed alone has been asked.
    feeds: list[Chain]  # Those that are followed.

    @property
    def feed(self) -> Chain:
        """The main one: the first that works, or else the one that should. Empty if the blog names none."""
        return self.feeds[0] if self.feeds else []

    @property
    def new_address(self) -> str | None:
        """Where the home page sends its readers for good, if that is out of the blog."""
        if not self.home:
            return None
        front = self.home[-1]
        target, is_temporary = front.target, front.location and not front.moved
        if target is None or is_temporary or within(url_key(target), front.blog):
            return None
        # Medium sends a writer on to a subdomain, and keeps the feed where it was.
        return None if gives_a_feed(self.feed) and may_hold(front.blog, url_key(target)) else target

    @property
    def false_move(self) -> Trouble | None:
        """For a new address that has not proved to be the blog's."""
        if self.new_address is None:
            return None
        where = f"to {self.new_address[:200]}, where the blog's posts are not"
        return Trouble("The home page", FetchFailed("redirects_away", where))

    @property
    def are_open(self) -> bool:
        return gives_a_feed(self.feed) or self.home_trouble is None

    @property
    def home_trouble(self) -> Trouble | None:
        if not self.home:
            return None
        first = self.home[0]
        # A home page that has always redirected, say to /en/, is in order. One that starts to is not.
        diverted = first.parsed and first.location and not first.moved
        failure = _failure_of(first if diverted else self.home[-1])
        return Trouble(f"The home page {first.url}", failure) if failure else None

    @property
    def feed_trouble(self) -> Trouble | None:
        return next(filter(None, map(trouble_with_feed, self.feeds)), None)

    @property
    def feeds_are_sound(self) -> bool:
        return bool(self.feed) and self.feed_trouble is None

    @property
    def breakdown(self) -> Trouble | None:
        """The trouble that keeps the blog from being followed as before, and so calls for backing off."""
        if gives_a_feed(self.feed):
            return None
        return self.home_trouble or (self.feed_trouble if ever_gave_a_feed(self.feed) else None)

    def sources(self, lists: list[StoredPage] | None) -> list[str]:
        """The keys to ask at a refresh: the feeds', and with `lists` also theirs and the home page's."""
        pages = [] if lists is None else [*self.home, *lists]
        pages += [hop for chain in self.feeds for hop in chain]
        return list(dict.fromkeys(page.key for page in pages if not page.moved or page.key == page.blog))


def _failure_of(stored: StoredPage) -> FetchFailed | None:
    if stored.is_working:
        return None
    if stored.location and not stored.failures:
        return FetchFailed("redirects_away", f"to {stored.location[:200]}")
    return stored.failure or FetchFailed("not_found", f"HTTP {stored.status}")
