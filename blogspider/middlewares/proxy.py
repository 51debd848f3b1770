"""http_proxy, https_proxy and no_proxy."""

from collections.abc import Mapping
from typing import Self
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.httpobj import urlparse_cached


class ProxyMiddleware:
    """Unlike Scrapy's, it decides anew after a redirect, and knows the ports in no_proxy."""

    def __init__(self, proxies: Mapping[str, str]) -> None:
        self.proxies = {scheme: url if "://" in url else f"http://{url}" for scheme, url in proxies.items()}
        self.exceptions = {"no": proxies.get("no", "")}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("HTTPPROXY_ENABLED"):
            raise NotConfigured
        return cls(getproxies())

    def process_request(self, request: Request) -> None:
        if request.meta.setdefault("proxy_from_environment", "proxy" not in request.meta):
            url = urlparse_cached(request)
            is_direct = url.scheme not in self.proxies or proxy_bypass_environment(
                url.netloc, self.exceptions
            )
            request.meta["proxy"] = None if is_direct else self.proxies[url.scheme]
