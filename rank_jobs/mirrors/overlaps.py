"""Which blogs hold the same posts. Pairs are proposed by shared paths or fingerprints, then compared."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rank_jobs.link_farms.hostmap import Ints, Mask
from rank_jobs.mirrors.fingerprints import Fingerprints
from rank_jobs.mirrors.parameters import MATCHING, PAIRING

PARTS = 16  # Features are sorted one part at a time, by their lowest bits, to save memory.


@dataclass(frozen=True)
class Side:
    blog: int
    matched: Mask  # Which of its posts the other blog has too.
    newer: int  # Its posts that are dated after all of those.

    @property
    def cover(self) -> float:
        return float(self.matched.mean())


@dataclass(frozen=True)
class Overlap:
    small: Side
    large: Side
    # Of the smaller blog's matched posts, how many:
    same_path: int
    same_text: int
    same_day: int
    earlier: int
    later: int
    shifted: int  # Earlier by one and the same time, of over a month.
    own_words: float  # The share of the matched posts' text that the other lacks, in the blog that adds less.

    @property
    def posts(self) -> int:
        return int(self.small.matched.sum())

    @property
    def same_paths(self) -> bool:
        return 2 * self.same_path >= self.posts

    def other(self, side: Side) -> Side:
        return self.large if side is self.small else self.small


def find_overlaps(blogs: Sequence[Fingerprints]) -> Iterator[Overlap]:
    for small, large in propose(blogs):
        if overlap := compare(small, large, blogs):
            yield overlap


def propose(blogs: Sequence[Fingerprints]) -> list[tuple[int, int]]:
    """Pairs (smaller, larger) that share half of the smaller one's uncommon paths, or some of its text."""
    order = sorted(range(len(blogs)), key=lambda blog: -len(blogs[blog].paths))
    pairs: set[tuple[int, int]] = set()
    for columns, common, enough in (
        ((blogs[blog].paths for blog in order), PAIRING.common_path, np.inf),
        ((blogs[blog].hashes + blogs[blog].texts for blog in order), np.inf, PAIRING.enough_hashes),
    ):
        small, large, shared, features = _shared_features(columns, common)
        kept = np.flatnonzero(shared >= np.clip(features[small] / 2, PAIRING.fewest_features, enough))
        kept = kept[np.lexsort((-shared[kept], small[kept]))]
        kept = kept[_places(small[kept]) < PAIRING.most_pairs]
        pairs.update((order[a], order[b]) for a, b in zip(small[kept], large[kept], strict=True))
    return sorted(pairs)


def compare(small: int, large: int, blogs: Sequence[Fingerprints]) -> Overlap | None:
    ours, theirs = blogs[small], blogs[large]
    a, b = _join(_column(ours.hashes), _column(theirs.hashes))
    here, there = _matching_posts(ours, theirs, a, b)
    if not len(here):
        return None

    def posts_where(holds: Mask) -> int:
        return len(np.unique(here[holds]))

    our_days, their_days = _column(ours.days)[here], _column(theirs.days)[there]
    delay = (their_days - our_days) * (our_days != 0) * (their_days != 0)
    return Overlap(
        _side(small, ours, here),
        _side(large, theirs, there),
        same_path=posts_where(_column(ours.paths)[here] == _column(theirs.paths)[there]),
        same_text=posts_where(_column(ours.texts)[here] == _column(theirs.texts)[there]),
        same_day=posts_where((our_days == their_days) & (our_days != 0)),
        earlier=posts_where(delay > MATCHING.same_day),
        later=posts_where(delay < -MATCHING.same_day),
        shifted=posts_where(
            (delay > MATCHING.set_back_days) & (abs(delay - np.median(delay)) <= MATCHING.same_day)
        ),
        own_words=min(_own_words(ours, a, here), _own_words(theirs, b, there)),
    )


def same_posts(ours: Fingerprints, theirs: Fingerprints) -> Iterator[tuple[int, int]]:
    """The places of each post that both blogs hold."""
    here, there = _matching_posts(ours, theirs, *_join(_column(ours.hashes), _column(theirs.hashes)))
    return zip(here.tolist(), there.tolist(), strict=True)


def _side(blog: int, prints: Fingerprints, shared: Ints) -> Side:
    days = _column(prints.days)
    last = days[shared].max()
    return Side(blog, np.bincount(shared, minlength=len(days)) > 0, int((days > last).sum()) if last else 0)


def _matching_posts(ours: Fingerprints, theirs: Fingerprints, a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """Pairs of posts with the same sketch, or that share half of what sets one of them apart in its blog."""
    our_holders, their_holders = ours.holders(), theirs.holders()
    codes, shared = np.unique(our_holders[a].astype(np.int64) << 32 | their_holders[b], return_counts=True)
    here, there = codes >> 32, codes & 0xFFFFFFFF
    fewer = np.minimum(np.bincount(our_holders)[here], np.bincount(their_holders)[there])
    alike = (shared >= MATCHING.shared_hashes * fewer) & (shared >= MATCHING.fewest_hashes)
    same_here, same_there = _join(_column(ours.texts), _column(theirs.texts))
    return np.append(here[alike], same_here), np.append(there[alike], same_there)


def _own_words(prints: Fingerprints, shared: Ints, posts: Ints) -> float:
    """The share of the posts' hashes that are not at the positions `shared`.

    A sketch is in rising order, and a longer text's ends sooner. So only the hashes before a post's last
    shared one are known to have had their chance in both.
    """
    holders = prints.holders()
    last = np.full(len(_column(prints.paths)), -1)
    np.maximum.at(last, holders[shared], shared)
    compared = (np.arange(len(holders)) < last[holders]) & np.isin(holders, posts)
    # A hash that two posts of the blog hold is listed once in `shared`.
    own = ~np.isin(_column(prints.hashes), _column(prints.hashes)[shared])
    return float(own[compared].mean()) if compared.any() else 0.0


def _join(ours: Ints, theirs: Ints) -> tuple[Ints, Ints]:
    """The positions of the values that both hold. Of a repeated value, the first stands for all."""
    _, a, b = np.intersect1d(ours, theirs, return_indices=True)
    return a, b


def _shared_features(columns: Iterable[bytes], common: float) -> tuple[Ints, Ints, Ints, Ints]:
    """Pairs of columns (later, earlier) and how many features they share; and each column's features."""
    packed, ends = bytearray(), []
    for column in columns:
        packed += column
        ends.append(len(packed) // 4)
    values, features = np.frombuffer(packed, "<u4"), np.zeros(len(ends), np.int64)
    pairs = []
    for part in range(PARTS):
        places = np.flatnonzero(np.frombuffer(packed, np.uint8)[::4] % PARTS == part)
        holders = np.searchsorted(ends, places, side="right").astype(np.uint64)
        entries = np.sort(values[places].astype(np.uint64) << np.uint64(32) | holders)
        pairs += _pairs(entries[_starts(entries)], common, features)
    codes, counts = np.unique(np.concatenate(pairs), return_counts=True)
    return codes >> 32, codes & 0xFFFFFFFF, counts, features


def _pairs(entries: Ints, common: float, features: Ints) -> list[Ints]:
    """`entries` are sorted, each a feature and then its holder. It adds the holders' counts to `features`."""
    holders = entries.astype(np.int32)
    first = _starts(entries >> 32)
    features += np.bincount(holders, minlength=len(features))
    shared = ~(first & np.append(first[1:], True))
    holders, feature = holders[shared], np.cumsum(first[shared])
    too_common = np.bincount(feature)[feature] > common
    features -= np.bincount(holders[too_common], minlength=len(features))
    holders, places = holders[~too_common].astype(np.int64), _places(feature[~too_common])
    pairs = []
    for partner in range(PAIRING.partners):
        later = np.flatnonzero(places > partner)
        pairs.append(holders[later] << 32 | holders[later - places[later] + partner])
    return pairs


def _starts(values: Ints) -> Mask:
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def _places(sorted_values: Ints) -> Ints:
    """Each value's place within its run: 7 7 7 9 9 gives 0 1 2 0 1."""
    return np.arange(len(sorted_values)) - np.searchsorted(sorted_values, sorted_values)


def _column(packed: bytes) -> Ints:
    return np.frombuffer(packed, "<i4")
