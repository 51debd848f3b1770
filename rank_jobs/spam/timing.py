"""What the dates of a blog's posts say. Days count from 1970, and 0 is unknown."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from rank_jobs.reasons import ground
from rank_jobs.signals import Signal
from rank_jobs.spam.parameters import DUMP, EVIDENCE, FLOOD

MONTH = 30


def flood(days: Sequence[int], suspect: bool) -> Signal:
    """`suspect` says that the blog has a marked habit as well."""
    busy, signal = busy_days(days), pace(days)
    strength = (
        signal.strength if suspect else EVIDENCE.mild * FLOOD.share_alone(sum(busy.values()) / len(days))
    )
    lifelong = (len(busy) > FLOOD.import_days) * (1 - FLOOD.quiet_months(quiet_months(days)))
    return Signal("flood", strength * lifelong, signal.grounds)


def pace(days: Sequence[int]) -> Signal:
    """The share of posts on busy days, however few those are."""
    busy = busy_days(days)
    why = ground("flood", count=sum(busy.values()), posts=len(days), days=len(busy), busy=FLOOD.busy_day)
    return Signal("flood", FLOOD.strength * FLOOD.share(sum(busy.values()) / len(days)), [why])


def dump(days: Sequence[int]) -> Signal:
    """For a blog that has fallen silent."""
    dated = sorted(filter(None, days))
    stretches = ((start, bisect_left(dated, day + DUMP.days)) for start, day in enumerate(dated))
    start, end = max(stretches, key=lambda stretch: stretch[1] - stretch[0], default=(0, 0))
    count = end - start
    kept_up = DUMP.other_months(len({day // MONTH for day in dated[:start] + dated[end:]}))
    strength = DUMP.strength * DUMP.posts(count) * DUMP.share(count / len(days)) * (1 - kept_up)
    span = dated[end - 1] - dated[start] + 1 if count else 0
    return Signal("dump", strength, [ground("dump", count=count, posts=len(days), days=span)])


def busy_days(days: Sequence[int]) -> dict[int, int]:
    """How many posts each has."""
    return {day: count for day, count in Counter(days).items() if day and count >= FLOOD.busy_day}


def quiet_months(days: Sequence[int]) -> int:
    """Months that have posts but no busy day. A person has many, even after an import."""
    return len({day // MONTH for day in days if day} - {day // MONTH for day in busy_days(days)})


def is_import(days: Sequence[int]) -> bool:
    busy = busy_days(days)
    return len(busy) <= FLOOD.import_days and 2 * sum(busy.values()) > len(days)


def is_generated(days: Sequence[int]) -> bool:
    """Most pages have no date at all, as no log does, or they came out faster than anybody works."""
    busy = busy_days(days)
    fast = len(busy) > FLOOD.import_days and sum(busy.values()) >= FLOOD.machine_pace * len(busy)
    return fast or 2 * days.count(0) > len(days)
