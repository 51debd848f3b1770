"""`blogspider discover TOPIC`, with its default pauses, on a generated directory served on loopback.

Each blog has a feed of 20 whole posts. One blog in ten is on one of 20 platforms, and so shares a pause.
"""

import re
import subprocess
import time
from contextlib import suppress
from functools import lru_cache

import numpy as np
import psutil

from benchmarks import synthetic
from benchmarks.measure import BLOGSPIDER, parser_for
from benchmarks.scratch import scratch_collection
from benchmarks.synthetic_web import feed_of, site_of
from blogspider.errors import BlogspiderError
from blogspider.index.lookup import HAS_POSTS
from blogspider.sample.proxy import serve
from search_ui.search import Searcher

DIRECTORY = "http://directory.example/feeds.txt"
ENTRIES, PLATFORMS = 20, 20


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
            feed_of(self.blog(number))
            if path == "feed.xml"
            else _site(self, number).get(synthetic.home(number) + path)
        )
        return page and _hosted(page)


@lru_cache(256)
def _site(directory: Directory, number: int) -> dict[str, str]:
    return site_of(directory.blog(number))


def _hosted(text: str) -> str:
    return re.sub(
        r"blog(\d*)0\.example", lambda n: f"blog{n[1]}0.platform{int(n[1] or 0) % PLATFORMS}.example", text
    )


def crawler_mb(process: psutil.Process) -> tuple[float, float]:
    """The memory of the crawler with its parsing workers, and of it with the rank jobs too."""
    crawler = everything = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            is_ranking = any(
                "early_ranking" in part for up in (each, *each.parents()[:2]) for part in up.cmdline()
            )
            everything += (size := each.memory_info().rss)
            crawler += 0 if is_ranking else size
    return crawler / 1e6, everything / 1e6


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--blogs", type=int, default=36_000, help="in the directory (default 36,000)")
    parser.add_argument("--words", type=int, default=150, help="mean length of a post (default 150)")
    parser.add_argument("--all", action="store_true", help="measure `discover --all`, with no topic")
    args = parser.parse_args()
    directory = Directory(args.blogs, args.blogs * ENTRIES, args.words)
    topic = synthetic.queries()[5]
    with scratch_collection() as (store, env), serve(directory.page_at) as proxy:
        command = [*BLOGSPIDER, "discover", "--from", DIRECTORY, "--all" if args.all else topic]
        started, first, peaks = time.monotonic(), None, (0.0, 0.0)
        with subprocess.Popen(command, env=env | proxy | {"BLOGSPIDER_MODEL": "none"}) as crawl:
            while crawl.poll() is None:
                with suppress(psutil.Error, BlogspiderError):
                    peaks = tuple(map(max, peaks, crawler_mb(psutil.Process(crawl.pid))))  # type: ignore[assignment]
                    if first is None and Searcher(store).fitting([topic]):
                        first = time.monotonic() - started
                time.sleep(1)
        print(
            f"First results for {topic} after {first or 0:.0f} s; "
            f"ended with status {crawl.returncode} after {time.monotonic() - started:.0f} s."
        )
        print(f"{store.count('blogs', HAS_POSTS):,} blogs and {store.count('posts'):,} posts.")
        print(f"Peak memory: {peaks[0]:,.0f} MB for the crawler, and {peaks[1]:,.0f} MB with early ranking.")


if __name__ == "__main__":
    main()
