"""What an HTTP answer's status and headers mean to a crawler."""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote, unquote, urljoin, urlsplit

from blogspider.model.addresses import with_ascii_host
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched

PERMANENT_REDIRECTS = (301, 308)
REDIRECTS = (*PERMANENT_REDIRECTS, 302, 303, 307)
GONE = (404, 410)
MAX_REDIRECTS = 8
_KEPT_AS_IS = "%/:?#[]@!$&'()*+,;=|"


def redirect_target(answer: Fetched) -> str | None:
    if answer.status not in REDIRECTS or not (location := answer.headers.get("location", "").strip()):
        return None
    try:
        # Headers are held as Latin-1, so this gives back the bytes that were sent.
        parts = urlsplit(urljoin(answer.url, quote(location.encode("latin-1", "replace"), safe=_KEPT_AS_IS)))
        host = with_ascii_host(f"{parts.scheme}://{unquote(parts.netloc.rpartition('@')[2])}").partition(
            "//"
        )[2]
    except ValueError:
        return None
    return parts._replace(netloc=host, fragment="").geturl()


def retry_after(value: str, now: datetime) -> float | None:
    """The seconds that a Retry-After header asks for, given as a number or as a date."""
    value = value.strip()
    if value.isascii() and value.isdigit():
        return float(value[:12])
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(value)
        return max(0, (until.replace(tzinfo=until.tzinfo or UTC) - now).total_seconds())
    return None


def failure_in(answer: Fetched, *, conditional: bool) -> FetchFailed | None:
    """None for a page, a redirect, "gone" and, if we asked, "unchanged"."""
    status = answer.status
    if status == 200 or status in GONE or (status == 304 and conditional) or redirect_target(answer):
        return None
    if answer.headers.get("cf-mitigated") == "challenge":
        return FetchFailed("bot_challenge")
    wait = retry_after(answer.headers.get("retry-after", ""), datetime.fromisoformat(answer.fetched_at))
    if status == 429 or (status == 503 and wait is not None):
        return FetchFailed("slow_down", f"HTTP {status}", wait or 0)
    is_refusal = 400 <= status < 500 and status != 408
    return FetchFailed("forbidden" if is_refusal else "server_error", f"HTTP {status}")


def digest_of(answer: Fetched) -> str:
    """Covers all that the extractor reads, so that an equal digest means an equal page."""
    head = [
        answer.url,
        str(answer.status),
        *(answer.headers.get(n, "") for n in ("location", "x-robots-tag")),
    ]
    return hashlib.sha256("\n".join(head).encode() + b"\n" + answer.body).hexdigest()[:32]
