"""The one place that keeps a host's pace: our pause, Crawl-delay, Retry-After and slowing after a 429."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from blogspider.extensions.services import is_closing
from blogspider.middlewares import Refused
from blogspider.model import clock
from blogspider.model.answers import retry_after
from blogspider.model.urls import operator_of

LONGEST_WAIT = 120  # Seconds. A site that asks for more is left for a later refresh.
FIRST_RETRY_SECONDS = 0.25
FIRST_SLOWDOWN_SECONDS = 4  # After a 429 with no Retry-After. It doubles with each, and wears off.
SLOWDOWN_KEPT = 0.9
GIVEN_UP_SECONDS = 3600  # Once the pause would be longer than we wait.
LATEST_ARRIVAL = 0.25  # Connecting delays a request's arrival, and the pause is meant as the server sees it.


@dataclass(slots=True)
class Pace:
    """When a host, or all hosts of an operator, may be asked next."""

    opens_at: float = 0
    answered_at: float = 0
    slowdown: float = 0
    crawl_delay: float = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    def hold(self, until: float) -> None:
        self.opens_at = max(self.opens_at, until)


class PacingMiddleware:
    """All hosts of one operator, such as *.tistory.com, share DOWNLOAD_DELAY."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self.hosts: dict[str, Pace] = defaultdict(Pace)
        self.operators: dict[str, Pace] = defaultdict(Pace)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def pause_for(self, url: str) -> float:
        """The seconds between two requests to its host, as things stand."""
        host = self.hosts.get(urlsplit(url).netloc.lower(), Pace())
        return max(host.crawl_delay, self.delay + self.operators.get(operator_of(url), host).slowdown)

    async def process_request(self, request: Request) -> None:
        request.meta["download_slot"] = authority_of(request)
        host, shared = self._paces(request)
        crawl_delay = host.crawl_delay = request.meta.get("crawl_delay", 0)
        host.hold(host.answered_at + crawl_delay)
        await self._wait_for(host)
        async with shared.turn:
            await self._wait_for(shared, host)
            now = request.meta["sent_at"] = time.monotonic()
            shared.hold(now + self.delay + shared.slowdown)
            host.hold(now + crawl_delay)

    def process_response(self, request: Request, response: Response) -> Response:
        if "sent_at" not in request.meta:
            return response
        host, shared = self._paces(request)
        now = self._note_answer(request, failed=response.status >= 500 or response.status == 408)
        header = response.headers.get("Retry-After") if response.status in (429, 503) else None
        wait = retry_after(header.decode("latin-1"), clock.now()) if header else None
        if response.status == 429 and wait is None:
            shared.slowdown = max(2 * shared.slowdown, FIRST_SLOWDOWN_SECONDS)
            wait = shared.slowdown if shared.slowdown < LONGEST_WAIT else GIVEN_UP_SECONDS
        else:
            shared.slowdown *= SLOWDOWN_KEPT
        if wait is not None:
            # A platform counts requests over all of its blogs.
            (shared if response.status == 429 else host).hold(now + wait)
            request.meta["dont_retry"] = wait > LONGEST_WAIT
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if "sent_at" in request.meta:
            self._note_answer(request, failed=True)

    def _note_answer(self, request: Request, *, failed: bool) -> float:
        host, shared = self._paces(request)
        host.answered_at = now = time.monotonic()
        backoff = FIRST_RETRY_SECONDS * 2 ** request.meta.get("retry_times", 0) if failed else 0
        host.hold(now + max(backoff, host.crawl_delay))
        shared.hold(min(now, request.meta.pop("sent_at") + LATEST_ARRIVAL) + self.delay)
        return now

    def _paces(self, request: Request) -> tuple[Pace, Pace]:
        host = self.hosts[authority_of(request)]
        return host, self.operators[operator_of(request.url)] if self.delay else host

    async def _wait_for(self, *paces: Pace) -> None:
        while (wait := max(pace.opens_at for pace in paces) - time.monotonic()) > 0:
            if wait > LONGEST_WAIT + self.delay:
                raise Refused("slow_down", f"in {wait:,.0f} s", wait)
            if is_closing(self.crawler):
                raise Refused("interrupted")
            await asyncio.sleep(min(wait, 1))


def authority_of(request: Request) -> str:
    return urlparse_cached(request).netloc.lower()
