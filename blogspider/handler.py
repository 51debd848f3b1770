"""The download handler for http and https. Scrapy's own cannot check a resolved address per request."""

import os
import socket
import ssl
import time
from ipaddress import ip_address

import aiohttp
import certifi
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings

from blogspider.model import addresses
from blogspider.model.problems import FetchFailed

MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")
# The first that fits names the failure. The errors' own texts may hold the proxy's password.
REASONS: list[tuple[type[Exception], str]] = [
    (TimeoutError, "timeout"),
    (aiohttp.ClientProxyConnectionError, "proxy"),
    (aiohttp.ClientHttpProxyError, "proxy"),
    (aiohttp.ClientConnectorCertificateError, "certificate"),
    (aiohttp.ClientConnectorDNSError, "dns"),
    (ValueError, "bad_url"),
]


class ConnectionFailed(FetchFailed):
    """The one failure of a download that is worth retrying at once."""


class PublicResolver(AbstractResolver):
    """Checks the very addresses that will be connected to, which leaves no gap for DNS rebinding."""

    def __init__(self, resolver: AbstractResolver) -> None:
        self._resolver = resolver

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await self._resolver.resolve(host, port, family)
        if not all(addresses.is_public(ip_address(result["host"])) for result in results):
            raise FetchFailed("private_address")
        return results

    async def close(self) -> None:
        await self._resolver.close()


class GuardedHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self.timeout = aiohttp.ClientTimeout(total=crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
        trust = ssl.create_default_context(cafile=os.environ.get("SSL_CERT_FILE") or certifi.where())
        self.public = _session(trust, PublicResolver(aiohttp.ThreadedResolver()))
        self.vouched = _session(trust, aiohttp.ThreadedResolver())  # For private seeds and the proxy.

    async def download_request(self, request: Request) -> Response:
        proxy = request.meta.get("proxy")
        session = self.vouched if proxy or request.meta.get("may_be_private") else self.public
        headers = {name.decode(): values[-1].decode("latin-1") for name, values in request.headers.items()}
        started = time.monotonic()
        try:
            async with session.request(
                request.method,
                addresses.parse(request.url),
                data=request.body or None,
                headers=headers,
                proxy=proxy,
                allow_redirects=False,
                timeout=self.timeout,
            ) as reply:
                request.meta["download_latency"] = time.monotonic() - started
                limit = request.meta.get("download_maxsize", self.max_bytes)
                body = await (_body(reply, limit) if reply.status < 300 else _opening(reply))
        except (aiohttp.ClientError, OSError, ValueError) as error:
            reason = next((reason for kind, reason in REASONS if isinstance(error, kind)), None)
            raise (FetchFailed(reason) if reason else ConnectionFailed("connection")) from None
        received = Headers()
        for name, value in reply.raw_headers:
            received.appendlist(name, value)
        received.pop("Content-Encoding", None)  # aiohttp has undone it.
        kind = responsetypes.from_args(received, request.url, body=body)
        return kind(request.url, status=reply.status, headers=received, body=body)

    async def close(self) -> None:
        await self.public.close()
        await self.vouched.close()


class GuardedDownloads:
    """An add-on: naming a handler for one scheme must not leave another unguarded."""

    def update_settings(self, settings: Settings) -> None:
        for scheme in ("http", "https"):
            settings["DOWNLOAD_HANDLERS"].setdefault(scheme, GuardedHandler)


async def _body(reply: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    if reply.content_type.startswith(MEDIA):
        raise FetchFailed("not_a_page", reply.content_type[:40])
    chunks, size = [], 0
    async for chunk in reply.content.iter_any():  # Decompressed piece by piece, so bombs stop here too.
        size += len(chunk)
        if 0 < max_bytes < size:
            raise FetchFailed("too_large", f"over {max_bytes:,} bytes")
        chunks.append(chunk)
    return b"".join(chunks)


async def _opening(reply: aiohttp.ClientResponse) -> bytes:
    """Of an error page. Reading a short one to its end lets the connection be reused."""
    return b"".join([await reply.content.read(1 << 16) for _ in range(4)])


def _session(trust: ssl.SSLContext, resolver: AbstractResolver) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(ssl=trust, resolver=resolver, limit=0)
    return aiohttp.ClientSession(
        connector=connector, cookie_jar=aiohttp.DummyCookieJar(), max_field_size=65536
    )
