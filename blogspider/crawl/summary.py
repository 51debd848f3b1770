"""The lines that close a crawl."""

from collections.abc import Mapping, Sequence
from typing import Any

from blogspider.crawl.job import Outcome
from blogspider.crawl.limits import Limits
from blogspider.crawl.queue.task_queue import TaskQueue
from blogspider.events import EXAMPLES, Crawled, Event, Unread
from blogspider.model.clock import local, now_iso
from blogspider.terminal import counted

LINES_SHOWN = 10
_PROBLEMS = "blogspider/problems/"


def details(
    stats: Mapping[str, Any], outcomes: Sequence[Outcome], limits: Limits, max_posts: int | None
) -> list[str]:
    """The lines that follow a summary's first: what was fetched, and all that fell short."""
    read, unchanged, missing = (
        stats.get(f"blogspider/pages/{n}", 0) for n in ("read", "unchanged", "not_found")
    )
    lines = (
        [f"Pages: {read:,} read, {unchanged:,} unchanged, {missing:,} not found."] if read + unchanged else []
    )
    problems = {n.removeprefix(_PROBLEMS): v for n, v in stats.items() if n.startswith(_PROBLEMS)}
    if problems:
        listed = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in sorted(problems.items()))
        lines.append(f"Addresses refused, failed or cut short: {listed}.")
    posts = counted(max_posts, "post") if max_posts else "posts"
    budgets = {
        "posts": f"The budget of {posts} a blog (--max-posts) stopped",
        "pages": "The budget of pages a blog, which grows with --max-posts, stopped",
        "time": f"The budget of {limits.max_hours:g} hours a blog stopped",
        "barren": "A long run of pages without a post stopped",
    }
    for budget, sentence in budgets.items():
        if stopped := [outcome.url for outcome in outcomes if outcome.budget == budget]:
            lines.append(f"{sentence} {counted(len(stopped), 'blog')}, such as {min(stopped)}")
    if due := sum(outcome.pages_due for outcome in outcomes):
        soonest = min((o.retry_at for o in outcomes if o.pages_due and o.retry_at), default="")
        when = f" after {local(soonest)}" if soonest > now_iso() else ""
        lines.append(f"{counted(due, 'page')} failed for now. A refresh{when} tries again.")
    if moved := stats.get("blogspider/blogs/moved", 0):
        lines.append(f"{counted(moved, 'blog')} moved to a new address.")
    if dropped := stats.get("item_dropped_count", 0):
        lines.append(f"Your pipelines dropped an item {counted(dropped, 'time')}.")
    if raised := stats.get("blogspider/item_errors", 0):
        lines.append(
            f"A pipeline raised {counted(raised, 'error')}, shown above. Those items changed nothing."
        )
    if removed := sum(outcome.kind == "removed" for outcome in outcomes):
        lines.append(f"Skipped {counted(removed, 'blog')} that you removed.")
    if rejected := stats.get("blogspider/rejected", 0):
        lines.append(f"The engine rejected {counted(rejected, 'document')}; the reasons are above.")
    if troubled := [outcome for outcome in outcomes if outcome.problem]:
        lines.append(f"Problems with {counted(len(troubled), 'blog')} (see `blogspider status BLOG`):")
        lines += problem_lines(troubled)
    return lines


def as_events(stats: Mapping[str, Any], queue: TaskQueue) -> list[Event]:
    """Any directory or blogroll has dead entries, so only the user's own seeds count as failures."""
    outcomes = queue.outcomes()
    seeds = {task.outcome for task in queue.tasks.values() if task.job.is_seed and not task.job.is_refresh}
    fruitless = [each for each in outcomes if each in seeds and each.kind in ("failed", "closed", "empty")]
    crawled = Crawled(
        blogs=sum(outcome.kind in ("blog", "unchanged") for outcome in outcomes),
        posts=sum(outcome.posts for outcome in outcomes),
        new_posts=stats.get("blogspider/posts/new", 0),
        fruitless=len(fruitless),
        pages_due=sum(outcome.pages_due for outcome in outcomes),
    )
    return [crawled, *(Unread(each.url, each.problem, each.problem_kind) for each in fruitless[:EXAMPLES])]


def problem_lines(outcomes: Sequence[Outcome]) -> list[str]:
    outcomes = list({(o.url, o.problem): o for o in outcomes}.values())
    sentences = sorted(
        f"  {o.problem}" if o.url in (o.problem or "") else f"  {o.url}: {o.problem}" for o in outcomes
    )
    more = len(sentences) - LINES_SHOWN
    return sentences[:LINES_SHOWN] + ([f"  and {more:,} more"] if more > 0 else [])
