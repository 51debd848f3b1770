"""Where the crawl of a blog stands. Each transition is a pure function of the old state and the time."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Self

import msgspec
from msgspec.structs import replace

from blogspider.model import schedule
from blogspider.model.absence import Absence
from blogspider.model.clock import iso, parse_iso
from blogspider.model.problems import Trouble
from blogspider.model.urls import url_key


class State(StrEnum):
    CRAWLING = "crawling"  # Its pages are changing, so any refresh takes it up.
    DONE = "done"
    FAILING = "failing"
    CLOSED = "closed"  # By robots.txt.
    MOVED = "moved"
    REMOVED = "removed"  # By the user.


class Scope(msgspec.Struct, frozen=True, kw_only=True):
    """What was asked of a blog's crawl. Its pages cannot tell that, so the repository has a note of it."""

    depth: int = 0  # 0 for the user's own seeds.
    shallow: bool = False  # Only its feed, or a few posts.
    partly_read: bool = True
    max_posts: int | None = None
    not_before: str | None = None  # Older feed entries did not fit within `max_posts`.
    private: list[str] = []  # The host:port of seeds that were private when the user gave them.
    seeds: list[str] = []  # The keys of other addresses that led here.


class Retries(NamedTuple):
    """The pages that failed in a way that may pass."""

    pages: int = 0
    fewest_failures: int = 0
    asked_to_wait: float = 0


class BlogState(Scope, frozen=True, kw_only=True):
    url: str
    state: State = State.CRAWLING
    fallbacks: list[str] = []  # To try while `url` has never answered.
    sources: list[str] = []  # The keys of the pages that tell of new posts.
    min_interval: int = 0  # The least seconds between checks that they ask for.
    page_count: int = 0
    pages_due: int = 0
    budget_reached: str | None = None
    problem: str | None = None
    problem_kind: str | None = None
    failures: int = 0
    unverified: list[str] = []  # Seeds of format 1, which may be private when the user next gives them.
    had_posts: bool = False
    absence: Absence | None = None
    closed_since: str | None = None
    losing_since: str | None = None  # Since when its pages have added up to far fewer posts.
    moved_to: str | None = None
    moved_from: str | None = None
    moving_from: str | None = None  # Retired once this blog has been read.
    crawled_at: str | None = None  # The last check of every page.
    checked_at: str | None = None
    next_check: str | None = None

    @property
    def key(self) -> str:
        return url_key(self.url)

    @property
    def scope(self) -> Scope:
        return Scope(**{name: getattr(self, name) for name in Scope.__struct_fields__})

    @property
    def is_behind(self) -> bool:
        """Its stored pages may hold posts that the index lacks."""
        return self.state is State.CRAWLING or self.problem_kind == "not_indexed"

    def needs_full_check(self, now: datetime) -> bool:
        if self.shallow:
            return False
        # A date in the future was written by a clock that was ahead.
        return not iso(now - schedule.FULL_CHECK_EVERY) <= (self.crawled_at or "") <= iso(now)

    def is_closed_for_good(self, now: str) -> bool:
        return self.state is State.CLOSED and schedule.has_lasted(self.closed_since, now)

    def begun(self, now: datetime) -> Self:
        return replace(self, state=State.CRAWLING, next_check=iso(now))

    def checked(self, now: datetime, contents: "Contents", retries: Retries = Retries()) -> Self:  # noqa: B008
        wait = schedule.interval([parse_iso(date) for date in contents.recent_posts], now)
        if retries.pages:
            wait = min(wait, schedule.backoff(retries.fewest_failures))
        wait = max(wait, schedule.least_wait(retries.asked_to_wait, self.min_interval))
        return replace(
            self._untroubled(),
            state=State.DONE,
            pages_due=retries.pages,
            had_posts=self.had_posts or contents.post_count > 0,
            checked_at=iso(now),
            next_check=iso(now + wait) if self._is_followed(contents) else None,
        )

    def failed(self, now: datetime, contents: "Contents", trouble: Trouble) -> Self:
        failures, is_closed = self.failures + 1, trouble.failure.reason == "robots"
        wait = max(schedule.backoff(failures), schedule.least_wait(trouble.failure.wait, self.min_interval))
        return replace(
            self,
            state=State.CLOSED if is_closed else State.FAILING,
            problem=str(trouble),
            problem_kind=trouble.failure.reason,
            failures=failures,
            had_posts=self.had_posts or contents.post_count > 0,
            closed_since=earliest(self.closed_since, now) if is_closed else self.closed_since,
            checked_at=iso(now),
            next_check=iso(now + wait) if self._is_followed(contents) else None,
        )

    def uncommitted(self, now: datetime, why: str) -> Self:
        """Some of what was read did not reach the index. It is due at once, and ever later if that lasts."""
        repeats = self.failures if self.problem_kind == "not_indexed" else 0
        return replace(
            self,
            state=State.FAILING,
            problem=f"Not all that was read reached the index, so it is due again. {why}",
            problem_kind="not_indexed",
            failures=repeats + 1,
            next_check=iso(now + schedule.backoff(repeats) if repeats else now),
        )

    def emptied(self) -> Self:
        return replace(self, sources=[], page_count=0, pages_due=0, partly_read=True, crawled_at=None)

    def moved(self, new_home: str) -> Self:
        return replace(self.emptied()._untroubled(), state=State.MOVED, moved_to=new_home, next_check=None)

    def removed(self) -> Self:
        return replace(self.emptied()._untroubled(), state=State.REMOVED, next_check=None)

    def reinstated(self, now: datetime) -> Self:
        """After a verdict other than "remove": a removed blog falls due, and is crawled afresh."""
        return replace(self, next_check=iso(now)) if self.state is State.REMOVED else self

    def _untroubled(self) -> Self:
        return replace(self, problem=None, problem_kind=None, failures=0, closed_since=None)

    def _is_followed(self, contents: "Contents") -> bool:
        """A site that discovery tried and that never had a post is not worth a schedule."""
        return self.depth == 0 or self.had_posts or contents.post_count > 0


class Contents(msgspec.Struct, frozen=True, kw_only=True):
    """What the indexed pages of a blog add up to, as far as its crawl needs to know."""

    title: str = ""
    post_count: int = 0
    recent_posts: Sequence[str] = ()
    feed_url: str | None = None
    generator: str | None = None
    not_a_blog: str | None = None


class KnownBlog(NamedTuple):
    state: BlogState
    contents: Contents


def earliest(since: str | None, now: datetime) -> str:
    return min(since or iso(now), iso(now))
