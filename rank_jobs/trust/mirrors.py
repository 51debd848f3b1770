"""Of two blogs that hold the same posts, which is the original, and is the other a mirror or a scraper?

A copy can say anything about itself. So what a blog concedes, and what others say of it, come first.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from publicsuffixlist import PublicSuffixList

from blogspider.core.platforms import platform_of
from blogspider.core.terminal import counted
from blogspider.core.urls import host_of, operator_of
from rank_jobs.trust.overlaps import Overlap, Side
from rank_jobs.trust.records import Signal
from rank_jobs.trust.signals import FEWEST_POSTS, ramp

FEWEST_SHARED = 3  # New blogs share the one or two sample posts of their software.
MOST = 0.8


@dataclass(frozen=True)
class Claimant:
    """What is known of a blog, apart from its text."""

    url: str
    site: str
    disgraced: bool  # Blocked, or spam.
    canonicals: Mapping[str, int]  # How many of its pages name each other site as canonical.
    citers: frozenset[
        str
    ]  # The sites in good standing that link to it, or to an address that redirects to it.
    links: Mapping[str, int]  # How many addresses it links to in each blog, by that blog's URL.


@dataclass(frozen=True)
class Mirror:
    original: int
    grade: str
    copied: float  # The share of it that adds nothing to the original.
    reasons: list[str]


@dataclass(frozen=True)
class _Ruling:
    original: Side
    copy: Side
    why: str
    firm: bool = True


def grade(overlap: Overlap) -> str:
    """Measured against the smaller blog, since one may have been crawled much further than the other."""
    posts = len(overlap.small.matched)
    if min(overlap.same_text, overlap.same_path) >= 0.95 * posts:
        return "identical"
    return "near" if overlap.posts >= MOST * posts else "partial"


def find_copies(
    overlaps: Sequence[Overlap], claimants: Mapping[int, Claimant]
) -> tuple[dict[int, Mirror], dict[int, Signal]]:
    """The mirrors, and a signal for each blog that is put together from others."""
    gatherers = _gatherers(overlaps)
    mirrors: dict[int, list[Mirror]] = defaultdict(list)
    takings: dict[int, list[_Ruling]] = defaultdict(list)
    for overlap in overlaps:
        ruling = next(_rulings(overlap, claimants, overlap.large.blog in gatherers))
        original, copy = claimants[ruling.original.blog], claimants[ruling.copy.blog]
        if original.disgraced:
            continue
        # The same addresses, or a canonical link, show that it is one site even where the crawls differ.
        one_site = overlap.small.cover >= 0.5 and (_same_paths(overlap) or _concedes(copy, original))
        if overlap.posts >= FEWEST_SHARED and (one_site or ruling.copy.cover >= 0.5):
            copied = 1.0 if one_site else ruling.copy.cover
            reasons = [_extent(overlap, ruling, original), f"That is taken as the original: {ruling.why}."]
            mirrors[ruling.copy.blog].append(Mirror(ruling.original.blog, grade(overlap), copied, reasons))
        elif len(copy.citers) <= len(original.citers):
            takings[ruling.copy.blog].append(ruling)
    resolved = _resolved(mirrors, claimants)
    signals = {
        blog: _copied([r for r in taken if r.original.blog not in resolved])
        for blog, taken in takings.items()
    }
    return resolved, {blog: signal for blog, signal in signals.items() if signal and blog not in resolved}


def _rulings(overlap: Overlap, claimants: Mapping[int, Claimant], gatherer: bool) -> Iterator[_Ruling]:
    """Each piece of evidence that tells the two apart, the hardest to forge first."""
    small, large = overlap.small, overlap.large
    ways = [(a, b, claimants[a.blog], claimants[b.blog]) for a, b in ((large, small), (small, large))]
    for a, b, it, other in ways:
        if other.disgraced and not it.disgraced:
            yield _Ruling(a, b, "this one is blocked or spam")
    for a, b, it, other in ways:
        if _concedes(other, it) and not _concedes(it, other):
            pages = counted(other.canonicals[it.site], "page")
            yield _Ruling(a, b, f"this one names it as canonical on {pages}")
    if large.cover < 0.5 and not _same_paths(overlap):  # Being large is no merit in a blog that takes posts.
        if overlap.earlier >= MOST * overlap.posts:
            yield _Ruling(small, large, f"it published {overlap.earlier:,} of those posts earlier")
        if gatherer and overlap.later < MOST * overlap.posts:
            yield _Ruling(small, large, "this one holds posts of several blogs", firm=False)
    for a, b, it, other in ways:
        cited, other_cited = len(it.citers - {other.site}), len(other.citers - {it.site})
        if cited > other_cited:
            yield _Ruling(
                a, b, f"it is linked from {counted(cited, 'site')}, and this one from {other_cited:,}"
            )
    for a, b, it, other in ways:
        if (links := other.links.get(it.url, 0)) >= FEWEST_SHARED * max(it.links.get(other.url, 0), 1):
            yield _Ruling(a, b, f"this one links to {links:,} of its addresses")
    if len(large.matched) > len(small.matched):
        why = f"it has {len(large.matched):,} posts, and this one {len(small.matched):,}"
        yield _Ruling(large, small, why, firm=overlap.later >= MOST * overlap.posts)
    for a, b, count in ((small, large, overlap.earlier), (large, small, overlap.later)):
        if count >= MOST * overlap.posts:
            yield _Ruling(a, b, f"it published {count:,} of those posts earlier")
    for a, b, it, other in ways:
        if _is_tenant(other.url) and not _is_tenant(it.url):
            yield _Ruling(a, b, "it has a domain of its own, and this one is on a shared host", firm=False)
    a, b, _, _ = min(ways, key=lambda way: (len(way[2].url), way[2].url))
    yield _Ruling(
        a, b, "nothing tells the two apart, and its address is the shorter or sorts first", firm=False
    )


def _concedes(blog: Claimant, to: Claimant) -> bool:
    return blog.site != to.site and to.site in blog.canonicals


def _is_tenant(url: str) -> bool:
    host = host_of(url).partition(":")[0]
    return platform_of(host) is not None or _public_suffixes().privatesuffix(host) != operator_of(host)


@cache
def _public_suffixes() -> PublicSuffixList:
    return PublicSuffixList()  # With its private part, which lists hosts such as github.io.


def _same_paths(overlap: Overlap) -> bool:
    return overlap.same_path >= 0.5 * overlap.posts


def _gatherers(overlaps: Sequence[Overlap]) -> set[int]:
    """Blogs that share some posts with one smaller blog and mostly other posts with another."""
    shared = defaultdict(list)
    for overlap in overlaps:
        if not _same_paths(overlap):
            shared[overlap.large.blog].append(overlap.large.matched)
    return {
        blog for blog, masks in shared.items() if np.any(masks, axis=0).sum() > 1.5 * max(map(np.sum, masks))
    }


def _extent(overlap: Overlap, ruling: _Ruling, original: Claimant) -> str:
    return (
        f"{ruling.copy.matched.sum():,} of its {len(ruling.copy.matched):,} posts are also on {original.url} "
        f"({overlap.same_path:,} at the same path, {overlap.same_text:,} with the same fingerprint)."
    )


def _resolved(mirrors: Mapping[int, list[Mirror]], claimants: Mapping[int, Claimant]) -> dict[int, Mirror]:
    """Give each mirror one original that is no mirror itself. In a circle of copies, the first is kept."""
    best = {
        blog: max(some, key=lambda mirror: (mirror.original not in mirrors, mirror.copied))
        for blog, some in mirrors.items()
    }
    resolved = {}
    for blog in sorted(best):
        seen, root = {blog}, best[blog].original
        while root in best and root not in seen:
            seen.add(root)
            root = best[root].original
        mirror = best[blog]
        if root == blog:
            del best[blog]
        elif root == mirror.original:
            resolved[blog] = mirror
        else:
            onward = f"That in turn is a copy of {claimants[root].url}."
            resolved[blog] = Mirror(root, mirror.grade, mirror.copied, [*mirror.reasons, onward])
    return resolved


def _copied(rulings: Sequence[_Ruling]) -> Signal | None:
    if not rulings:
        return None
    taken = np.any([ruling.copy.matched for ruling in rulings], axis=0)
    surely = np.any([ruling.copy.matched & ruling.firm for ruling in rulings], axis=0)
    strength = max(0.85 * ramp(surely.mean(), 0.3, 0.8), 0.6 * ramp(taken.mean(), 0.3, 0.8))
    reason = (
        f"{taken.sum():,} of its {len(taken):,} posts are taken from {counted(len(rulings), 'other blog')}."
    )
    return Signal("copied", strength, reason) if strength and taken.sum() >= FEWEST_POSTS else None
