"""What is remembered about one address of a blog: a document in the `pages` index."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Self

import msgspec
import zstandard

from blogspider.extract import Leads, Page
from blogspider.index import bulk
from blogspider.index.store import Store
from blogspider.model.answers import MAX_REDIRECTS
from blogspider.model.clock import parse_iso
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Supplied
from blogspider.model.urls import url_key

NEVER = "1970-01-01T00:00:00.000+00:00"
SILENCE_TRUSTED = timedelta(days=7)


class _LeadsOnly(msgspec.Struct):
    leads: Leads = msgspec.field(default_factory=Leads)


_PAGE, _LEADS = msgspec.msgpack.Decoder(Page), msgspec.msgpack.Decoder(_LeadsOnly)
_SUPPLIED = msgspec.msgpack.Decoder(Supplied)


class StoredPage(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    blog: str
    key: str
    url: str
    checked_at: str = NEVER
    downloaded_at: str = NEVER  # When its content last came, and not just a 304.
    status: int = 0  # Of the last answer that was believed; 0 before there is one.
    digest: str | None = None  # Of that answer.
    reading: str | None = None  # A digest of what was read from it.
    etag: str | None = None
    last_modified: str | None = None
    disproved: list[str] = []  # The validators that its server sends, and that cannot be true.
    max_age: int = 0  # The seconds for which its headers said that it stays fresh.
    location: str | None = None  # Where it redirects to.
    moved: bool = False  # The redirect is permanent.
    forwards_to: str | None = None  # Where its frameset or meta refresh leads.
    parsed: bytes | None = None  # The extractor's Page, compressed.
    kind: str | None = None  # That Page's.
    supplied: bytes | None = None  # In place of a page: an item that came from no page, compressed.
    likely_post: bool = False
    problem: str | None = None  # Why the last check failed, or why the page was read only in part.
    detail: str = ""
    wait: float = 0  # The seconds that the site then asked for.
    failures: int = 0
    missing_since: str | None = None  # It no longer shows what it held, but that is not yet believed.
    gone: bool = False  # Such a loss was believed, so only the page, and no feed, can bring the post back.
    due: bool = False  # Fetch it at the next refresh, however recently it was checked.

    @property
    def target(self) -> str | None:
        return self.location or self.forwards_to

    @property
    def failure(self) -> FetchFailed | None:
        return FetchFailed(self.problem, self.detail, self.wait) if self.failures and self.problem else None

    @property
    def is_feed(self) -> bool:
        return self.kind == "feed"

    @property
    def is_written_off(self) -> bool:
        """Gone, and nothing has been read there since."""
        return self.gone and (self.is_feed or self.parsed is None)

    @property
    def is_working(self) -> bool:
        """The last check gave the page itself."""
        return self.parsed is not None and not self.failures and self.location is None

    def page(self) -> Page | None:
        return _PAGE.decode(zstandard.decompress(self.parsed)) if self.parsed else None

    def leads(self) -> Leads:
        return _LEADS.decode(zstandard.decompress(self.parsed)).leads if self.parsed else Leads()

    def is_long_silent(self, now: str) -> bool:
        """For a week we have had only its server's word that this feed or home page is unchanged."""
        is_source = (self.is_feed or self.key == self.blog) and not self.location
        return is_source and abs(parse_iso(now) - parse_iso(self.downloaded_at)) > SILENCE_TRUSTED

    def min_interval(self) -> int:
        """The least seconds between checks that it asks for, in its headers or as a feed."""
        return max(self.max_age, self.leads().min_interval if self.is_feed else 0) if self.is_working else 0

    def validators(self, now: str) -> dict[str, str]:
        """The headers of a conditional request, or none if it is time to see the page itself."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {} if self.is_long_silent(now) else {name: value for name, value in headers.items() if value}

    def without_validators(self) -> Self:
        return msgspec.structs.replace(self, etag=None, last_modified=None)

    def item(self) -> Supplied | None:
        return _SUPPLIED.decode(zstandard.decompress(self.supplied)) if self.supplied else None

    def saving(self) -> bulk.Action:
        return bulk.Action("index", "pages", bulk.doc_id(self.blog, self.key), msgspec.json.encode(self))


Chain = list[StoredPage]  # An address and its redirects.


def pack(content: Page | Supplied) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(content), 1)


def page_for(item: Supplied, date: str) -> StoredPage:
    url = item.post.url if item.post else item.blog_url
    blog, digest = url_key(item.blog_url), bulk.digest(item)
    return StoredPage(blog=blog, key=item.key, url=url, checked_at=date, digest=digest, supplied=pack(item))


def read_pages(store: Store, blog_key: str) -> dict[str, StoredPage]:
    hits = store.scan("pages", {"term": {"blog": blog_key}})
    return {hit["_source"]["key"]: msgspec.convert(hit["_source"], StoredPage) for hit in hits}


def get_pages(store: Store, keys: list[tuple[str, str]], *fields: str) -> dict[tuple[str, str], StoredPage]:
    """By the blog's key and their own. With `fields`, the others are left out."""
    wanted = ["blog", "key", "url", *fields] if fields else None
    found = store.get_many("pages", (bulk.doc_id(*key) for key in keys), wanted).values()
    return {(each["blog"], each["key"]): msgspec.convert(each, StoredPage) for each in found}


def redirect_chain(url: str, pages: Mapping[str, StoredPage]) -> Iterator[StoredPage]:
    """The stored pages that `url` leads through, its own first."""
    for _ in range(MAX_REDIRECTS):
        if (stored := pages.get(url_key(url))) is None:
            return
        yield stored
        if stored.target is None or url_key(stored.target) == stored.key:
            return
        url = stored.target
