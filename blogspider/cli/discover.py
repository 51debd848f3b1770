"""`blogspider discover`: from public directories to the blogs on a topic, with no list of one's own."""

import argparse
import dataclasses
import math
import shlex
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from blogspider import directories
from blogspider.cli.crawl_options import add_pace_options, scrapy_settings
from blogspider.cli.early_ranking import CrawlRanking
from blogspider.config import Config
from blogspider.crawl.queue.discovery import TRIES_PER_NEW_BLOG, is_untried, linked_from
from blogspider.engine import open_store
from blogspider.errors import BadInput, BlogspiderError, NothingIndexed
from blogspider.index.blogs import read_blogs, scan_blogs
from blogspider.index.store import Store
from blogspider.launch import launch
from blogspider.model.progress import duration
from blogspider.model.urls import url_key
from blogspider.seeds import Seeds, read_seeds, web_address
from blogspider.spiders.discovery import DiscoverySpider, ListsSpider
from blogspider.terminal import counted, printable, say
from search_ui.search import Searcher
from search_ui.search.results import FoundBlog

NEW_BLOGS = 3000
LINKED_SHARE = 0.1  # Of the budget, kept for the sites that the fitting blogs link to.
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
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--max-new-blogs",
        metavar="N",
        type=_count,
        default=NEW_BLOGS,
        help=f"blogs that this run takes on (default {NEW_BLOGS:,})",
    )
    budget.add_argument("--all", action="store_true", help="take on every blog of the directories")
    add_pace_options(parser)


def run(args: argparse.Namespace, config: Config) -> None:
    lists = _read_lists(args)
    store = open_store(config, write=True)
    waiting = directories.untried(lists, *_history(store))
    discovery = Discovery(store, config, args, waiting)
    cost = directories.cost_of(waiting.urls[: discovery.budget], 1 if args.delay is None else args.delay)
    say(
        f"Taking on {min(discovery.budget, len(waiting.urls)):,} "
        f"of {counted(len(waiting.urls), 'untried blog')}: "
        f"about {duration(cost.seconds)} and {cost.bytes / 1e6:,.0f} MB of disk"
        + (f", then up to {duration(SECONDS_FOR_DEPTH)} for those that fit" if args.topics else "")
        + ". You can search as it goes; after Ctrl-C, the same command goes on."
    )
    discovery.run()


class Discovery:
    def __init__(self, store: Store, config: Config, args: argparse.Namespace, waiting: Seeds) -> None:
        self.budget = len(waiting.urls) + NEW_BLOGS * bool(args.topics) if args.all else args.max_new_blogs
        self._store = store
        self._config = config
        self._args = args
        self._waiting = waiting
        self._read_in_depth: set[str] = set()
        self._seconds_for_depth: float = SECONDS_FOR_DEPTH
        self._has_listed = False
        self._shown: list[str] = []
        self._ranking = CrawlRanking(store, config, is_paced=args.delay != 0, on_ranked=self._show_best)

    def run(self) -> None:
        for_links = math.ceil(LINKED_SHARE * min(self.budget, NEW_BLOGS)) if self._args.topics else 0
        while True:
            if fitting := self._to_read_in_depth():
                self._deepen(fitting)
                for_links -= self._follow_links(fitting, min(for_links, self.budget))
            elif self._waiting.urls and self.budget > 0:
                is_first = not self._has_listed
                self._take_first_pass(self.budget - for_links * is_first or self.budget)
            else:
                break
            if self._args.topics:
                self._show_best(str(self._ranking.rank_now(encode=True).topics))
        print(self._ranking.finish().topics)
        self._conclude()

    def _take_first_pass(self, count: int) -> None:
        urls, self._waiting.urls = self._waiting.urls[:count], self._waiting.urls[count:]
        self.budget, self._has_listed = self.budget - len(urls), True
        self._crawl(dataclasses.replace(self._waiting, urls=urls), {}, kind="listed")

    def _deepen(self, urls: list[str]) -> None:
        blogs = counted(len(urls), "fitting blog")
        say(f"Reading {blogs} in depth, for up to {duration(self._seconds_for_depth)}.")
        self._read_in_depth.update(map(url_key, urls))
        began, limit = time.monotonic(), {"CLOSESPIDER_TIMEOUT": self._seconds_for_depth}
        spider = self._crawl(
            Seeds(urls, from_the_web=set(urls)), limit, kind="fitting", max_posts=POSTS_IN_DEPTH
        )
        self._seconds_for_depth -= time.monotonic() - began
        if not spider.completed:
            say("Some are not read to the end. A refresh, or the next discover, goes on with them.")

    def _follow_links(self, urls: list[str], most: int) -> int:
        """Returns how many new blogs that gave."""
        linked = linked_from(self._store, sorted(map(url_key, urls)), ()).candidates[
            : TRIES_PER_NEW_BLOG * most
        ]
        if not linked:
            return 0
        homes = [each.url for each in linked]
        seeds = Seeds(homes, sites={each.url: each.linked for each in linked}, from_the_web=set(homes))
        spider = self._crawl(seeds, {}, kind="linked", max_new_blogs=most)
        found = sum(outcome.kind == "blog" for outcome in spider.queue.outcomes(linked=True))
        self.budget -= found
        return found

    def _crawl(self, seeds: Seeds, settings: dict[str, float], **arguments: object) -> DiscoverySpider:
        with self._ranking.following():
            return launch(DiscoverySpider, scrapy_settings(self._args) | settings, seeds=seeds, **arguments)

    def _to_read_in_depth(self) -> list[str]:
        fitting = [blog for blog in self._fitting() if blog.key not in self._read_in_depth]
        known = read_blogs(self._store, (blog.key for blog in fitting))
        urls = [blog.url for blog in fitting if blog.key in known and known[blog.key].state.partly_read]
        return urls[: READ_IN_DEPTH - len(self._read_in_depth)] if self._seconds_for_depth > 1 else []

    def _fitting(self) -> list[FoundBlog]:
        with suppress(NothingIndexed):
            return Searcher(self._store).fitting(self._args.topics, self._args.language)
        return []

    def _show_best(self, summary: str) -> None:
        best = self._fitting()[: SHOWN // 2]
        if not self._args.topics:
            say(summary)
        elif best and [blog.key for blog in best] != self._shown:
            self._shown = [blog.key for blog in best]
            say("\n".join(["The best so far:", *_listed(best)]))

    def _conclude(self) -> None:
        topics, fitting = self._args.topics, self._fitting()
        if topics:
            print(
                printable(
                    f"{counted(len(fitting), 'blog')} on {', '.join(topics)}" + (":" if fitting else ".")
                )
            )
            print(*_listed(fitting[:SHOWN]), sep="\n", end="\n" * bool(fitting))
        if left := len(self._waiting.urls):
            say(f"{counted(left, 'listed blog')} not yet tried: the same command goes on with them.")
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
    urls = [each.url for each in built_in] + [
        web_address(name) for name in args.lists or () if name not in files
    ]
    lists = [read_seeds([name]) for name in files]
    for each in built_in:
        say(f"Reading the directory {each.name} ({each.credit}).")
    if urls:
        spider = launch(ListsSpider, scrapy_settings(args), urls=urls)
        lists += [spider.lists[url] for url in urls if url in spider.lists]
        if not lists:
            raise BlogspiderError("\n".join(["No list of blogs could be read.", *spider.problems]))
        for problem in spider.problems:
            say(problem)
    for problem in [problem for seeds in lists for problem in seeds.problems][:SHOWN]:
        say(problem)
    if closed := sum(not directories.may_enter(url) for seeds in lists for url in seeds.urls):
        say(f"Leaving out {counted(closed, 'blog')} whose platform, such as Naver, forbids collection.")
    return lists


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
