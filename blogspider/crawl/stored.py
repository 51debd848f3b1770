"""What is remembered about one address of a blog: a document in the `pages` index."""

import hashlib
from collections.abc import Iterator, Mapping

import msgspec
import zstandard

from blogspider.extract import Page
from blogspider.fetch.answers import MAX_REDIRECTS
from blogspider.index import bulk
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key

_DECODER = msgspec.msgpack.Decoder(Page)


class StoredPage(msgspec.Struct, kw_only=True, omit_defaults=True):
    blog: str
    key: str
    url: str
    checked_at: str
    status: int = 0  # Of the last answer that was believed; 0 before there is one.
    digest: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    location: str | None = None  # Where it redirects to.
    moved: bool = False  # The redirect is permanent.
    forwards_to: str | None = None  # Where its frameset or meta refresh leads.
    parsed: bytes | None = None  # The extractor's Page, compressed.
    likely_post: bool = False
    problem: str | None = None  # Why the last check failed, or why the page was read only in part.
    failures: int = 0
    missing_since: str | None = None
    due: bool = False  # Fetch it at the next refresh, however recently it was checked.

    @property
    def target(self) -> str | None:
        return self.location or self.forwards_to

    def framed_address(self) -> str | None:
        """Where a frameset or a meta refresh sends the reader, if that is another spelling of this page."""
        target = self.forwards_to
        return target if target and target != self.url and url_key(target) == self.key else None

    def page(self) -> Page | None:
        return _DECODER.decode(zstandard.decompress(self.parsed)) if self.parsed else None

    def is_feed(self) -> bool:
        page = self.page()
        return page is not None and page.kind == "feed"

    def is_working(self) -> bool:
        """The last check gave the page itself."""
        return self.parsed is not None and not self.failures and self.location is None

    def validators(self) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value and self.parsed}

    def action(self) -> bulk.Action:
        return bulk.Action("index", "pages", bulk.doc_id(self.blog, self.key), msgspec.json.encode(self))


def pack(page: Page) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(page), 1)


def digest_of(answer: Fetched) -> str:
    """Covers all that the extractor reads, so that an equal digest means an equal Page."""
    head = [
        answer.url,
        str(answer.status),
        *(answer.headers.get(n, "") for n in ("location", "x-robots-tag")),
    ]
    return hashlib.sha256("\n".join(head).encode() + b"\n" + answer.body).hexdigest()[:32]


def redirect_chain(url: str, pages: Mapping[str, StoredPage]) -> Iterator[StoredPage]:
    """The stored pages that `url` leads through, its own first."""
    for _ in range(MAX_REDIRECTS):
        if (stored := pages.get(url_key(url))) is None:
            return
        yield stored
        if stored.location is None:
            return
        url = stored.location
