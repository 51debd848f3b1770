"""ETag and Last-Modified. A false one has every request answered with 304, and so silences a feed."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.extract import Page
from blogspider.model.clock import parse_iso
from blogspider.model.records import Fetched

CLOCK_ERROR = timedelta(minutes=10)
ZONE_ERROR = timedelta(days=1)  # An entry's date may lack its time, or name the wrong zone.
EARLIEST = datetime(2001, 1, 1, tzinfo=UTC)  # Reproducible builds date their files 1970, 1980 or 2000.


def disproved(answer: Fetched, page: Page, old: StoredPage | None, *, has_changed: bool) -> list[str]:
    """The answer's validators that cannot be true of its page."""
    etag, date = answer.headers.get("etag", ""), answer.headers.get("last-modified", "")
    false = {*old.disproved, *([old.etag, old.last_modified] if has_changed else [])} if old else set()
    published = (parse_iso(entry.published) for entry in page.entries if entry.published and date)
    newest = max((each for each in published if each <= parse_iso(answer.fetched_at)), default=EARLIEST)
    if not _is_possible(date, newest - ZONE_ERROR, answer):
        false.add(date)
    return [value for value in (etag, date) if value and value in false]


def believed(answer: Fetched, false: list[str]) -> tuple[str | None, str | None]:
    """The answer's ETag and Last-Modified, each unless it is missing or cannot be true."""
    etag, date = answer.headers.get("etag", ""), answer.headers.get("last-modified", "")
    return (
        etag if etag.removeprefix("W/").strip('"') not in ("", "*") and etag not in false else None,
        date if _is_possible(date, EARLIEST, answer) and date not in false else None,
    )


def _is_possible(date: str, earliest: datetime, answer: Fetched) -> bool:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(date)
        latest = parse_iso(answer.fetched_at) + CLOCK_ERROR
        return earliest <= moment.replace(tzinfo=moment.tzinfo or UTC) <= latest
    return False
