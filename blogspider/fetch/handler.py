"""The download handler for http and https. Scrapy's own cannot check a resolved address per request."""

import os
import ssl
import time

import aiohttp
import certifi
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from blogspider.fetch import addresses
from blogspider.fetch.failures import FetchFailed

MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")
# The first that fits names the failure. The errors' own texts may hold the proxy's password.
REASONS: list[tuple[type[Exception], str]] = [
    (TimeoutError, "timeout"),
    (aiohttp.ClientProxyConnectionError, "proxy"),
    (aiohttp.ClientHttpProxyError, "proxy"),
    (aiohttp.ClientConnectorCertificateError, "certificate"),
    (aiohttp.ClientConnectorDNSError, "dns"),
    (ValueError, "bad_url"),
    (Exception, "connection"),
]


class GuardedHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self.timeout = aiohttp.ClientTimeout(total=crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
        trust = ssl.create_default_context(cafile=os.environ.get("SSL_CERT_FILE") or certifi.where())
        self.public = _session(trust, addresses.PublicResolver(aiohttp.ThreadedResolver()))
        self.vouched = _session(trust, aiohttp.ThreadedResolver())  # For seeds' hosts and the proxy.

    async def download_request(self, request: Request) -> Response:
        proxy = request.meta.get("proxy")
        session = self.vouched if proxy or request.meta.get("named_by_user") else self.public
        headers = {name.decode(): values[-1].decode("latin-1") for name, values in request.headers.items()}
        started = time.monotonic()
        try:
            async with session.get(
                addresses.parse(request.url),
                headers=headers,
                proxy=proxy,
                allow_redirects=False,
                timeout=self.timeout,
            ) as reply:
                request.meta["download_latency"] = time.monotonic() - started
                body = await self._body(reply) if reply.status == 200 else await _drain(reply)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise FetchFailed(next(reason for kind, reason in REASONS if isinstance(error, kind))) from None
        return Response(request.url, status=reply.status, headers=list(reply.raw_headers), body=body)

    async def _body(self, reply: aiohttp.ClientResponse) -> bytes:
        if reply.content_type.startswith(MEDIA):
            raise FetchFailed("not_a_page", reply.content_type[:40])
        chunks, size = [], 0
        async for chunk in reply.content.iter_any():  # Decompressed piece by piece, so bombs stop here too.
            size += len(chunk)
            if 0 < self.max_bytes < size:
                raise FetchFailed("too_large", f"over {self.max_bytes:,} bytes")
            chunks.append(chunk)
        return b"".join(chunks)

    async def close(self) -> None:
        await self.public.close()
        await self.vouched.close()


async def _drain(reply: aiohttp.ClientResponse) -> bytes:
    """Only a 200's body is used. Reading a short one to its end lets the connection be reused."""
    for _ in range(4):
        await reply.content.read(1 << 16)
    return b""


def _session(trust: ssl.SSLContext, resolver: aiohttp.abc.AbstractResolver) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(ssl=trust, resolver=resolver, limit=0)
    return aiohttp.ClientSession(
        connector=connector, cookie_jar=aiohttp.DummyCookieJar(), max_field_size=65536
    )
