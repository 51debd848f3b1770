"""Of two blogs that hold the same posts, which is the original, and how sure is that?

A copy can choose its own dates and add posts. So what a blog concedes, and what others say of it, come first.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from publicsuffixlist import PublicSuffixList

from blogspider.model.grounds import Ground
from blogspider.model.platforms import platform_of
from blogspider.model.urls import host_of, operator_of, site_of
from rank_jobs.mirrors.overlaps import Overlap, Side
from rank_jobs.mirrors.parameters import CLUES, COPIES
from rank_jobs.mirrors.provenance import plain_name
from rank_jobs.reasons import ground


@dataclass(frozen=True)
class Candidate:
    """What is known of a blog, apart from its text."""

    url: str
    site: str
    spam: bool  # By the evidence, whatever the user's verdict.
    allowed: bool
    blocked: bool
    partly_read: bool
    canonical_site: str | None  # Where its home page says that it lives.
    canonicals: Mapping[str, int]  # How many of its pages name each other site as canonical.
    citers: frozenset[str]  # Other owners in good standing who link to it, directly or through a redirect.
    links: Mapping[str, int]  # How many addresses it links to on each site.
    feed_site: str | None
    profiles: Sequence[str]  # These two are as in `Provenance`.
    backdated: int

    @property
    def name(self) -> str:
        """The "ada" in ada.github.io, blog.ada.dev and velog.io/@ada."""
        host, _, tenant = owner_of(self.url).partition("/")
        return plain_name(tenant or host.partition(".")[0])

    def concedes(self, to: "Candidate") -> bool:
        return self.site != to.site and to.site in self.canonicals


@dataclass(frozen=True)
class Choice:
    overlap: Overlap
    original: Side
    copy: Side
    why: Ground
    sure: bool  # The evidence agrees, so the copy may be hidden as a mirror.


class _Basis(Enum):
    SETTLED = auto()
    CITERS = auto()
    CREDITS = auto()
    PROVENANCE = auto()
    NAME = auto()  # A copy could register a name that its source links to.
    SIZE = auto()
    DATES = auto()
    GATHERING = auto()


@dataclass(frozen=True)
class _Clue:
    winner: Side
    basis: _Basis
    why: Ground
    weight: int = 1


# What a few posts show as well as all of them.
_IN_ANY_SAMPLE = (_Basis.SETTLED, _Basis.CREDITS, _Basis.PROVENANCE)
_Way = tuple[Side, Candidate, Candidate]  # One of the two blogs, what is known of it, and of the other.


def choose_original(overlap: Overlap, candidates: Mapping[int, Candidate], gatherer: bool) -> Choice | None:
    """None until enough has been read. `gatherer` says that the larger blog holds posts of several others."""
    clues = list(_clues(overlap, candidates, gatherer))
    if candidates[overlap.small.blog].partly_read or candidates[overlap.large.blog].partly_read:
        clues = [clue for clue in clues if clue.basis in _IN_ANY_SAMPLE]
        if not clues:
            return None
    if not clues:
        original, why = _tie_break(overlap, candidates)
        return Choice(overlap, original, overlap.other(original), why, sure=_are_twins(overlap))
    first = clues[0]
    copy = overlap.other(first.winner)
    against = [clue for clue in clues if clue.winner is copy]
    if first.basis is _Basis.SETTLED:
        sure = True
    elif any(clue.basis is _Basis.GATHERING for clue in against):
        sure = False  # A digest of many blogs is often better known than any of them.
    elif first.basis in (_Basis.NAME, _Basis.SIZE, _Basis.DATES):
        # A copy can arrange all of these. One that adds posts looks just like a blog that has moved.
        sure = _are_twins(overlap) and not against
    else:
        sure = first.weight > len(against)
    return Choice(overlap, first.winner, copy, first.why, sure)


def _are_twins(overlap: Overlap) -> bool:
    """The same posts with the same dates, give or take what a crawl misses: either can stand for both."""
    unshared = max(int((~side.matched).sum()) for side in (overlap.small, overlap.large))
    return unshared < CLUES.lead and 2 * (overlap.earlier + overlap.later) < overlap.posts


def owner_of(url: str) -> str:
    """Subdomains of one domain are one voice. The tenants of a platform are separate people."""
    site = site_of(url)
    return site if "/" in site or _is_tenant(url) else operator_of(url)


def _clues(overlap: Overlap, candidates: Mapping[int, Candidate], gatherer: bool) -> Iterator[_Clue]:
    """Each piece of evidence that tells the two apart, the hardest to forge first."""
    small, large = overlap.small, overlap.large
    ways = [(a, candidates[a.blog], candidates[b.blog]) for a, b in ((large, small), (small, large))]
    yield from _concessions(ways)
    citers, credits = list(_citers(ways)), list(_credits(ways))
    mostly_other_posts = large.cover < COPIES.partial and not overlap.same_paths
    yield from credits + citers if mostly_other_posts else citers + credits
    yield from _provenance(ways, overlap)

    dates = [
        _Clue(side, _Basis.DATES, ground("earlier", count=count))
        for side, count in ((small, overlap.earlier), (large, overlap.later))
        if count >= COPIES.nearly_all * overlap.posts
    ]
    size = list(_size(small, large))
    # Being large is no merit in a blog that takes posts, and a few more posts are easily added.
    if mostly_other_posts and gatherer and overlap.later < COPIES.nearly_all * overlap.posts:
        yield from [*dates, _Clue(small, _Basis.GATHERING, ground("gatherer"))]
    elif min(small.cover, overlap.shifted / overlap.posts) >= COPIES.nearly_all and mostly_other_posts:
        # A scraper posts soon after its source, or all at once. These dates were more likely set back.
        yield from size + dates
    elif mostly_other_posts or large.cover >= COPIES.nearly_all:
        yield from dates + size
    else:
        yield from size + dates


def _concessions(ways: Sequence[_Way]) -> Iterator[_Clue]:
    for side, it, other in ways:
        if other.spam and not (it.spam or other.allowed):
            yield _Clue(side, _Basis.SETTLED, ground("spam_copy"))
    for side, it, other in ways:
        if other.concedes(it) and not it.concedes(other):
            yield _Clue(side, _Basis.SETTLED, ground("canonical", pages=other.canonicals[it.site]))


def _citers(ways: Sequence[_Way]) -> Iterator[_Clue]:
    for side, it, other in ways:
        ours, theirs = len(it.citers - {owner_of(other.url)}), len(other.citers - {owner_of(it.url)})
        if ours > theirs:
            yield _Clue(side, _Basis.CITERS, ground("cited", sites=ours, fewer=theirs), weight=ours - theirs)


def _credits(ways: Sequence[_Way]) -> Iterator[_Clue]:
    """A scraper may credit its source, and a blog's links to its own posts still lead there from a copy."""
    for side, it, other in ways:
        if (links := other.links.get(it.site, 0)) >= CLUES.lead * max(it.links.get(other.site, 0), 1):
            yield _Clue(side, _Basis.CREDITS, ground("credited", links=links))


def _provenance(ways: Sequence[_Way], overlap: Overlap) -> Iterator[_Clue]:
    for side, it, other in ways:
        if other.feed_site == it.feed_site == it.site != other.site:
            yield _Clue(side, _Basis.PROVENANCE, ground("feed"))
    for side, it, other in ways:
        # A fork keeps its author's profile links. A domain of one's own need not bear one's name.
        nameless = _is_tenant(other.url) and other.name not in {*it.profiles, *other.profiles}
        if nameless and it.name in it.profiles and it.name in other.profiles:
            yield _Clue(side, _Basis.NAME, ground("profile", name=it.name))
    for side, it, other in ways:
        if other.backdated >= CLUES.lead * (it.backdated + 1) and overlap.same_day < overlap.posts / 2:
            yield _Clue(side, _Basis.PROVENANCE, ground("backdated", count=other.backdated))


def _size(small: Side, large: Side) -> Iterator[_Clue]:
    posts, fewer = len(large.matched), len(small.matched)
    # Between blogs of about one size, the crawl's budget may have decided which is the larger.
    if fewer >= COPIES.nearly_all * posts:
        for side, other in ((large, small), (small, large)):
            if other.newer < CLUES.lead <= side.newer and len(side.matched) == fewer:
                yield _Clue(side, _Basis.SIZE, ground("continued", count=side.newer))
    if posts > fewer:
        yield _Clue(large, _Basis.SIZE, ground("larger", posts=posts, fewer=fewer))


def _tie_break(overlap: Overlap, candidates: Mapping[int, Candidate]) -> tuple[Side, Ground]:
    urls = [(candidates[side.blog].url, side) for side in (overlap.large, overlap.small)]
    independent = [side for url, side in urls if not _is_tenant(url)]
    if len(independent) == 1:
        return independent[0], ground("own_domain")
    _, side = min(urls, key=lambda pair: (len(pair[0]), pair[0]))
    return side, ground("shorter")


def _is_tenant(url: str) -> bool:
    host = host_of(url).partition(":")[0]
    return platform_of(host) is not None or _public_suffixes().privatesuffix(host) != operator_of(host)


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList()  # With its private part, which lists hosts such as github.io.
