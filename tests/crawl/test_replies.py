"""Replies as real servers misspell them, from a raw socket to a response."""

import asyncio
import gzip
import zlib

import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.statscollectors import StatsCollector

from blogspider import signals
from blogspider.handler import GuardedHandler
from blogspider.middlewares.compression import CompressionMiddleware
from blogspider.model.problems import FetchFailed

PAGE = b"<html>hello</html>"
LENGTH, GZIP = b"Content-Length: %d\r\n" % len(PAGE), b"Content-Encoding: gzip\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"


def reply(headers, body=PAGE, status=b"200 OK"):
    return b"HTTP/1.1 " + status + b"\r\n" + headers + b"\r\n" + body


@pytest.fixture(scope="module")
def fetch():
    crawler = Crawler(Spider, {"DOWNLOAD_MAXSIZE": 100_000})
    crawler.stats = StatsCollector(crawler)

    async def opened():
        return GuardedHandler(crawler)

    def request_sent(request):
        request.meta["was_sent"] = True

    async def download(raw, through_a_proxy=False):
        async def answer(reader, writer):
            await reader.readuntil(b"\r\n\r\n")
            *early, last = raw if isinstance(raw, list) else [raw]
            for part in early:
                writer.write(part)
                await asyncio.sleep(0.02)
            writer.write(last)
            writer.close()

        async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
            url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
            request = Request(url, meta={"may_be_private": True, "proxy": url if through_a_proxy else None})
            response = await handler.download_request(request)
        assert request.meta["was_sent"]
        return CompressionMiddleware(crawler=crawler).process_response(request, response)

    crawler.signals.connect(request_sent, signals.request_sent)
    with asyncio.Runner() as runner:
        handler = runner.run(opened())
        yield lambda *arguments: runner.run(download(*arguments))
        runner.run(handler.close())


READABLE = {
    "bytes after gzip": reply(GZIP, gzip.compress(PAGE) + b"\n<!-- cached -->"),
    "two gzip members": reply(GZIP, gzip.compress(PAGE[:5]) + gzip.compress(PAGE[5:])),
    "deflate": reply(b"Content-Encoding: deflate\r\n", zlib.compress(PAGE)),
    "a charset as the encoding": reply(b"Content-Encoding: UTF-8\r\n"),
    "the length twice": reply(LENGTH * 2),
    "bytes after the length": reply(LENGTH, PAGE + b"\n"),
    "140 headers": reply(b"".join(b"Link: <%d>\r\n" % number for number in range(140))),
    "a long header": reply(b"Content-Security-Policy: " + b"a" * 30_000 + b"\r\n"),
    "a long header in parts": [b"HTTP/1.1 200 OK\r\nLink: " + b"a" * 16_000, b"a\r\n\r\n" + PAGE],
    "chunks": reply(CHUNKED, b"".join(b"1\r\n%c\r\n" % byte for byte in PAGE) + b"0\r\n\r\n"),
    "bare line feeds": b"HTTP/1.1 200 OK\nServer: old\n\n" + PAGE,
}
UNREADABLE = {
    "is not valid HTTP (Invalid HTTP header)": reply(b"Cache Control: no\r\n"),
    "is not valid HTTP (Too many headers received)": reply(b"A: b\r\n" * 1000),
    "is not valid HTTP (Bad status line": b"SSH-2.0\r\n\r\n",
    "is not valid HTTP (its body cannot be decompressed)": reply(GZIP),
    "(its body cannot be decompressed)": reply(GZIP, gzip.compress(b"") * 2000),
    "is not valid HTTP (z)": reply(CHUNKED, b"z\xff\x1b[31m\r\n"),
    "is not valid HTTP (late)": [reply(CHUNKED, b"1\r\na\r\n"), b"late\r\n"],
    "is too large (over 20,000 tiny chunks)": reply(CHUNKED, b"1\r\na\r\n" * 20_001),
    "broke off its answer": reply(LENGTH, PAGE[:5]),
    "is too large (over 100,000 bytes)": reply(GZIP, gzip.compress(bytes(200_000))),
}


@pytest.mark.parametrize("name", READABLE)
def test_what_other_clients_read_is_read(fetch, name):
    response = fetch(READABLE[name])
    assert (response.body, "Content-Encoding" in response.headers) == (PAGE, False)


@pytest.mark.parametrize("cause", UNREADABLE)
def test_the_cause_of_the_rest_is_named(fetch, cause):
    with pytest.raises(FetchFailed) as failure:
        fetch(UNREADABLE[cause])
    assert cause in str(failure.value)


@pytest.mark.parametrize("status", [304, 404])
def test_a_status_stands_though_its_body_is_not_in_the_encoding_that_it_claims(fetch, status):
    assert (
        fetch(reply(b"Content-Encoding: br\r\n", PAGE * (status == 404), b"%d No" % status)).status == status
    )


def test_the_address_that_answered_is_noted_unless_it_is_a_proxys(fetch):
    assert str(fetch(reply(LENGTH)).ip_address) == "127.0.0.1"
    assert fetch(reply(LENGTH), True).ip_address is None
