"""`blogspider discover`: from public directories to the blogs on a topic, with no list of one's own."""

import argparse
import dataclasses
import math
import shlex
import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from blogspider import directories
from blogspider.cli.crawl_options import add_pace_options, scrapy_settings
from blogspider.cli.early_ranking import CrawlRanking
from blogspider.cli.overview import disk_use
from blogspider.config import Config
from blogspider.contact import ask_for_contact
from blogspider.crawl.queue.discovery import TRIES_PER_NEW_BLOG, is_untried, linked_from
from blogspider.crawl.queue.seeding import seeds_in_answer
from blogspider.engine import open_store
from blogspider.errors import BadInput, BlogspiderError, NothingIndexed
from blogspider.events import Fitting, Planned, Stage, Unread, Untried, record, tell
from blogspider.index.blogs import read_blogs, scan_blogs
from blogspider.index.store import Store
from blogspider.launch import launch
from blogspider.model.problems import FetchFailed
from blogspider.model.progress import duration
from blogspider.model.urls import url_key
from blogspider.seeds import Seeds, read_seeds, web_address
from blogspider.spiders.discovery import Budget, DiscoverySpider
from blogspider.spiders.files import FilesSpider
from blogspider.terminal import counted, printable, say
from search_ui.search import Searcher
from search_ui.search.results import FoundBlog

MINUTES, GIGABYTES = 30, 10  # For a run's first passes. Never more than half of the free disk is used.
FIRST_WAVE = 3000  # With a topic, the links of the blogs that fit among these come before the other blogs.
LINKED_BLOGS = 300  # A run, and at most a tenth of --max-new-blogs.
READ_IN_DEPTH = 40  # A run. The rest stay searchable by their feeds, and are the next run's.
POSTS_IN_DEPTH = 200  # A blog: at a request a second, a few minutes.
SECONDS_FOR_DEPTH = 240  # A run.
SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "topics", metavar="TOPIC", nargs="*", help="in your own words; quote one of several words"
    )
    parser.add_argument(
        "--language", metavar="L", type=str.lower, help="only blogs in this language: en or ko"
    )
    parser.add_argument(
        "--from",
        dest="lists",
        metavar="LIST",
        action="append",
        help="the address or file of a list of blogs, in place of the built-in directories; may be repeated",
    )
    parser.add_argument(
        "--max-minutes", metavar="N", type=_count, help=f"time for new blogs (default {MINUTES})"
    )
    parser.add_argument("--max-gb", metavar="N", type=_count, help=f"disk for them (default {GIGABYTES})")
    number = parser.add_mutually_exclusive_group()
    number.add_argument("--max-new-blogs", metavar="N", type=_count, help="take on no more blogs than this")
    number.add_argument(
        "--all", action="store_true", help="with no default budget, and waiting for the slowest platform"
    )
    add_pace_options(parser)


def run(args: argparse.Namespace, config: Config) -> None:
    ask_for_contact(config)
    lists = _read_lists(args)
    store = open_store(config, write=True)
    waiting = directories.untried(lists, *_history(store), args.topics)
    Discovery(store, config, args, waiting).run()


class Discovery:
    def __init__(self, store: Store, config: Config, args: argparse.Namespace, waiting: Seeds) -> None:
        self._store = store
        self._config = config
        self._args = args
        self._waiting = waiting
        self._not_reached = self._left_due = 0
        self._blogs_left = sys.maxsize if args.max_new_blogs is None else args.max_new_blogs
        self._linked_left = min(LINKED_BLOGS, math.ceil(self._blogs_left / 10)) if args.topics else 0
        self._followed: set[str] = set()
        self._read_in_depth: set[str] = set()
        self._seconds_for_depth: float = SECONDS_FOR_DEPTH
        self._shown: list[str] = []
        self._ranking = CrawlRanking(store, config, on_ranked=self._show_best)
        self._seconds = 60 * _limit(args.max_minutes, MINUTES, is_lifted=args.all)
        gigabytes = min(GIGABYTES, shutil.disk_usage(config.home).free / 2e9)
        self._bytes = 1e9 * _limit(args.max_gb, gigabytes, is_lifted=args.all)
        self._used_before, self._began = disk_use(store, config), time.monotonic()

    def run(self) -> None:
        self._announce()
        wave = min(FIRST_WAVE, self._blogs_left - self._linked_left) if self._args.topics else 0
        # The first stage that has anything to do runs.
        while self._follow_links() or self._take_first_pass(wave) or self._deepen():
            wave = 0
            if self._args.topics:
                self._show_best(str(self._ranking.rank_now(encode=True).topics))
        print(self._ranking.finish().topics)
        self._conclude()

    def _announce(self) -> None:
        args, urls = self._args, self._waiting.urls[: self._blogs_left]
        seconds = directories.seconds_for(
            urls, 1 if args.delay is None else args.delay, waits_for_all=args.all
        )
        record(Planned(len(urls), min(seconds, self._seconds)))
        limits = [duration(self._seconds)] * (self._seconds < math.inf)
        limits += [f"{self._bytes / 1e9:,.1f} GB"] * (self._bytes < math.inf)
        say(
            f"Taking on {len(urls):,} of {counted(len(self._waiting.urls), 'untried blog')}: "
            f"about {duration(seconds)} and {len(urls) * directories.BYTES_A_BLOG / 1e6:,.0f} MB of disk"
            + (f" (stopping at {' or '.join(limits)})" if limits else "")
            + (f", then up to {duration(SECONDS_FOR_DEPTH)} for those that fit" if args.topics else "")
            + ". You can search as it goes; after Ctrl-C, the same command goes on."
        )

    def _take_first_pass(self, wave: int) -> bool:
        count, waiting = wave or self._blogs_left, self._waiting
        if not (urls := waiting.urls[:count]) or self._bytes_left() <= 0:
            return False
        budget = Budget(self._began + self._seconds, self._bytes_left, self._args.all)
        spider = self._crawl(dataclasses.replace(waiting, urls=urls), "listed", budget)
        unreached = [task.job.url for task in spider.unreached()]
        again = unreached if wave and waiting.urls[count:] else []  # Beside the blogs that follow.
        waiting.urls, self._blogs_left = (
            again + waiting.urls[count:],
            self._blogs_left - len(urls) + len(again),
        )
        self._not_reached, self._left_due = self._not_reached + len(unreached) - len(again), spider.left_due
        return True

    def _follow_links(self) -> bool:
        most = min(self._linked_left, self._blogs_left)
        sources = {blog.key for blog in self._fitting()} - self._followed if most else set()
        self._followed |= sources
        linked = linked_from(self._store, sorted(sources), ()).candidates[: TRIES_PER_NEW_BLOG * most]
        if not (homes := [each.url for each in linked]):
            return False
        seeds = Seeds(homes, sites={each.url: each.linked for each in linked}, from_the_web=set(homes))
        spider = self._crawl(
            seeds, "linked", Budget(math.inf, self._bytes_left, self._args.all), max_new_blogs=most
        )
        found = sum(outcome.kind == "blog" for outcome in spider.queue.outcomes())
        self._linked_left, self._blogs_left = self._linked_left - found, self._blogs_left - found
        return True

    def _deepen(self) -> bool:
        fitting = [blog for blog in self._fitting() if blog.key not in self._read_in_depth]
        known = read_blogs(self._store, (blog.key for blog in fitting))
        urls = [blog.url for blog in fitting if blog.key in known and known[blog.key].state.partly_read]
        if not (urls := urls[: READ_IN_DEPTH - len(self._read_in_depth)]) or self._seconds_for_depth < 1:
            return False
        say(
            f"Reading {counted(len(urls), 'fitting blog')} in depth, "
            f"for up to {duration(self._seconds_for_depth)}."
        )
        self._read_in_depth.update(map(url_key, urls))
        self._followed -= set(map(url_key, urls))  # Their pages have more links than their feeds.
        budget = Budget(time.monotonic() + self._seconds_for_depth, lambda: math.inf, True)
        spider = self._crawl(Seeds(urls, from_the_web=set(urls)), "fitting", budget, max_posts=POSTS_IN_DEPTH)
        self._seconds_for_depth = budget.ends_at - time.monotonic()
        if spider.unreached():
            say("Some are not read to the end. A refresh, or the next discover, goes on with them.")
        return True

    def _crawl(self, seeds: Seeds, kind: str, budget: Budget, **limits: int) -> DiscoverySpider:
        with self._ranking.following():
            return launch(
                DiscoverySpider, scrapy_settings(self._args), seeds=seeds, kind=kind, budget=budget, **limits
            )

    def _bytes_left(self) -> float:
        return self._bytes - (disk_use(self._store, self._config) - self._used_before)

    def _fitting(self) -> list[FoundBlog]:
        with suppress(NothingIndexed):
            if self._args.topics:
                return Searcher(self._store).fitting(self._args.topics, self._args.language)
        return []

    def _show_best(self, summary: str) -> None:
        best = (fitting := self._fitting())[: SHOWN // 2]
        if best:
            record(Fitting(len(fitting)))
        if not self._args.topics:
            say(summary)
        elif best and [blog.key for blog in best] != self._shown:
            self._shown = [blog.key for blog in best]
            say("\n".join(["The best so far:", *_listed(best)]))

    def _conclude(self) -> None:
        topics, fitting = self._args.topics, self._fitting()
        if topics:
            record(Fitting(len(fitting)))
            print(
                printable(
                    f"{counted(len(fitting), 'blog')} on {', '.join(topics)}" + (":" if fitting else ".")
                )
            )
            print(*_listed(fitting[:SHOWN]), sep="\n", end="\n" * bool(fitting))
        if left := len(self._waiting.urls) + self._not_reached:
            record(Untried(left))
            also = ", and so does `blogspider serve --refresh`" if self._left_due else ""
            say(f"{counted(left, 'listed blog')} not yet tried: the same command goes on with them{also}.")
        topic = printable(shlex.quote(topics[0])) if topics else "TOPIC"
        say(f"Next: `blogspider search {topic}`, or `blogspider serve` for the search page.")


def _read_lists(args: argparse.Namespace) -> list[Seeds]:
    built_in = (
        []
        if args.lists
        else [each for each in directories.DIRECTORIES if args.language in (None, each.language)]
    )
    if not (built_in or args.lists):
        raise BadInput(
            f"No built-in directory is in {args.language}. Use en or ko, or name a list with --from."
        )
    files = [name for name in args.lists or () if Path(name).expanduser().is_file() or not web_address(name)]
    typed = (web_address(name) for name in args.lists or () if name not in files)
    urls = [*(each.url for each in built_in), *filter(None, typed)]
    lists = [read_seeds([name]) for name in files]
    for each in built_in:
        tell(Stage("directory", f"{each.name} ({each.credit})"))
    if urls:
        fetched, problems = _fetch_lists(urls, args)
        if not (lists := lists + fetched):
            raise BlogspiderError("\n".join(["No list of blogs could be read.", *problems]))
        for problem in problems:
            say(problem)
    for problem in [problem for seeds in lists for problem in seeds.problems][:SHOWN]:
        say(problem)
    if closed := sum(not directories.may_enter(url) for seeds in lists for url in seeds.urls):
        say(f"Leaving out {counted(closed, 'blog')} whose platform, such as Naver, forbids collection.")
    return lists


def _fetch_lists(urls: list[str], args: argparse.Namespace) -> tuple[list[Seeds], list[str]]:
    lists, problems = [], []
    for url, answer in launch(FilesSpider, scrapy_settings(args), urls=urls).answers.items():
        if isinstance(answer, FetchFailed):
            problems.append(f"The list {url} {answer}.")
            record(Unread(url, problems[-1], answer.reason))
            continue
        try:
            lists.append(seeds_in_answer(answer))
        except BadInput as error:
            problems.append(str(error))
            record(Unread(url, str(error), "not_a_list"))
    return lists, problems


def _limit(given: int | None, default: float, *, is_lifted: bool) -> float:
    return given if given is not None else math.inf if is_lifted else default


def _history(store: Store) -> tuple[set[str], set[str]]:
    """The keys of the addresses that earlier runs have dealt with, and of those that get another try."""
    store.refresh("blogs")
    tried, failed = set(), set()
    for blog in scan_blogs(store):
        if not is_untried(blog):
            tried |= {blog.state.key, *blog.state.seeds, url_key(blog.contents.feed_url or blog.state.url)}
        elif blog.state.failures:
            failed.add(blog.state.key)
    return tried, failed


def _listed(blogs: Sequence[FoundBlog]) -> list[str]:
    return [printable(f"{number:>3}. {blog.title[:60]}  {blog.url}") for number, blog in enumerate(blogs, 1)]


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError("must be a whole number")
    return int(text)
