"""Is a blog that holds another's posts a mirror, a scraper, or a writer who quotes the same source?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from blogspider.model.grounds import Ground
from rank_jobs.mirrors.originals import FEWEST_SHARED, MOST, Candidate, Choice, choose_original
from rank_jobs.mirrors.overlaps import Overlap
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal, ramp
from rank_jobs.spam.post_signals import FEWEST_POSTS

OWN_WORDS = 0.15  # Of the text of matching posts. Themes alone make them differ by less.
OWN_WORK = 0.3  # Two people who work through one course add more than this to its exercises.
DISPUTED = 0.6  # The most that a blog loses while it is unsure who took from whom.


@dataclass(frozen=True)
class Mirror:
    original: int
    grade: str
    copied: float  # The share of it that adds nothing to the original.
    grounds: list[Ground]


class _Likeness(Enum):
    COPY = auto()
    UNCLEAR = auto()
    QUOTE = auto()


def grade(overlap: Overlap) -> str:
    """Measured against the smaller blog, since one may have been crawled much further than the other."""
    posts = len(overlap.small.matched)
    if min(overlap.same_text, overlap.same_path) >= 0.95 * posts:
        return "identical"
    return "near" if overlap.posts >= MOST * posts else "partial"


def find_copies(
    overlaps: Sequence[Overlap], candidates: Mapping[int, Candidate]
) -> tuple[dict[int, Mirror], dict[int, Signal]]:
    """The mirrors, and a signal for each blog that is put together from others."""
    overlaps = [overlap for overlap in overlaps if _likeness(overlap, candidates) is not _Likeness.QUOTE]
    gatherers = _gatherers(overlaps)
    mirrors: dict[int, list[Mirror]] = defaultdict(list)
    takings: dict[int, list[Choice]] = defaultdict(list)
    for overlap in overlaps:
        choice = choose_original(overlap, candidates, overlap.large.blog in gatherers)
        original, copy = candidates[choice.original.blog], candidates[choice.copy.blog]
        if original.discredited:
            continue
        # The same addresses, or a canonical link, show that it is one site even where the crawls differ.
        # But only by its own word is a blog hidden behind one that has fewer posts.
        same_addresses = overlap.same_paths and len(choice.copy.matched) <= len(choice.original.matched)
        one_site = overlap.small.cover >= 0.5 and (same_addresses or copy.concedes(original))
        if overlap.posts >= FEWEST_SHARED and (one_site or choice.copy.cover >= 0.5):
            copied = 1.0 if one_site else choice.copy.cover
            grounds = [_extent(overlap, choice, original), choice.why]
            if not choice.sure or _likeness(overlap, candidates) is _Likeness.UNCLEAR:
                copied = min(copied, DISPUTED)
                grounds.append(ground("disputed"))
            mirrors[choice.copy.blog].append(Mirror(choice.original.blog, grade(overlap), copied, grounds))
        elif len(copy.citers) <= len(original.citers):
            takings[choice.copy.blog].append(choice)
    resolved = _resolved(mirrors, candidates)
    signals = {
        blog: _copied([r for r in taken if r.original.blog not in resolved])
        for blog, taken in takings.items()
    }
    return resolved, {blog: signal for blog, signal in signals.items() if signal and blog not in resolved}


def _likeness(overlap: Overlap, candidates: Mapping[int, Candidate]) -> _Likeness:
    """Where each adds words of its own to a shared text, it takes more than that text to make one a copy."""
    small, large = candidates[overlap.small.blog], candidates[overlap.large.blog]
    if overlap.own_words < OWN_WORDS or small.concedes(large) or large.concedes(small):
        return _Likeness.COPY
    if overlap.same_paths:
        return _Likeness.COPY if 2 * (overlap.earlier + overlap.later) < overlap.posts else _Likeness.UNCLEAR
    throughout = min(overlap.small.cover, overlap.large.cover) >= MOST and overlap.own_words < OWN_WORK
    return _Likeness.UNCLEAR if throughout or 2 * overlap.same_day >= overlap.posts else _Likeness.QUOTE


def _gatherers(overlaps: Sequence[Overlap]) -> set[int]:
    """Blogs that share some posts with one smaller blog and mostly other posts with another."""
    shared = defaultdict(list)
    for overlap in overlaps:
        if not overlap.same_paths:
            shared[overlap.large.blog].append(overlap.large.matched)
    return {
        blog for blog, masks in shared.items() if np.any(masks, axis=0).sum() > 1.5 * max(map(np.sum, masks))
    }


def _extent(overlap: Overlap, choice: Choice, original: Candidate) -> Ground:
    return ground(
        "shared_posts",
        count=int(choice.copy.matched.sum()),
        posts=len(choice.copy.matched),
        original=original.url,
        same_path=overlap.same_path,
        same_text=overlap.same_text,
    )


def _resolved(mirrors: Mapping[int, list[Mirror]], candidates: Mapping[int, Candidate]) -> dict[int, Mirror]:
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
            onward = ground("onward", original=candidates[root].url)
            resolved[blog] = Mirror(root, mirror.grade, mirror.copied, [*mirror.grounds, onward])
    return resolved


def _copied(choices: Sequence[Choice]) -> Signal | None:
    if not choices:
        return None
    taken = np.any([choice.copy.matched for choice in choices], axis=0)
    surely = np.any([choice.copy.matched & choice.proven for choice in choices], axis=0)
    strength = max(0.85 * ramp(surely.mean(), 0.3, 0.8), DISPUTED * ramp(taken.mean(), 0.3, 0.8))
    why = ground("copied", count=int(taken.sum()), posts=len(taken), blogs=len(choices))
    return Signal("copied", strength, [why]) if strength and taken.sum() >= FEWEST_POSTS else None
