"""One blog's pages, and the decision for each: trust what is stored, or fetch it again."""

import asyncio
from collections.abc import Awaitable, Callable, Collection

import msgspec
from msgspec.structs import replace

from blogspider.crawl import changes
from blogspider.crawl.reading import take_in
from blogspider.crawl.session import Session
from blogspider.crawl.stored import StoredPage
from blogspider.crawl.workers import PAGE_SECONDS, WorkerFailed
from blogspider.fetch.answers import GONE
from blogspider.fetch.failures import FetchFailed
from blogspider.model.clock import now_iso
from blogspider.model.records import Fetched
from blogspider.model.urls import origin_of, url_key

PAGES_AT_ONCE = 8
FAILURES_IN_A_ROW = 20  # Then the site is taken to be down, and is left alone.

Answers = dict[str, Fetched | FetchFailed]


class BlogPages:
    def __init__(
        self, session: Session, home: str, before_change: Callable[[], Awaitable[None]], answers: Answers
    ) -> None:
        """`answers` were fetched a moment ago, by key. `before_change` runs before a page is replaced."""
        self.home = home
        self.key = url_key(home)
        self.stored: dict[str, StoredPage] = {}
        self.visited: set[str] = set()
        self.failures: dict[str, FetchFailed] = {}
        self.sources: frozenset[str] = frozenset()  # The pages that tell of new and edited posts.
        self._session = session
        self._before_change = before_change
        self._answers = answers
        self._expected: set[str] = set()  # A feed can announce a post before its page is up.
        self._missing: dict[str, Fetched] = {}  # What came in place of pages that were there before.
        self._failures_in_a_row = 0
        self._places = asyncio.Semaphore(PAGES_AT_ONCE)

    async def load(self, former_home: str) -> None:
        """If the home is now spelled otherwise, as with https or without www, its pages are too."""
        self.stored = {
            document["key"]: msgspec.convert(document, StoredPage)
            for document in await self._session.pages_of(self.key)
        }
        before, now = origin_of(former_home) + "/", origin_of(self.home) + "/"
        for stored in self.stored.values():
            if before != now and stored.url.startswith(before):
                stored.url = now + stored.url.removeprefix(before)
                stored.etag = stored.last_modified = None

    async def visit(self, key: str, url: str, trust_since: str, *, entry: bool = False) -> StoredPage:
        """The page, fetched unless it was checked since `trust_since`. A failure keeps what was stored.

        An `entry` is the home page or the feed, whose loss is first of all the blog's problem.
        """
        old = self.stored.get(key) or StoredPage(blog=self.key, key=key, url=url, checked_at="")
        fresh = key in self.stored and old.checked_at >= trust_since and not old.due
        if key in self.visited or (fresh and not (entry and old.failures)):
            self.visited.add(key)
            return old
        self.visited.add(key)
        old = old if old.parsed else replace(old, url=url)
        async with self._places:
            try:
                new = await self._read(old, await self._fetch(old), entry)
                if framed := new.framed_address():
                    new = await self._read(new, await self._session.fetcher.get(framed), entry)
            except FetchFailed as failure:
                self.failures[key] = failure
                self._failures_in_a_row += failure.may_pass
                if key not in self._missing:
                    self._session.note_problem(old.url, failure.reason, failure.__cause__ or failure.detail)
                new = changes.after_failure(old, failure, now_iso())
        await self._keep(new)
        return new

    async def settle_missing(self, still_listed: Collection[str], *, site_is_gone: bool = False) -> None:
        """Decide on the pages that went missing, now that it is known how many did."""
        lost_posts = [key for key in self._missing if self.stored[key].likely_post]
        posts = sum(stored.likely_post for stored in self.stored.values())
        in_doubt = not site_is_gone and changes.looks_like_an_outage(lost_posts, posts, still_listed)
        for key, answer in self._missing.items():
            old = self.stored[key]
            if in_doubt and not changes.is_gone_for_good(old):
                self._session.note_problem(old.url, self.failures[key].reason)
                continue
            try:
                new = await self._replace(old, answer, hold_posts=False)
            except FetchFailed as failure:
                self._session.note_problem(old.url, failure.reason)
                continue
            if key in still_listed and answer.status == 404:  # It may be back at the next refresh.
                new = changes.after_failure(new, self.failures[key], now_iso())
            await self._keep(new)
        self._missing.clear()

    async def _fetch(self, old: StoredPage) -> Fetched:
        answer = self._answers.pop(old.key, None)
        if isinstance(answer, FetchFailed):
            raise answer
        if answer is None:
            if self._failures_in_a_row >= FAILURES_IN_A_ROW:
                raise FetchFailed("site_down")
            answer = await self._session.fetcher.get(old.url, old.validators())
        self._failures_in_a_row = 0
        return answer

    async def _read(self, old: StoredPage, answer: Fetched, entry: bool) -> StoredPage:
        same = changes.confirmed(old, answer)
        if answer.status in GONE and self._doubts_absence(old, answer, entry):
            if not same and not entry:
                self._missing[old.key] = answer
            raise FetchFailed("not_found", f"HTTP {answer.status}")
        if same:
            self._session.count("pages/not_found" if answer.status in GONE else "pages/unchanged")
            return same
        return await self._replace(old, answer, hold_posts=not entry)

    def _doubts_absence(self, old: StoredPage, answer: Fetched, entry: bool) -> bool:
        if old.status in (0, *GONE):
            return old.key in self._expected or bool(old.due and old.missing_since)
        if entry:  # The home page is kept whatever happens, since the blog's title comes from it.
            return old.key == self.key or not (answer.status == 410 or changes.is_gone_for_good(old))
        return answer.status == 404

    async def _replace(self, old: StoredPage, answer: Fetched, hold_posts: bool) -> StoredPage:
        session = self._session
        await self._before_change()
        try:
            new = await session.workers.call(
                PAGE_SECONDS, take_in, session.repository, self.home, answer, old, hold_posts
            )
        except WorkerFailed as error:
            raise FetchFailed("reader_crashed") from error
        if isinstance(new, str):
            if new == "no_longer_a_post":
                self._missing[old.key] = answer
            raise FetchFailed(new)
        if new.problem:
            session.note_problem(new.url, new.problem)
        session.count("pages/read")
        if new.key in self.sources and (before := old.page()) and (after := new.page()):
            doubted = changes.announced(before, after)
            if after.kind == "feed":
                self._expected |= doubted & after.leads.pages.keys()
            await self._mark_due(doubted)
        return new

    async def _mark_due(self, keys: set[str]) -> None:
        """Stored before the source's new ETag, so that a crawl that dies here misses nothing."""
        for key in (keys - self.visited) & self.stored.keys():
            await self._keep(replace(self.stored[key], due=True))
        await self._session.writer.flush()

    async def _keep(self, stored: StoredPage) -> None:
        self.stored[stored.key] = stored
        await self._session.writer.add(stored.action())
