"""Keeps the crawl off the user's own network."""

import asyncio
import socket
from collections.abc import Collection
from ipaddress import ip_address
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from blogspider.middlewares import Refused
from blogspider.model import addresses
from blogspider.model.problems import FetchFailed


class GuardMiddleware:
    """Refuses an address that is private by its spelling. The download handler checks what DNS says.

    `meta["private"]` lists the host:port that may be private. `meta["given"]` lists those that the user
    has just named: each is looked up once, and joins `private` only if it is private now.
    """

    def __init__(self, max_url_length: int) -> None:
        self.max_url_length = max_url_length
        self.found_private: dict[str, asyncio.Task[bool]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings.getint("URLLENGTH_LIMIT"))

    async def process_request(self, request: Request) -> None:
        if 0 < self.max_url_length < len(request.url):
            raise Refused("long_url")
        try:
            url = addresses.parse(request.url)
        except FetchFailed as failure:
            raise Refused(failure.reason) from None
        host, endpoint, meta = url.raw_host or "", f"{url.raw_host}:{url.port}", request.meta
        private: list[str] = meta.setdefault("private", [])
        if endpoint in _given(request, endpoint) and endpoint not in private:
            if endpoint not in self.found_private:
                lookup = _is_private(host, may_resolve=not meta.get("proxy"))
                self.found_private[endpoint] = asyncio.create_task(lookup)
            if await asyncio.shield(self.found_private[endpoint]):
                private.append(endpoint)
        meta["may_be_private"] = endpoint in private
        if endpoint not in private and addresses.is_plainly_private(host):
            raise Refused("private_address")


def _given(request: Request, endpoint: str) -> Collection[str]:
    """Unless a spider says otherwise, its start requests and those typed in the shell are the user's."""
    is_typed = request.meta.get("scheduled") and not request.meta.get("depth")
    given: Collection[str] = request.meta.setdefault("given", [endpoint] if is_typed else [])
    return given


async def _is_private(host: str, *, may_resolve: bool) -> bool:
    if addresses.is_plainly_private(host) or not may_resolve:
        return addresses.is_plainly_private(host)
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return False
    return not any(addresses.is_public(ip_address(address[0])) for *_, address in found)
