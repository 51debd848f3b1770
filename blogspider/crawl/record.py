"""The crawler's side of a blog's document: its state, its problem, and when to look again."""

from datetime import UTC, datetime

from blogspider.crawl import schedule
from blogspider.crawl.entrances import Trouble
from blogspider.crawl.outcome import Outcome
from blogspider.crawl.session import Session
from blogspider.index import bulk
from blogspider.model.clock import iso, now_iso, parse_iso
from blogspider.model.records import Json
from blogspider.model.urls import site_of, url_key

IDENTITY_FIELDS = ("key", "site", "url", "depth", "named", "fallbacks")
STATE_FIELDS = (
    *IDENTITY_FIELDS,
    *("state", "problem", "problem_kind", "failures", "moved_to", "moved_from", "moving_from", "sources"),
    *("page_count", "pages_due", "budget_reached", "crawled_at", "checked_at", "next_check"),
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


def checked(blog: Json, asked_to_wait: float = 0) -> Json:
    now = datetime.now(UTC)
    wait = schedule.interval([parse_iso(date) for date in blog.get("recent_posts", [])], now)
    next_check = _if_followed(blog, now + max(wait, schedule.honoured(asked_to_wait)))
    return {"state": "done", "checked_at": iso(now), "next_check": next_check, **_NO_PROBLEM}


def failed(blog: Json, trouble: Trouble) -> Json:
    now, failures = datetime.now(UTC), blog.get("failures", 0) + 1
    return {
        "state": "closed" if trouble.failure.reason == "robots" else "failing",
        "checked_at": iso(now),
        "next_check": _if_followed(blog, now + schedule.backoff(failures, trouble.failure.wait)),
        "problem": str(trouble),
        "problem_kind": trouble.failure.reason,
        "failures": failures,
    }


def unfinished() -> Json:
    return {"state": "crawling", "next_check": now_iso()}


def moved(new_home: str) -> Json:
    return (
        {"state": "moved", "moved_to": new_home, "next_check": None, "revision": None} | EMPTIED | _NO_PROBLEM
    )


async def save(session: Session, blog: Json, fields: Json) -> None:
    """Write `fields`, after everything that was queued before them."""
    always = {name: blog[name] for name in IDENTITY_FIELDS if name in blog}
    await session.writer.commit(bulk.patch("blogs", bulk.doc_id(blog["key"]), always | fields, create=True))


async def save_failure(session: Session, blog: Json, trouble: Trouble) -> Outcome:
    await save(session, blog, failed(blog, trouble))
    return Outcome(
        "closed" if trouble.failure.reason == "robots" else "failed", blog["url"], problem=str(trouble)
    )


def _if_followed(blog: Json, moment: datetime) -> str | None:
    """A site that discovery tried and that never had a post is not worth a schedule."""
    return iso(moment) if blog["depth"] == 0 or blog.get("post_count") or blog.get("next_check") else None
