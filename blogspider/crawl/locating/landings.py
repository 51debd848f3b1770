"""Pages that are fetched before it is known whose they are. Nothing here is stored."""

from typing import Literal, NamedTuple

from blogspider.crawl.pages.parsing import read_answer
from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.crawl.steps import Plan, Reply, Step
from blogspider.extract import Page, may_discover
from blogspider.model.answers import MAX_REDIRECTS, PERMANENT_REDIRECTS, redirect_target
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key
from blogspider.workers import PAGE_SECONDS, ProcessPool, WorkerFailed


class Landing(NamedTuple):
    page: Page
    permanent: bool  # Every redirect on the way was.


class Landings:
    def __init__(self, workers: ProcessPool, *, discovered: bool) -> None:
        self.replies: dict[str, tuple[Reply, StoredPage | None]] = {}  # By the address that was asked for.
        self._workers = workers
        self._follow: Literal["anywhere", "discoverable"] = "discoverable" if discovered else "anywhere"

    def step(self, url: str) -> Step:
        return Step(url, follow=self._follow)

    async def record(self, step: Step, reply: Reply) -> None:
        read = None
        if isinstance(answer := reply.outcome, Fetched) and answer.status == 200:
            try:
                read = await self._workers.call(PAGE_SECONDS, read_answer, answer.url, answer)
            except WorkerFailed:
                reply = Reply(FetchFailed("reader_crashed"))
            self.replies.setdefault(answer.url, (Reply(reply.outcome), read))
        self.replies[step.url] = (reply, read)

    def land(self, url: str) -> Plan[Landing]:
        """The page at the end of any redirects and meta refreshes. Raises FetchFailed."""
        permanent = True
        for hop in range(MAX_REDIRECTS):
            if hop and self._follow == "discoverable" and may_discover(url) is None:
                raise FetchFailed("off_limits")
            if url not in self.replies:
                yield [self.step(url)]
            (answer, redirects), read = self.replies[url]
            if isinstance(answer, FetchFailed):
                raise answer
            if read is None or (page := read.page()) is None:
                raise (
                    FetchFailed("off_limits")
                    if redirect_target(answer)
                    else FetchFailed("not_found", f"HTTP {answer.status}")
                )
            if page.problem == "bot_challenge":
                raise FetchFailed("bot_challenge")
            permanent &= all(each.status in PERMANENT_REDIRECTS for each in redirects)
            if not page.leads.redirect or page.leads.redirect == page.url:
                return Landing(page, permanent)
            url = page.leads.redirect
        raise FetchFailed("redirect_loop")

    def try_to_land(self, url: str) -> Plan[Page | None]:
        try:
            return (yield from self.land(url)).page
        except FetchFailed:
            return None

    def answers(self) -> list[tuple[str, Fetched | FetchFailed, StoredPage | None]]:
        """Each address with its own answer, for the blog that they turn out to belong to."""
        found: dict[str, tuple[str, Fetched | FetchFailed, StoredPage | None]] = {}
        for url, ((outcome, redirects), read) in self.replies.items():
            for hop in redirects:
                found[url_key(hop.url)] = (hop.url, hop, None)
            if isinstance(outcome, Fetched):
                found[url_key(outcome.url)] = (outcome.url, outcome, read)
            elif not redirects:
                found.setdefault(url_key(url), (url, outcome, None))
        return list(found.values())
