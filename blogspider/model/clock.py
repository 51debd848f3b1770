"""The time, and instants as they are stored: ISO 8601 in UTC, of one width, so they compare as text."""

from datetime import UTC, datetime
from functools import partial

source = partial(datetime.now, UTC)  # Tests put a clock of their own here.


def now() -> datetime:
    return source()


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def now_iso() -> str:
    return iso(now())


def parse_iso(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def local(text: str) -> str:
    """For people: to the minute, in this machine's time zone."""
    return f"{parse_iso(text).astimezone():%Y-%m-%d %H:%M}"
