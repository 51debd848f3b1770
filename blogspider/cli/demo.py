"""`blogspider demo`: the whole job on the sample blogs, in a home of its own."""

import argparse
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It has its own home and local engine, and never uses ELASTICSEARCH_URL."


def run(args: argparse.Namespace, config: Config) -> None:
    environ = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_OWN_SETTINGS) or name.startswith("BLOGSPIDER_ENGINE_")
    }
    environ["BLOGSPIDER_HOME"] = str(config.home / "demo")
    store = open_store(Config.from_env(environ), write=True)  # First: a download needs the real network.
    print("Crawling and ranking the sample blogs, which are served from this machine...", file=sys.stderr)
    print(crawl_sample(environ), end="")

    searcher = Searcher(store)
    for query in (KOREAN_QUERY, ENGLISH_QUERY):
        results = searcher.blogs(Search(query, size=3))
        for runner_up in results.blogs[1:]:
            del runner_up.posts[1:]
        print("\n" + render(results))
    print("\n".join(map(printable, _caught(store))))
    command = _command_for(environ["BLOGSPIDER_HOME"])
    print(f"\nOpen the results in a browser:\n  {command} serve --open {ENGLISH_QUERY}")
    print(f"Stop the demo's engine afterwards:\n  {command} engine stop")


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


def _command_for(home: str) -> str:
    """How to call this blogspider on the demo's data, from the shell that started the demo."""
    script = Path(sys.executable).with_name("blogspider")
    program = [str(script)] if script.exists() else [sys.executable, "-m", "blogspider"]
    if shutil.which("blogspider") == str(script):
        program = ["blogspider"]
    cleared = [
        f"{name}=" for name in ("ELASTICSEARCH_URL", "BLOGSPIDER_INDEX_PREFIX") if os.environ.get(name)
    ]
    return " ".join([*cleared, f"BLOGSPIDER_HOME={shlex.quote(home)}", shlex.join(program)])
