"""A blog's state as a turn begins, and as it ends. Pure functions."""

from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.commit import Receipt
from blogspider.crawl.job import Kind, Mode, Outcome, Task
from blogspider.model.blog_state import BlogState, Contents, KnownBlog, Retries, State
from blogspider.model.problems import Trouble

_NOT_BLOGS = ("shop", "catalogue", "noindex", "manual")  # Each sentence of `why_not_a_blog` has one.


class Findings(NamedTuple):
    """What the last turn of a task found, apart from posts."""

    trouble: Trouble | None  # It keeps the blog from being followed as before.
    was_read: bool  # Some way into the blog was open all the same.
    remark: Trouble | str | None  # A lesser problem, for the summary and for `status`.
    feed_remark: str | None  # For `status` alone: the pages keep the blog fresh without its feed.
    retries: Retries
    barred: list[str]  # The addresses that robots.txt closes.
    budget: str | None


def state_before(task: Task, home: str, known: KnownBlog | None) -> BlogState:
    """What was known, widened by what this task asks for."""
    job = task.job
    depth = 0 if job.is_seed else max(1, job.depth)
    state = known.state if known else BlogState(url=home, depth=depth, shallow=True)
    is_unread = state.shallow or not state.page_count
    if job.is_refresh:
        max_posts = job.max_posts or state.max_posts
    else:  # Discovery sets a budget only for a blog that was never given one.
        max_posts = job.max_posts if job.is_seed or (is_unread and state.depth) else state.max_posts
    return replace(
        state,
        depth=min(state.depth, depth),
        shallow=bool(known) and state.shallow
        if job.is_refresh
        else job.mode is Mode.FIRST_PASS and is_unread,
        max_posts=max_posts,
        private=sorted({*state.private, *task.private}),
        seeds=sorted({*state.seeds, *task.hints.seed_keys} - {state.key}),
        moving_from=task.hints.moving_from or state.moving_from,
        moved_to=None,
        unverified=[] if job.given and task.turn else state.unverified,
    )


def state_after(
    state: BlogState, findings: Findings | None, now: datetime, contents: Contents, failure: str | None
) -> BlogState:
    """With no `findings`, more turns follow. `failure` says why some items did not reach the index."""
    if findings is None:
        return state
    if failure:
        return state.uncommitted(now, failure)
    if findings.trouble:
        state = state.failed(now, contents, findings.trouble)
    else:
        remark = findings.remark or findings.feed_remark
        state = state.checked(now, contents, findings.retries)
        if remark:
            state = replace(state, problem=str(remark), problem_kind=_kind_of_remark(findings))
    if contents.post_count or _is_shut_out(findings, contents):
        return state
    reason = contents.not_a_blog or f"No posts were found (pages read: {state.page_count:,})."
    kind = next((word for word in _NOT_BLOGS if word in reason), "no_posts")
    if barred := findings.barred:
        kind = "posts_barred" if kind == "no_posts" else kind
        others = f" and {len(barred) - 1:,} more" if len(barred) > 1 else ""
        reason += f" robots.txt closes {barred[0]}{others} to crawlers."
    return replace(state, problem=reason, problem_kind=kind)


def outcome_of(findings: Findings, receipt: Receipt) -> Outcome:
    state, posts = receipt.state, receipt.contents.post_count
    if not receipt.failure and _is_shut_out(findings, receipt.contents):
        return failure_of(state)
    problem = state.problem if receipt.failure or findings.trouble or findings.remark or not posts else None
    kind: Kind = "blog" if posts else "empty"
    due, why = findings.retries.pages, state.problem_kind if problem else None
    return Outcome(kind, state.url, posts, problem, findings.budget, due, state.next_check, why)


def failure_of(state: BlogState) -> Outcome:
    kind: Kind = "closed" if state.state is State.CLOSED else "failed"
    return Outcome(kind, state.url, problem=state.problem, problem_kind=state.problem_kind)


def _kind_of_remark(findings: Findings) -> str:
    if not findings.remark:
        return "feed_fails"
    return "home_fails" if isinstance(findings.remark, Trouble) else "posts_in_doubt"


def _is_shut_out(findings: Findings, contents: Contents) -> bool:
    """A notice or a redirect in place of a blog that has posts is at least an answer."""
    if findings.trouble is None or findings.was_read:
        return False
    return not (contents.post_count and findings.trouble.failure.reason in ("notice", "redirects_away"))
