"""Crawling whatever blog an address leads to: once only, and wherever it has moved."""

import traceback

import msgspec

from blogspider.core import bulk
from blogspider.core.clients import Json
from blogspider.core.clock import now_iso
from blogspider.core.errors import BlogspiderError
from blogspider.core.lookup import enclosing_keys
from blogspider.core.urls import site_of, url_key
from blogspider.crawl import record
from blogspider.crawl.blog import BlogCrawl, Redirected
from blogspider.crawl.locate import Location, Locator
from blogspider.crawl.outcome import Outcome
from blogspider.crawl.pages import Answers
from blogspider.crawl.reading import repository_writer
from blogspider.crawl.session import Session
from blogspider.fetch.addresses import endpoint
from blogspider.fetch.failures import FetchFailed


class Target(msgspec.Struct, kw_only=True):
    url: str
    depth: int = 0
    fallbacks: list[str] = []  # Tried in turn if `url` fails: an OPML file's htmlUrl, or plain http.
    moved_from: str | None = None  # The known blog whose home redirects here.


class Visit:
    def __init__(self, session: Session, target: Target, entries_since: str, pages_since: str) -> None:
        """Stored entry points and other pages are not fetched again if checked since these times."""
        self._session = session
        self._target = target
        self._since = (entries_since, pages_since)

    async def run(self, answers: Answers | None = None) -> Outcome:
        try:
            return await self._run(answers)
        except BlogspiderError:
            raise  # The engine or the disk, which every blog needs.
        except Exception:
            # Something on one site that nobody foresaw must not end the crawl of all the others.
            session, url = self._session, self._target.url
            session.note_problem(url, "internal_error", traceback.format_exc())
            blog = self._identified(url, await session.get("blogs", url_key(url)) or {})
            return await BlogCrawl(session, Location(url), blog).fail(
                f"The site {url}", FetchFailed("internal_error")
            )

    async def _run(self, answers: Answers | None) -> Outcome:
        session, url = self._session, self._target.url
        if await session.is_removed(url_key(url)):
            return Outcome("removed", url)
        known = await session.get("blogs", url_key(url)) or {}
        if known.get("page_count"):
            return await self._crawl(Location(known["url"], answers=answers or {}))
        try:
            location = await self._locate()
        except FetchFailed as failure:
            session.note_problem(url, failure.reason, failure.__cause__ or failure.detail)
            blog = self._identified(url, known)
            return await BlogCrawl(session, Location(url), blog).fail(f"The address {url}", failure)
        if url_key(location.home) != url_key(url):
            if location.moved:  # So that `status` can tell where it went.
                fields = self._identified(url, known) | record.moved(location.home)
                await session.writer.add(bulk.patch("blogs", bulk.doc_id(url_key(url)), fields, create=True))
            elif known:  # An earlier failure was filed under the address itself.
                await session.writer.add(bulk.delete("blogs", bulk.doc_id(url_key(url))))
        return await self._crawl(location)

    async def _locate(self) -> Location:
        failures = []
        for url in [self._target.url, *self._target.fallbacks]:
            try:
                return await Locator(self._session, discovered=self._target.depth > 0).locate(url)
            except FetchFailed as failure:
                failures.append(failure)
                if failure.reason == "certificate" and url_key(url) in map(url_key, self._target.fallbacks):
                    break  # Falling back to http would defeat the check.
        # "No connection" on https says less than what http then answered.
        raise next((f for f in failures if f.reason not in ("connection", "proxy")), failures[0])

    async def _crawl(self, location: Location) -> Outcome:
        session, home, key = self._session, location.home, url_key(location.home)
        if not session.share.owns(home):
            return Outcome("elsewhere", home)
        if await session.is_removed(key):
            return Outcome("removed", home)
        try:
            async with session.site_locks[site_of(home)]:
                known = await session.get("blogs", key) or {}
                blog = self._identified(home, known)
                if key in session.finished or (self._target.depth > 0 and self._found_earlier(known)):
                    outcome = Outcome("repeat", home, known.get("post_count", 0))
                else:
                    session.finished.add(key)
                    outcome = await BlogCrawl(session, location, blog).run(*self._since)
                    if outcome.posts and not known.get("post_count"):
                        await self._take_from_enclosing_blogs(key)
        except Redirected as redirect:
            return await self._follow_move(blog, redirect.target)
        if self._target.moved_from and outcome.posts:
            await self._retire(self._target.moved_from, outcome.url, is_new=not known.get("post_count"))
        return outcome

    def _found_earlier(self, known: Json) -> bool:
        """Discovery led to a blog that was there before this run, under another address."""
        _, pages_since = self._since
        discovering = url_key(self._target.url) != known.get("key") and not self._target.moved_from
        return discovering and known.get("state") == "done" and known.get("crawled_at", "") < pages_since

    def _identified(self, url: str, known: Json) -> Json:
        blog = known | record.identity(url, known, self._target.depth)
        addresses = [url, self._target.url, *self._target.fallbacks]
        named = {endpoint(address) for address in addresses} & self._session.fetcher.named
        return blog | {"named": sorted({*known.get("named", []), *filter(None, named)})}

    async def _follow_move(self, blog: Json, new_url: str) -> Outcome:
        """The old posts stay until the new address has shown its own: an expired domain redirects too."""
        session = self._session
        target = Target(url=new_url, depth=blog["depth"], moved_from=blog["url"])
        outcome = await Visit(session, target, self._since[0], self._since[0]).run()
        if outcome.kind == "elsewhere":
            return msgspec.structs.replace(outcome, moved_from=blog["url"])
        if outcome.posts and url_key(outcome.url) != blog["key"]:
            return outcome
        failure = FetchFailed("redirects_away", f"to {new_url[:200]}, where no posts were found")
        return await BlogCrawl(session, Location(blog["url"]), blog).fail("The home page", failure)

    async def _retire(self, old_home: str, new_home: str, is_new: bool) -> None:
        session, old_key, new_key = self._session, url_key(old_home), url_key(new_home)
        if old_key == new_key:
            return
        actions = [bulk.patch("blogs", bulk.doc_id(new_key), {"moved_from": old_home})]
        # The user's verdict follows the blog, but a redirect cannot put it on a blog that stood alone.
        if is_new and (verdict := await session.get("verdicts", old_key)):
            carried = verdict | {"key": new_key, "url": new_home}
            if not await session.get("verdicts", new_key):
                actions.append(bulk.put("verdicts", bulk.doc_id(new_key), carried))
        await session.writer.commit(*actions)
        repository_writer(session.repository).add_move(old_home, new_home, now_iso())
        await session.discard(old_key, record.moved(new_home))

    async def _take_from_enclosing_blogs(self, key: str) -> None:
        """A blog at example.com may have indexed the posts of example.com/blog as its own."""
        session = self._session
        for outer_key in enclosing_keys(key)[1:]:
            if (outer := await session.get("blogs", outer_key)) and outer.get("post_count"):
                await session.ask(lambda: session.store.refresh("pages"))
                await BlogCrawl(session, Location(outer["url"]), outer).republish()
