"""The walk through one blog: its home page, feed and sitemaps, then the links."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable

from blogspider.crawl.entrances import Chain, Entrances, ever_gave_a_feed, gives_a_feed
from blogspider.crawl.frontier import WAVE, Frontier, Step
from blogspider.crawl.pages import BlogPages
from blogspider.crawl.reading import count_posts
from blogspider.crawl.session import Session
from blogspider.crawl.stored import StoredPage
from blogspider.crawl.workers import BLOG_SECONDS
from blogspider.extract import Leads, is_listing, usual_feeds
from blogspider.fetch.answers import MAX_REDIRECTS
from blogspider.model.urls import site_of, url_key

FEEDS_TRIED = 6
MAX_SITEMAPS = 50
INDEX_PAGES = 2
BARREN_PAGES = 300  # So many pages in a row without a post are a calendar, a catalogue or a trap.
TRIAL_PAGES = 40  # A discovered site has to show a post within these.


class Walk:
    def __init__(self, session: Session, pages: BlogPages, entries_since: str, pages_since: str) -> None:
        """Stored entry points (home, feed, sources) and other pages are trusted from these times on."""
        self.stopped_by: str | None = None
        self._session = session
        self._pages = pages
        self._entries_since = entries_since
        self._pages_since = pages_since
        self._nested = session.claims.nested_in(pages.key)
        self._frontier = Frontier(pages.home, pages.key, self._nested, session.limits.max_posts)
        self._front = Leads()
        self._sitemaps: list[StoredPage] = []
        self._confirmed_posts = 0

    async def enter(self, known_feeds: Iterable[str | None]) -> Entrances:
        pages = self._pages
        home = await self._trace(pages.home, self._frontier.holds)
        entrances = Entrances(home, [], pages.failures)
        if entrances.new_address:
            return entrances
        if page := home[-1].page():
            self._front = page.leads
        named = [*self._front.feeds, *filter(None, known_feeds)]
        is_down = entrances.home_trouble and entrances.home_trouble.failure.may_pass
        guesses = [] if named or is_down else usual_feeds(pages.home)
        tried: list[Chain] = []
        for url in list({url_key(url): url for url in named + guesses}.values())[:FEEDS_TRIED]:
            tried.append(await self._trace(url, lambda key: True))
            if gives_a_feed(tried[-1]):
                return Entrances(home, tried[-1], pages.failures)
        should_work = [*filter(ever_gave_a_feed, tried), *tried[: len(self._front.feeds)]]
        return Entrances(home, should_work[0] if should_work else [], pages.failures)

    async def run(
        self,
        entrances: Entrances,
        seed: str | None,
        *,
        on_trial: bool,
        after_wave: Callable[[], Awaitable[None]],
    ) -> None:
        frontier = self._frontier
        frontier.seen.update(self._pages.visited)
        if seed:
            frontier.add(Step(url_key(seed), seed))
        for stored in entrances.feed[-1:] + entrances.home[-1:]:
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
        """Pages that nothing links to any more may still have been deleted, or moved."""
        pages = self._pages

        async def revisit(stored: StoredPage) -> None:
            target = (await pages.visit(stored.key, stored.url, self._pages_since)).target
            if target and self._frontier.holds(url_key(target)):
                await self._trace(target, self._frontier.holds, entry=False)

        left = [
            s for key, s in sorted(pages.stored.items()) if key not in pages.visited and (s.parsed or s.due)
        ]
        for start in range(0, len(left), WAVE):
            await asyncio.gather(*map(revisit, left[start : start + WAVE]))

    def lists(self) -> list[StoredPage]:
        """The sitemaps, and the pages behind the home page that add the most posts to it, like /archive/."""
        stored = self._pages.stored

        def posts_added(index: StoredPage) -> int:
            page = index.page()
            keys = page.leads.pages.keys() - self._front.pages.keys() if page else ()
            return sum(key in stored and stored[key].likely_post for key in keys)

        near = (stored[key] for key in self._front.pages if key in stored and not is_listing(key))
        scored = [(posts_added(index), index) for index in near if not index.likely_post]
        best = sorted(scored, key=lambda pair: -pair[0])[:INDEX_PAGES]
        return self._sitemaps + [index for added, index in best if added]

    async def _passes_trial(self) -> bool:
        while self._frontier.requests < TRIAL_PAGES and (wave := self._frontier.next_wave(TRIAL_PAGES // 2)):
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
        pages = self._pages
        since = {True: self._entries_since, False: self._pages_since}
        results = await asyncio.gather(
            *(pages.visit(s.key, s.url, since[s.key in pages.sources]) for s in wave)
        )
        for step, stored in zip(wave, results, strict=True):
            self._follow(step, stored)

    def _follow(self, step: Step, stored: StoredPage) -> None:
        self._frontier.note(step.key, answered=stored.parsed is not None, likely_post=stored.likely_post)
        if target := stored.target:
            key, via = url_key(target), (*step.via, step.key)
            if key in step.via or len(via) >= MAX_REDIRECTS:
                self._session.note_problem(stored.url, "redirect_loop")
            else:
                self._frontier.add(Step(key, target, via))
        if page := stored.page():
            self._frontier.add_links(page.leads.pages)

    async def _open_sitemaps(self) -> None:
        home, site = self._pages.home, site_of(self._pages.home)
        named = await self._session.fetcher.sitemaps(home) + self._front.sitemaps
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
                self._sitemaps.append(chain[-1])
                self._frontier.add_mapped(page.leads.pages)
                waiting.extend(url for url in page.leads.sitemaps[:MAX_SITEMAPS] if site_of(url) == site)

    async def _trace(self, url: str, may_enter: Callable[[str], bool], entry: bool = True) -> Chain:
        """Visit one address and follow its redirects."""
        since = self._entries_since if entry else self._pages_since
        chain: Chain = []
        while True:
            chain.append(await self._pages.visit(url_key(url), url, since, entry=entry))
            target = chain[-1].target
            if target is None or not may_enter(url_key(target)) or url_key(target) == chain[-1].key:
                return chain
            if len(chain) == MAX_REDIRECTS:
                self._session.note_problem(url, "redirect_loop")
                return chain
            url = target
