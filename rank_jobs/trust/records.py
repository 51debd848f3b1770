"""What the trust job knows about a blog."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple, Self

import msgspec

from blogspider.model.grounds import Ground
from rank_jobs.trust.trades import AFFILIATE


class Signal(msgspec.Struct, frozen=True, array_like=True):
    """One reason to suspect a blog."""

    name: str
    strength: float  # From 0 to 1: the spam score that it gives when it stands alone.
    grounds: list[Ground]

    def scaled(self, factor: float) -> "Signal":
        return Signal(self.name, self.strength * factor, self.grounds)

    def at_most(self, strength: float) -> "Signal":
        return Signal(self.name, min(self.strength, strength), self.grounds)


def ramp(value: float, start: float, end: float) -> float:
    """0 up to `start`, 1 from `end` on, and a straight line between."""
    return min(max((value - start) / (end - start), 0.0), 1.0)


def spam_score(signals: Iterable[Signal]) -> float:
    """Each signal takes its share of the doubt that the others leave."""
    return 1 - prod(1 - signal.strength for signal in signals)


class PostFacts(NamedTuple):
    key: str
    title: str
    day: int  # Counted from 1970, and 0 if unknown.
    canonical: str
    tags: list[str]
    # From its sketch:
    size: int
    broken_off: bool
    hashes: bytes


class LinkFacts(msgspec.Struct, kw_only=True, gc=False):
    """A document of the links index."""

    blog: str
    target: str
    target_site: str
    url: str = ""
    anchors: list[str] = []
    pages: int = 1
    post_count: int = 0
    posts: list[str] = []
    followed: bool = True
    sponsored: bool = False

    @property
    def paid(self) -> bool:
        return self.sponsored or AFFILIATE.search(self.url) is not None


class Traces(msgspec.Struct, array_like=True, gc=False):
    """What a copy tends to keep of the place that it came from."""

    canonicals: dict[str, int]  # How many posts name an address on each other site as canonical.
    unfollowed: dict[str, int]  # How many addresses on a site its posts link to with nofollow, if several.
    profiles: list[str]  # The names in links on most of its pages, such as "ada" in github.com/ada.
    backdated: int  # Posts dated before the year in their address.


class Content(msgspec.Struct, array_like=True, gc=False):
    """All that is needed of a blog's posts. The columns are packed 32-bit numbers."""

    signals: list[Signal]
    traces: Traces
    paths: bytes  # A hash for each post, of its address within the blog.
    texts: bytes  # A hash for each post, of its whole sketch.
    days: bytes
    hashes: bytes  # The posts' sketches, without what the blog repeats from post to post.
    holders: bytes  # The post that each of those belongs to.


class Outlinks(msgspec.Struct, array_like=True):
    """A blog's followed, unpaid links, by the site that they lead to."""

    sites: list[str]
    counts: list[int]
    targets: list[msgspec.Raw]  # Few lead into the collection, so they are decoded only then.

    @classmethod
    def of(cls, links: Iterable[LinkFacts]) -> Self:
        by_site: dict[str, list[LinkFacts]] = {}
        for link in links:
            if link.followed and link.target_site and not link.paid:
                by_site.setdefault(link.target_site, []).append(link)
        counts = [sum(link.pages for link in some) for some in by_site.values()]
        targets = ([(link.target, link.anchors) for link in some] for some in by_site.values())
        return cls(list(by_site), counts, [msgspec.Raw(msgspec.msgpack.encode(some)) for some in targets])


def decode_targets(targets: msgspec.Raw) -> list[tuple[str, tuple[str, ...]]]:
    """Each target's URL key and anchor texts."""
    return _TARGETS.decode(targets)


_TARGETS = msgspec.msgpack.Decoder(list[tuple[str, tuple[str, ...]]])


class Judgement(msgspec.Struct, kw_only=True, gc=False):
    """The fields of a blog document that this job owns. They are always written together."""

    host_rank: float | None = None
    cited_by: int = 0
    spam_score: float = 0.0
    is_spam: bool = False
    spam_signals: list[str] = []
    spam_reasons: list[str] = []
    mirror_of: str | None = None
    mirror_grade: str | None = None
    mirror_reasons: list[str] = []
    grounds: list[Ground] = []  # The spam and mirror reasons again, for the search page to translate.
    verdict: str | None = None
    weight: float | None = None  # None until the blog is first judged.
    hidden: bool = False


class Blog(Judgement, kw_only=True):
    """A blog document, with the judgement that it has now."""

    key: str
    url: str = ""
    site: str = ""
    title: str | None = None
    canonical: str | None = None
    feed_url: str | None = None
    post_count: int = 0
    revision: str | None = None
    moved_to: str | None = None

    @property
    def judgement(self) -> Judgement:
        return Judgement(**{name: getattr(self, name) for name in Judgement.__struct_fields__})
