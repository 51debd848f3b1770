"""A blog's posts as columns of hashes, which is all that it takes to compare it with other blogs."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from rank_jobs.facts import PostFacts
from rank_jobs.link_farms.hostmap import Ints
from rank_jobs.mirrors.parameters import MATCHING

_DIGITS = re.compile(r"\d+")


class Fingerprints(msgspec.Struct, array_like=True, gc=False):
    """The columns are packed numbers, of 32 bits unless they say otherwise."""

    paths: bytes  # A hash for each post, of its address within the blog.
    texts: bytes  # A hash for each post, of its whole sketch.
    days: bytes
    hashes: bytes  # The posts' sketches, without what the blog repeats from post to post.
    sizes: bytes  # How many of those each post has, in one byte.

    def holders(self) -> Ints:
        """The post that each of `hashes` belongs to."""
        return np.repeat(np.arange(len(self.sizes)), np.frombuffer(self.sizes, np.uint8))


class Repetition(NamedTuple):
    shares: list[float]  # Of each post's text, that the blog's other posts repeat.
    hashes: list[int]  # Of that wording, the most used first.


def fingerprints_of(posts: Sequence[PostFacts]) -> tuple[Fingerprints, Repetition]:
    sketches = list(_sketches(posts))
    hashes = np.frombuffer(b"".join(sketches), "<u4")
    holders = np.repeat(np.arange(len(posts), dtype="<u4"), [len(sketch) // 4 for sketch in sketches])
    distinct, which, repeats = np.unique(hashes, return_inverse=True, return_counts=True)
    repeated = repeats[which] >= MATCHING.boilerplate_posts
    boilerplate = np.bincount(holders, repeated, len(posts)) / np.bincount(holders, minlength=len(posts))
    fingerprints = Fingerprints(
        paths=b"".join(_hash(post.path.encode()) for post in posts),
        texts=b"".join(_hash(b"%d%b" % (p.size, sketch)) for p, sketch in zip(posts, sketches, strict=True)),
        days=np.array([post.day for post in posts], "<i4").tobytes(),
        hashes=hashes[~repeated].tobytes(),
        sizes=np.bincount(holders[~repeated], minlength=len(posts)).astype(np.uint8).tobytes(),
    )
    most_used = np.argsort(-repeats, kind="stable")[: np.count_nonzero(repeats >= MATCHING.boilerplate_posts)]
    return fingerprints, Repetition(boilerplate.tolist(), distinct[most_used].tolist())


def _sketches(posts: Sequence[PostFacts]) -> Iterator[bytes]:
    """A post that is only a picture is known by its title, date and path.

    Anyone may have a series such as "Day 1", "Day 2", so its whole address keeps such a post from matching.
    """
    wordings = [_DIGITS.sub("", post.title) for post in posts]
    uses = Counter(wordings)
    for post, wording in zip(posts, wordings, strict=True):
        address = post.key if uses[wording] >= MATCHING.boilerplate_posts else post.path
        yield post.hashes or _hash(f"{post.title}\n{post.day}\n{address}".encode())


def _hash(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")
