"""What the rank jobs learn about a topic, and searches read: a document of the `terms` index."""

from typing import Self

import msgspec

from blogspider.core.clients import Json


class Equivalent(msgspec.Struct, array_like=True):
    term: str
    label: str
    spellings: list[str]


class Related(msgspec.Struct, array_like=True):
    term: str
    weight: float


class Learned(msgspec.Struct, kw_only=True):
    term: str
    label: str  # As bloggers write it.
    blogs: int  # Blogs and posts that mention it.
    posts: int
    spellings: list[str]  # As several terms: "machin learn", "딥 러닝".
    unlike: list[str]  # Compounds that hold the term and mean something else.
    same: list[Equivalent]
    related: list[Related]

    @classmethod
    def of(cls, document: Json) -> Self:
        return msgspec.convert(document, cls)
