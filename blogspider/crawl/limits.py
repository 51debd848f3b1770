"""How far a crawl goes, and which part of it is this process's."""

import hashlib
import os
import re
from typing import Annotated, NamedTuple, Self

import msgspec

from blogspider.config import Count, Positive
from blogspider.errors import BadInput
from blogspider.model.urls import operator_of


class Limits(msgspec.Struct, frozen=True):
    """Each can be set by BLOGSPIDER_CRAWL_<NAME>."""

    depth: Count = 1  # Hops from blog to blog.
    max_new_blogs: Count = 200
    max_posts: Positive = 1000
    max_hours: Annotated[float, msgspec.Meta(gt=0)] = 6  # For one blog in one run.
    blogs_at_once: Positive = 64  # Read in depth, and so held in memory.
    processes: Positive = os.cpu_count() or 1
    worker_wait: Count = 30  # Seconds that a worker with nothing left waits for links from the others.

    def overridden(self, **given: object) -> Self:
        """With the values that a user typed, where they are not None."""
        limits = self
        for name, value in given.items():
            if name not in self.__struct_fields__:
                raise BadInput(f"The spider has no argument named {name}.")
            if value is not None:
                try:
                    limits = msgspec.convert(
                        msgspec.to_builtins(limits) | {name: value}, type(self), strict=False
                    )
                except msgspec.ValidationError:
                    least = 0 if name in ("depth", "max_new_blogs") else 1
                    raise BadInput(f"{name} must be a whole number, {least} or more, not {value}.") from None
        return limits


class Share(NamedTuple):
    """Worker `number` of `workers`. Hosts are dealt out by operator, so a rate limit is never split."""

    number: int = 1
    workers: int = 1

    @classmethod
    def parse(cls, text: str | None) -> Self:
        match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text or "1/1")
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise BadInput(f"worker must look like 2/3, for the second of three, not {text}.")
        return cls(int(match[1]), int(match[2]))

    def owner_of(self, url: str) -> int:
        return int.from_bytes(hashlib.sha256(operator_of(url).encode()).digest()[:8]) % self.workers + 1

    def owns(self, url: str) -> bool:
        return self.workers == 1 or self.owner_of(url) == self.number

    def part_of(self, budget: int) -> int:
        return (budget + self.workers - self.number) // self.workers

    def lease_of(self, number: int) -> str:
        return f"crawl-{number}-of-{self.workers}"
