"""A loopback proxy that plays the web from a dict, and forwards nothing.

    web.pages["http://a.example/"] = "<html>..."                     # text or bytes, with an ETag
    web.pages["http://a.example/old"] = redirect("http://a.example/")
    web.pages["http://a.example/busy"] = Answer(status=503, headers={"retry-after": "1"})
    web.pages["http://a.example/calendar/*"] = lambda request: f"<a href='{request.url}x'>next</a>"

A key that ends in * matches every address that starts so. Anything else is a 404, and https a 502.
A request sent straight to `web.url`, and not through it, is looked up as `web.url + path`.
"""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import unquote

from tests.support.serving import Server


@dataclass
class Answer:
    body: str | bytes | Iterable[bytes] = b""  # An iterable is streamed.
    status: int = 200  # 0 hangs up without a word.
    headers: dict = field(default_factory=dict)
    etag: bool = True


@dataclass
class Request:
    url: str
    headers: dict  # Names in lower case.
    at: float  # time.monotonic()
    status: int = 0


def redirect(location, status=301):
    return Answer(status=status, headers={"location": location})


class Web(Server):
    def __init__(self, pages=None, tls=None):
        self.pages = dict(pages or {})
        self.log = []
        super().__init__(tls)

    @property
    def env(self):
        """The variables that send a crawler here."""
        return {"http_proxy": self.url, "https_proxy": self.url, "no_proxy": ""}

    def requested(self, status=None):
        """The addresses asked for so far, in order."""
        return [request.url for request in self.log if status in (None, request.status)]

    def answer(self, handler):
        if handler.command == "CONNECT":
            self.log.append(Request(f"https://{handler.path}", {}, time.monotonic(), 502))
            return handler.reply(502, {"connection": "close"})
        url = self.url + handler.path if handler.path.startswith("/") else handler.path
        request = Request(url, {k.lower(): v for k, v in handler.headers.items()}, time.monotonic())
        self.log.append(request)
        headers, body = self.reply_to(self.pages, request)
        if not request.status:
            handler.close_connection = True
            return None
        return handler.reply(request.status, headers, body)

    @classmethod
    def reply_to(cls, pages, request):
        """The headers and the body. The status is noted in the request."""
        answer = cls._find(pages, request)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        headers = {"content-type": _media_type(request.url, answer.body)}
        request.status = answer.status
        if answer.status == 200 and answer.etag and isinstance(body, bytes):
            headers["etag"] = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
            if request.headers.get("if-none-match") == headers["etag"]:
                request.status, body = 304, b""
        headers |= {name.lower(): value for name, value in answer.headers.items()}
        return {name: value for name, value in headers.items() if value is not None}, body

    @staticmethod
    def _find(pages, request):
        page = pages.get(request.url, pages.get(unquote(request.url)))
        if page is None:
            keys = [key for key in list(pages) if key.endswith("*") and request.url.startswith(key[:-1])]
            page = pages[max(keys, key=len)] if keys else Answer("Not found", 404)
        page = page(request) if callable(page) else page
        return page if isinstance(page, Answer) else Answer(page)


def _media_type(url, body):
    opening = body[:20] if isinstance(body, str) else repr(body[:20])[2:] if isinstance(body, bytes) else ""
    if url.endswith(".txt"):
        kind = "text/plain"
    elif opening.startswith(("<?xml", "<rss", "<feed", "<urlset", "<sitemapindex")):
        kind = "application/xml"
    else:
        kind = "application/json" if opening.startswith("{") else "text/html"
    return f"{kind}; charset=utf-8" if isinstance(body, str) else kind
