"""Instants as they are stored: ISO 8601 in UTC, with one width, so that they compare as strings."""

from datetime import UTC, datetime


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def now_iso() -> str:
    return iso(datetime.now(UTC))


def parse_iso(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def local(text: str) -> str:
    """For people: to the minute, in this machine's time zone."""
    return f"{parse_iso(text).astimezone():%Y-%m-%d %H:%M}"
