"""Of two blogs that hold the same posts, which is the original, and how sure is that?

A copy can choose its own dates and add posts. So what a blog concedes, and what others say of it, come first.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from publicsuffixlist import PublicSuffixList

from blogspider.core.platforms import platform_of
from blogspider.core.terminal import counted
from blogspider.core.urls import host_of, operator_of, site_of
from rank_jobs.trust.overlaps import Overlap, Side

FEWEST_SHARED = 3  # New blogs share the one or two sample posts of their software.
MOST = 0.8


@dataclass(frozen=True)
class Claimant:
    """What is known of a blog, apart from its text."""

    url: str
    site: str
    disgraced: bool  # Blocked, or spam.
    canonicals: Mapping[str, int]  # How many of its pages name each other site as canonical.
    citers: frozenset[str]  # Other owners in good standing who link to it, directly or through a redirect.
    links: Mapping[str, int]  # How many addresses it links to in each blog, by that blog's URL.

    def concedes(self, to: "Claimant") -> bool:
        return self.site != to.site and to.site in self.canonicals


@dataclass(frozen=True)
class Ruling:
    original: Side
    copy: Side
    why: str
    sure: bool  # The evidence agrees, so the copy may be hidden as a mirror.
    proven: bool  # Sure, and on grounds that the winner could not make up, so the copy may be called spam.


class _Ground(Enum):
    SETTLED = auto()
    LINKS = auto()
    SIZE = auto()
    DATES = auto()
    GATHERING = auto()


@dataclass(frozen=True)
class _Point:
    winner: Side
    ground: _Ground
    why: str
    weight: int = 1


def rule(overlap: Overlap, claimants: Mapping[int, Claimant], gatherer: bool) -> Ruling:
    """`gatherer` says that the larger blog holds the posts of several others."""
    points = list(_points(overlap, claimants, gatherer))
    if not points:
        original, why = _tie_break(overlap, claimants)
        return Ruling(original, overlap.other(original), why, sure=True, proven=False)
    first = points[0]
    grounds = {point.ground for point in points if point.winner is first.winner}
    against = [point for point in points if point.winner is not first.winner]
    if first.ground is _Ground.SETTLED:
        sure = True
    elif any(point.ground is _Ground.GATHERING for point in against):
        sure = False  # A digest of many blogs is often better known than any of them.
    elif grounds == {_Ground.DATES}:
        sure = not against and overlap.same_paths
    else:
        sure = first.weight > len(against)
    proven = sure and first.ground in (_Ground.SETTLED, _Ground.LINKS)
    return Ruling(first.winner, overlap.other(first.winner), first.why, sure, proven)


def owner_of(url: str) -> str:
    """Subdomains of one domain are one voice. The tenants of a platform are separate people."""
    site = site_of(url)
    return site if "/" in site or _is_tenant(url) else operator_of(url)


def _points(overlap: Overlap, claimants: Mapping[int, Claimant], gatherer: bool) -> Iterator[_Point]:
    """Each piece of evidence that tells the two apart, the hardest to forge first."""
    small, large = overlap.small, overlap.large
    ways = [(a, claimants[a.blog], claimants[b.blog]) for a, b in ((large, small), (small, large))]
    for side, it, other in ways:
        if other.disgraced and not it.disgraced:
            yield _Point(side, _Ground.SETTLED, "this one is blocked or spam")
    for side, it, other in ways:
        if other.concedes(it) and not it.concedes(other):
            pages = counted(other.canonicals[it.site], "page")
            yield _Point(side, _Ground.SETTLED, f"this one names it as canonical on {pages}")

    citers, credits = [], []
    for side, it, other in ways:
        ours, theirs = len(it.citers - {owner_of(other.url)}), len(other.citers - {owner_of(it.url)})
        if ours > theirs:
            why = f"it is linked from {counted(ours, 'site')}, and this one from {theirs:,}"
            citers.append(_Point(side, _Ground.LINKS, why, weight=ours - theirs))
        if (links := other.links.get(it.url, 0)) >= FEWEST_SHARED * max(it.links.get(other.url, 0), 1):
            credits.append(_Point(side, _Ground.LINKS, f"this one links to {links:,} of its addresses"))
    mostly_other_posts = large.cover < 0.5 and not overlap.same_paths
    yield from credits + citers if mostly_other_posts else citers + credits

    dates = [
        _Point(side, _Ground.DATES, f"it published {count:,} of those posts earlier")
        for side, count in ((small, overlap.earlier), (large, overlap.later))
        if count >= MOST * overlap.posts
    ]
    size = []
    if len(large.matched) > len(small.matched):
        why = f"it has {len(large.matched):,} posts, and this one {len(small.matched):,}"
        size.append(_Point(large, _Ground.SIZE, why))
    # Being large is no merit in a blog that takes posts, and a few more posts are easily added.
    if mostly_other_posts and gatherer and overlap.later < MOST * overlap.posts:
        yield from [*dates, _Point(small, _Ground.GATHERING, "this one holds posts of several blogs")]
    elif mostly_other_posts or large.cover >= MOST:
        yield from dates + size
    else:
        yield from size + dates


def _tie_break(overlap: Overlap, claimants: Mapping[int, Claimant]) -> tuple[Side, str]:
    urls = [(claimants[side.blog].url, side) for side in (overlap.large, overlap.small)]
    independent = [side for url, side in urls if not _is_tenant(url)]
    if len(independent) == 1:
        return independent[0], "it has a domain of its own, and this one is on a shared host"
    _, side = min(urls, key=lambda pair: (len(pair[0]), pair[0]))
    return side, "nothing tells the two apart, and its address is the shorter or sorts first"


def _is_tenant(url: str) -> bool:
    host = host_of(url).partition(":")[0]
    return platform_of(host) is not None or _public_suffixes().privatesuffix(host) != operator_of(host)


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList()  # With its private part, which lists hosts such as github.io.
