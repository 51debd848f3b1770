"""What an answer means for a stored page. Pure functions of the old state and the new data."""

from collections.abc import Collection
from datetime import timedelta

from msgspec.structs import replace

from blogspider.crawl.stored import StoredPage, digest_of
from blogspider.extract import Page
from blogspider.fetch.answers import GONE, PERMANENT_REDIRECTS, redirect_target
from blogspider.fetch.failures import FetchFailed
from blogspider.model.clock import parse_iso
from blogspider.model.records import Fetched

RETRIES_BY_REFRESH = 5  # After that, a failing page waits for the monthly full check.
MISSING_FOR_GOOD = timedelta(days=14)
MASS_LOSS = 2 / 3
SHORT_LIST = 100


def confirmed(old: StoredPage, answer: Fetched) -> StoredPage | None:
    """The page after an answer that leaves its content as it is, or None if there is something to read."""
    checked = replace(
        old, checked_at=answer.fetched_at, problem=None, failures=0, missing_since=None, due=False
    )
    if answer.status in GONE:
        return replace(checked, status=answer.status) if old.status in (0, *GONE) else None
    if target := redirect_target(answer):
        permanent = answer.status in PERMANENT_REDIRECTS
        # A page outlasts a temporary redirect, and whether a whole blog has moved is decided elsewhere.
        keeps_content = old.parsed and (not permanent or old.key == old.blog)
        same = keeps_content or digest_of(answer) == old.digest
        return replace(checked, location=target, moved=permanent) if same else None
    if answer.status == 304 or digest_of(answer) == old.digest:
        etag, modified = (
            answer.headers.get("etag", old.etag),
            answer.headers.get("last-modified", old.last_modified),
        )
        return replace(checked, etag=etag, last_modified=modified, location=None, moved=False)
    return None


def after_failure(old: StoredPage, failure: FetchFailed, now: str) -> StoredPage:
    missing = failure.reason in ("not_found", "no_longer_a_post")
    failures = old.failures + (failure.reason != "site_down")
    return replace(
        old,
        checked_at=now,
        problem=failure.reason,
        failures=failures,
        missing_since=(old.missing_since or now) if missing else None,
        due=(failure.may_pass or missing) and failures <= RETRIES_BY_REFRESH,
    )


def is_gone_for_good(stored: StoredPage) -> bool:
    if stored.missing_since is None:
        return False
    return parse_iso(stored.checked_at) - parse_iso(stored.missing_since) >= MISSING_FOR_GOOD


def looks_like_an_outage(missing: Collection[str], posts: int, still_listed: Collection[str]) -> bool:
    """Whether so many of a blog's posts went missing at once that the site is probably just broken."""
    deliberate = len(missing) < 5 and not any(key in still_listed for key in missing)
    return len(missing) > max(1, MASS_LOSS * posts) and not deliberate


def announced(before: Page, after: Page) -> set[str]:
    """The keys of the pages that a changed feed, sitemap or list of posts casts doubt on."""
    old, new = before.leads, after.leads
    kept = old.pages.keys() & new.pages.keys()
    if after.kind == "html":  # It has no stamps, so any post on a short list may be the one that changed.
        edited = kept if len(kept) <= SHORT_LIST else set()
    else:
        edited = {key for key in kept if old.stamps.get(key) != new.stamps.get(key)}
    return (old.pages.keys() ^ new.pages.keys()) | edited
