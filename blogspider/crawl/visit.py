"""Crawling whatever blog an address leads to: once only, and wherever it has moved."""

import traceback

import msgspec

from blogspider.crawl import moves, record
from blogspider.crawl.blog import BlogCrawl, Redirected
from blogspider.crawl.entrances import Trouble
from blogspider.crawl.locate import Location, NotLocated, locate
from blogspider.crawl.outcome import Outcome
from blogspider.crawl.pages import Answers
from blogspider.crawl.session import Session
from blogspider.errors import BlogspiderError
from blogspider.fetch.addresses import endpoint
from blogspider.fetch.failures import FetchFailed
from blogspider.index import bulk
from blogspider.index.lookup import enclosing_keys
from blogspider.model.records import Json
from blogspider.model.urls import origin_of, site_of, url_key


class Target(msgspec.Struct, kw_only=True):
    url: str
    depth: int = 0
    fallbacks: list[str] = []  # Tried in turn if `url` fails, such as an OPML file's htmlUrl or plain http.


class Visit:
    def __init__(
        self,
        session: Session,
        target: Target,
        entries_since: str,
        pages_since: str,
        moved_from: str | None = None,
    ) -> None:
        """Stored entry points and other pages are not fetched again if checked since these times."""
        self._session = session
        self._target = target
        self._entries_since = entries_since
        self._pages_since = pages_since
        self._moved_from = moved_from  # The known blog whose home redirects to the target.

    async def run(self, answers: Answers | None = None) -> Outcome:
        session, url = self._session, self._target.url
        if await session.is_removed(url_key(url)):
            return Outcome("removed", url)
        known = await session.get("blogs", url_key(url)) or {}
        try:
            if known.get("page_count") and (
                self._target.depth > 0 or origin_of(url) == origin_of(known["url"])
            ):
                return await self._crawl(Location(known["url"], answers=answers or {}))
            return await self._locate_and_crawl(known)
        except BlogspiderError:
            raise  # The engine or the disk, which every blog needs.
        except Exception:
            # Something on one site that nobody foresaw must not end the crawl of all the others.
            session.note_problem(url, "internal_error", traceback.format_exc())
            trouble = Trouble(f"The site {url}", FetchFailed("internal_error"))
            return await record.save_failure(session, self._identified(url, known), trouble)

    async def _locate_and_crawl(self, known: Json) -> Outcome:
        session, target, key = self._session, self._target, url_key(self._target.url)
        try:
            location = await locate(session, [target.url, *target.fallbacks], discovered=target.depth > 0)
        except NotLocated as error:
            if known.get("page_count"):
                return await self._crawl(Location(known["url"]))
            blog = self._identified(target.url, known) | {"fallbacks": target.fallbacks}
            return await record.save_failure(session, blog, error.trouble)
        if url_key(location.home) != key:
            if known.get("page_count"):  # Whether it has moved is for its own crawl to find.
                return await self._crawl(Location(known["url"]))
            if location.moved:  # So that `status` can tell where it went.
                await record.save(session, self._identified(target.url, known), record.moved(location.home))
            elif known:  # An earlier failure was filed under the address itself.
                await session.writer.add(bulk.delete("blogs", bulk.doc_id(key)))
        return await self._crawl(location)

    async def _crawl(self, location: Location) -> Outcome:
        session, home, key = self._session, location.home, url_key(location.home)
        if await session.is_removed(key):
            return Outcome("removed", home)
        try:
            async with session.site_locks[site_of(home)]:
                known = await session.get("blogs", key) or {}
                blog = self._identified(home, known)
                if not session.share.owns(home):
                    await self._hand_over(blog, is_known=bool(known))
                    return Outcome("elsewhere", home)
                old_home = self._moved_from or known.get("moving_from")
                with moves.leaving(session, old_home, key):
                    outcome = await self._crawl_once(location, blog)
        except Redirected as redirect:
            return await self._follow_move(blog, redirect.target)
        if old_home and outcome.posts:
            await moves.complete(session, old_home, outcome.url, carry_verdict=not known.get("post_count"))
        return outcome

    async def _crawl_once(self, location: Location, blog: Json) -> Outcome:
        session, key = self._session, blog["key"]
        if await self._is_repeat(location, blog):
            return Outcome("repeat", blog["url"], blog.get("post_count", 0))
        session.finished.add(key)
        if blog.get("state") == "removed":  # The user wants it back. What it held before may be gone now.
            moves.supersede(session, location.home, location.home)
        outcome = await BlogCrawl(session, location, blog).run(self._entries_since, self._pages_since)
        if outcome.posts and not blog.get("post_count"):
            # A blog at example.com may have indexed the posts of example.com/blog as its own.
            for outer_key in enclosing_keys(key)[1:]:
                if (outer := await session.get("blogs", outer_key)) and outer.get("post_count"):
                    await BlogCrawl(session, Location(outer["url"]), outer).republish()
        return outcome

    async def _is_repeat(self, location: Location, blog: Json) -> bool:
        key = blog["key"]
        if self._target.depth > 0 and url_key(self._target.url) != key and not self._moved_from:
            # Discovery led, by another address, to a blog that was there before this run.
            crawled_before = (
                blog.get("state") == "done" and (blog.get("crawled_at") or "") < self._pages_since
            )
            return crawled_before or key in self._session.finished
        if key not in self._session.finished:
            return False
        # A second seed of one blog may be a post or a feed that the first did not lead to.
        seed = location.page or location.feed
        return seed is None or await self._session.get("pages", key, url_key(seed)) is not None

    async def _hand_over(self, blog: Json, is_known: bool) -> None:
        """Leave the blog due, so that its own worker's next refresh takes it."""
        if self._moved_from or (self._target.depth == 0 and not is_known):
            await record.save(self._session, blog, record.unfinished() | {"moving_from": self._moved_from})

    async def _follow_move(self, blog: Json, new_url: str) -> Outcome:
        """The old posts stay until the new address has shown its own: an expired domain redirects too."""
        session, since = self._session, self._entries_since
        target = Target(url=new_url, depth=blog["depth"])
        outcome = await Visit(session, target, since, since, moved_from=blog["url"]).run()
        if outcome.posts and url_key(outcome.url) != blog["key"]:
            return outcome
        there = "which another worker crawls" if outcome.kind == "elsewhere" else "where no posts were found"
        trouble = Trouble("The home page", FetchFailed("redirects_away", f"to {new_url[:200]}, {there}"))
        failed = await record.save_failure(session, blog, trouble)
        return outcome if outcome.kind == "elsewhere" else failed

    def _identified(self, url: str, known: Json) -> Json:
        blog = known | record.identity(url, known, self._target.depth)
        addresses = [url, self._target.url, *self._target.fallbacks]
        named = {endpoint(address) for address in addresses} & self._session.fetcher.named
        return blog | {"named": sorted({*known.get("named", []), *filter(None, named)})}
