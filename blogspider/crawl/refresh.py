"""Keeping known blogs fresh. Most checks end with one 304 from the feed."""

import asyncio

import msgspec

from blogspider.crawl import changes, record, schedule
from blogspider.crawl.outcome import Outcome
from blogspider.crawl.pages import Answers
from blogspider.crawl.session import Session
from blogspider.crawl.stored import StoredPage
from blogspider.crawl.visit import Target, Visit
from blogspider.fetch.failures import FetchFailed
from blogspider.index import bulk
from blogspider.model.clock import iso, parse_iso
from blogspider.model.records import Json

FIELDS = [*record.STATE_FIELDS, "post_count", "recent_posts"]


def followed(until: str | None = None) -> Json:
    """The query for the blogs that have a schedule, or for those due by `until`."""
    return {"range": {"next_check": {"lte": until}}} if until else {"exists": {"field": "next_check"}}


class Refresh:
    def __init__(self, session: Session, everything: bool) -> None:
        self.total = 0
        self.outcomes: list[Outcome] = []
        self._session = session
        self._everything = everything

    async def work(self) -> None:
        session = self._session
        blogs = await session.scan(
            "blogs", followed(None if self._everything else session.started_at), FIELDS
        )
        ours = [blog for blog in blogs if session.share.owns(blog["url"])]
        self.total = len(ours)
        session.fetcher.named.update(endpoint for blog in ours for endpoint in blog.get("named", []))
        async with asyncio.TaskGroup() as group:
            for blog in ours:
                group.create_task(self._check(blog))

    async def _check(self, blog: Json) -> None:
        session, now = self._session, self._session.started_at
        full_check_since = iso(parse_iso(now) - schedule.FULL_CHECK_EVERY)
        in_full = (blog.get("crawled_at") or "") < full_check_since
        settled = blog.get("state") == "done" and not blog.get("pages_due") and not in_full
        answers: Answers = {}
        async with session.place(blog["url"]):
            if settled and await self._sources_unchanged(blog, answers):
                checked = record.checked(blog)
                fields = {name: checked[name] for name in ("checked_at", "next_check")}
                await session.writer.add(bulk.patch("blogs", bulk.doc_id(blog["key"]), fields))
                outcome = Outcome("unchanged", blog["url"], blog.get("post_count", 0))
            else:
                target = Target(url=blog["url"], depth=blog["depth"], fallbacks=blog.get("fallbacks", []))
                outcome = await Visit(session, target, now, full_check_since if in_full else "").run(answers)
        self.outcomes.append(outcome)

    async def _sources_unchanged(self, blog: Json, answers: Answers) -> bool:
        """Ask the feed, or else the home page and sitemaps. `answers` keeps what they said."""
        session = self._session
        for key in blog["sources"]:
            if (document := await session.get("pages", blog["key"], key)) is None:
                return False
            stored = msgspec.convert(document, StoredPage)
            try:
                answer = answers[key] = await session.fetcher.get(stored.url, stored.validators())
            except FetchFailed as failure:
                answers[key] = failure
                if stored.parsed or failure.reason != stored.problem:
                    return False
                continue  # It never worked.
            same = changes.confirmed(stored, answer)
            if same is None or same.location != stored.location:
                return False
            if same.validators() != stored.validators():  # A new deployment often changes only the ETag.
                await session.writer.add(same.action())
        return True
