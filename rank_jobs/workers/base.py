"""What a job asks of its workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

A = TypeVar("A")
B = TypeVar("B")


@dataclass(frozen=True)
class Held(Generic[A]):
    """A result that stays with the workers, as the input of later tasks."""

    handle: Any


class RankWorkers:
    """Runs tasks in the calling process. Subclasses run them elsewhere, with the same results.

    A task may be run twice, so what it writes must be safe to repeat. It is sent to each worker once,
    together with whatever is bound to it.
    """

    def map(self, task: Callable[[A], B], items: Sequence[A | Held[A]]) -> Iterator[B]:
        """The results in the order of `items`, so that sums of floats come out the same everywhere."""
        return (task(item.handle if isinstance(item, Held) else item) for item in items)

    def hold(self, task: Callable[[A], B], items: Sequence[A]) -> list[Held[B]]:
        return [Held(task(item)) for item in items]


IN_PROCESS = RankWorkers()
