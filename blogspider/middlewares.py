"""The downloader middleware that every request passes, redirects and robots.txt included."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Self
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler

from blogspider.fetch import addresses
from blogspider.fetch.failures import FetchFailed


class RouteMiddleware:
    """Refuses what must not be fetched, and sends the rest directly or through the user's proxy."""

    def __init__(self, proxies: Mapping[str, str], max_url_length: int) -> None:
        self.proxies = {scheme: url if "://" in url else f"http://{url}" for scheme, url in proxies.items()}
        self.max_url_length = max_url_length
        self.bypasses_proxy = lru_cache(maxsize=4096)(proxy_bypass)  # It rereads the environment.

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        proxies = getproxies() if crawler.settings.getbool("HTTPPROXY_ENABLED") else {}
        return cls(proxies, crawler.settings.getint("URLLENGTH_LIMIT"))

    def process_request(self, request: Request) -> None:
        if 0 < self.max_url_length < len(request.url):
            raise FetchFailed("long_url")
        url = addresses.parse(request.url)
        host = url.raw_host or ""
        if not request.meta.get("named_by_user") and addresses.is_plainly_private(host):
            raise FetchFailed("private_address")
        if url.scheme in self.proxies and not self.bypasses_proxy(f"{host}:{url.port}"):
            request.meta["proxy"] = self.proxies[url.scheme]
