"""Related terms: what the posts about a topic are also about."""

import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rank_jobs.topics import formulas
from rank_jobs.topics.aboutness import PostTopics
from rank_jobs.topics.arrays import Floats, Ints, look_up, pair, unpair
from rank_jobs.topics.parameters import RELATED_ABOUTNESS, RELATED_TERMS
from rank_jobs.topics.partition import Partition
from rank_jobs.workers import RankWorkers

PAIRS_A_TASK = 3_000_000  # Bounds a worker's memory.


class PostSample(NamedTuple):
    """The main terms of some blogs' posts. The first three columns have an entry for each."""

    aboutness: NDArray[np.float32]
    post: NDArray[np.int32]
    term: NDArray[np.integer[Any]]
    sizes: Ints  # Each blog's number of posts.

    @classmethod
    def merged(cls, samples: deque["PostSample"], topics: Ints) -> "PostSample":
        """With only the terms in `topics`, numbered by their places there. It uses `samples` up."""
        order, room = np.argsort(topics), sum(len(sample.term) for sample in samples)
        aboutness, post = np.empty(room, "f4"), np.empty(room, "i4")
        term = np.empty(room, np.min_scalar_type(len(topics)))
        sizes = np.concatenate([np.zeros(0, np.int64), *(sample.sizes for sample in samples)])
        end = posts = 0
        while samples:
            sample = samples.popleft()
            kept, places = look_up(topics[order], sample.term.astype(np.int64))
            start, end = end, end + len(places)
            aboutness[start:end], post[start:end] = sample.aboutness[kept], sample.post[kept] + posts
            term[start:end] = order[places]
            posts += int(sample.sizes.sum())
        return cls(aboutness[:end], post[:end], term[:end], sizes)


class Relation(NamedTuple):
    """A topic's related topics, the most related first."""

    topics: NDArray[np.int32]
    weights: NDArray[np.float32]
    overlap: NDArray[np.float32]  # How much each goes with the topic, if the topic's own figure is 1.


def sample_posts(partition: Partition, posts: PostTopics, share: float) -> PostSample:
    """Blogs are drawn by their keys, so every run draws the same."""
    drawn = np.array([zlib.crc32(blog.key.encode()) < share * 2**32 for blog in partition.blogs], bool)
    is_drawn = drawn[partition.blog_of_post()]
    main = (posts.aboutness >= RELATED_ABOUTNESS) & is_drawn[posts.post]
    post = (np.cumsum(is_drawn) - 1)[posts.post[main]]
    return PostSample(
        posts.aboutness[main].astype("f4"),
        post.astype("i4"),
        posts.term[main].astype("i4"),
        partition.sizes[drawn],
    )


def relate(workers: RankWorkers, sample: PostSample, reach: Floats) -> Iterator[Relation]:
    """One for each topic. `reach` is each topic's, within the sample."""
    terms_of_post, pairs = np.zeros(sample.sizes.sum(), np.float32), np.zeros(len(reach), np.float32)
    np.add.at(terms_of_post, sample.post, np.float32(1))  # bincount would copy the sample at twice its size.
    np.add.at(pairs, sample.term, terms_of_post[sample.post])
    work = np.cumsum(pairs, dtype=float) // PAIRS_A_TASK
    cuts = [0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), len(reach)]
    ranges = [range(start, end) for start, end in pairwise(cuts) if start < end]
    return chain.from_iterable(workers.map(_Cooccurrence(sample, reach).relations, ranges))


def as_matrix(relations: Sequence[Relation]) -> sparse.csr_array:
    """Topics by the weights of their related topics."""
    topics, weights, _ = zip(*relations, strict=True)
    starts = np.cumsum([0, *map(len, topics)])
    return sparse.csr_array((np.concatenate(weights), np.concatenate(topics), starts), (len(topics),) * 2)


class _Cooccurrence:
    def __init__(self, sample: PostSample, reach: Floats) -> None:
        self._sample, self._reach = sample, reach

    def relations(self, topics: range) -> list[Relation]:
        sums, relations = self._together(topics), []
        for topic, (start, end) in zip(topics, pairwise(sums.indptr), strict=True):
            others, together = sums.indices[start:end].astype(np.int64), sums.data[start:end].astype(float)
            own = others == topic
            weights = formulas.relatedness(together, self._reach[others]) * ~own
            best = _best(weights)
            unit, overlap = formulas.unit(weights[best]), together[best] / together[own].sum()
            relations.append(Relation(others[best].astype("i4"), unit.astype("f4"), overlap.astype("f4")))
        return relations

    @cached_property
    def _by_post(self) -> sparse.csr_array:
        aboutness, post, term, sizes = self._sample
        return sparse.csr_array((aboutness, (post, term)), (sizes.sum(), len(self._reach)))

    def _together(self, topics: range) -> sparse.csr_array:
        """For each topic, how much each other goes with it: the sum over blogs of the root of the sum over
        their posts. The root keeps one large blog's habits from defining a topic."""
        aboutness, post, term, sizes = self._sample
        own = np.flatnonzero((term >= topics.start) & (term < topics.stop))
        blog = np.searchsorted(np.cumsum(sizes), post[own], side="right")
        groups, group = np.unique(pair(term[own].astype(np.int64) - topics.start, blog), return_inverse=True)
        count = len(groups)
        in_blogs = (
            sparse.csr_array((aboutness[own], (group, post[own])), (count, sizes.sum())) @ self._by_post
        )
        np.sqrt(in_blogs.data, out=in_blogs.data)
        adding = (np.ones(count, "f4"), (unpair(groups)[0], np.arange(count)))
        return sparse.csr_array(adding, (len(topics), count)) @ in_blogs


def _best(weights: Floats) -> Ints:
    many = len(weights) > RELATED_TERMS
    best = np.argpartition(-weights, RELATED_TERMS)[:RELATED_TERMS] if many else np.flatnonzero(weights)
    return best[np.argsort(-weights[best], kind="stable")]
