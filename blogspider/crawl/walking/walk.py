"""The plans for one blog: a first pass of two or three requests, then everything else.

They do no I/O and read no clock, and take their results in a fixed order. So a turn that starts again
from the stored pages retraces the steps of the one before, and goes on where that stopped.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

from blogspider.crawl.pages.fetching import Fetcher
from blogspider.crawl.pages.stored_page import Chain, StoredPage
from blogspider.crawl.plans import Plan
from blogspider.crawl.walking.frontier import WAVE, Address, Frontier
from blogspider.crawl.walking.home_and_feed import HomeAndFeed, ever_gave_a_feed, gives_a_feed
from blogspider.extract import Leads, is_listing, sure_feeds, usual_feeds
from blogspider.model.answers import MAX_REDIRECTS
from blogspider.model.urls import host_of, site_of, url_key

FEEDS_TRIED = 6
SPARE_SAMPLES = 2  # Pages that may prove to be no posts.
MAX_SITEMAPS = 50
INDEX_PAGES = 2


class Walk:
    def __init__(self, fetcher: Fetcher, nested: Sequence[str], max_posts: int) -> None:
        self.frontier = Frontier(fetcher.pages.home, fetcher.pages.key, nested, max_posts)
        self.home_and_feed = HomeAndFeed([], [])
        self.sitemaps: list[StoredPage] = []
        self._fetcher = fetcher
        self._pages = fetcher.pages
        self._max_posts = max_posts
        self._front = Leads()

    def first_pass(self, known_feeds: Sequence[str]) -> Plan[None]:
        """The feed, with the home page only where needed."""
        yield from self._find_feed(known_feeds)
        if gives_a_feed(self.home_and_feed.feed):
            return
        yield from self._fetch_home()
        if not self.home_and_feed.new_address:
            # Reading a post costs less than guessing at a feed, unless the generator tells where that is.
            front = self.home_and_feed.home[-1].page()
            sure = (
                sure_feeds(self._pages.home, front.meta.generator) if front else usual_feeds(self._pages.home)
            )
            yield from self._find_feed(self._feeds_to_try(known_feeds, sure))

    def sample_posts(self, number: int, seeds: Sequence[str]) -> Plan[None]:
        """Of a blog with no feed: the links under a heading or beside a date first, then the deepest."""
        if gives_a_feed(self.home_and_feed.feed) or self.home_and_feed.new_address:
            return
        yield from self._fetcher.fetch((url_key(url), url) for url in seeds)
        wanted, tried = min(number, self._max_posts), {hop.key for hop in self.home_and_feed.home}
        promise: dict[tuple[str, str], tuple[bool, bool, int]] = {}
        fetched = self.home_and_feed.home[-1:] if self.home_and_feed.are_open else []
        for _ in range(number + SPARE_SAMPLES):
            for page in filter(None, (each.page() for each in fetched)):
                teased = {*page.outline.teasers.values(), *page.outline.listed_dates}
                for key, url in page.leads.pages.items():
                    if key not in tried and self.frontier.holds(key):
                        promise.setdefault(
                            (key, self.frontier.on_home_origin(url)),
                            (not is_listing(key), key in teased, key.count("/")),
                        )
            promise = {address: merit for address, merit in promise.items() if address[0] not in tried}
            if not promise or not wanted:
                return
            best = max(promise, key=promise.__getitem__)
            tried.add(best[0])
            fetched = yield from self._fetcher.fetch([best])
            wanted -= fetched[0].likely_post

    def enter(self, known_feeds: Sequence[str]) -> Plan[None]:
        yield from self._fetch_home()
        if not self.home_and_feed.new_address:
            yield from self._find_feed(self._feeds_to_try(known_feeds, usual_feeds(self._pages.home)))

    def read_feed_archive(self) -> Plan[None]:
        """Older pages of the feed, or the platform's API: many posts for each request."""
        feed = self.home_and_feed.feed[-1].leads() if gives_a_feed(self.home_and_feed.feed) else Leads()
        known = set(feed.pages)
        self.frontier.add_entries(feed)
        while len(known) < self._max_posts:
            for url in feed.older:
                chain = yield from self._fetcher.reach(url, lambda key: True, as_source=False)
                self.frontier.seen.update(hop.key for hop in chain)
                if chain[-1].is_feed and not known.issuperset((older := chain[-1].leads()).pages):
                    break
            else:
                return
            feed = older
            known.update(feed.pages)
            self.frontier.add_entries(feed)

    def open_links(self, seeds: Iterable[str]) -> None:
        self.frontier.seen.update(hop.key for hop in self.home_and_feed.home + self.home_and_feed.feed)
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
        waiting = deque(named if has_own else [home.rstrip("/") + "/sitemap.xml", *named])
        opened: set[str] = set()
        while waiting and len(opened) < MAX_SITEMAPS:
            if url_key(url := waiting.popleft()) in opened:
                continue
            opened.add(url_key(url))
            chain = yield from self._fetcher.reach(url, lambda key: site_of(key) in sites, is_sitemap=True)
            self.frontier.seen.update(hop.key for hop in chain if hop.kind != "html")
            if chain[-1].kind == "sitemap":
                leads = chain[-1].leads()
                self.sitemaps.append(chain[-1])
                self.frontier.add_mapped(leads.pages)
                waiting.extend(url for url in leads.sitemaps[:MAX_SITEMAPS] if site_of(url) in sites)

    def visit(self, wave: list[Address]) -> Plan[None]:
        fetched = yield from self._fetcher.fetch((address.key, address.url) for address in wave)
        for address, stored in zip(wave, fetched, strict=True):
            self._follow(address, stored)

    def revisit(self, is_wanted: Callable[[StoredPage], bool]) -> Plan[None]:
        """Stored pages that the links did not lead to. They may have been deleted, moved or announced."""
        pages, asked = self._pages, set[str]()
        while left := sorted(
            key for key, each in pages.stored.items() if key not in asked and is_wanted(each)
        ):
            asked.update(left)
            for start in range(0, len(left), WAVE):
                fetched = yield from self._fetcher.fetch(
                    (key, pages.stored[key].url) for key in left[start : start + WAVE]
                )
                for target in filter(None, (each.target for each in fetched if each.key != pages.key)):
                    if self.frontier.holds(url_key(target)):
                        yield from self._fetcher.reach(target, self.frontier.holds, as_source=False)

    def listed(self) -> set[str]:
        """The keys that the feed, the home page and the sitemaps name."""
        sources = [*self.home_and_feed.feed, *self.home_and_feed.home, *self.sitemaps]
        return {key for page in sources for key in page.leads().pages}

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

    def _fetch_home(self) -> Plan[None]:
        home = yield from self._fetcher.reach(self._pages.home, self.frontier.holds)
        self.home_and_feed, self._front = HomeAndFeed(home, self.home_and_feed.feed), home[-1].leads()

    def _feeds_to_try(self, known: Sequence[str], guesses: list[str]) -> list[str]:
        trouble = self.home_and_feed.home_trouble
        is_down = trouble and trouble.failure.may_pass and trouble.failure.reason != "bot_challenge"
        named = [*self._front.feeds, *known]
        return named or ([] if is_down else guesses)

    def _find_feed(self, urls: Sequence[str]) -> Plan[None]:
        tried: list[Chain] = []
        for url in list({url_key(url): url for url in urls}.values())[:FEEDS_TRIED]:
            tried.append((yield from self._fetcher.reach(url, lambda key: True)))
            if gives_a_feed(tried[-1]):
                break
        should_work = [
            *filter(gives_a_feed, tried),
            *filter(ever_gave_a_feed, tried),
            *tried[: len(self._front.feeds)],
        ]
        self.home_and_feed = HomeAndFeed(self.home_and_feed.home, next(iter(should_work), []))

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
