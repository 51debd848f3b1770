"""When to look at a blog again. Pure functions of its history and the time."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from blogspider.model.clock import parse_iso

SOONEST = timedelta(hours=1)
LATEST = timedelta(days=3)
UNDATED = timedelta(days=1)
LATEST_RETRY = timedelta(days=7)
LONGEST_HONOURED_WAIT = timedelta(days=30)
LONGEST_MIN_INTERVAL = timedelta(days=1)
CHECKS_PER_POST = 4
FULL_CHECK_EVERY = timedelta(days=30)  # Feeds do not tell of old posts that were edited or deleted.
BELIEVED_AFTER = timedelta(days=14)  # Outages, lapsed hosting bills and wrong settings are mended sooner.


def interval(recent_posts: Sequence[datetime], now: datetime) -> timedelta:
    """A quarter of the mean gap between recent posts. The silence since the last one counts as a gap."""
    past = [date for date in recent_posts if date <= now]
    if not past:
        return UNDATED
    return min(max((now - min(past)) / len(past) / CHECKS_PER_POST, SOONEST), LATEST)


def backoff(failures: int) -> timedelta:
    """An hour, doubling to a week."""
    doubled: timedelta = SOONEST * 2 ** min(failures - 1, 10)
    return min(doubled, LATEST_RETRY)


def least_wait(retry_after: float, min_interval: float) -> timedelta:
    """What a site has asked for, in seconds, as far as we honour it."""
    put_off = min(retry_after, LONGEST_HONOURED_WAIT.total_seconds())
    return timedelta(seconds=max(put_off, min(min_interval, LONGEST_MIN_INTERVAL.total_seconds())))


def has_lasted(since: str | None, now: str) -> bool:
    """Whether a loss that began at `since` is to be believed."""
    return since is not None and parse_iso(now) - parse_iso(since) >= BELIEVED_AFTER
