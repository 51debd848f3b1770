"""The download handler for http and https. Scrapy's own cannot check a resolved address per request."""

import os
import re
import socket
import ssl
import time
from ipaddress import ip_address
from types import SimpleNamespace

import aiohttp
import certifi
from aiohttp import client_proto, http_parser
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from aiohttp.http_exceptions import HttpProcessingError
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings

from blogspider import signals
from blogspider.model import addresses
from blogspider.model.problems import FetchFailed

MEDIA = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")
MAX_HEADERS, LONGEST_HEADER = 400, 65536
MANY_CHUNKS, TINY_CHUNK = 20_000, 32  # Bytes, on average. They cost time, and barely near the size limit.
# The first that fits names the failure. The errors' own texts may hold the proxy's password.
REASONS: list[tuple[type[Exception], str]] = [
    (TimeoutError, "timeout"),
    (aiohttp.ClientProxyConnectionError, "proxy"),
    (aiohttp.ClientHttpProxyError, "proxy"),
    (aiohttp.ClientConnectorCertificateError, "certificate"),
    (aiohttp.ClientConnectorDNSError, "dns"),
    (ValueError, "bad_url"),
]
_PLAIN_WORDS = re.compile(r"[A-Za-z0-9 -]{,60}")

# The C parser refuses a repeated Content-Length. No session can choose the other, and aiohttp's own switch,
# AIOHTTP_NO_EXTENSIONS, would reach every program that imports blogspider, and their children.
client_proto.HttpResponseParser = http_parser.HttpResponseParserPy  # type: ignore[attr-defined]


class ConnectionFailed(FetchFailed):
    """The one failure of a download that is worth retrying at once."""


class PeerResponse(aiohttp.ClientResponse):
    """Notes the address that answered, since a short reply has given up its connection when we get it."""

    peer: tuple[str, int] | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        self.peer = connection.transport.get_extra_info("peername") if connection.transport else None
        return await super().start(connection)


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
        trace = aiohttp.TraceConfig()
        trace.on_request_headers_sent.append(self._on_sent)
        self.public = _session(trust, PublicResolver(aiohttp.ThreadedResolver()), trace)
        self.vouched = _session(trust, aiohttp.ThreadedResolver(), trace)  # For private seeds and the proxy.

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
                trace_request_ctx=request,
            ) as reply:
                request.meta["download_latency"] = time.monotonic() - started
                limit = request.meta.get("download_maxsize", self.max_bytes)
                body = await (_body(reply, limit) if reply.status < 300 else _opening(reply))
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
            raise _failure(error) from None
        received = Headers()
        for name, value in reply.raw_headers:
            received.appendlist(name, value)
        kind = responsetypes.from_args(received, request.url, body=body)
        peer = reply.peer if isinstance(reply, PeerResponse) and not proxy else None
        address = ip_address(peer[0]) if peer else None
        return kind(request.url, status=reply.status, headers=received, body=body, ip_address=address)

    async def close(self) -> None:
        await self.public.close()
        await self.vouched.close()

    async def _on_sent(self, session: object, context: SimpleNamespace, details: object) -> None:
        self.crawler.signals.send_catch_log(signals.request_sent, request=context.trace_request_ctx)


class GuardedDownloads:
    """An add-on: naming a handler for one scheme must not leave another unguarded."""

    def update_settings(self, settings: Settings) -> None:
        for scheme in ("http", "https"):
            settings["DOWNLOAD_HANDLERS"].setdefault(scheme, GuardedHandler)


def _failure(error: Exception) -> FetchFailed:
    if reason := next((reason for kind, reason in REASONS if isinstance(error, kind)), None):
        return FetchFailed(reason)
    if isinstance(
        error, aiohttp.ClientResponseError | HttpProcessingError
    ):  # The rest quotes the site's bytes.
        return FetchFailed("bad_reply", _PLAIN_WORDS.findall(error.message)[0].strip())
    return ConnectionFailed("cut_off" if isinstance(error, aiohttp.ClientPayloadError) else "connection")


async def _body(reply: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    if reply.content_type.startswith(MEDIA):
        raise FetchFailed("not_a_page", reply.content_type[:40])
    chunks, size = list[bytes](), 0
    async for chunk, _ in reply.content.iter_chunks():
        size += len(chunk)
        if 0 < max_bytes < size:
            raise FetchFailed("too_large", f"over {max_bytes:,} bytes")
        if len(chunks) >= max(MANY_CHUNKS, size / TINY_CHUNK):
            raise FetchFailed("too_large", f"over {MANY_CHUNKS:,} tiny chunks")
        chunks.append(chunk)
    return b"".join(chunks)


async def _opening(reply: aiohttp.ClientResponse) -> bytes:
    """Of an error page. Reading a short one to its end lets the connection be reused."""
    return b"".join([await reply.content.read(1 << 16) for _ in range(4)])


def _session(
    trust: ssl.SSLContext, resolver: AbstractResolver, trace: aiohttp.TraceConfig
) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(ssl=trust, resolver=resolver, limit=0)
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        response_class=PeerResponse,
        trace_configs=[trace],
        auto_decompress=False,
        max_line_size=LONGEST_HEADER,  # It also limits a header that arrives in parts.
        max_field_size=LONGEST_HEADER,
        max_headers=MAX_HEADERS,
    )
