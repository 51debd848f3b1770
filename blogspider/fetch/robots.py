"""robots.txt, as in RFC 9309."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from protego import Protego

from blogspider.fetch.answers import redirect_target
from blogspider.fetch.failures import FetchFailed
from blogspider.fetch.pacing import LONGEST_WAIT
from blogspider.model.records import Fetched

MAX_BYTES = 512_000
MAX_REDIRECTS = 5
KEEP_SECONDS = 24 * 3600
SITES_KEPT = 2000
_AGENT_LINE = re.compile(r"(?<![^\r\n])[ \t]*user[- ]?agent[: \t]+\*?([a-z_-]+)[^\r\n]*", re.IGNORECASE)


@dataclass(frozen=True)
class Rules:
    agent: str
    parsed: Protego | None = None  # None: the site has no rules.
    failure: FetchFailed | None = None

    def check(self, url: str) -> None:
        if self.failure:
            raise FetchFailed(self.failure.reason, self.failure.detail, wait=self.failure.wait)
        if self.parsed and not self.parsed.can_fetch(url, self.agent):
            raise FetchFailed("robots")
        if self.crawl_delay > LONGEST_WAIT:
            raise FetchFailed("crawl_delay", f"{self.crawl_delay:,.0f} s; the limit is {LONGEST_WAIT}")

    @property
    def crawl_delay(self) -> float:
        delay = self.parsed.crawl_delay(self.agent) if self.parsed else None
        return delay if delay and delay > 0 else 0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps) if self.parsed else []


def read_rules(agent: str, body: bytes) -> Rules:
    """The RFC compares whole product tokens. Protego would match `blog`, and not `blogspider/1.0`."""
    text = body[:MAX_BYTES].decode("utf-8-sig", "replace")
    text = _AGENT_LINE.sub(
        lambda line: f"User-agent: {agent if line[1].lower() == agent.lower() else '-'}", text
    )
    return Rules(agent, Protego.parse(text))


class Robots:
    """Each origin's rules, fetched once however many requests wait for them."""

    def __init__(self, agent: str, download: Callable[[str], Awaitable[Fetched]]) -> None:
        self._agent = agent
        self._download = download
        self._known: dict[str, tuple[float, asyncio.Task[Rules]]] = {}

    async def rules_for(self, url: str) -> Rules:
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc.lower()}"
        expires, task = self._known.pop(origin, (0, None))
        if task is None or expires < time.monotonic():
            expires, task = time.monotonic() + KEEP_SECONDS, asyncio.create_task(self._read(origin))
        self._known[origin] = expires, task  # Most recently used last.
        if len(self._known) > SITES_KEPT:
            del self._known[next(iter(self._known))]
        return await asyncio.shield(task)

    async def _read(self, origin: str) -> Rules:
        url = origin + "/robots.txt"
        for hop in range(MAX_REDIRECTS + 1):
            try:
                answer = await self._download(url)
            except FetchFailed as failure:
                if failure.reason in ("forbidden", "not_a_page"):
                    break
                # A site that cannot be reached at all is better explained by that than by its robots.txt.
                if hop or failure.reason in ("server_error", "too_large"):
                    return Rules(self._agent, failure=FetchFailed("robots_unreachable", f"it {failure}"))
                return Rules(self._agent, failure=failure)
            if answer.status == 200:
                return read_rules(self._agent, answer.body)
            if not (target := redirect_target(answer)):
                break
            url = target
        return Rules(self._agent)  # The RFC's "unavailable": everything is allowed.
