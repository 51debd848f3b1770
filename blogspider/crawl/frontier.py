"""Which of a blog's addresses to fetch next, and when to stop. No network and no clock.

Addresses go out in waves whose results are taken in a fixed order. So the same site gives the same
pages however the answers are timed, and an interrupted crawl can retrace its steps from storage.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from blogspider.extract import is_listing
from blogspider.model.urls import origin_of, within

WAVE = 64
LISTING_WAVE = 16
BARREN_LISTINGS = 32  # Tag and date archives mostly repeat known posts, so this many without a new one do.
MAX_ADDRESSES = 100_000
PAGES_PER_POST = 3
REQUESTS_PER_POST = 10
SPARE_PAGES = 100


class Step(NamedTuple):
    key: str
    url: str
    via: tuple[str, ...] = ()  # The keys that redirected here.


class Frontier:
    def __init__(self, home: str, blog_key: str, nested: Sequence[str], max_posts: int) -> None:
        self.posts = self.pages = self.requests = 0
        self.seen: set[str] = set()
        self._origin = origin_of(home)
        self._bare_host = _bare_host(self._origin)
        self._blog_key = blog_key
        self._nested = nested
        self._max_posts = max_posts
        self._queue: deque[Step] = deque()
        self._mapped: dict[str, Step] = {}  # Named by a sitemap, and not yet by any link.
        self._listings: deque[Step] = deque()
        self._barren_listings = 0

    def holds(self, key: str) -> bool:
        return within(key, self._blog_key) and not any(within(key, other) for other in self._nested)

    def add_links(self, links: Mapping[str, str]) -> None:
        for key, url in links.items():
            if key not in self.seen:
                self.add(Step(key, self._on_home_origin(url)))

    def add_mapped(self, entries: Mapping[str, str]) -> None:
        """A sitemap can be huge and out of date, so its entries must not hold up the links."""
        for key, url in entries.items():
            if is_listing(key):
                self.add_links({key: url})
            elif key not in self.seen and len(self._mapped) < MAX_ADDRESSES and self.holds(key):
                self._mapped.setdefault(key, Step(key, self._on_home_origin(url)))

    def add(self, step: Step) -> None:
        if step.key in self.seen or len(self.seen) >= MAX_ADDRESSES or not self.holds(step.key):
            return
        self.seen.add(step.key)
        self._mapped.pop(step.key, None)
        if is_listing(step.key):
            self._listings.append(step)
        else:
            self._queue.append(step)
            self._barren_listings = 0

    def note(self, key: str, *, answered: bool, likely_post: bool = False) -> None:
        """Count a fetched address. Call this before adding its links."""
        self.requests += 1
        self.pages += answered
        self.posts += likely_post
        if answered and is_listing(key):  # Some blogs put their posts at such addresses.
            self._barren_listings = 0 if likely_post else self._barren_listings + 1

    def next_wave(self, size: int = WAVE) -> list[Step]:
        if self.exhausted_budget:
            return []
        if self._queue or self._mapped:
            room = min(size, self._max_posts - self.posts)
            linked = _take(self._queue, room - min(room // 2, len(self._mapped)))
            mapped = [self._mapped.pop(key) for key in list(islice(self._mapped, room - len(linked)))]
            self.seen.update(step.key for step in mapped)
            return linked + mapped
        return _take(self._listings, LISTING_WAVE) if self._barren_listings < BARREN_LISTINGS else []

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

    def _on_home_origin(self, url: str) -> str:
        """Old posts link to http:// and www spellings, which would each cost a redirect."""
        if url.startswith(self._origin + "/"):
            return url
        scheme, _, host, *path = url.split("/", 3)
        same_host = _bare_host(f"{scheme}//{host}") == self._bare_host
        return "/".join([self._origin, *path]) if same_host else url


def _bare_host(origin: str) -> str:
    return origin.partition("//")[2].lower().removeprefix("www.")


def _take(queue: deque[Step], count: int) -> list[Step]:
    return [queue.popleft() for _ in range(min(count, len(queue)))]
