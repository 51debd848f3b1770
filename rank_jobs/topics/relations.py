"""Related terms: what the posts about a topic are also about."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from rank_jobs.topics.reading import About
from rank_jobs.topics.text import Floats, Ints

LEAST_ABOUTNESS = 0.2
RELATED_TERMS = 20
TOPICS_AT_ONCE = 1000


class Sample:
    """The main terms of posts."""

    def __init__(self) -> None:
        self._parts: list[About] = []
        self._posts = 0

    def add_blog(self, about: About, posts: int) -> None:
        main = about.value >= LEAST_ABOUTNESS
        self._parts.append(About(about.term[main], about.post[main] + self._posts, about.value[main]))
        self._posts += posts

    def related(self, topics: Ints, rarity: Floats) -> Iterator[tuple[Ints, Floats]]:
        if not len(topics):
            return
        term, post, value = map(np.concatenate, zip(*self._parts, strict=True))
        about = sparse.csc_array((value, (post, term)), (self._posts, len(rarity)))[:, topics]
        vectors = sparse.csr_array(about * rarity[topics])
        for start in range(0, len(topics), TOPICS_AT_ONCE):
            sums = sparse.csr_array(about[:, start : start + TOPICS_AT_ONCE].T @ vectors)
            for row in range(sums.shape[0]):
                span = slice(sums.indptr[row], sums.indptr[row + 1])
                others, weights = sums.indices[span], sums.data[span]
                best = np.argsort(-weights, kind="stable")[:RELATED_TERMS]
                yield topics[others[best]], weights[best] / weights.max(initial=1e-9) / 3
