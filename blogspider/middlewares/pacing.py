"""The one place where a request waits for its turn. `Pacer` says for how long."""

import asyncio
import time
from collections.abc import Callable
from typing import Self
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from blogspider import signals
from blogspider.extensions.services import is_closing
from blogspider.middlewares import Refused
from blogspider.model.answers import CDN_HEADERS
from blogspider.model.pace import LONGEST_WAIT, Pacer, Recipient
from blogspider.model.problems import FetchFailed
from blogspider.model.urls import operator_of
from blogspider.responses import as_fetched, failure_of


class PacingMiddleware:
    """`meta["platform"]` names an operator that serves the request under another's domain."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.pacer = Pacer(crawler.settings.getfloat("DOWNLOAD_DELAY"))
        self._lines = WeakValueDictionary[str, asyncio.Lock]()  # First come, first sent.

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler)
        crawler.signals.connect(middleware.request_sent, signals.request_sent)
        return middleware

    def recipient_of(self, request: Request) -> Recipient:
        host = urlparse_cached(request).netloc.lower()
        return self.pacer.recipient(host, operator_of(request.url), request.meta.get("platform"))

    def pause_for(self, url: str) -> float:
        return self.pacer.pause(self.pacer.recipient(urlsplit(url).netloc.lower(), operator_of(url)))

    async def process_request(self, request: Request) -> Request | None:
        recipient, meta = self.recipient_of(request), request.meta
        if meta.pop("queued_for", recipient.server) != recipient.server:
            # Its robots.txt has shown whose server this is. In that one's queue it takes up no slot.
            return request.replace(dont_filter=True)
        meta["download_slot"] = recipient.host
        self.pacer.note_crawl_delay(recipient, meta.get("crawl_delay", 0))
        await self._sleep(self.pacer.wait_for_host, recipient)
        async with self._lines.setdefault(
            recipient.server if self.pacer.delay else recipient.host, asyncio.Lock()
        ):
            await self._sleep(self.pacer.wait, recipient)
            self.request_sent(request)
        return None

    def request_sent(self, request: Request) -> None:
        """Called again once it is on the wire, since connecting may have used up the pause."""
        now = request.meta["sent_at"] = time.monotonic()
        self.pacer.sent(self.recipient_of(request), now)

    def process_response(self, request: Request, response: Response) -> Response:
        if "sent_at" not in request.meta:
            return response
        if response.ip_address and not any(name in response.headers for name in CDN_HEADERS):
            port = urlparse_cached(request).port
            self.pacer.note_address(self.recipient_of(request), f"{response.ip_address} {port}")
        recipient, now = self._note_answer(
            request, has_failed=response.status >= 500 or response.status == 408
        )
        failure = failure_of(as_fetched(response), conditional=True) if response.status >= 429 else None
        if failure and failure.reason == "slow_down":
            (self.pacer.rate_limited if response.status == 429 else self.pacer.put_off)(
                recipient, now, failure.wait
            )
        else:
            self.pacer.served(recipient)
        if failure and (failure.wait > LONGEST_WAIT or failure.reason == "bot_challenge"):
            request.meta["dont_retry"] = True
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if "sent_at" in request.meta:
            self._note_answer(request, has_failed=True)

    def _note_answer(self, request: Request, *, has_failed: bool) -> tuple[Recipient, float]:
        recipient, now = self.recipient_of(request), time.monotonic()
        failures = request.meta.get("retry_times", 0) + 1 if has_failed else 0
        self.pacer.answered(recipient, now, request.meta.pop("sent_at"), failures=failures)
        return recipient, now

    async def _sleep(self, seconds_left: Callable[[Recipient, float], float], recipient: Recipient) -> None:
        try:
            while (wait := seconds_left(recipient, time.monotonic())) > 0:
                if is_closing(self.crawler):
                    raise FetchFailed("interrupted")
                await asyncio.sleep(min(wait, 1))
        except FetchFailed as failure:
            raise Refused(*failure.args) from None
