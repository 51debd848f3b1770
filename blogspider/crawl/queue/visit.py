"""A visit to one blog: what the scheduler's durable queue holds, and how it ended."""

from typing import Literal

import msgspec

from blogspider.crawl.locating.locate import first_address
from blogspider.crawl.steps import Step
from blogspider.model.urls import url_key

Kind = Literal[
    "blog",  # It has posts in the index.
    "unchanged",  # A refresh found nothing new.
    "empty",  # It answered, but no posts were found.
    "failed",
    "closed",  # robots.txt bars it.
    "removed",  # By the user.
    "repeat",  # Another address led to the same blog.
    "list",  # It was a list of blogs, each of which got a visit.
    "elsewhere",  # It is in another worker's share.
]


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    url: str
    posts: int = 0
    problem: str | None = None
    budget: str | None = None  # The limit that stopped the crawl of this blog.
    pages_due: int = 0  # Pages that failed in a way that may pass,
    retry_at: str | None = None  # and when a refresh asks for them again.


class Visit(msgspec.Struct, kw_only=True, omit_defaults=True):
    """It takes several turns. Turn 0 is the first pass, and each later one reads the blog further."""

    url: str
    id: str = ""
    fallbacks: list[str] = []  # Tried in turn if `url` fails, such as an OPML file's htmlUrl or plain http.
    depth: int = 0  # Hops from this run's seeds.
    votes: int = 0  # How many sites link to it.
    is_seed: bool = False  # The user named it, or a list that has it.
    is_refresh: bool = False
    is_from_a_list: bool = False  # It comes from a list on the web.
    shallow: bool = False  # The first pass only.
    max_posts: int | None = None
    given: list[str] = []  # See GuardMiddleware for these two.
    private: list[str] = []
    since: str = ""  # When the run began. The home page and the feed are trusted if checked since then,
    pages_since: str = ""  # and other pages if since this.
    is_settled: bool = False  # If its sources have not changed, there is nothing to do.
    is_aside: bool = False  # Only to compose the blog again. It is no part of the run's own results.

    home: str | None = None  # Once it is known.
    pages: list[str] = []  # Posts and feeds of the blog that were given as seeds.
    feeds: list[str] = []
    seed_keys: list[str] = []
    moving_from: str | None = None
    sitemaps: list[str] | None = None  # Those that robots.txt names.
    turn: int = 0
    first: Step | None = None  # Of the next turn.
    has_more: bool = False  # Something came up that its present turn has not seen.
    seconds: float = 0
    failures_in_a_row: int = 0
    posts: int = 0
    requests_left: int = 3
    outcome: Outcome | None = None

    def __post_init__(self) -> None:
        self.id = self.id or url_key(self.url)

    @property
    def is_discovered(self) -> bool:
        return self.depth > 0 or (self.shallow and not self.is_seed)

    @property
    def first_step(self) -> Step:
        return self.first or Step(
            first_address(self.url), follow="discoverable" if self.depth else "anywhere"
        )

    def absorb(self, other: "Visit") -> None:
        """Take over what another visit that led to the same blog has brought."""
        for name in ("pages", "feeds", "seed_keys", "private"):
            setattr(self, name, sorted({*getattr(self, name), *getattr(other, name)}))
        self.moving_from = self.moving_from or other.moving_from
        self.has_more |= bool(other.pages or other.feeds or other.moving_from)
