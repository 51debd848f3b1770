"""One address in, one answer or one named failure out, by way of Scrapy's downloader."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import nullcontext

from scrapy import Request
from scrapy.crawler import Crawler

from blogspider.fetch import addresses
from blogspider.fetch.answers import GONE, MAX_REDIRECTS, redirect_target, retry_after
from blogspider.fetch.failures import FetchFailed
from blogspider.fetch.pacing import LONGEST_WAIT, Gate
from blogspider.fetch.robots import Robots, Rules
from blogspider.model.clock import now_iso
from blogspider.model.records import Fetched
from blogspider.model.urls import operator_of, url_key

WORTH_RETRYING = ("connection", "server_error", "slow_down")
FIRST_RETRY_SECONDS = 0.25


class Fetcher:
    def __init__(self, crawler: Crawler, is_swamped: Callable[[], bool]) -> None:
        """No download starts while `is_swamped()`, which bounds the bodies held in memory."""
        settings = crawler.settings
        self.named: set[str] = set()  # The endpoints of the user's seeds, which may be private.
        self._crawler = crawler
        self._is_swamped = is_swamped
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._obeys_robots = settings.getbool("ROBOTSTXT_OBEY")
        self._robots = Robots(settings["ROBOTSTXT_USER_AGENT"], self._persist)
        self._throttled = settings.getfloat("DOWNLOAD_DELAY") > 0
        width = 1 if self._throttled else settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._hosts: dict[str | None, Gate] = defaultdict(lambda: Gate(width))
        self._operators: dict[str, Gate] = defaultdict(lambda: Gate(4))
        self._in_flight = asyncio.Semaphore(settings.getint("CONCURRENT_REQUESTS") or 10_000)

    async def get(self, url: str, validators: Mapping[str, str] | None = None) -> Fetched:
        """A 200, 304, 404 or 410, or a redirect to another page. Respellings of this page are followed."""
        key = url_key(url)
        for _ in range(MAX_REDIRECTS):
            rules = await self._rules(url)
            rules.check(url)
            answer = await self._persist(url, validators, rules.crawl_delay)
            target = redirect_target(answer)
            if target is None or url_key(target) != key:
                return answer
            url, validators = target, None
        raise FetchFailed("redirect_loop")

    async def sitemaps(self, url: str) -> list[str]:
        """The sitemaps that the site's robots.txt names."""
        return (await self._rules(url)).sitemaps

    async def _rules(self, url: str) -> Rules:
        addresses.parse(url)
        return await self._robots.rules_for(url) if self._obeys_robots else Rules("")

    async def _persist(
        self, url: str, validators: Mapping[str, str] | None = None, crawl_delay: float = 0
    ) -> Fetched:
        attempt = 0
        while True:
            try:
                return await self._in_turn(url, validators, crawl_delay)
            except FetchFailed as failure:
                hopeless = failure.reason not in WORTH_RETRYING or failure.wait > LONGEST_WAIT
                if hopeless or attempt == self._retries:
                    raise
            self._crawler.stats.inc_value("retry/count")
            await asyncio.sleep(FIRST_RETRY_SECONDS * 2**attempt)
            attempt += 1

    async def _in_turn(self, url: str, validators: Mapping[str, str] | None, crawl_delay: float) -> Fetched:
        endpoint, operator = addresses.endpoint(url), operator_of(url)
        host_gate = self._hosts[endpoint]
        shared_gate = self._operators[operator] if self._throttled else None
        meta = {
            "download_slot": operator if self._throttled else endpoint,
            "named_by_user": endpoint in self.named,
        }
        try:
            request = Request(url, headers=validators, meta=meta)
        except ValueError:
            raise FetchFailed("bad_url") from None
        async with host_gate.turn(crawl_delay), shared_gate.turn() if shared_gate else nullcontext():
            answer = await self._download(request)
            wait = retry_after(answer) if answer.status in (429, 503) else None
            if answer.status == 429 or wait is not None:
                wait = 5 if wait is None else wait
                # A platform counts requests over all of its blogs.
                (shared_gate if shared_gate and answer.status == 429 else host_gate).hold(wait)
                raise FetchFailed("slow_down", f"HTTP {answer.status}", wait=wait)
        return _usable(answer, conditional=bool(validators))

    async def _download(self, request: Request) -> Fetched:
        engine = self._crawler.engine
        async with self._in_flight:
            while engine.needs_backout() or self._is_swamped():  # It backs out for good once it is closing.
                await asyncio.sleep(0.02)
            response = await engine.download_async(request)
        headers = {
            name.decode("latin-1").lower(): b", ".join(dict.fromkeys(values)).decode("latin-1")
            for name, values in response.headers.items()
        }
        return Fetched(response.url, response.status, headers, response.body, now_iso())


def _usable(answer: Fetched, conditional: bool) -> Fetched:
    status = answer.status
    if status == 200 or status in GONE or (status == 304 and conditional) or redirect_target(answer):
        return answer
    if answer.headers.get("cf-mitigated") == "challenge":
        raise FetchFailed("bot_challenge")
    raise FetchFailed(
        "forbidden" if 400 <= status < 500 and status != 408 else "server_error", f"HTTP {status}"
    )
