"""How the crawl's plans ask for addresses, and get the answers."""

from collections.abc import Generator, Iterator
from typing import Generic, Literal, NamedTuple, TypeVar

import msgspec

from blogspider.extract import may_discover
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key

T = TypeVar("T")


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    """One address to fetch."""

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


# A plan is a generator. It yields the steps that it needs, and goes on when their answers are stored.
Plan = Generator[list[Step], None, T]


class Running(Generic[T]):
    """A plan that a coroutine can loop over, and then ask for its result."""

    result: T

    def __init__(self, plan: Plan[T]) -> None:
        self._plan = plan

    def __iter__(self) -> Iterator[list[Step]]:
        self.result = yield from self._plan
