"""How the crawl of one address ended."""

from typing import Literal

import msgspec

Kind = Literal[
    "blog",  # It has posts in the index.
    "unchanged",  # A refresh found nothing new.
    "empty",  # It answered, but no posts were found.
    "failed",
    "closed",  # robots.txt bars it.
    "removed",  # By the user.
    "repeat",  # Another address led to the same blog.
    "elsewhere",  # It is in another worker's share.
]


class Outcome(msgspec.Struct, frozen=True):
    kind: Kind
    url: str
    posts: int = 0
    problem: str | None = None
    budget: str | None = None  # The limit that stopped the crawl of this blog.
    pages_due: int = 0  # Pages that failed in a way that may pass.
