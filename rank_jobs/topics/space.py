"""The space of meanings: a vector for each topic, such that a text's meaning is the sum of its topics'.

Half of the dimensions come from which blogs use a topic, by latent semantic analysis. The other half is the
encoder's idea of its label. With no encoder, the first kind takes all.
"""

from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from blogspider.model.vectors import SCALE
from rank_jobs.topics import parameters as p
from rank_jobs.topics.arrays import Floats, Ints

Matrix = NDArray[np.float32]


class Space(msgspec.Struct, frozen=True):
    """A topic's vector is its direction times its length. Topics are in the order of `Statistics.idf`."""

    dimensions: int = 0
    directions: bytes = b""
    lengths: bytes = b""

    @classmethod
    def of(cls, vectors: Matrix) -> Self:
        lengths = np.linalg.norm(vectors, axis=1).astype("<f4")
        return cls(vectors.shape[1], packed(vectors).tobytes(), lengths.tobytes())

    def direction(self, topic: int) -> bytes:
        return self.directions[topic * self.dimensions : (topic + 1) * self.dimensions]

    def in_context(self, related: sparse.csr_array) -> Self:
        """With each direction turned towards the topic's related terms: a label alone says little."""
        own = np.frombuffer(self.directions, np.int8).reshape(-1, self.dimensions) / np.float32(SCALE)
        own += p.CONTEXT_WEIGHT * _unit(related @ own)
        return msgspec.structs.replace(self, directions=packed(own).tobytes())

    def vectors(self, topics: Ints) -> Floats:
        lengths = np.frombuffer(self.lengths, "<f4")
        directions = np.frombuffer(self.directions, np.int8).reshape(len(lengths), self.dimensions)
        vectors: Floats = directions[topics] * lengths[topics, None].astype(float)
        return vectors


def packed(vectors: Matrix | Floats) -> NDArray[np.int8]:
    return np.round(_unit(vectors) * SCALE).astype(np.int8)


def learn_space(themes: sparse.csr_array, sizes: Ints, worth: Floats, encoded: Matrix | None) -> Space:
    """`worth` says how well each topic names one. `encoded` has a row for each, of zeros if it has none."""
    blogs = themes.astype(np.float32)
    count = min(p.DIMENSIONS // (1 if encoded is None else 2), len(sizes) // p.BLOGS_A_DIMENSION, len(worth))
    if not count:
        return Space()
    emphasis = ((worth + p.LEAST_WORTH) ** p.WORTH_POWER).astype(np.float32)
    halves = [_latent(blogs, sizes, emphasis, count)]
    if encoded is not None:
        halves.append(_whitened(encoded) * emphasis[:, None])
    return Space.of(np.hstack([_telling_apart(blogs, half, count) for half in halves]))


def _latent(blogs: sparse.csr_array, sizes: Ints, emphasis: Matrix, count: int) -> Matrix:
    """The leading singular vectors, by subspace iteration from a fixed start."""
    weighted = sparse.diags_array((sizes**p.SIZE_POWER).astype(np.float32)) @ blogs
    scale: Matrix = emphasis / (weighted.power(2).sum(axis=0) + p.USE_PRIOR) ** p.USE_DAMPING
    weighted = (weighted @ sparse.diags_array(scale)).tocsr()
    among_blogs = np.random.default_rng(0).standard_normal((len(sizes), count + 16), np.float32)
    for _ in range(p.ITERATIONS):
        among_blogs = np.linalg.qr(weighted @ (weighted.T @ among_blogs)).Q
    among_topics = weighted.T @ among_blogs
    variances, axes = _axes(among_topics)
    singular: Matrix = among_topics @ (axes[:, :count] / np.sqrt(variances[:count]))
    return singular * scale[:, None]


def _whitened(encoded: Matrix) -> Matrix:
    """An encoder spends most of its length on a few directions, which say little of a word's field."""
    known = np.count_nonzero(encoded, axis=1) > 0
    centred = (encoded - encoded[known].mean(axis=0)) * known[:, None]
    variances, axes = _axes(centred)
    return _unit(centred @ (axes / variances.clip(variances.mean() / 10) ** p.WHITENING)).astype(np.float32)


def _telling_apart(blogs: sparse.csr_array, vectors: Matrix, count: int) -> Matrix:
    """Without what all blogs share, in the directions in which they differ most, and at a common scale."""
    usual = _unit((blogs @ vectors).mean(axis=0))
    vectors = vectors - np.outer(vectors @ usual, usual)
    vectors = vectors @ _axes(_unit(blogs @ vectors))[1][:, :count]
    return vectors / np.float32(np.linalg.norm(blogs @ vectors, axis=1).mean() or 1)


def _axes(rows: Matrix | Floats) -> tuple[Matrix, Matrix]:
    """The principal axes as columns, the longest first, and the squares of their lengths."""
    variances, axes = np.linalg.eigh((rows.T @ rows).astype(float))
    return variances[::-1].clip(1e-9).astype(np.float32), axes[:, ::-1].astype(np.float32)


def _unit(rows: Matrix | Floats) -> Matrix | Floats:
    lengths: Matrix = np.linalg.norm(rows, axis=-1, keepdims=True)
    unit: Matrix | Floats = rows / lengths.clip(1e-9)
    return unit
