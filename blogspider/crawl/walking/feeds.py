"""Which of a blog's feeds to follow."""

from collections.abc import Sequence

from blogspider.crawl.pages.fetching import Fetcher
from blogspider.crawl.pages.stored_page import Chain
from blogspider.crawl.plans import Plan
from blogspider.crawl.walking.home_and_feed import ever_gave_a_feed, gives_a_feed, trouble_with_feed
from blogspider.extract.paths import is_comment_feed
from blogspider.extract.syndication.overlap import adds_posts, holds_comments
from blogspider.model.urls import url_key

FEEDS_TRIED = 6


class FeedFinder:
    def __init__(self, fetcher: Fetcher, given: Sequence[str]) -> None:
        """`given` has the feeds that were seeds."""
        self.read: list[Chain] = []  # Followed or not.
        self._fetcher = fetcher
        self._pages = fetcher.pages
        self._given = [url for url in given if not is_comment_feed(url)]

    def find(self, named: Sequence[str], fallbacks: Sequence[str], more: Sequence[str]) -> Plan[list[Chain]]:
        """The main feed, from those `named` by the home page or the `fallbacks`, and those worth adding."""
        if not (main := (yield from self._main_feed(named, fallbacks))):
            return []
        self.read, followed = [main], [main]
        for url in dict.fromkeys([*self._given, *more]):
            chain = yield from self._fetcher.reach(url, as_source=url in self._given)
            if ever_gave_a_feed(chain) and all(chain[-1].key != each[-1].key for each in self.read):
                self.read.append(chain)
                is_withdrawn = chain[-1].missing_since and named and url not in named
                if not is_withdrawn and self._is_worth_adding(chain, followed):
                    followed.append(chain)
        return followed

    def _main_feed(self, named: Sequence[str], fallbacks: Sequence[str]) -> Plan[Chain]:
        tried: list[Chain] = []
        for url in list({url_key(url): url for url in [*named, *fallbacks]}.values())[:FEEDS_TRIED]:
            tried.append((yield from self._fetcher.reach(url, is_guess=url not in (*named, *self._given))))
            if not trouble_with_feed(tried[-1]):
                return tried[-1]
        should_work = [*filter(gives_a_feed, tried), *filter(ever_gave_a_feed, tried), *tried[: len(named)]]
        return next(iter(should_work), [])

    def _is_worth_adding(self, chain: Chain, followed: list[Chain]) -> bool:
        if trouble_with_feed(chain) and chain[-1].key in self._pages.sources:
            return True  # It may be mended.
        feed, others = chain[-1].page(), [page for each in followed if (page := each[-1].page())]
        if not (feed and gives_a_feed(chain)) or holds_comments(feed, others):
            return False
        is_a_copy = any(feed.leads.pages.keys() == other.leads.pages.keys() for other in others)
        return (chain[0].url in self._given and not is_a_copy) or adds_posts(feed, others)
