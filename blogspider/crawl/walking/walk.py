"""The plans for one blog: a first pass of two or three requests, then everything else.

They do no I/O and read no clock, and take their results in a fixed order. So a turn that starts again
from the stored pages retraces the steps of the one before, and goes on where that stopped.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from blogspider.crawl.pages.fetching import Fetcher
from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.crawl.plans import Plan
from blogspider.crawl.walking.feeds import FeedFinder
from blogspider.crawl.walking.frontier import Address, Frontier
from blogspider.crawl.walking.home_and_feed import HomeAndFeed, gives_a_feed
from blogspider.extract import Leads, Page, is_feed_of, is_listing, sure_feeds, usual_feeds
from blogspider.extract.paths import is_standing_page, names_a_list
from blogspider.model.answers import MAX_REDIRECTS
from blogspider.model.problems import WALLS
from blogspider.model.urls import host_of, site_of, url_key

SPARE_SAMPLES = 2  # Pages that may prove to be no posts.
MAX_SITEMAPS = 50
INDEX_PAGES = 2
UNLISTED_POSTS = 20


class Walk:
    def __init__(
        self, fetcher: Fetcher, nested: Sequence[str], max_posts: int, given_feeds: Sequence[str]
    ) -> None:
        self.frontier = Frontier(fetcher.pages.home, fetcher.pages.key, nested, max_posts)
        self.home_and_feed = HomeAndFeed([], [])
        self.sitemaps: list[StoredPage] = []
        self._fetcher = fetcher
        self._pages = fetcher.pages
        self._max_posts = max_posts
        self._finder = FeedFinder(fetcher, given_feeds)
        self._followed = [page.url for page in self._pages.source_feeds()]
        self._front = Leads()

    def first_pass(self, known_feeds: Sequence[str]) -> Plan[None]:
        """The feeds, with the home page only where they fail."""
        self.home_and_feed = HomeAndFeed([], (yield from self._finder.find([], known_feeds, self._followed)))
        if not self.home_and_feed.feeds_are_sound:
            yield from self.enter(known_feeds, thorough=False)

    def enter(self, known_feeds: Sequence[str], *, thorough: bool = True) -> Plan[None]:
        """The home page and its feeds. Unless `thorough`, only one that is sure to exist is asked for."""
        url = self._pages.home
        home = yield from self._fetcher.reach(url, self.frontier.holds)
        self.home_and_feed, front = self.home_and_feed._replace(home=home), home[-1].page()
        self._front = front.leads if front else Leads()
        if self.home_and_feed.new_address:
            return
        trouble = self.home_and_feed.home_trouble
        is_down = trouble and trouble.failure.may_pass and trouble.failure.reason not in WALLS
        guesses = sure_feeds(url, front.meta.generator) if front and not thorough else usual_feeds(url)
        named = self._front.feeds
        fallbacks = known_feeds if named or known_feeds or is_down else guesses
        more = [feed for feed in named if is_feed_of(feed, url)] if thorough and front else self._followed
        self.home_and_feed = HomeAndFeed(home, (yield from self._finder.find(named, fallbacks, more)))

    def sample_posts(self, number: int, seeds: Sequence[str]) -> Plan[None]:
        """Of a blog with no feed: the links under a heading or beside a date first, then the deepest."""
        if (gives_a_feed(self.home_and_feed.feed) and self._pages.entries) or self.home_and_feed.new_address:
            return
        yield from self._fetcher.fetch(seeds)
        wanted, seen = min(number, self._max_posts), {hop.key for hop in self.home_and_feed.home}
        merits: dict[str, tuple[bool, bool, int]] = {}  # By address.
        fetched = self.home_and_feed.home[-1:] if self.home_and_feed.are_open else []
        for _ in range(number + SPARE_SAMPLES):
            for page in filter(None, (each.page() for each in fetched)):
                teased = _teased(page)
                for key, url in page.leads.pages.items():
                    if key not in seen and self.frontier.holds(key):
                        seen.add(key)
                        merits[url] = (not is_listing(key), key in teased, key.count("/"))
            if not merits or not wanted:
                return
            del merits[best := max(merits, key=merits.__getitem__)]
            fetched = yield from self._fetcher.fetch([self.frontier.on_home_origin(best)])
            wanted -= fetched[0].likely_post

    def read_unlisted_posts(self) -> Plan[None]:
        """The home page's links that look like the feed's entries. Beside a sound feed, only those above."""
        front = self.home_and_feed.home[-1].page() if self.home_and_feed.home else None
        if front is None:
            return
        entries, home, teased = self._pages.entries, self._pages.key, _teased(front)
        links: Iterable[str] = front.leads.pages
        if not teased.isdisjoint(entries):  # That is how this page shows posts, so the rest are its menus.
            links = filter(teased.__contains__, links)
        if self.home_and_feed.feeds_are_sound:
            links = takewhile(lambda key: key not in entries, links)
        depths = {key.count("/") for key in entries}
        keys = [k for k in links if k not in entries and k.count("/") in depths and self.frontier.holds(k)]
        keys = [key for key in keys if not (names_a_list(key) or is_standing_page(key.removeprefix(home)))]
        yield from self._fetcher.fetch(self._front.pages[key] for key in keys[:UNLISTED_POSTS])

    def read_feed_archives(self) -> Plan[None]:
        """Older pages of each feed, or the platform's API: many posts for each request."""
        known: set[str] = set()
        for chain in filter(gives_a_feed, self._finder.read):
            feed: Leads | None = chain[-1].leads()
            while feed is not None:
                known.update(feed.pages)
                self.frontier.add_entries(feed)
                feed = (yield from self._older_batch(feed, known)) if len(known) < self._max_posts else None

    def open_links(self, seeds: Iterable[str]) -> None:
        for chain in (self.home_and_feed.home, *self._finder.read):
            self.frontier.seen.update(hop.key for hop in chain)
        for url in seeds:
            self.frontier.add(Address(url_key(url), url))
        for stored in self.home_and_feed.home[-1:]:
            self._follow(Address(stored.key, stored.url), stored)

    def open_sitemaps(self, in_robots_txt: Sequence[str]) -> Plan[None]:
        """robots.txt speaks for its host, so a sitemap that it names may lie anywhere."""
        home, site = self._pages.home, site_of(self._pages.home)
        is_whole_host = site == host_of(home)
        named = [url for url in in_robots_txt if url.startswith(("http://", "https://"))]
        named = [url for url in named if is_whole_host or site_of(url) == site]
        named += [url for url in self._front.sitemaps if site_of(url) == site]
        sites = {site, *map(site_of, named)}
        has_own = any(self.frontier.holds(url_key(url)) for url in named)
        guesses = [] if has_own else [home.rstrip("/") + "/sitemap.xml"]
        waiting = deque([*guesses, *named])
        opened: set[str] = set()
        while waiting and len(opened) < MAX_SITEMAPS:
            if url_key(url := waiting.popleft()) in opened:
                continue
            opened.add(url_key(url))
            chain = yield from self._fetcher.reach(
                url, lambda key: site_of(key) in sites, is_sitemap=True, is_guess=url in guesses
            )
            self.frontier.seen.update(hop.key for hop in chain if hop.kind != "html")
            if chain[-1].kind == "sitemap":
                leads = chain[-1].leads()
                self.sitemaps.append(chain[-1])
                self.frontier.add_mapped(leads.pages)
                waiting.extend(url for url in leads.sitemaps[:MAX_SITEMAPS] if site_of(url) in sites)

    def visit(self, wave: list[Address]) -> Plan[None]:
        yield from self._fetcher.fetch(address.url for address in wave)
        for address in wave:
            self._follow(address, self._pages.get(address.key, address.url))

    def revisit(self, is_wanted: Callable[[StoredPage], bool]) -> Plan[None]:
        """Stored pages that the links did not lead to. They may have been deleted, moved or announced."""
        stored, asked = self._pages.stored, set[str]()
        while left := sorted(key for key, each in stored.items() if key not in asked and is_wanted(each)):
            asked.update(left)
            for page in (yield from self._fetcher.fetch(stored[key].url for key in left)):
                if page.target and page.key != page.blog and self.frontier.holds(url_key(page.target)):
                    yield from self._fetcher.reach(page.target, self.frontier.holds, as_source=False)

    def listed(self) -> set[str]:
        """The keys that the feeds, the home page and the sitemaps name."""
        feeds = (chain[-1] for chain in self.home_and_feed.feeds)
        return {
            key for page in (*feeds, *self.home_and_feed.home, *self.sitemaps) for key in page.leads().pages
        }

    def lists(self) -> list[StoredPage]:
        """The sitemaps, and the pages behind the home page that add the most posts to it, like /archive/."""
        stored = self._pages.stored

        def posts_added(index: StoredPage) -> int:
            keys = index.leads().pages.keys() - self._front.pages.keys()
            return sum(key in stored and stored[key].likely_post for key in keys)

        near = (stored[key] for key in self._front.pages if key in stored and not is_listing(key))
        scored = [(posts_added(index), index) for index in near if not index.likely_post]
        best = sorted(scored, key=lambda pair: -pair[0])[:INDEX_PAGES]
        return self.sitemaps + [index for added, index in best if added]

    def _older_batch(self, feed: Leads, known: set[str]) -> Plan[Leads | None]:
        for url in feed.older:
            chain = yield from self._fetcher.reach(url, as_source=False, is_guess=True)
            self.frontier.seen.update(hop.key for hop in chain)
            if chain[-1].is_feed and not known.issuperset((older := chain[-1].leads()).pages):
                return older
        return None

    def _follow(self, address: Address, stored: StoredPage) -> None:
        onward = url_key(stored.target) if stored.target else address.key
        leads_on = self.frontier.holds(onward) and onward not in self.frontier.seen
        self.frontier.note(
            address.key, answered=stored.parsed is not None, likely_post=stored.likely_post, leads_on=leads_on
        )
        if target := stored.target:
            key, via = url_key(target), (*address.via, address.key)
            if key in address.via or len(via) >= MAX_REDIRECTS:
                self._fetcher.turn.note_problem(stored.url, "redirect_loop")
            else:
                self.frontier.add(Address(key, target, via))
        if stored.parsed:
            self.frontier.add_links(stored.leads().pages)


def _teased(page: Page) -> set[str]:
    """The keys of its links that are headings, or stand beside a date."""
    return {*page.outline.teasers.values(), *page.outline.listed_dates}
