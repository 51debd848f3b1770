"""Cutting the blogs into partitions. The cuts depend on the blogs alone, never on the workers."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

# Enough to work on whole arrays, and few enough that long posts take a worker no more than some 100 MB.
POSTS_A_PARTITION = 2000


class _Blog(Protocol):
    @property
    def post_count(self) -> int: ...


B = TypeVar("B", bound=_Blog)


def partitioned(blogs: Iterable[B]) -> list[list[B]]:
    partitions: list[list[B]] = []
    room = 0
    for blog in blogs:
        size = max(blog.post_count, 1)
        if size > room:
            partitions.append([])
            room = POSTS_A_PARTITION
        partitions[-1].append(blog)
        room -= size
    return partitions
