"""Some blogs' posts, read once and kept in a compact form for every pass of the job."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from blogspider.index.store import Store
from rank_jobs.topics.arrays import Ints
from rank_jobs.topics.compounds import Pieces
from rank_jobs.topics.labels import LabelCounts
from rank_jobs.topics.sources import BlogFacts, PostTerms, read_posts
from rank_jobs.topics.tokens import BREAK_TERM, Field, Occurrences, Vocabulary


class Partition(NamedTuple):
    blogs: list[BlogFacts]
    sizes: Ints  # Each blog's number of posts. Posts are numbered through the partition, blog by blog.
    terms: str  # In order of their numbers, separated by spaces.
    tokens: NDArray[Any]
    lengths: Ints  # Tokens in each field of each post, breaks included: posts by fields.
    pieces: Pieces
    packed_labels: bytes

    @classmethod
    def of(cls, blogs: Sequence[BlogFacts], posts: Mapping[str, Sequence[PostTerms]]) -> Self:
        blogs = [blog for blog in blogs if blog.key in posts]  # A crawl may have removed the others.
        vocabulary, labels = Vocabulary(), LabelCounts()
        fields = []
        for blog in blogs:
            labels.add_blog(posts[blog.key])
            for post in posts[blog.key]:
                for texts in ([post.title_terms], post.tag_terms, post.category_terms, [post.body_terms]):
                    fields.append(f" {BREAK_TERM} ".join([*texts, ""]))
        lengths: list[int] = []

        def words(field: str) -> list[str]:
            lengths.append(len(found := field.split()))
            return found

        tokens = vocabulary.numbers(chain.from_iterable(map(words, fields)))
        pieces = Pieces.of(vocabulary, np.arange(len(vocabulary)))
        return cls(
            blogs,
            sizes=np.array([len(posts[blog.key]) for blog in blogs], np.int64),
            terms=" ".join(vocabulary.terms()),
            tokens=tokens.astype(np.min_scalar_type(len(vocabulary))),
            lengths=np.array(lengths, np.int64).reshape(-1, len(Field)),
            pieces=pieces,
            packed_labels=msgspec.msgpack.encode(labels),
        )

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.terms.split())

    def labels(self) -> LabelCounts:
        return msgspec.msgpack.decode(self.packed_labels, type=LabelCounts)

    def blog_of_post(self) -> Ints:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def occurrences(self) -> Occurrences:
        slot = np.repeat(np.arange(self.lengths.size), self.lengths.ravel())
        return Occurrences(self.tokens.astype(np.int64), *np.divmod(slot, len(Field)))


def read_partition(store: Store, blogs: Sequence[BlogFacts]) -> Partition:
    return Partition.of(blogs, store.patiently(partial(read_posts, store, [blog.key for blog in blogs])))
