"""What the rank jobs learn about topics, in the form in which searches read it."""

from typing import Self

import msgspec

from blogspider.model.records import Json

PAPER_ID = "paper"


class Equivalent(msgspec.Struct, array_like=True):
    term: str
    label: str
    spellings: list[str]


class Related(msgspec.Struct, array_like=True):
    term: str
    weight: float


class MainTopic(msgspec.Struct, array_like=True):
    """An entry of a blog's `profile` in the `topics` index."""

    term: str
    label: str
    posts: int
    weight: float  # A profile's weights make a vector of length 1.


def profile_of(document: Json) -> list[MainTopic]:
    return msgspec.convert(document["profile"], list[MainTopic])


class Paper(msgspec.Struct, kw_only=True):
    """What a reader needs to recompute a TRank. It is the field `paper` of one document of `terms`."""

    c: float
    pivot: int
    blogs: int  # The paper's N.
    least_pidf: float | None  # From this on, a term is a topic word in bodies too. None if no term is.


class Learned(msgspec.Struct, kw_only=True):
    """A document of the `terms` index."""

    term: str
    label: str  # As bloggers write it.
    blogs: int  # Blogs and posts that mention it.
    posts: int
    prominence: float = 0  # Above 0 if bloggers name posts with it.
    languages: list[str] = []  # Of the blogs that do.
    spellings: list[str]  # As several terms: "machin learn", "딥 러닝".
    unlike: list[str]  # Compounds that hold the term and mean something else: "딥러닝", "딥 러닝".
    same: list[Equivalent]
    related: list[Related]  # A vector of length 1, the most related term first.
    idf: float = 1
    vector: bytes = b""  # Its meaning, as `blogspider.model.vectors` unpacks it.
    reliability: float = 0  # Of that, from 0 to 1.
    is_encoded: bool = False  # Whether an encoder had its full say in the collection's meanings.
    telling_closeness: float = 1  # From this closeness to `related` on, a blog need not name the topic.

    @classmethod
    def of(cls, document: Json) -> Self:
        return msgspec.convert(document, cls)
