"""Crawling one blog whose home is known, and sending what it holds through the pipelines."""

import asyncio
import time

from blogspider.core import bulk
from blogspider.core.clients import Json
from blogspider.core.clock import now_iso
from blogspider.core.urls import url_key, within
from blogspider.crawl import record
from blogspider.crawl.locate import Location
from blogspider.crawl.outcome import Outcome
from blogspider.crawl.pages import BlogPages, is_gone_for_good
from blogspider.crawl.reading import compose
from blogspider.crawl.session import Session
from blogspider.crawl.walk import Walk
from blogspider.crawl.workers import BLOG_SECONDS, WorkerFailed
from blogspider.fetch.failures import FetchFailed
from blogspider.items import BlogItem, LinksItem, PostItem

FIRST_CHECKPOINT_SECONDS = 60  # A slow blog's posts are indexed after this, and then ever more rarely.


class Redirected(Exception):
    """The home page now sends its readers out of the blog, for good."""

    def __init__(self, target: str) -> None:
        self.target = target


class BlogCrawl:
    def __init__(self, session: Session, location: Location, blog: Json) -> None:
        """`blog` is the blog's document as far as it is known."""
        self._session = session
        self._location = location
        self._blog = blog
        self._pages = BlogPages(session, location.home, self._mark_unfinished, location.answers)
        self._pages.sources = frozenset(blog.get("sources", []))
        self._marked: asyncio.Future[None] | None = None
        self._started = time.monotonic()
        self._checkpoint_after = float(FIRST_CHECKPOINT_SECONDS)

    async def run(self, entries_since: str, pages_since: str) -> Outcome:
        await self._pages.load()
        try:
            return await self._crawl(
                Walk(self._session, self._pages, entries_since, pages_since), pages_since
            )
        except WorkerFailed as error:
            self._session.note_problem(self._pages.home, "reader_crashed", error)
            return await self.fail("The blog", FetchFailed("reader_crashed"))
        except asyncio.CancelledError:
            if self._marked:
                await self._publish({})
            raise

    async def republish(self) -> None:
        await self._pages.load()
        await self._publish({})

    async def fail(self, subject: str, failure: FetchFailed) -> Outcome:
        fields = record.failed(self._blog, subject, failure)
        await self._patch(fields)
        kind = "closed" if failure.reason == "robots" else "failed"
        return Outcome(kind, self._blog["url"], problem=fields["problem"])  # type: ignore[arg-type]

    async def _crawl(self, walk: Walk, pages_since: str) -> Outcome:
        pages, location = self._pages, self._location
        await walk.open_home()
        front = walk.front[-1]
        if front.moved and front.location and not within(url_key(front.location), pages.key):
            raise Redirected(front.location)
        home_failure = self._failure_of(front.key)
        if home_failure and home_failure.reason not in ("not_found", "robots") and not pages.sources:
            return await self.fail(f"The home page {front.url}", home_failure)
        await walk.open_feed([location.feed, self._blog.get("feed_url")])
        has_feed = bool(walk.feed) and walk.feed[-1].is_feed()
        feed_failure = self._failure_of(walk.feed[-1].key) if walk.feed else None

        if home_failure and not (has_feed and not feed_failure) and not location.page:
            if home_failure.detail == "HTTP 410" or is_gone_for_good(front):
                await self._check_every_page(front.checked_at)
            return await self.fail(f"The home page {front.url}", home_failure)

        on_trial = self._blog["depth"] > 0 and not self._blog.get("post_count")
        await walk.run(location, on_trial=on_trial, after_wave=self._checkpoint)
        await pages.settle_missing()

        working_feed = has_feed and not feed_failure
        sources = walk.feed[-1:] if working_feed else [front, *walk.sitemaps, *walk.feed[-1:]]
        fields = {
            "sources": [stored.key for stored in sources],
            "budget_reached": walk.stopped_by,
            "pages_due": sum(stored.due for stored in pages.stored.values()),
        }
        if pages_since:
            fields["crawled_at"] = now_iso()
        if not await self._publish(fields):
            return Outcome("removed", pages.home)
        return await self._conclude(walk, feed_failure, had_feed=has_feed)

    async def _conclude(self, walk: Walk, feed_failure: FetchFailed | None, had_feed: bool) -> Outcome:
        blog = self._blog
        fields = record.checked(blog)
        if feed_failure:
            failing = record.failed(blog, f"The feed {walk.feed[-1].url}", feed_failure)
            # A feed that never worked is reported, but the pages keep the blog fresh without it.
            fields = failing | {"state": "failing"} if had_feed else fields | {"problem": failing["problem"]}
        if not blog["post_count"]:
            fields["problem"] = self._why_empty()
        await self._patch(fields)
        return Outcome(
            "blog" if blog["post_count"] else "empty",
            blog["url"],
            blog["post_count"],
            fields["problem"] if had_feed or not blog["post_count"] else None,
            walk.stopped_by,
            blog["pages_due"],
        )

    def _why_empty(self) -> str:
        if reason := self._blog.get("not_a_blog"):
            return str(reason)
        problems = [stored.problem for stored in self._pages.stored.values() if stored.problem]
        barred = problems.count("robots")
        found = f"No posts were found (pages read: {self._blog['page_count']:,}"
        return found + (f"; closed to crawlers by robots.txt: {barred:,})." if barred else ").")

    def _failure_of(self, key: str) -> FetchFailed | None:
        """Why an entry point did not give its page."""
        stored = self._pages.stored[key]
        if stored.is_working():
            return None
        if stored.location:
            return FetchFailed("redirects_away", f"to {stored.location[:200]}")
        return self._pages.failures.get(key) or FetchFailed("not_found", f"HTTP {stored.status}")

    async def _check_every_page(self, since: str) -> None:
        """The home page is gone for good, so the posts may be too."""
        await Walk(self._session, self._pages, since, since).revisit_unreached()
        await self._pages.settle_missing(doubt_mass_loss=False)
        await self._publish({})

    async def _mark_unfinished(self) -> None:
        """Stored before any page changes: if the crawl dies, the next refresh finishes this blog."""
        if self._marked is None:
            fields = {"state": "crawling", "next_check": now_iso()}
            self._marked = asyncio.ensure_future(self._store(fields))
        await asyncio.shield(self._marked)

    async def _checkpoint(self) -> None:
        if self._marked and (elapsed := time.monotonic() - self._started) > self._checkpoint_after:
            self._checkpoint_after = elapsed * 3
            await self._publish({})

    async def _publish(self, fields: Json) -> bool:
        """Compose the blog from all of its pages and emit it, unless the user has removed it meanwhile."""
        session, pages = self._session, self._pages
        await self._mark_unfinished()
        stored = list(pages.stored.values())
        blog, posts, links = await session.workers.call(
            BLOG_SECONDS, compose, pages.home, stored, session.nested_in(pages.key)
        )
        if await session.is_removed(pages.key):
            await session.discard(pages.key, {"state": "removed", **record.EMPTIED})
            return False
        for post in posts:
            await session.emit(PostItem(post))
        await session.emit(LinksItem(blog=pages.key, links=links))
        await session.emit(BlogItem(blog | fields))
        await session.writer.flush()
        self._blog |= blog | fields
        if posts and "/" in pages.key:
            session.claimed_paths.add(pages.key)
        return True

    async def _patch(self, fields: Json) -> None:
        self._blog |= fields
        await self._store(fields)

    async def _store(self, fields: Json) -> None:
        always = {name: self._blog[name] for name in record.ALWAYS_WRITTEN if name in self._blog}
        await self._session.writer.commit(
            bulk.patch("blogs", bulk.doc_id(self._pages.key), always | fields, create=True)
        )
