"""What an HTTP answer's status and headers mean to a crawler."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urljoin, urlsplit

from w3lib.url import safe_url_string

from blogspider.model.records import Fetched

PERMANENT_REDIRECTS = (301, 308)
REDIRECTS = (*PERMANENT_REDIRECTS, 302, 303, 307)
GONE = (404, 410)
MAX_REDIRECTS = 8


def redirect_target(answer: Fetched) -> str | None:
    if answer.status not in REDIRECTS or not (location := answer.headers.get("location", "").strip()):
        return None
    try:
        # Headers are held as Latin-1, so this gives back the bytes that were sent.
        parts = urlsplit(urljoin(answer.url, safe_url_string(location.encode("latin-1", "replace"))))
    except ValueError:
        return None
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()


def retry_after(answer: Fetched) -> float | None:
    """The seconds that a Retry-After header asks for, given as a number or as a date."""
    value = answer.headers.get("retry-after", "").strip()
    if value.isascii() and value.isdigit():
        return float(value[:12])
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(value)
        asked_at = datetime.fromisoformat(answer.fetched_at)
        return max(0, (until.replace(tzinfo=until.tzinfo or UTC) - asked_at).total_seconds())
    return None
