"""`blogspider demo [COMMAND...]`: the whole job on the sample blogs, or any command on their own home."""

import argparse
import os
import sys
from collections.abc import Iterator
from datetime import date, timedelta

from blogspider.cli.invocation import OVERRIDE, invocation
from blogspider.cli.search import render
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.index.store import Store
from blogspider.sample.crawl import crawl_sample
from blogspider.terminal import counted, printable
from search_ui.search import Search, Searcher

KOREAN_QUERY, ENGLISH_QUERY = "커피", "sourdough"
# Those of the user's settings that could lead to their data, or change what the demo shows.
_OWN_SETTINGS = ("ELASTICSEARCH_", "BLOGSPIDER_", "SCRAPY_")
_HARMLESS = ("BLOGSPIDER_ENGINE_", "BLOGSPIDER_OWNER_KEY", "BLOGSPIDER_MODEL")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "then",
        metavar="COMMAND",
        nargs=argparse.REMAINDER,
        help="run this on the sample, as in: search coffee",
    )
    parser.epilog = "It has its own home and local engine, and never uses ELASTICSEARCH_URL."


def run(args: argparse.Namespace, config: Config) -> None:
    environ = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_OWN_SETTINGS) or name.startswith(_HARMLESS)
    }
    environ["BLOGSPIDER_HOME"] = str(config.home / "demo")
    environ.setdefault("BLOGSPIDER_MODEL", "none")  # Its download would take longer than the whole demo.
    environ[OVERRIDE] = command = f"{invocation()} demo"
    crawled = config.home / "demo" / "crawled"
    if not args.then or not (crawled.exists() or args.then[0] == "engine"):
        store = open_store(Config.from_env(environ), write=True)  # First: a download needs the real network.
        print("Crawling and ranking the sample blogs, which are served from this machine...", file=sys.stderr)
        # Up to date, so that it has active blogs to recommend and posts of this week.
        summary = crawl_sample(environ, newest=date.today() - timedelta(days=2))
        print(summary, end="", file=sys.stderr if args.then else sys.stdout, flush=True)
        crawled.touch()
    if args.then:
        os.execve(sys.executable, [sys.executable, "-P", "-m", "blogspider", *args.then], environ)
    _show(store)
    print(f"\nSearch the sample, or open it in a browser:\n  {command} search 파이썬")
    print(f"  {command} serve --open {ENGLISH_QUERY}")
    print(f"Stop the demo's engine afterwards:\n  {command} engine stop")


def _show(store: Store) -> None:
    searcher = Searcher(store)
    for query in (KOREAN_QUERY, ENGLISH_QUERY):
        results = searcher.blogs(Search(query, size=3))
        for runner_up in results.blogs[1:]:
            del runner_up.posts[1:]
        print("\n" + render(results))
    print("\n".join(map(printable, _caught(store))))


def _caught(store: Store) -> Iterator[str]:
    store.refresh("blogs")
    blogs = [hit["_source"] for hit in store.scan("blogs", sort=["url"])]
    if spam := [blog for blog in blogs if blog.get("is_spam")]:
        yield from ("", f"Caught as spam: {counted(len(spam), 'site')}")
        yield from (f"    {blog['url']}" for blog in spam)
        yield "    Why, for the first of them:"
        yield from (f"    - {reason}" for reason in spam[0]["spam_reasons"])
    for blog in blogs:
        if blog.get("mirror_of"):
            yield from ("", f"Caught as a mirror: {blog['url']} copies {blog['mirror_of']}")
            yield from (f"    - {reason}" for reason in blog["mirror_reasons"])
