"""Is a blog that holds another's posts a mirror, an aggregator, or a writer who quotes the same source?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from blogspider.model.grounds import Ground
from blogspider.model.visibility import HIDDEN_LOSS
from rank_jobs.link_farms.hostmap import Mask
from rank_jobs.mirrors.originals import Candidate, Choice, choose_original
from rank_jobs.mirrors.overlaps import Overlap
from rank_jobs.mirrors.parameters import AGGREGATORS, COPIES
from rank_jobs.reasons import ground


@dataclass(frozen=True)
class Copy:
    """A mirror, or an aggregator."""

    original: int | None  # An aggregator has several, and names none.
    grade: str | None
    loss: float  # The share of its weight that it loses, as it adds nothing to the original.
    grounds: list[Ground]

    @property
    def hidden(self) -> bool:
        return self.loss >= HIDDEN_LOSS


class _Likeness(Enum):
    COPY = auto()
    UNCLEAR = auto()
    QUOTE = auto()


def grade(overlap: Overlap) -> str:
    """Measured against the smaller blog, since one may have been crawled much further than the other."""
    posts = len(overlap.small.matched)
    if min(overlap.same_text, overlap.same_path) >= COPIES.identical * posts:
        return "identical"
    return "near" if overlap.posts >= COPIES.nearly_all * posts else "partial"


def find_copies(overlaps: Sequence[Overlap], candidates: Mapping[int, Candidate]) -> dict[int, Copy]:
    mirrors: dict[int, list[Copy]] = defaultdict(list)
    choices = _choices(overlaps, candidates)
    for blog, lost in choices.items():
        # Two planets with the same members are no mirrors of each other.
        firsthand = [choice for choice in lost if choice.original.blog not in choices]
        if not (_is_compiled(lost) or _is_compiled(firsthand)):
            mirrors[blog] += filter(None, (_mirror(choice, candidates) for choice in lost))
    copies = _resolved({blog: some for blog, some in mirrors.items() if some}, candidates)
    aggregators = {
        blog: _aggregator([choice for choice in lost if choice.original.blog not in copies], candidates)
        for blog, lost in choices.items()
        if blog not in copies and not candidates[blog].partly_read
    }
    return copies | {blog: copy for blog, copy in aggregators.items() if copy}


def _choices(overlaps: Sequence[Overlap], candidates: Mapping[int, Candidate]) -> dict[int, list[Choice]]:
    """The choices that went against each blog."""
    likenesses = [(overlap, _likeness(overlap, candidates)) for overlap in overlaps]
    likenesses = [(overlap, likeness) for overlap, likeness in likenesses if likeness is not _Likeness.QUOTE]
    shared = defaultdict(list)
    for overlap, _ in likenesses:
        if not overlap.same_paths:
            shared[overlap.large.blog].append(overlap.large.matched)
    gatherers = {
        b for b, masks in shared.items() if _has_several_sources(masks, AGGREGATORS.spread_of_suspect)
    }
    choices = defaultdict(list)
    for overlap, likeness in likenesses:
        if choice := choose_original(overlap, candidates, overlap.large.blog in gatherers):
            choice = replace(choice, sure=choice.sure and likeness is _Likeness.COPY)
            original, copy = candidates[choice.original.blog], candidates[choice.copy.blog]
            # Spam is no original. Allowing one site of a farm does not make mirrors of the rest.
            is_eligible = not original.spam or (original.allowed and not copy.spam)
            # A block ends a dispute. It does not make an original of what is surely a copy.
            if is_eligible and (choice.sure or not original.blocked):
                choices[choice.copy.blog].append(choice)
    return choices


def _likeness(overlap: Overlap, candidates: Mapping[int, Candidate]) -> _Likeness:
    """Where each adds words of its own to a shared text, it takes more than that text to make one a copy."""
    small, large = candidates[overlap.small.blog], candidates[overlap.large.blog]
    if overlap.own_words < COPIES.own_words or small.concedes(large) or large.concedes(small):
        return _Likeness.COPY
    if overlap.same_paths:
        return _Likeness.COPY if 2 * (overlap.earlier + overlap.later) < overlap.posts else _Likeness.UNCLEAR
    cover = min(overlap.small.cover, overlap.large.cover)
    throughout = cover >= COPIES.nearly_all and overlap.own_words < COPIES.own_work
    return _Likeness.UNCLEAR if throughout or 2 * overlap.same_day >= overlap.posts else _Likeness.QUOTE


def _has_several_sources(shared: Sequence[Mask], spread: float) -> bool:
    """`shared` marks, for each other blog, the posts that it has too."""
    return bool(np.any(shared, axis=0).sum() > spread * max(map(np.sum, shared)))


def _is_compiled(choices: Sequence[Choice]) -> bool:
    """Much of the copy is from these originals, and from no one of them alone."""
    taken = [choice.copy.matched for choice in choices]
    much = np.any(taken, axis=0).mean() >= COPIES.partial
    return bool(much) and _has_several_sources(taken, AGGREGATORS.spread_of_copy)


def _mirror(choice: Choice, candidates: Mapping[int, Candidate]) -> Copy | None:
    overlap, posts = choice.overlap, len(choice.copy.matched)
    original, copy = candidates[choice.original.blog], candidates[choice.copy.blog]
    # The same addresses, or a canonical link, show that it is one site even where the crawls differ.
    # But only by its own word is a blog hidden behind one that has fewer posts.
    same_addresses = overlap.same_paths and posts <= len(choice.original.matched)
    conceded = copy.canonical_site == original.site != copy.site
    conceded |= copy.concedes(original) and copy.canonicals[original.site] >= COPIES.nearly_all * posts
    one_site = overlap.small.cover >= COPIES.partial and (same_addresses or conceded)
    mostly_copied = choice.copy.cover >= COPIES.partial and not copy.partly_read
    if overlap.posts < COPIES.fewest_posts or not (one_site or mostly_copied):
        return None
    extent = ground(
        "shared_posts",
        count=int(choice.copy.matched.sum()),
        posts=posts,
        original=original.url,
        same_path=overlap.same_path,
        same_text=overlap.same_text,
    )
    loss, grounds = 1.0 if one_site else choice.copy.cover, [extent, choice.why]
    if not choice.sure:
        loss, grounds = min(loss, COPIES.disputed), [*grounds, ground("disputed")]
    return Copy(choice.original.blog, grade(overlap), loss, grounds)


def _resolved(mirrors: Mapping[int, list[Copy]], candidates: Mapping[int, Candidate]) -> dict[int, Copy]:
    """Give each mirror one original that is no mirror itself. In a circle of copies, the first is kept."""
    best = {
        blog: max(some, key=lambda mirror: (mirror.hidden, mirror.original not in mirrors, mirror.loss))
        for blog, some in mirrors.items()
    }
    originals = {blog: mirror.original for blog, mirror in best.items() if mirror.original is not None}
    resolved = {}
    for blog, mirror in sorted(best.items()):
        seen, root = {blog}, originals[blog]
        while root in originals and root not in seen:
            seen.add(root)
            root = originals[root]
        if root == blog:
            del originals[blog]
        elif root == mirror.original:
            resolved[blog] = mirror
        else:
            onward = ground("onward", original=candidates[root].url)
            resolved[blog] = replace(mirror, original=root, grounds=[*mirror.grounds, onward])
    return resolved


def _aggregator(choices: Sequence[Choice], candidates: Mapping[int, Candidate]) -> Copy | None:
    """A planet and a scraper look alike, so neither is hidden. A well-linked blog may be the one robbed."""
    takings = [
        choice.copy.matched
        for choice in choices
        if choice.sure
        or len(candidates[choice.copy.blog].citers) <= len(candidates[choice.original.blog].citers)
    ]
    taken = np.any(takings, axis=0)
    if taken.sum() < AGGREGATORS.fewest_posts or not (share := AGGREGATORS.share(float(taken.mean()))):
        return None
    why = ground("aggregator", count=int(taken.sum()), posts=taken.size, blogs=len(takings))
    return Copy(None, None, AGGREGATORS.loss * share, [why])
