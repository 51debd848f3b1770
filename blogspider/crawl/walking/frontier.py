"""Which of a blog's addresses to fetch next, and when to stop. No network and no clock.

Addresses go out in waves whose results are taken in a fixed order. So the same site gives the same
pages however the answers are timed, and an interrupted crawl can retrace its steps from storage.
"""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from blogspider.extract import Leads, is_listing, may_hold
from blogspider.model.urls import origin_of, within

WAVE = 64
FIRST_WAVE = 20  # Small, since a discovered site is given up if two of these show no post.
LISTING_WAVE = 16
BARREN_LISTINGS = 32  # After so many tag and date archives with no new address, the rest are skipped.
MAX_ADDRESSES = 100_000
PAGES_PER_POST = 3
REQUESTS_PER_POST = 10
SPARE_PAGES = 100
SITEMAP_SAMPLE = 32  # After so many dead addresses in a row, as many from all over the rest decide.


class Address(NamedTuple):
    key: str
    url: str
    via: tuple[str, ...] = ()  # The keys that redirected here.


class Frontier:
    def __init__(self, home: str, blog_key: str, nested: Sequence[str], max_posts: int) -> None:
        self.posts = self.pages = self.requests = self.pages_since_a_post = 0
        self.seen: set[str] = set()
        self._home = home
        self._origin = origin_of(home)
        self._bare_host = _bare_host(self._origin)
        self._blog_key = blog_key
        self._nested = nested
        self._max_posts = max_posts
        self._queue: deque[Address] = deque()
        self._mapped: dict[str, Address] = {}  # Named by a sitemap, and not yet by any link.
        self._listings: deque[Address] = deque()
        self._barren_listings = 0
        self._whole: deque[Address] = deque()  # The feed has their whole text, so they come last.
        self._from_sitemap: set[str] = set()
        self._dead_in_sitemap = 0
        self._is_sampling = self._is_finishing = False

    def holds(self, key: str) -> bool:
        return within(key, self._blog_key) and not any(within(key, other) for other in self._nested)

    def _may_hold(self, key: str) -> bool:
        """On some platforms, a feed or a redirect leads to posts outside the blog's own address."""
        return self.holds(key) if within(key, self._blog_key) else may_hold(self._home, key)

    def add_links(self, links: Mapping[str, str]) -> None:
        for key, url in links.items():
            if key not in self.seen:
                self.add(Address(key, self.on_home_origin(url)))

    def add_entries(self, feed: Leads) -> None:
        """An entry is a post, even if its address looks like a list's."""
        whole = set(feed.whole)
        for key, url in feed.pages.items():
            if self._may_hold(key) and key not in self.seen:
                self.seen.add(key)
                can_wait = key in whole and len(self._whole) < self._max_posts
                (self._whole if can_wait else self._queue).append(Address(key, self.on_home_origin(url)))
                self.posts += can_wait

    def add_mapped(self, entries: Mapping[str, str]) -> None:
        """A sitemap can be huge and out of date, so its entries must not hold up the links."""
        for key, url in entries.items():
            if is_listing(key):
                self.add_links({key: url})
            elif key not in self.seen and len(self._mapped) < MAX_ADDRESSES and self.holds(key):
                self._mapped.setdefault(key, Address(key, self.on_home_origin(url)))

    def add(self, address: Address) -> None:
        is_ours = self._may_hold(address.key) if address.via else self.holds(address.key)
        if address.key in self.seen or len(self.seen) >= MAX_ADDRESSES or not is_ours:
            return
        self.seen.add(address.key)
        self._mapped.pop(address.key, None)
        if is_listing(address.key):
            self._listings.append(address)
        else:
            self._queue.append(address)
            self._barren_listings = 0

    def note(self, key: str, *, answered: bool, likely_post: bool = False, leads_on: bool = False) -> None:
        """Count a fetched address. Call this before adding its links, or the page that it `leads_on` to."""
        self.requests += 1
        self.pages += answered
        self.posts += likely_post and not self._is_finishing
        self.pages_since_a_post = 0 if likely_post else self.pages_since_a_post + answered
        if key in self._from_sitemap:
            self._dead_in_sitemap = 0 if answered or leads_on else self._dead_in_sitemap + 1
            self._is_sampling &= not (answered or leads_on)
        if answered and is_listing(key):  # Some blogs put their posts at such addresses.
            self._barren_listings = 0 if likely_post else self._barren_listings + 1

    def next_wave(self) -> list[Address]:
        size = FIRST_WAVE if self.requests < 2 * FIRST_WAVE else WAVE
        wave = [] if self.exhausted_budget else self._new_addresses(size)
        self._is_finishing = not wave
        return wave or _take(self._whole, size)

    def _new_addresses(self, size: int) -> list[Address]:
        if self._is_sampling:
            self._mapped.clear()  # The sample was dead too.
        if not (self._queue or self._mapped):
            return _take(self._listings, LISTING_WAVE) if self._barren_listings < BARREN_LISTINGS else []
        if self._dead_in_sitemap >= SITEMAP_SAMPLE and len(self._mapped) > SITEMAP_SAMPLE:
            self._is_sampling, self._dead_in_sitemap = True, 0
            keys = list(self._mapped)
            return self._take_mapped(keys[n * len(keys) // SITEMAP_SAMPLE] for n in range(SITEMAP_SAMPLE))
        room = min(size, self._max_posts - self.posts)
        linked = _take(self._queue, room - min(room // 2, len(self._mapped)))
        return linked + self._take_mapped(list(islice(self._mapped, room - len(linked))))

    def _take_mapped(self, keys: Iterable[str]) -> list[Address]:
        taken = [self._mapped.pop(key) for key in keys]
        self._from_sitemap = {address.key for address in taken}
        self.seen |= self._from_sitemap
        return taken

    @property
    def waiting(self) -> int:
        """About how many addresses are known and still to be fetched."""
        room = max(0, self._max_posts - self.posts)
        return min(len(self._queue) + len(self._mapped), room) + len(self._whole)

    @property
    def exhausted_budget(self) -> str | None:
        """The budget that keeps waiting addresses from being fetched."""
        if not (self._queue or self._mapped or self._listings):
            return None
        if self.posts >= self._max_posts:
            return "posts"
        too_many_pages = self.pages >= PAGES_PER_POST * self._max_posts + SPARE_PAGES
        too_many_requests = self.requests >= REQUESTS_PER_POST * self._max_posts + SPARE_PAGES
        return "pages" if too_many_pages or too_many_requests else None

    def on_home_origin(self, url: str) -> str:
        """Old posts link to http:// and www spellings, which would each cost a redirect."""
        if url.startswith(self._origin + "/"):
            return url
        scheme, _, host, *path = url.split("/", 3)
        same_host = _bare_host(f"{scheme}//{host}") == self._bare_host
        return "/".join([self._origin, *path]) if same_host else url


def _bare_host(origin: str) -> str:
    return origin.partition("//")[2].lower().removeprefix("www.")


def _take(queue: deque[Address], count: int) -> list[Address]:
    return [queue.popleft() for _ in range(min(count, len(queue)))]
