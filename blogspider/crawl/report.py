"""Progress and the closing summary, on standard error."""

import asyncio
import sys
import time
from collections.abc import Callable, Sequence

from scrapy.statscollectors import StatsCollector

from blogspider.crawl.limits import Limits
from blogspider.crawl.outcome import Outcome
from blogspider.terminal import counted

LINES_SHOWN = 10
_PROBLEMS = "blogspider/problems/"


class Progress:
    def __init__(self, stats: StatsCollector, blogs_done: Callable[[], tuple[int, int]]) -> None:
        self._stats = stats
        self._blogs_done = blogs_done

    async def show(self) -> None:
        """One line that is redrawn on a terminal, and a line now and then in a log."""
        live, started = sys.stderr.isatty(), time.monotonic()
        try:
            while True:
                await asyncio.sleep(0.25 if live else 10)
                done, total = self._blogs_done()
                pages = self._stats.get_value("response_received_count", 0)
                posts = self._stats.get_value("blogspider/posts/new", 0)
                line = (
                    f"Crawling: {done:,}/{total:,} blogs, {counted(pages, 'request')}, "
                    f"{counted(posts, 'new post')}, {time.monotonic() - started:,.0f} s"
                )
                print(f"\r\x1b[K{line}\r" if live else line + "\n", end="", file=sys.stderr, flush=True)
        finally:
            if live:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def details(stats: StatsCollector, outcomes: Sequence[Outcome], limits: Limits) -> list[str]:
    """The lines that follow a summary's first: what was fetched, and all that fell short."""
    read, unchanged, missing = (
        stats.get_value(f"blogspider/pages/{n}", 0) for n in ("read", "unchanged", "not_found")
    )
    lines = (
        [f"Pages: {read:,} read, {unchanged:,} unchanged, {missing:,} not found."] if read + unchanged else []
    )
    problems = {n.removeprefix(_PROBLEMS): v for n, v in stats.get_stats().items() if n.startswith(_PROBLEMS)}
    if problems:
        listed = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in sorted(problems.items()))
        lines.append(f"Addresses refused, failed or cut short: {listed}.")
    budgets = {
        "posts": f"The budget of {counted(limits.max_posts, 'post')} a blog (--max-posts) stopped",
        "pages": "The budget of pages a blog, which grows with --max-posts, stopped",
        "time": f"The budget of {limits.max_hours:g} hours a blog stopped",
        "barren": "A long run of pages without a post stopped",
    }
    for budget, sentence in budgets.items():
        if stopped := [outcome.url for outcome in outcomes if outcome.budget == budget]:
            lines.append(f"{sentence} {counted(len(stopped), 'blog')}, such as {min(stopped)}")
    if due := sum(outcome.pages_due for outcome in outcomes):
        lines.append(f"{counted(due, 'page')} failed for now. The same command, or a refresh, tries again.")
    if removed := sum(outcome.kind == "removed" for outcome in outcomes):
        lines.append(f"Skipped {counted(removed, 'blog')} that you removed.")
    if rejected := stats.get_value("blogspider/rejected", 0):
        lines.append(f"The engine rejected {counted(rejected, 'document')}; the reasons are above.")
    if troubled := [outcome for outcome in outcomes if outcome.problem]:
        lines.append(f"Problems with {counted(len(troubled), 'blog')} (see `blogspider status BLOG`):")
        lines += problem_lines(troubled)
    return lines


def problem_lines(outcomes: Sequence[Outcome]) -> list[str]:
    outcomes = list({(o.url, o.problem): o for o in outcomes}.values())
    sentences = sorted(
        f"  {o.problem}" if o.url in (o.problem or "") else f"  {o.url}: {o.problem}" for o in outcomes
    )
    more = len(sentences) - LINES_SHOWN
    return sentences[:LINES_SHOWN] + ([f"  and {more:,} more"] if more > 0 else [])
