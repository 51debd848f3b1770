"""From a blog, post or feed address to the blog's home."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from blogspider.crawl.entrances import Trouble
from blogspider.crawl.pages import Answers
from blogspider.crawl.session import Session
from blogspider.crawl.workers import PAGE_SECONDS, WorkerFailed
from blogspider.extract import Page, may_discover, read_page
from blogspider.fetch.answers import MAX_REDIRECTS, PERMANENT_REDIRECTS, redirect_target
from blogspider.fetch.failures import FetchFailed
from blogspider.model.platforms import platform_of
from blogspider.model.urls import host_of, site_of, url_key, within


@dataclass
class Location:
    home: str
    page: str | None = None  # The page that the address led to, if it is part of this blog.
    feed: str | None = None  # Or the feed.
    moved: bool = False  # The address redirects for good to another site.
    answers: Answers = field(default_factory=dict)


class NotLocated(Exception):
    def __init__(self, trouble: Trouble) -> None:
        self.trouble = trouble


async def locate(session: Session, urls: Sequence[str], *, discovered: bool) -> Location:
    """Where the first of these addresses that answers leads."""
    failures: dict[str, FetchFailed] = {}
    for url in urls:
        # Trying http in place of https would defeat the check of the certificate.
        if any(
            url_key(url) == url_key(tried) for tried, why in failures.items() if why.reason == "certificate"
        ):
            continue
        try:
            return await _Locator(session, discovered).locate(url)
        except FetchFailed as failure:
            failures[url] = failure
    # "No connection" on https says less than what http then answered.
    url = min(failures, key=lambda url: failures[url].reason in ("connection", "proxy"))
    session.note_problem(url, failures[url].reason, failures[url].__cause__ or failures[url].detail)
    raise NotLocated(Trouble(f"The address {url}", failures[url]))


class _Locator:
    def __init__(self, session: Session, discovered: bool) -> None:
        self._session = session
        self._discovered = discovered
        self._answers: Answers = {}

    async def locate(self, url: str) -> Location:
        page, permanent = await self._land(url)
        home = await self._confirmed_home(page)
        location = Location(home, answers=self._answers)
        # Anyone can write a feed that names another's blog as its own, so only the blog's site counts.
        if page.kind == "feed" and site_of(page.url) == site_of(home):
            location.feed = page.url
        elif page.kind == "html":
            location.page = page.url if within(url_key(page.url), url_key(home)) else None
            location.moved = permanent and site_of(url) != site_of(home)
        return location

    async def _confirmed_home(self, page: Page) -> str:
        home = page.leads.home
        if url_key(home) == url_key(page.url):
            return await self._own_domain(page) or home
        if not self._session.share.owns(home):
            return home
        # A feed may still name its blog's former domain, or lie on a host that has no blog itself.
        others = [page.url, *list(page.leads.pages.values())[:1]] if page.kind == "feed" else []
        candidates = {site_of(home): home}
        for root in filter(None, map(may_discover, others)):
            candidates.setdefault(site_of(root), root)
        for candidate in candidates.values():
            with suppress(FetchFailed):
                front, _ = await self._land(candidate)
                key, landed = url_key(candidate), url_key(front.url)
                if landed != key and within(landed, key):
                    return candidate
                return await self._own_domain(front) or front.leads.home
        return candidates.get(site_of(page.url), home)

    async def _own_domain(self, front: Page) -> str | None:
        """Platforms such as Tistory serve a blog at its custom domain as well, and name that as canonical."""
        canonical = front.meta.canonical
        if canonical and platform_of(host_of(front.url)) and not platform_of(host_of(canonical)):
            with suppress(FetchFailed):
                return (await self._land(canonical))[0].leads.home
        return None

    async def _land(self, url: str) -> tuple[Page, bool]:
        """The page at the end of any redirects, and whether all of them were permanent."""
        permanent = True
        for hop in range(MAX_REDIRECTS):
            if hop and self._discovered and may_discover(url) is None:
                raise FetchFailed("off_limits")
            answer = await self._session.fetcher.get(url)
            self._answers[url_key(url)] = answer
            if target := redirect_target(answer):
                url, permanent = target, permanent and answer.status in PERMANENT_REDIRECTS
                continue
            if answer.status != 200:
                raise FetchFailed("not_found", f"HTTP {answer.status}")
            try:
                page = await self._session.workers.call(PAGE_SECONDS, read_page, answer)
            except WorkerFailed as error:
                raise FetchFailed("reader_crashed") from error
            if page.problem == "bot_challenge":
                raise FetchFailed("bot_challenge")
            if not page.leads.redirect or page.leads.redirect == page.url:
                return page, permanent
            url = page.leads.redirect
        raise FetchFailed("redirect_loop")
