"""Fetching pages before it is known whose they are. Nothing here is stored."""

from typing import Literal, NamedTuple

from blogspider.crawl.pages.fetching import Arrival
from blogspider.crawl.pages.parsing import read_answer
from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.crawl.plans import Download, Plan, Reply, compute
from blogspider.crawl.turn import Turn
from blogspider.extract import Page, may_discover
from blogspider.model.answers import MAX_REDIRECTS, PERMANENT_REDIRECTS, redirect_target
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key
from blogspider.workers import PAGE_SECONDS, WorkerFailed


class Destination(NamedTuple):
    page: Page
    permanent: bool  # Every redirect on the way was.


class Probe:
    def __init__(self, turn: Turn, *, discovered: bool) -> None:
        self._turn = turn
        self._replies: dict[str, tuple[Reply, StoredPage | None]] = {}  # By the address that was asked for.
        self._follow: Literal["anywhere", "discoverable"] = "discoverable" if discovered else "anywhere"

    def follow(self, url: str) -> Plan[Destination]:
        """The page at the end of any redirects and meta refreshes. Raises FetchFailed."""
        permanent = True
        for hop in range(MAX_REDIRECTS):
            if hop and self._follow == "discoverable" and may_discover(url) is None:
                raise FetchFailed("off_limits")
            reply, read = self._replies.get(url) or (yield from self._read(url))
            if isinstance(answer := reply.outcome, FetchFailed):
                raise answer
            if read is None or (page := read.page()) is None:
                if redirect_target(answer):
                    raise FetchFailed("off_limits")
                raise FetchFailed("not_found", f"HTTP {answer.status}")
            if page.problem == "bot_challenge":
                raise FetchFailed("bot_challenge")
            permanent &= all(each.status in PERMANENT_REDIRECTS for each in reply.redirects)
            if not page.leads.redirect or page.leads.redirect == page.url:
                return Destination(page, permanent)
            url = page.leads.redirect
        raise FetchFailed("redirect_loop")

    def page_at(self, url: str) -> Plan[Page | None]:
        try:
            return (yield from self.follow(url)).page
        except FetchFailed:
            return None

    def answer_at(self, url: str) -> Fetched:
        answer = self._replies[url][0].outcome
        assert isinstance(answer, Fetched)
        return answer

    def take_answers(self) -> list[Arrival]:
        """Each address with its own answer, for the blog that they turn out to belong to."""
        found: dict[str, Arrival] = {}
        for url, (reply, read) in self._replies.items():
            found |= {url_key(hop.url): Arrival(hop.url, hop) for hop in reply.redirects}
            if isinstance(outcome := reply.outcome, Fetched):
                found[url_key(outcome.url)] = Arrival(outcome.url, outcome, read)
            elif not reply.redirects:
                found.setdefault(url_key(url), Arrival(url, outcome))
        self._replies.clear()
        return list(found.values())

    def _read(self, url: str) -> Plan[tuple[Reply, StoredPage | None]]:
        reply, read = (yield from self._turn.download(Download(url, follow=self._follow))), None
        if isinstance(answer := reply.outcome, Fetched) and answer.status == 200:
            try:
                read = yield from compute(PAGE_SECONDS, read_answer, answer.url, answer)
            except WorkerFailed:
                reply = Reply(FetchFailed("reader_crashed"))
            self._replies.setdefault(answer.url, (Reply(reply.outcome), read))
        self._replies[url] = (reply, read)
        return reply, read
