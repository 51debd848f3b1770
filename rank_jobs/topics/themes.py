"""A blog's themes: what its posts are about, as a vector of terms in which each post has an equal say."""

import numpy as np
from scipy import sparse

from rank_jobs.topics.aboutness import PostTopics
from rank_jobs.topics.arrays import Floats, Ints, sum_by
from rank_jobs.topics.parameters import RELATED_ABOUTNESS


def themes(posts: PostTopics, idf: Floats, sizes: Ints) -> sparse.csr_array:
    """Blogs by terms, each row of length 1. `sizes` is each blog's number of posts."""
    main = posts.aboutness >= RELATED_ABOUTNESS
    term, post = posts.term[main], posts.post[main]
    weights = _unit_groups(post, np.sqrt(posts.aboutness[main]) * idf[term])
    blog = np.repeat(np.arange(len(sizes)), sizes)[post]
    sums = sparse.csr_array((weights, (blog, term)), (len(sizes), len(idf)))
    sums.data = _unit_groups(np.repeat(np.arange(len(sizes)), np.diff(sums.indptr)), sums.data)
    return sums


def _unit_groups(group: Ints, values: Floats) -> Floats:
    lengths: Floats = np.sqrt(sum_by(group, values**2)).clip(1e-12)
    return values / lengths[group]
