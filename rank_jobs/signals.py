"""Reasons to suspect a blog, and how they add up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod

import msgspec

from blogspider.model.grounds import Ground


class Signal(msgspec.Struct, frozen=True, array_like=True):
    """One reason to suspect a blog."""

    name: str
    strength: float  # From 0 to 1: the spam score that it gives when it stands alone.
    grounds: list[Ground]

    def scaled(self, factor: float) -> "Signal":
        return Signal(self.name, self.strength * factor, self.grounds)

    def at_most(self, strength: float) -> "Signal":
        return Signal(self.name, min(self.strength, strength), self.grounds)


@dataclass(frozen=True)
class Ramp:
    """A soft threshold: 0 up to `start`, 1 from `end` on, and a straight line between."""

    start: float
    end: float

    def __call__(self, value: float) -> float:
        return min(max((value - self.start) / (self.end - self.start), 0.0), 1.0)


def spam_score(signals: Iterable[Signal]) -> float:
    """Each signal takes its share of the doubt that the others leave."""
    return 1 - prod(1 - signal.strength for signal in signals)


def strongest(*signals: Signal) -> Signal:
    return max(signals, key=lambda signal: signal.strength)


def limited(signals: Sequence[Signal], score: float) -> list[Signal]:
    """The signals, with the later ones weakened so that together they give no more than `score`."""
    kept: list[Signal] = []
    for signal in signals:
        kept.append(signal.at_most(1 - (1 - score) / (1 - spam_score(kept))))
    return kept
