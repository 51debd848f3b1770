"""What the crawl of a blog can ask for. A plan is a generator that yields requests and is sent their answers.

Plans do no I/O themselves. The spider answers them in a real crawl, and a few dicts do in a test.
"""

from collections.abc import Awaitable, Callable, Generator, Sequence
from typing import Any, Literal, NamedTuple, TypeVar, cast

import msgspec

from blogspider.crawl.commit import CommitItem
from blogspider.crawl.storage import Storage
from blogspider.extract import may_discover
from blogspider.items import Item
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key
from blogspider.workers import WorkerFailed

T = TypeVar("T")


class Download(msgspec.Struct, frozen=True, omit_defaults=True):
    """Answered with a Reply."""

    url: str
    validators: dict[str, str] = {}
    # Within a blog, a redirect to another page is stored, and its target is a link like any other.
    follow: Literal["same page", "anywhere", "discoverable"] = "same page"
    is_sitemap: bool = False

    @property
    def key(self) -> str:
        return url_key(self.url)

    def may_follow(self, target: str) -> bool:
        if self.follow == "anywhere" or url_key(target) == self.key:
            return True
        return self.follow == "discoverable" and may_discover(target) is not None


class Reply(NamedTuple):
    outcome: Fetched | FetchFailed
    redirects: tuple[Fetched, ...] = ()  # Those that were followed on the way.
    sitemaps: Sequence[str] | None = None  # Those that the host's robots.txt names, if it was read.
    private: Sequence[str] = ()  # The user's own addresses that the guard found to be private.

    @property
    def reason(self) -> str | None:
        return self.outcome.reason if isinstance(self.outcome, FetchFailed) else None


class Compute(NamedTuple):
    """Work for another process. Answered with its result, or with a WorkerFailed."""

    seconds: int
    function: Callable[..., Any]
    arguments: tuple[object, ...]


class Query(NamedTuple):
    """A call to the storage. Answered with its result."""

    call: Callable[[Storage], Awaitable[Any]]


class Commit(NamedTuple):
    """The end of a turn: the blog's items, and the item that closes them. Answered with a Receipt."""

    items: Sequence[Item]
    closing: CommitItem


Requests = Sequence[Download] | Sequence[Compute] | Query | Commit
Plan = Generator[Requests, Any, T]


def compute(seconds: int, function: Callable[..., T], *arguments: object) -> Plan[T]:
    """Raises WorkerFailed."""
    (result,) = yield [Compute(seconds, function, arguments)]
    if isinstance(result, WorkerFailed):
        raise result
    return cast(T, result)


def query(call: Callable[[Storage], Awaitable[T]]) -> Plan[T]:
    result: T = yield Query(call)
    return result
