"""The walk through one blog: its home page, feed and sitemaps, then the links."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable

from blogspider.core.urls import site_of, url_key
from blogspider.crawl.frontier import WAVE, Frontier, Step
from blogspider.crawl.locate import Location
from blogspider.crawl.pages import BlogPages
from blogspider.crawl.reading import count_posts
from blogspider.crawl.session import Session
from blogspider.crawl.stored import MAX_REDIRECTS, StoredPage
from blogspider.crawl.workers import BLOG_SECONDS
from blogspider.extract import Page, usual_feeds

FEEDS_TRIED = 6
MAX_SITEMAPS = 50
BARREN_PAGES = 300  # So many pages in a row without a post are a calendar, a catalogue or a trap.
TRIAL_PAGES = 40  # A discovered site has to show a post within these.


class Walk:
    def __init__(self, session: Session, pages: BlogPages, entries_since: str, pages_since: str) -> None:
        """Stored entry points (home, feed, sitemaps) and other pages are trusted from these times on."""
        self.front: list[StoredPage] = []  # The home page's redirect chain.
        self.feed: list[StoredPage] = []  # The feed's: the first that works, or else the first that is named.
        self.sitemaps: list[StoredPage] = []
        self.stopped_by: str | None = None
        self._session = session
        self._pages = pages
        self._entries_since = entries_since
        self._pages_since = pages_since
        self._nested = session.nested_in(pages.key)
        self._frontier = Frontier(pages.home, pages.key, self._nested, session.limits.max_posts)
        self._confirmed_posts = 0

    async def open_home(self) -> None:
        self.front = await self._trace(self._pages.home, self._frontier.holds)

    async def open_feed(self, known: Iterable[str | None]) -> None:
        front = self._front_page()
        named = [*(front.leads.feeds if front else []), *filter(None, known)]
        guesses = [] if named else usual_feeds(self._pages.home)
        for url in list({url_key(url): url for url in named + guesses}.values())[:FEEDS_TRIED]:
            chain = await self._trace(url, lambda key: True)
            if chain[-1].is_feed() and chain[-1].is_working():
                self.feed = chain
                return
            if named and (not self.feed or chain[-1].is_feed()):
                self.feed = chain

    async def run(
        self, start: Location, *, on_trial: bool, after_wave: Callable[[], Awaitable[None]]
    ) -> None:
        frontier = self._frontier
        frontier.seen.update(self._pages.visited)
        if start.page:
            frontier.add(Step(url_key(start.page), start.page))
        for stored in self.feed[-1:] + self.front[-1:]:
            self._follow(Step(stored.key, stored.url), stored)
        if on_trial and not await self._passes_trial():
            return
        await self._open_sitemaps()
        barren_from, posts = frontier.pages, frontier.posts
        deadline = time.monotonic() + self._session.limits.max_hours * 3600
        while wave := frontier.next_wave():
            if time.monotonic() > deadline:
                self.stopped_by = "time"
                return
            await self._visit(wave)
            await after_wave()
            if frontier.posts > posts:
                barren_from, posts = frontier.pages, frontier.posts
            elif frontier.pages - barren_from >= BARREN_PAGES:
                if not await self._has_new_posts():
                    self.stopped_by = "barren"
                    break
                barren_from = frontier.pages
        self.stopped_by = self.stopped_by or frontier.exhausted_budget
        await self.revisit_unreached()

    async def revisit_unreached(self) -> None:
        """Pages that nothing links to any more still have to be checked for deletion."""
        pages = self._pages
        left = [
            s for key, s in sorted(pages.stored.items()) if key not in pages.visited and (s.parsed or s.due)
        ]
        for start in range(0, len(left), WAVE):
            await asyncio.gather(
                *(pages.visit(s.key, s.url, self._pages_since) for s in left[start : start + WAVE])
            )

    async def _passes_trial(self) -> bool:
        while self._frontier.requests < TRIAL_PAGES:
            if not (wave := self._frontier.next_wave(TRIAL_PAGES // 2)):
                break
            await self._visit(wave)
        return await self._has_new_posts()

    async def _has_new_posts(self) -> bool:
        """Ask the extractor, which sees more in all of the pages together than in each alone."""
        pages = self._pages
        visited = [pages.stored[key] for key in pages.visited]
        count = await self._session.workers.call(BLOG_SECONDS, count_posts, pages.home, visited, self._nested)
        grown, self._confirmed_posts = count > self._confirmed_posts, count
        self._frontier.posts = max(self._frontier.posts, count)
        return grown

    async def _visit(self, wave: list[Step]) -> None:
        results = await asyncio.gather(*(self._pages.visit(s.key, s.url, self._pages_since) for s in wave))
        for step, stored in zip(wave, results, strict=True):
            self._follow(step, stored)

    def _follow(self, step: Step, stored: StoredPage) -> None:
        page = stored.page()
        self._frontier.note(
            step.key, answered=page is not None, likely_post=bool(page and page.leads.likely_post)
        )
        if target := stored.location or stored.forwards_to:
            key, via = url_key(target), (*step.via, step.key)
            if key in step.via or len(via) >= MAX_REDIRECTS:
                self._session.note_problem(stored.url, "redirect_loop")
            else:
                self._frontier.add(Step(key, target, via))
        if page:
            self._frontier.add_links(page.leads.pages)

    async def _open_sitemaps(self) -> None:
        home, front = self._pages.home, self._front_page()
        named = await self._session.fetcher.sitemaps(home) + (front.leads.sitemaps if front else [])
        site = site_of(home)
        ours = [url for url in named if url.startswith(("http://", "https://")) and site_of(url) == site]
        has_own = any(self._frontier.holds(url_key(url)) for url in ours)
        waiting = deque(ours if has_own else [home.rstrip("/") + "/sitemap.xml", *ours])
        for _ in range(MAX_SITEMAPS):
            while waiting and url_key(waiting[0]) in self._pages.visited:
                waiting.popleft()
            if not waiting:
                return
            chain = await self._trace(waiting.popleft(), lambda key: site_of(key) == site)
            self._frontier.seen.update(stored.key for stored in chain)
            if (page := chain[-1].page()) and page.kind == "sitemap":
                self.sitemaps.append(chain[-1])
                self._frontier.add_links(page.leads.pages)
                waiting.extend(url for url in page.leads.sitemaps[:MAX_SITEMAPS] if site_of(url) == site)

    async def _trace(self, url: str, may_enter: Callable[[str], bool]) -> list[StoredPage]:
        """Visit an entry point and follow its redirects."""
        chain: list[StoredPage] = []
        while True:
            chain.append(await self._pages.visit(url_key(url), url, self._entries_since, entry=True))
            target = chain[-1].location or chain[-1].forwards_to
            if target is None or not may_enter(url_key(target)) or url_key(target) == chain[-1].key:
                return chain
            if len(chain) == MAX_REDIRECTS:
                self._session.note_problem(url, "redirect_loop")
                return chain
            url = target

    def _front_page(self) -> Page | None:
        return self.front[-1].page()
