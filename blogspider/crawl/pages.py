"""One blog's pages, and the decision for each: trust what is stored, or fetch it again."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from datetime import timedelta

import msgspec
from msgspec.structs import replace

from blogspider.core.clock import now_iso, parse_iso
from blogspider.core.records import Fetched
from blogspider.core.urls import url_key
from blogspider.crawl.reading import take_in
from blogspider.crawl.session import Session
from blogspider.crawl.stored import StoredPage, digest_of
from blogspider.crawl.workers import PAGE_SECONDS, WorkerFailed
from blogspider.fetch.answers import GONE, PERMANENT_REDIRECTS, redirect_target
from blogspider.fetch.failures import FetchFailed

PAGES_AT_ONCE = 8
FAILURES_IN_A_ROW = 20  # Then the site is taken to be down, and is left alone.
RETRIES_BY_REFRESH = 5  # After that, a failing page waits for the monthly full check.
MASS_LOSS = 2 / 3
MISSING_FOR_GOOD = timedelta(days=14)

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
        self._missing: list[Fetched] = []
        self._failures_in_a_row = 0
        self._places = asyncio.Semaphore(PAGES_AT_ONCE)

    async def load(self) -> None:
        documents = await self._session.scan("pages", {"term": {"blog": self.key}})
        self.stored = {document["key"]: msgspec.convert(document, StoredPage) for document in documents}

    async def visit(self, key: str, url: str, trust_since: str, *, entry: bool = False) -> StoredPage:
        """The page, fetched unless it was checked since `trust_since`. A failure keeps what was stored.

        An `entry` is the home page or the feed, whose loss is the blog's problem and never a deletion.
        """
        old = self.stored.get(key)
        repeated = key in self.visited
        self.visited.add(key)
        if old and (
            repeated or (old.checked_at >= trust_since and not old.due and not (entry and old.problem))
        ):
            return old
        if old is None or not old.parsed:
            blank = StoredPage(blog=self.key, key=key, url=url, checked_at="")
            old = replace(old, url=url) if old else blank
        async with self._places:
            try:
                new = await self._read(old, await self._fetch(old), entry)
                if framed := _framed_address(new):
                    new = await self._read(new, await self._session.fetcher.get(framed), entry)
            except FetchFailed as failure:
                new = self._after_failure(old, failure)
        await self._keep(new)
        return new

    async def settle_missing(self, doubt_mass_loss: bool = True) -> None:
        """Decide on the pages that now answer 404. When most do at once, the site is probably just broken."""
        held = sum(stored.parsed is not None for stored in self.stored.values())
        in_doubt = len(self._missing) >= 5 and len(self._missing) > MASS_LOSS * held
        for answer in self._missing:
            old = self.stored[url_key(answer.url)]
            if not (in_doubt and doubt_mass_loss) or is_gone_for_good(old):
                await self._keep(await self._replace(old, answer))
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
        checked = replace(
            old, checked_at=answer.fetched_at, problem=None, failures=0, missing_since=None, due=False
        )
        if is_unchanged(old, answer) and answer.status not in GONE:
            self._session.count("pages/unchanged")
            return replace(
                checked,
                etag=answer.headers.get("etag", old.etag),
                last_modified=answer.headers.get("last-modified", old.last_modified),
                location=redirect_target(answer),
            )
        if answer.status in GONE:
            if not old.status or old.status in GONE:
                if old.key in self._expected or (old.due and old.missing_since):
                    raise FetchFailed("not_found", f"HTTP {answer.status}")
                self._session.count("pages/not_found")
                return replace(checked, status=answer.status)
            if entry or answer.status == 404:
                if not entry:
                    self._missing.append(answer)
                raise FetchFailed("not_found", f"HTTP {answer.status}")
        elif old.parsed and (target := redirect_target(answer)):
            leaves_home = old.key == self.key  # Whether the blog has moved is not decided here.
            if leaves_home or answer.status not in PERMANENT_REDIRECTS:
                return replace(checked, location=target, moved=answer.status in PERMANENT_REDIRECTS)
        return await self._replace(old, answer)

    async def _replace(self, old: StoredPage, answer: Fetched) -> StoredPage:
        session = self._session
        await self._before_change()
        try:
            new = await session.workers.call(
                PAGE_SECONDS, take_in, session.repository, self.home, answer, old
            )
        except WorkerFailed as error:
            raise FetchFailed("reader_crashed") from error
        if isinstance(new, str):
            raise FetchFailed(new)
        if new.problem:
            session.note_problem(new.url, new.problem)
        session.count("pages/read")
        if new.key in self.sources:
            await self._mark_due(self._announced(old, new))
        return new

    def _announced(self, old: StoredPage, new: StoredPage) -> Iterable[str]:
        """The keys of the pages that a changed feed, sitemap or home page casts doubt on."""
        before, after = old.page(), new.page()
        if before is None or after is None:
            return []
        listed = before.leads.pages.keys() | after.leads.pages.keys()
        if after.kind == "html":
            return listed
        kept = before.leads.pages.keys() & after.leads.pages.keys()
        same = {key for key in kept if before.leads.stamps.get(key) == after.leads.stamps.get(key)}
        if after.kind == "feed":
            self._expected |= after.leads.pages.keys() - same
        return listed - same

    async def _mark_due(self, keys: Iterable[str]) -> None:
        """Stored before the source's new ETag, so that a crawl that dies here misses nothing."""
        doubted = [self.stored[key] for key in keys if key in self.stored and key not in self.visited]
        for stored in doubted:
            await self._keep(replace(stored, due=True))
        await self._session.writer.flush()

    def _after_failure(self, old: StoredPage, failure: FetchFailed) -> StoredPage:
        self.failures[old.key] = failure
        self._failures_in_a_row += failure.may_pass
        self._session.note_problem(old.url, failure.reason, failure.__cause__ or failure.detail)
        now, missing = now_iso(), failure.reason == "not_found"
        failures = old.failures + (failure.reason != "site_down")
        return replace(
            old,
            checked_at=now,
            problem=failure.reason,
            failures=failures,
            missing_since=(old.missing_since or now) if missing else None,
            due=(failure.may_pass or missing) and failures <= RETRIES_BY_REFRESH,
        )

    async def _keep(self, stored: StoredPage) -> None:
        self.stored[stored.key] = stored
        await self._session.writer.add(stored.action())


def is_unchanged(old: StoredPage, answer: Fetched) -> bool:
    return answer.status == 304 or (answer.status == old.status and digest_of(answer) == old.digest)


def is_gone_for_good(stored: StoredPage) -> bool:
    if stored.missing_since is None:
        return False
    return parse_iso(stored.checked_at) - parse_iso(stored.missing_since) >= MISSING_FOR_GOOD


def _framed_address(stored: StoredPage) -> str | None:
    """Where a frameset or a meta refresh sends the reader, if that is another spelling of the same page."""
    target = stored.forwards_to
    return target if target and target != stored.url and url_key(target) == stored.key else None
