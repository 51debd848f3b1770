"""From a blog, post or feed address to the blog's home."""

from dataclasses import dataclass, field

from blogspider.core.urls import site_of, url_key, within
from blogspider.crawl.pages import Answers
from blogspider.crawl.session import Session
from blogspider.crawl.stored import MAX_REDIRECTS
from blogspider.crawl.workers import PAGE_SECONDS, WorkerFailed
from blogspider.extract import Page, may_discover, read_page
from blogspider.fetch.answers import PERMANENT_REDIRECTS, redirect_target
from blogspider.fetch.failures import FetchFailed


@dataclass
class Location:
    home: str
    page: str | None = None  # The page that the address led to, if it is part of this blog.
    feed: str | None = None  # Or the feed.
    moved: bool = False  # The address redirects for good to another site.
    answers: Answers = field(default_factory=dict)


class Locator:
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
        if url_key(home) == url_key(page.url) or not self._session.share.owns(home):
            return home
        try:
            front, _ = await self._land(home)
        except FetchFailed:
            own_root = may_discover(page.url)
            # Feeds often still name a former domain.
            return own_root if own_root and site_of(home) != site_of(page.url) else home
        landed_inside = url_key(front.url) != url_key(home) and within(url_key(front.url), url_key(home))
        return home if landed_inside else front.leads.home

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
