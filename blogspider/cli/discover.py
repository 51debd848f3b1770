"""`blogspider discover`: from public directories to the blogs on a topic, with no list of one's own."""

import argparse
import dataclasses
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from blogspider import directories
from blogspider.cli.crawl_options import add_pace_options, scrapy_settings
from blogspider.cli.early_ranking import CrawlRanking
from blogspider.config import Config
from blogspider.crawl.discovery import is_untried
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
from rank_jobs.run import run_all
from search_ui.search import Searcher
from search_ui.search.results import FoundBlog

NEW_BLOGS = 3000
LINKED_SHARE = 0.1  # Of the budget, kept for the sites that the fitting blogs link to.
READ_IN_DEPTH = 40  # A run. The rest stay searchable by their feeds, and are the next run's.
POSTS_IN_DEPTH = 200  # A blog: at a request a second, a few minutes.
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
        + (", then some minutes for those that fit" if args.topics else "")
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
        self._shown: list[str] = []
        self._ranking = CrawlRanking(store, config, is_paced=args.delay != 0, on_ranked=self._show_best)

    def run(self) -> None:
        kept_for_links = int(LINKED_SHARE * min(self.budget, NEW_BLOGS)) if self._args.topics else 0
        while True:
            if fitting := self._to_read_in_depth():
                self._deepen(fitting, max(kept_for_links, min(self.budget, NEW_BLOGS) // 10))
            elif self._waiting.urls and self.budget > 0:
                self._take_first_pass(self.budget - kept_for_links or self.budget)
                kept_for_links = 0
            else:
                break
            if self._args.topics:
                self._show_best(
                    str(run_all(self._store, self._config, provisional=True, report=_unless_routine).topics)
                )
        print(self._ranking.finish().topics)
        self._conclude()

    def _take_first_pass(self, count: int) -> None:
        urls, self._waiting.urls = self._waiting.urls[:count], self._waiting.urls[count:]
        self.budget -= len(urls)
        self._crawl(dataclasses.replace(self._waiting, urls=urls), in_depth=False, depth=0)

    def _deepen(self, urls: list[str], linked_blogs: int) -> None:
        say(f"Reading {counted(len(urls), 'fitting blog')} in depth, and following their links.")
        self._read_in_depth.update(map(url_key, urls))
        seeds = Seeds(urls, from_the_web=set(urls))
        linked = min(max(self.budget, 0), linked_blogs)
        spider = self._crawl(seeds, in_depth=True, depth=1, max_new_blogs=linked, max_posts=POSTS_IN_DEPTH)
        self.budget -= sum(outcome.kind == "blog" for outcome in spider.outcomes(linked=True))

    def _crawl(self, seeds: Seeds, **arguments: object) -> DiscoverySpider:
        with self._ranking.following():
            return launch(DiscoverySpider, scrapy_settings(self._args), seeds=seeds, **arguments)

    def _to_read_in_depth(self) -> list[str]:
        fitting = [blog for blog in self._fitting() if blog.key not in self._read_in_depth]
        known = read_blogs(self._store, (blog.key for blog in fitting))
        urls = [blog.url for blog in fitting if blog.key in known and known[blog.key].state.partly_read]
        return urls[: READ_IN_DEPTH - len(self._read_in_depth)]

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


def _unless_routine(line: str) -> None:
    if not line.endswith(("mirrors...", "topics...")):
        say(line)


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError("must be a whole number")
    return int(text)
