"""Crawling one blog whose home is known, and sending what it holds through the pipelines."""

import asyncio
import time

from blogspider.crawl import record
from blogspider.crawl.changes import is_gone_for_good
from blogspider.crawl.entrances import Entrances, Trouble, gives_a_feed
from blogspider.crawl.locate import Location
from blogspider.crawl.outcome import Outcome
from blogspider.crawl.pages import BlogPages
from blogspider.crawl.reading import compose
from blogspider.crawl.session import Session
from blogspider.crawl.walk import Walk
from blogspider.crawl.workers import BLOG_SECONDS, WorkerFailed
from blogspider.fetch.failures import FetchFailed
from blogspider.items import BlogItem, LinksItem, PostItem
from blogspider.model.clock import now_iso
from blogspider.model.records import Json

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
        self._blog = dict(blog)
        self._pages = BlogPages(session, location.home, self._mark_unfinished, location.answers)
        self._pages.sources = frozenset(blog.get("sources", []))
        self._marked: asyncio.Future[None] | None = None
        self._started = time.monotonic()
        self._checkpoint_after = float(FIRST_CHECKPOINT_SECONDS)

    async def run(self, entries_since: str, pages_since: str) -> Outcome:
        await self._pages.load(self._blog["url"])
        try:
            return await self._crawl(entries_since, pages_since)
        except WorkerFailed as error:
            self._session.note_problem(self._pages.home, "reader_crashed", error)
            trouble = Trouble("The blog", FetchFailed("reader_crashed"))
            return await record.save_failure(self._session, self._blog, trouble)
        except asyncio.CancelledError:
            if self._marked:
                await self._publish({})
            raise

    async def republish(self) -> None:
        await self._pages.load(self._blog["url"])
        await self._publish({"state": self._blog["state"]})

    async def _crawl(self, entries_since: str, pages_since: str) -> Outcome:
        pages, location = self._pages, self._location
        walk = Walk(self._session, pages, entries_since, pages_since)
        entrances = await walk.enter([location.feed, self._blog.get("feed_url")])
        if entrances.new_address:
            raise Redirected(entrances.new_address)
        if (trouble := entrances.home_trouble) and not entrances.are_open and not location.page:
            if trouble.failure.detail == "HTTP 410" or is_gone_for_good(entrances.home[-1]):
                await self._check_every_page(entries_since)
            return await record.save_failure(self._session, self._blog, trouble)

        on_trial = self._blog["depth"] > 0 and not self._blog.get("post_count")
        await walk.run(entrances, location.page, on_trial=on_trial, after_wave=self._checkpoint)
        sources = entrances.sources([] if gives_a_feed(entrances.feed) else walk.lists())
        listing = (pages.stored[key].page() for key in sources)
        await pages.settle_missing({key for page in listing if page for key in page.leads.pages})
        fields: Json = {"sources": sources, "budget_reached": walk.stopped_by}
        fields["pages_due"] = sum(stored.due for stored in pages.stored.values())
        if pages_since:
            fields["crawled_at"] = now_iso()
        if not await self._publish(fields):
            return Outcome("removed", pages.home)
        return await self._conclude(entrances)

    async def _conclude(self, entrances: Entrances) -> Outcome:
        blog, posts = self._blog, self._blog["post_count"]
        if trouble := entrances.breakdown:
            fields = record.failed(blog, trouble)
        else:
            asked = max((failure.wait for failure in self._pages.failures.values()), default=0)
            lesser = entrances.home_trouble or entrances.feed_trouble
            fields = record.checked(blog, asked) | {"problem": str(lesser) if lesser else None}
        if not posts:
            fields["problem"] = self._why_empty()
        await record.save(self._session, blog, fields)
        # A feed that never worked is for `status` to mention: the pages keep the blog fresh without it.
        noteworthy = trouble or entrances.home_trouble or not posts
        problem = fields["problem"] if noteworthy else None
        return Outcome(
            "blog" if posts else "empty",
            blog["url"],
            posts,
            problem,
            blog["budget_reached"],
            blog["pages_due"],
        )

    def _why_empty(self) -> str:
        reason = (
            self._blog["not_a_blog"] or f"No posts were found (pages read: {self._blog['page_count']:,})."
        )
        barred = [stored.url for stored in self._pages.stored.values() if stored.problem == "robots"]
        others = f" and {len(barred) - 1:,} more" if len(barred) > 1 else ""
        return f"{reason} robots.txt closes {barred[0]}{others} to crawlers." if barred else str(reason)

    async def _check_every_page(self, since: str) -> None:
        """The home page is gone for good, so the posts may be too."""
        await Walk(self._session, self._pages, since, since).revisit_unreached()
        await self._pages.settle_missing((), site_is_gone=True)
        await self._publish({})

    async def _mark_unfinished(self) -> None:
        """Stored before any page changes: if the crawl dies, the next refresh finishes this blog."""
        if self._marked is None:
            self._marked = asyncio.ensure_future(record.save(self._session, self._blog, record.unfinished()))
        await asyncio.shield(self._marked)

    async def _checkpoint(self) -> None:
        if self._marked and (elapsed := time.monotonic() - self._started) > self._checkpoint_after:
            self._checkpoint_after = elapsed * 3
            await self._publish({})

    async def _publish(self, fields: Json) -> bool:
        """Compose the blog from all of its pages and emit it, unless the user has removed it meanwhile."""
        session, pages = self._session, self._pages
        await self._mark_unfinished()
        stored, nested = list(pages.stored.values()), session.claims.nested_in(pages.key)
        blog, posts, links = await session.workers.call(BLOG_SECONDS, compose, pages.home, stored, nested)
        if await session.is_removed(pages.key):
            await session.discard(pages.key, {"state": "removed", "next_check": None, **record.EMPTIED})
            return False
        for post in posts:
            await session.emit(PostItem(post))
        await session.emit(LinksItem(blog=pages.key, links=links))
        await session.emit(BlogItem(blog | fields))
        await session.writer.flush()
        self._blog |= blog | fields
        if posts:
            session.claims.add(pages.key)
        return True
