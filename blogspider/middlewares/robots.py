"""robots.txt, as in RFC 9309."""

import asyncio
import re
from collections.abc import MutableMapping
from typing import Self

from cachetools import TTLCache
from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.python import to_unicode

from blogspider.middlewares import Refused
from blogspider.model.absence import BY_NAME
from blogspider.model.pace import LONGEST_WAIT
from blogspider.model.problems import FetchFailed
from blogspider.responses import as_failure, as_fetched, failure_of

MAX_BYTES = 512_000
MAX_REDIRECTS = 5
KEEP_SECONDS = 24 * 3600
SITES_KEPT = 5000
_AGENT_LINE = re.compile(r"(?<![^\r\n])[ \t]*user[- ]?agent[: \t]+\*?([a-z_-]+)[^\r\n]*", re.IGNORECASE)


class Rules(RobotParser):
    def __init__(self, agent: str, body: bytes = b"", failure: FetchFailed | None = None) -> None:
        """The RFC compares whole product tokens. Protego would match `blog`, and not `blogspider/1.0`."""
        text = body[:MAX_BYTES].decode("utf-8-sig", "replace")
        text = _AGENT_LINE.sub(
            lambda line: f"User-agent: {agent if line[1].lower() == agent.lower() else '-'}", text
        )
        self.agent = agent
        self.names_agent = any(line[1] == agent for line in _AGENT_LINE.finditer(text))
        self.parsed = Protego.parse(text)
        self.failure = failure  # It bars the whole site.

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        return cls(crawler.settings["ROBOTSTXT_USER_AGENT"], robotstxt_body)

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self.parsed.can_fetch(to_unicode(url), to_unicode(user_agent))

    def crawl_delay(self, user_agent: str | bytes) -> float:
        return max(0, self.parsed.crawl_delay(to_unicode(user_agent)) or 0)


class RobotsMiddleware(RobotsTxtMiddleware):
    """Scrapy's allows everything when robots.txt fails, ignores Crawl-delay, and never forgets a site.

    Each request leaves with `meta["crawl_delay"]` and `meta["sitemaps"]`.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.agent: str = crawler.settings["ROBOTSTXT_USER_AGENT"]
        self.known: MutableMapping[tuple[str, bool], asyncio.Task[Rules]] = TTLCache(SITES_KEPT, KEEP_SECONDS)

    async def robot_parser(self, request: Request) -> Rules:
        url = urlparse_cached(request)
        origin = f"{url.scheme}://{url.netloc.lower()}"
        site = (origin, bool(request.meta.get("may_be_private")))
        if (reading := self.known.get(site)) is None:
            reading = self.known[site] = asyncio.create_task(self._read(origin, request))
        return reading.result() if reading.done() else await asyncio.shield(reading)

    def process_request_2(self, rp: RobotParser | None, request: Request) -> None:
        assert isinstance(rp, Rules)
        if rp.failure:
            raise Refused(*rp.failure.args)
        request.meta["crawl_delay"] = delay = rp.crawl_delay(self.agent)
        request.meta["sitemaps"] = list(rp.parsed.sitemaps)
        if not rp.allowed(request.url, self.agent):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            raise Refused("robots", BY_NAME if rp.names_agent else "")
        if delay > LONGEST_WAIT:
            raise Refused("crawl_delay", f"{delay:,.0f} s; the limit is {LONGEST_WAIT}")

    async def _read(self, origin: str, asking: Request) -> Rules:
        meta = {
            "dont_obey_robotstxt": True,
            "private": asking.meta.get("private", []),
            "platform": asking.meta.get("platform"),
            "redirect_ttl": MAX_REDIRECTS,
        }
        if not asking.meta.get("proxy_from_environment", True):
            meta["proxy"] = asking.meta["proxy"]
        request = Request(origin + "/robots.txt", meta=meta, callback=NO_CALLBACK)
        self.crawler.stats.inc_value("robotstxt/request_count")
        try:
            answer = as_fetched(await self.crawler.engine.download_async(request))
        except Exception as error:
            failure = as_failure(error)
            if failure.reason in ("redirect_loop", "not_a_page"):
                return Rules(self.agent)
        else:
            status = answer.status
            if status < 500 and status not in (408, 429):  # Any other 4xx is the RFC's "unavailable".
                return Rules(self.agent, answer.body if 200 <= status < 300 else b"")
            failure = failure_of(answer, conditional=False) or FetchFailed("server_error")
            if status == 429 and failure.reason == "bot_challenge":  # No rate limit, so like a 403.
                return Rules(self.agent)
        # A site that cannot be reached at all is better explained by that than by its robots.txt.
        if failure.reason in ("server_error", "too_large"):
            failure = FetchFailed("robots_unreachable", f"it {failure}")
        return Rules(self.agent, failure=failure)
