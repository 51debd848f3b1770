"""`blogspider discover TOPIC`, with its default pauses, on a generated directory served on loopback.

Each blog has a feed of 20 whole posts. One blog in ten is on one of 20 platforms, and so shares a pause.
With --refresh, 3% of the blogs then get a new post, and a refresh is timed beside its requests alone.
"""

import multiprocessing
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import lru_cache

import numpy as np
import psutil
import scrapy
from scrapy.http import Response

from benchmarks import synthetic
from benchmarks.measure import BLOGSPIDER, measure, parser_for
from benchmarks.scratch import scratch_collection
from benchmarks.synthetic_web import feed_of, site_of
from blogspider.errors import BlogspiderError
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.launch import launch
from blogspider.sample.proxy import serve
from search_ui.search import Searcher

DIRECTORY = "http://directory.example/feeds.txt"
ENTRIES, PLATFORMS = 20, 20
NEWS_EVERY = 33  # Of the blogs.
has_news = threading.Event()


class Directory(synthetic.Collection):
    @property
    def sizes(self) -> synthetic.Numbers:  # type: ignore[override]
        return np.broadcast_to(ENTRIES, self.blogs)

    def page_at(self, url: str) -> str | None:
        if url == DIRECTORY:
            return "\n".join(_hosted(f"{synthetic.home(number)}feed.xml") for number in range(self.blogs))
        found = re.match(r"http://blog(\d+)\.[^/]+/(.*)", url)
        if not found or found[2] == "robots.txt" or int(found[1]) >= self.blogs:
            return None
        number, path = int(found[1]), found[2]
        page = (
            feed_of(self.blog(number, _new_posts(url)))
            if path == "feed.xml"
            else _site(self, number).get(synthetic.home(number) + path)
        )
        return page and _hosted(page)


def _new_posts(url: str) -> int:
    found = re.match(r"http://blog(\d+)", url)
    return int(has_news.is_set() and found is not None and int(found[1]) % NEWS_EVERY == 0)


class RequestsAlone(scrapy.Spider):
    """Asks for each feed as a refresh does, with robots.txt and the pauses, and ignores the answer."""

    name = "requests-alone"
    custom_settings = {"HTTPERROR_ALLOW_ALL": True}  # noqa: RUF012
    feeds: list[str]

    async def start(self) -> AsyncIterator[scrapy.Request]:
        for url in self.feeds:
            yield scrapy.Request(url, headers={"If-None-Match": '"0"'}, dont_filter=True)

    def parse(self, response: Response, **kwargs: object) -> None:
        pass


def requests_alone(feeds: list[str], env: dict[str, str]) -> float:
    os.environ.update(env)
    started = time.monotonic()
    launch(RequestsAlone, {}, feeds=feeds)
    return time.monotonic() - started


def time_a_refresh(store: Store, env: dict[str, str]) -> None:
    has_news.set()
    feeds = [hit["_source"]["feed_url"] for hit in store.scan("blogs", HAS_POSTS, ["feed_url"])]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        alone = apart.submit(requests_alone, feeds, env).result()
    scrapy_crawl = [sys.executable, "-m", "scrapy", "crawl", "feeds", "-a", "all=true"]
    refresh = measure(scrapy_crawl, env | {"SCRAPY_SETTINGS_MODULE": "blogspider.settings"})
    print(f"Refresh: {refresh}; {refresh.seconds / alone:.2f} times the {alone:.0f} s of its requests alone.")
    print(f"The rank after it: {measure([*BLOGSPIDER, 'rank'], env)}; {store.count('posts'):,} posts.")


@lru_cache(256)
def _site(directory: Directory, number: int) -> dict[str, str]:
    return site_of(directory.blog(number))


def _hosted(text: str) -> str:
    return re.sub(
        r"blog(\d*)0\.example", lambda n: f"blog{n[1]}0.platform{int(n[1] or 0) % PLATFORMS}.example", text
    )


def megabytes(process: psutil.Process) -> float:
    return float(sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--blogs", type=int, default=36_000, help="in the directory (default 36,000)")
    parser.add_argument("--words", type=int, default=150, help="mean length of a post (default 150)")
    parser.add_argument("--all", action="store_true", help="measure `discover --all`, with no topic")
    parser.add_argument(
        "--refresh", action="store_true", help="then measure a refresh, and the rank after it"
    )
    args = parser.parse_args()
    directory = Directory(args.blogs, args.blogs * ENTRIES, args.words)
    topic = synthetic.queries()[5]
    with (
        scratch_collection() as (store, env),
        serve(directory.page_at, lambda url: f'"{_new_posts(url)}"') as proxy,
    ):
        env |= proxy | {"BLOGSPIDER_MODEL": "none"}
        command = [*BLOGSPIDER, "discover", "--from", DIRECTORY, "--all" if args.all else topic]
        started, first, peak = time.monotonic(), None, 0.0
        with subprocess.Popen(command, env=env) as crawl:
            while crawl.poll() is None:
                with suppress(psutil.Error, BlogspiderError):
                    peak = max(peak, megabytes(psutil.Process(crawl.pid)))
                    if first is None and Searcher(store).fitting([topic]):
                        first = time.monotonic() - started
                time.sleep(1)
        print(
            f"First results for {topic} after {first or 0:.0f} s; "
            f"ended with status {crawl.returncode} after {time.monotonic() - started:.0f} s."
        )
        print(f"{store.count('blogs', HAS_POSTS):,} blogs and {store.count('posts'):,} posts.")
        print(f"Peak memory of all its processes: {peak:,.0f} MB.", flush=True)
        if args.refresh:
            time_a_refresh(store, env)


if __name__ == "__main__":
    main()
