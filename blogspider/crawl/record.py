"""The crawler's side of a blog's document: its state, its problem, and when to look again."""

from datetime import UTC, datetime

from blogspider.core.clients import Json
from blogspider.core.clock import iso, parse_iso
from blogspider.core.urls import site_of, url_key
from blogspider.crawl import schedule
from blogspider.fetch.failures import FetchFailed

ALWAYS_WRITTEN = ("key", "site", "url", "depth", "named")
STATE_FIELDS = (
    *ALWAYS_WRITTEN,
    *("state", "problem", "problem_kind", "failures", "moved_to", "moved_from", "sources", "page_count"),
    *("pages_due", "budget_reached", "crawled_at", "checked_at", "next_check"),
)
EMPTIED: Json = {"post_count": 0, "page_count": 0, "first_post": None, "last_post": None, "recent_posts": []}
_NO_PROBLEM = {"problem": None, "problem_kind": None, "failures": 0}


def identity(url: str, known: Json, depth: int) -> Json:
    """The fields that every blog document has, from its first moment on."""
    return {
        "key": url_key(url),
        "site": site_of(url),
        "url": known.get("url", url),
        "depth": min(depth, known.get("depth", depth)),
    }


def checked(blog: Json) -> Json:
    now = datetime.now(UTC)
    wait = schedule.interval([parse_iso(date) for date in blog.get("recent_posts", [])], now)
    return {
        "state": "done",
        "checked_at": iso(now),
        "next_check": _if_followed(blog, now + wait),
        **_NO_PROBLEM,
    }


def failed(blog: Json, subject: str, failure: FetchFailed) -> Json:
    """`subject` opens the sentence, as in "The feed https://..."."""
    now, failures = datetime.now(UTC), blog.get("failures", 0) + 1
    return {
        "state": "closed" if failure.reason == "robots" else "failing",
        "checked_at": iso(now),
        "next_check": _if_followed(blog, now + schedule.backoff(failures, failure.wait)),
        "problem": f"{subject} {failure.phrase}.",
        "problem_kind": failure.reason,
        "failures": failures,
    }


def moved(new_home: str) -> Json:
    return {
        "state": "moved",
        "moved_to": new_home,
        "next_check": None,
        "revision": None,
        **EMPTIED,
        **_NO_PROBLEM,
    }


def _if_followed(blog: Json, moment: datetime) -> str | None:
    """A site that discovery tried and that never had a post is not worth a schedule."""
    return iso(moment) if blog["depth"] == 0 or blog.get("post_count") or blog.get("next_check") else None
