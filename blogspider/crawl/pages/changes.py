"""What an answer means for a stored page. Pure functions of the old state and the new data."""

from collections.abc import Iterator

from msgspec.structs import replace

from blogspider.crawl.pages import validators
from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.extract import Leads
from blogspider.model.answers import GONE, PERMANENT_REDIRECTS, digest_of, max_age, redirect_target
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched

RETRIES_BY_REFRESH = 5  # After that, a failing page waits for the monthly full check.
SHORT_LIST = 100  # Links.
# The failures that may mean that a page is no more.
LOSSES = frozenset({"not_found", "no_longer_a_post", "notice", "redirects_away", "robots"})


def without_reading(old: StoredPage, answer: Fetched, *, is_listed: bool) -> StoredPage | None:
    """The page after an answer that needs no parsing, or None if there is something to read.

    `is_listed`: a feed has an entry for it, so it is a post even if it never answered.
    """
    if answer.status in GONE:
        if old.parsed or (is_listed and (old.due or not old.gone)):
            return failed(old, FetchFailed("not_found", f"HTTP {answer.status}"), answer.fetched_at)
        return replace(checked(old, answer), status=answer.status, location=None, moved=False)
    if target := redirect_target(answer):
        if old.parsed:
            return redirected(old, answer, target, permanent=answer.status in PERMANENT_REDIRECTS)
        return checked(old, answer) if digest_of(answer) == old.digest else None
    if answer.status == 304 or digest_of(answer) == old.digest:
        return confirmed(old, answer)
    return None


def checked(old: StoredPage, answer: Fetched) -> StoredPage:
    problem = None if old.failures else old.problem  # A reading limit still holds.
    return replace(
        old,
        checked_at=answer.fetched_at,
        problem=problem,
        detail="",
        wait=0,
        failures=0,
        missing_since=None,
        due=False,
    )


def confirmed(old: StoredPage, answer: Fetched) -> StoredPage:
    etag, last_modified = validators.believed(answer, old.disproved)
    return replace(
        checked(old, answer),
        downloaded_at=answer.fetched_at if answer.status == 200 else old.downloaded_at,
        etag=etag or old.etag,
        last_modified=last_modified or old.last_modified,
        max_age=max_age(answer, old.max_age),
        location=None,
        moved=False,
    )


def redirected(old: StoredPage, answer: Fetched, target: str, *, permanent: bool) -> StoredPage:
    """The page keeps its content. A feed holds posts, and a blog's move has a test of its own."""
    if permanent and old.key != old.blog and not old.is_feed:
        new = failed(old, FetchFailed("redirects_away", f"to {target[:200]}"), answer.fetched_at)
    else:
        new = checked(old, answer)
    return replace(new, location=target, moved=permanent)


def failed(old: StoredPage, failure: FetchFailed, now: str) -> StoredPage:
    is_loss = failure.reason in LOSSES and (old.parsed is not None or failure.reason != "robots")
    failures = old.failures + (failure.reason != "site_down" or not old.failures)
    is_awaited = is_loss and old.parsed is not None and old.kind == "html"  # Until its loss is believed.
    return replace(
        old,
        checked_at=now,
        problem=failure.reason,
        detail=failure.detail,
        wait=failure.wait,
        failures=failures,
        # A failure of another kind tells nothing, either way.
        missing_since=min(old.missing_since or now, now) if is_loss else old.missing_since,
        due=is_awaited or ((failure.may_pass or is_loss) and failures <= RETRIES_BY_REFRESH),
    )


def announced(kind: str | None, old: Leads, new: Leads) -> Iterator[tuple[str, str]]:
    """The key and address of each page that a changed feed, sitemap or list of posts casts doubt on."""
    kept = old.pages.keys() & new.pages.keys()
    # A list in HTML has no stamps, so any post on a short one may be the one that changed.
    may_be_edited = kind == "html" and len(kept) <= SHORT_LIST
    for key, url in (old.pages | new.pages).items():
        if key not in kept or may_be_edited or old.stamps.get(key) != new.stamps.get(key):
            yield key, url
