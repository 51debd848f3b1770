"""A job says what to do about one address. A task is a job with how far it has come."""

from enum import StrEnum
from typing import Literal, Self

import msgspec
from msgspec.structs import replace

from blogspider.crawl.plans import Download
from blogspider.model import schedule
from blogspider.model.clock import iso, parse_iso
from blogspider.model.urls import url_key


class Mode(StrEnum):
    FIRST_PASS = "first pass"  # The feed, or else a few posts.
    FULL = "full"  # Every page, checked anew.
    REFRESH = "refresh"  # The feed, and the pages that it announces.
    RECHECK = "recheck"  # A refresh that also checks each page that has not been checked for a month.
    RECOMPOSE = "recompose"  # A refresh that yields the blog even if nothing has changed.


class Job(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    url: str
    mode: Mode
    since: str  # When the run began. What was checked since then is not asked for again.
    fallbacks: list[str] = []  # Tried in turn if `url` fails, such as an OPML file's htmlUrl or plain http.
    is_seed: bool = False  # The user named it, or a list that has it.
    is_from_a_list: bool = False  # That list was on the web.
    depth: int = 0  # Hops from this run's seeds.
    votes: int = 0  # How many sites link to it.
    is_urgent: bool = False  # Its first pass goes before the others.
    max_posts: int | None = None
    given: list[str] = []  # The host:port that the user typed, which may prove to be private.

    @property
    def is_refresh(self) -> bool:
        return self.mode not in (Mode.FIRST_PASS, Mode.FULL)

    @property
    def pages_since(self) -> str:
        """A post's page is fetched again unless it was checked since then."""
        if self.mode is Mode.RECHECK:
            return iso(parse_iso(self.since) - schedule.FULL_CHECK_EVERY)
        return "" if self.is_refresh else self.since


class Hints(msgspec.Struct, frozen=True, omit_defaults=True):
    """What was learnt on the way to a blog, and its own pages may not tell."""

    pages: list[str] = []  # Posts and feeds of it that were given as seeds.
    feeds: list[str] = []
    seed_keys: list[str] = []  # Other addresses that lead to its home.
    moving_from: str | None = None

    def __bool__(self) -> bool:
        return bool(self.pages or self.feeds or self.seed_keys or self.moving_from)

    def merged(self, other: Self) -> Self:
        lists = {n: sorted({*getattr(self, n), *getattr(other, n)}) for n in ("pages", "feeds", "seed_keys")}
        return replace(self, **lists, moving_from=self.moving_from or other.moving_from)


Kind = Literal[
    "blog",  # It has posts in the index.
    "unchanged",  # A refresh found nothing new.
    "empty",  # It answered, but no posts were found.
    "failed",
    "closed",  # robots.txt bars it.
    "removed",  # By the user.
    "repeat",  # Another task has the blog that it led to.
    "list",  # It was a list of blogs, each of which got a task.
]


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    url: str
    posts: int = 0
    problem: str | None = None
    budget: str | None = None  # The limit that stopped the crawl of this blog.
    pages_due: int = 0  # Pages that failed in a way that may pass,
    retry_at: str | None = None  # and when a refresh asks for them again.
    problem_kind: str | None = None


class Task(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It takes several turns. Turn 0 is the first pass, and each later one reads the blog further."""

    id: str
    job: Job
    home: str | None = None  # Once it is known.
    hints: Hints = Hints()
    private: list[str] = []  # The host:port that its requests may reach although they are private.
    sitemaps: list[str] | None = None  # Those that robots.txt names.
    generator: str | None = None  # The blog's, which may show that a platform serves it.
    turn: int = 0
    opening: Download | None = None  # The next turn's first request.
    seconds: float = 0
    failures_in_a_row: int = 0
    posts: int = 0
    requests_left: int = 3  # For the estimate of the time.
    outcome: Outcome | None = None

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(id=url_key(job.url), job=job)
