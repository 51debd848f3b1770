"""Related terms: what the posts about a topic are also about."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rank_jobs.topics import formulas
from rank_jobs.topics.reading import About
from rank_jobs.topics.text import Floats, Ints, pair, unpair

LEAST_ABOUTNESS = 0.15
RELATED_TERMS = 40
MOST_POSTS = 200_000  # A larger collection is sampled by blog.
PAIRS_AT_ONCE = 3_000_000


class Relation(NamedTuple):
    """A topic's related terms, the most related first."""

    terms: Ints
    weights: Floats
    overlap: Floats  # How much each goes with the topic, if the topic's own figure is 1.


class Sample:
    """The main terms of posts."""

    def __init__(self, posts_in_all: int) -> None:
        self._rate = min(1, MOST_POSTS / max(posts_in_all, 1))
        self._offered = 0
        self._parts: list[tuple[NDArray[Any], ...]] = []
        self._blog_sizes: list[int] = []
        self._posts = 0

    def add_blog(self, about: About, posts: int) -> None:
        self._offered += posts
        if self._posts <= self._rate * self._offered:
            main = about.value >= LEAST_ABOUTNESS
            post = about.post[main] + self._posts
            self._parts.append(
                (about.value[main].astype("f4"), post.astype("i4"), about.term[main].astype("i4"))
            )
            self._blog_sizes.append(posts)
            self._posts += posts

    def relations(self, topics: Ints, reach: Floats) -> Iterator[Relation]:
        """One for each of `topics`. `reach` covers all terms."""
        if not len(topics):
            return
        reach_in_sample = reach[topics] * self._rate
        for topic, (others, together) in enumerate(self._together(topics, len(reach))):
            own = others == topic
            weights = formulas.relatedness(together, reach_in_sample[others]) * ~own
            best = _best(weights)
            overlap = together[best] / together[own].sum()
            yield Relation(topics[others[best]], formulas.unit(weights[best]), overlap)

    def _together(self, topics: Ints, size: int) -> Iterator[tuple[Ints, Floats]]:
        """For each topic, how much each other goes with it: the sum over blogs of the root of the sum over
        their posts. The root keeps one large blog's habits from defining a topic."""
        value, post, term = map(np.concatenate, zip(*self._parts, strict=True))
        by_topic = sparse.csc_array((value, (post, term)), (self._posts, size))[:, topics]
        by_post = by_topic.tocsr()
        blog = np.repeat(np.arange(len(self._blog_sizes)), self._blog_sizes)
        work = np.cumsum((by_topic > 0).T @ np.diff(by_post.indptr)) // PAIRS_AT_ONCE
        for some in np.split(np.arange(len(topics)), np.flatnonzero(np.diff(work)) + 1):
            entries = by_topic[:, some].tocoo()
            groups, group = np.unique(
                pair(entries.col.astype(np.int64), blog[entries.row]), return_inverse=True
            )
            count, places = len(groups), np.arange(len(groups))
            in_blogs = sparse.csr_array((entries.data, (group, entries.row)), (count, self._posts)) @ by_post
            np.sqrt(in_blogs.data, out=in_blogs.data)
            adding = sparse.csr_array((np.ones(count, "f4"), (unpair(groups)[0], places)), (len(some), count))
            sums = adding @ in_blogs
            for start, end in zip(sums.indptr[:-1], sums.indptr[1:], strict=True):
                yield sums.indices[start:end], sums.data[start:end]


def _best(weights: Floats) -> Ints:
    many = len(weights) > RELATED_TERMS
    best = np.argpartition(-weights, RELATED_TERMS)[:RELATED_TERMS] if many else np.flatnonzero(weights)
    return best[np.argsort(-weights[best], kind="stable")]
