"""A priority queue that is fair between operators, and in which a busy host holds up nothing."""

import heapq
from collections import Counter
from itertools import count
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Waiting(NamedTuple, Generic[T]):
    rank: int  # The lowest goes first.
    arrival: int
    host: str
    operator: str
    item: T


class FairQueue(Generic[T]):
    def __init__(self, host_width: int, operator_width: int) -> None:
        """The widths say how many items may be out at once."""
        self._host_width = host_width
        self._operator_width = operator_width
        self._clock = count()
        self._by_operator: dict[str, list[Waiting[T]]] = {}
        self._parked: dict[str, list[Waiting[T]]] = {}  # Until their host has room.
        self._out_by_host: Counter[str] = Counter()
        self._out_by_operator: Counter[str] = Counter()
        self._turns: list[tuple[int, int, str]] = []  # Rank, ticket and operator.
        self._tickets: dict[str, int] = {}  # Only an operator's latest counts.

    def push(self, item: T, priority: int, host: str, operator: str) -> None:
        self._put(Waiting(-priority, next(self._clock), host, operator, item))

    def pop(self, least_priority: float) -> Waiting[T] | None:
        """The most urgent item whose host and operator have room. Among equals, operators take turns."""
        while self._turns and -self._turns[0][0] >= least_priority:
            _, ticket, operator = heapq.heappop(self._turns)
            if self._tickets.get(operator) != ticket:
                continue
            waiting = heapq.heappop(self._by_operator[operator])
            has_room = self._out_by_host[waiting.host] < self._host_width
            if has_room:
                self._out_by_host[waiting.host] += 1
                self._out_by_operator[operator] += 1
            else:
                heapq.heappush(self._parked.setdefault(waiting.host, []), waiting)
            self._line_up(operator)
            if has_room:
                return waiting
        return None

    def release(self, done: Waiting[T]) -> None:
        _decrease(self._out_by_operator, done.operator)
        _decrease(self._out_by_host, done.host)
        if done.operator not in self._tickets:
            self._line_up(done.operator)
        if parked := self._parked.get(done.host):
            self._put(heapq.heappop(parked))
            if not parked:
                del self._parked[done.host]

    def _put(self, waiting: Waiting[T]) -> None:
        line = self._by_operator.setdefault(waiting.operator, [])
        heapq.heappush(line, waiting)
        if line[0] is waiting:
            self._line_up(waiting.operator)

    def _line_up(self, operator: str) -> None:
        self._tickets.pop(operator, None)
        if not (line := self._by_operator.get(operator)):
            self._by_operator.pop(operator, None)
        elif self._out_by_operator[operator] < self._operator_width:
            self._tickets[operator] = ticket = next(self._clock)
            heapq.heappush(self._turns, (line[0].rank, ticket, operator))


def _decrease(counter: Counter[str], key: str) -> None:
    counter[key] -= 1
    if not counter[key]:
        del counter[key]
