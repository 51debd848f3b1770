"""Which candidates become topics, which blogs each one lists, and how they group. Nothing here does I/O."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, ward

from blogspider.model.vectors import Vector
from search_ui.directory.names import Name
from search_ui.directory.records import LEADING_BLOGS, Placement
from search_ui.search import Fit

# A subject is a word that its users tag with, and whose leading blogs are alike. One makes up for the other.
LEAST_RATE_TIMES_LIKENESS = 0.015
LEAST_DIMENSIONS = 10  # A collection of a few blogs has fewer, and its likenesses are chance.
SAME_SENSE = 0.88  # A cosine.
SAME_BLOGS = 0.6
GROUPS_A_ROOT = 1.3
DIMENSIONS_A_GROUP = 1.5
ROUNDS = 3

Matrix = NDArray[np.float64]


class Interest(NamedTuple):
    key: str
    fit: Fit
    strength: float  # From 1 on, the topic is plainly one of the blog's.


class Candidate(NamedTuple):
    name: Name
    sense: Vector  # Empty in a collection that is too small to learn meanings from.
    interests: list[Interest]  # The best first.
    also: tuple[str, ...] = ()


def is_a_subject(candidate: Candidate, vectors: Mapping[str, Vector]) -> bool:
    keys = [each.key for each in candidate.interests[:LEADING_BLOGS]]
    leading = np.array([vectors[key] for key in keys if key in vectors])
    likeness = 1.0
    if len(leading) > 1 and leading.shape[1] >= LEAST_DIMENSIONS:
        likeness = float((leading @ leading.T)[np.triu_indices(len(leading), 1)].mean())
    return candidate.name.tag_rate * likeness >= LEAST_RATE_TIMES_LIKENESS


def distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """One whose blogs an earlier one has, all of them or most in the same sense, is another name for that."""
    senses, kept = _senses(candidates), dict[int, Candidate]()
    are_near = senses @ senses.T >= SAME_SENSE
    blogs = [{each.key for each in candidate.interests} for candidate in candidates]

    def repeats(place: int, earlier: int) -> bool:
        if not are_near[place, earlier]:
            return blogs[place] == blogs[earlier]
        return len(blogs[place] & blogs[earlier]) >= SAME_BLOGS * len(blogs[place])

    for place, candidate in enumerate(candidates):
        if (same := next((earlier for earlier in kept if repeats(place, earlier)), None)) is None:
            kept[place] = candidate
        else:
            kept[same] = kept[same]._replace(also=(*kept[same].also, candidate.name.text))
    return list(kept.values())


def placed(candidates: Sequence[Candidate], least_blogs: int) -> list[tuple[Candidate, list[Placement]]]:
    """A topic that gets too few blogs is dropped, and hands them on to the others."""
    while True:
        lists = _placements(candidates)
        if (fewest := min(map(len, lists), default=least_blogs)) >= least_blogs:
            return list(zip(candidates, lists, strict=True))
        candidates = [each for each, blogs in zip(candidates, lists, strict=True) if len(blogs) > fewest]


def _placements(candidates: Sequence[Candidate]) -> list[list[Placement]]:
    """A blog is in each topic that is plainly one of its own, or else in its strongest one."""
    strongest: dict[str, float] = defaultdict(float)
    for each in (each for candidate in candidates for each in candidate.interests):
        strongest[each.key] = max(strongest[each.key], each.strength)
    return [
        [Placement(key, fit) for key, fit, strength in c.interests if strength >= min(1, strongest[key])]
        for c in candidates
    ]


def grouped(candidates: Sequence[Candidate]) -> list[list[int]]:
    """Their places, in about √n groups. Each begins with the two that name it best."""
    senses = _senses(candidates)
    usage = np.sqrt([candidate.name.taggers for candidate in candidates])
    count = int(GROUPS_A_ROOT * math.sqrt(len(candidates))) if senses.size else 1
    labels = np.zeros(len(candidates), np.intp)
    if count > 1:
        senses = _broad(senses, int(DIMENSIONS_A_GROUP * count))
        labels = _clusters(senses, usage, count)
    groups = []
    for members in (np.flatnonzero(labels == label) for label in np.unique(labels)):
        near = (senses[members] @ senses[members].T).clip(0.01)
        first = np.argmax(usage[members] ** 2 * near.sum(axis=1))
        # The second name speaks for the topics that the first does not.
        worth = usage[members] ** 2 * (near - near[first]).clip(0).sum(axis=1)
        worth[first] = np.inf
        groups.append(members[np.argsort(-worth, kind="stable")].tolist())
    return groups


def _clusters(senses: Matrix, usage: Matrix, count: int) -> NDArray[np.intp]:
    """Ward's method divides the most used topics, and k-means adds the rest, which would mislead it."""
    major = np.argsort(-usage, kind="stable")[: max(2 * count, len(senses) // 3)]
    labels = np.full(len(senses), -1)
    labels[major] = cut_tree(ward(senses[major]), count).ravel()
    for _ in range(ROUNDS):
        centres = _unit(((labels == np.arange(count)[:, None]) * usage) @ senses)
        labels = (senses @ centres.T).argmax(axis=1)
    return labels


def _unit(rows: Matrix) -> Matrix:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9))


def _broad(senses: Matrix, dimensions: int) -> Matrix:
    """In the leading dimensions alone, where a small topic is near its field, and not far from everything."""
    axes, lengths, _ = np.linalg.svd(senses, full_matrices=False)
    return _unit((axes * lengths)[:, :dimensions])


def _senses(candidates: Sequence[Candidate]) -> Matrix:
    width = max((len(candidate.sense) for candidate in candidates), default=0)
    return np.array([each.sense or [0] * width for each in candidates], float).reshape(len(candidates), width)
