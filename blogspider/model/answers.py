"""What an HTTP answer's status and headers mean to a crawler."""

import hashlib
import re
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
CHALLENGE_HEADERS = ("cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action", "sg-captcha")
# Of Cloudflare, Fastly, CloudFront, Vercel, Netlify and Bunny, whose addresses serve unrelated customers.
CDN_HEADERS = ("cf-ray", "x-served-by", "x-amz-cf-id", "x-vercel-id", "x-nf-request-id", "cdn-pullzone")
_MAX_AGE = re.compile(r'(?<![\w-])max-age="?0*([0-9]{1,9})')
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
    return max(0, (until - now).total_seconds()) if (until := _http_date(value)) else None


def max_age(answer: Fetched, before: int = 0) -> int:
    """The seconds for which it says that it stays fresh. A 304 that does not say leaves it as `before`."""
    control, expires = answer.headers.get("cache-control", "").lower(), answer.headers.get("expires")
    if "no-store" in control or re.search("no-cache(?!=)", control):
        return 0
    if found := _MAX_AGE.search(control):
        return int(found[1])
    if expires and (until := _http_date(expires)):
        sent = _http_date(answer.headers.get("date", "")) or datetime.fromisoformat(answer.fetched_at)
        return max(0, int((until - sent).total_seconds()))
    return before if answer.status == 304 and not (control or expires) else 0


def failure_in(answer: Fetched, *, conditional: bool) -> FetchFailed | None:
    """None for a page, a redirect, "gone" and, if we asked, "unchanged"."""
    status = answer.status
    if status == 200 or status in GONE or (status == 304 and conditional) or redirect_target(answer):
        return None
    if any(answer.headers.get(name) in ("challenge", "captcha") for name in CHALLENGE_HEADERS):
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


def _http_date(value: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    return None
