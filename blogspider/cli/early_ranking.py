"""Ranking while a crawl goes on, so that what has come in can be searched."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import psutil

from blogspider.config import Config
from blogspider.errors import BlogspiderError
from blogspider.events import tell
from blogspider.index import progress
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.model.progress import Progress
from blogspider.terminal import say
from blogspider.workers import ProcessPool
from rank_jobs.run import Summary, run_all

FIRST_WAIT_SECONDS = 6
# Each later wait is a multiple of the time that ranking took, and a larger one if the crawl needs the cores.
WAIT_FACTOR, BUSY_WAIT_FACTOR, BUSY_PERCENT = 2, 10, 70
SHORTEST_WAIT_SECONDS = 3
SMALL_COLLECTION = 50_000  # Posts.


class CrawlRanking:
    """Ranks during each crawl and after it, also when it is interrupted."""

    def __init__(self, store: Store, config: Config, *, on_ranked: Callable[[str], None]) -> None:
        self._store = store
        self._config = config
        self._on_ranked = on_ranked
        self._early_ranking = threading.Lock()
        store.refresh("posts")
        # Statistics from an early ranking would make the scores depend on its timing.
        self._ends_in_full = store.count("posts") <= SMALL_COLLECTION

    @contextmanager
    def following(self) -> Iterator[None]:
        crawled = threading.Event()
        threading.Thread(target=self._follow, args=(crawled,), daemon=True).start()
        try:
            try:
                yield
            finally:
                crawled.set()
                with self._early_ranking:  # Wait until its process is gone, and with it the rank lease.
                    pass
        except KeyboardInterrupt:
            say("Ranking what has come in. Ctrl-C again stops at once.")
            with suppress(BlogspiderError):
                say(str(self.rank_now().topics))
            raise

    def rank_now(self, *, encode: bool = False) -> Summary:
        with self._shown_as_busy():
            return run_all(self._store, self._config, provisional=True, encode=encode, report=tell)

    def finish(self) -> Summary:
        with self._shown_as_busy():
            return run_all(self._store, self._config, full=self._ends_in_full, report=tell)

    @contextmanager
    def _shown_as_busy(self) -> Iterator[None]:
        """So that a search meanwhile is told to wait, and not to run the rank jobs."""
        store, name, done = self._store, f"ranking-{os.getpid()}", threading.Event()
        store.refresh("blogs", "posts")
        blogs = store.count("blogs", HAS_POSTS)
        state = Progress(
            blogs=blogs, blogs_searchable=blogs, blogs_finished=blogs, posts=store.count("posts")
        )

        def report() -> None:
            with suppress(BlogspiderError):
                while not done.is_set():
                    store.write([progress.reporting(name, state)])
                    store.refresh("progress")
                    done.wait(progress.STALE_SECONDS / 3)
                store.write([progress.ending(name)])
                store.refresh("progress")

        (reporter := threading.Thread(target=report, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            reporter.join()

    def _follow(self, crawled: threading.Event) -> None:
        wait: float = FIRST_WAIT_SECONDS
        ranked = 0
        psutil.cpu_percent()  # The next call gives the load since this one.
        while not crawled.wait(wait):
            wait = 1
            with suppress(BlogspiderError):  # If it lasts, the final ranking reports it.
                if (crawl := progress.read_progress(self._store)) and crawl.posts != ranked:
                    factor = BUSY_WAIT_FACTOR if psutil.cpu_percent() > BUSY_PERCENT else WAIT_FACTOR
                    began, ranked = time.monotonic(), crawl.posts
                    if (line := self._rank_apart(crawled)) and not crawled.is_set():
                        self._on_ranked(line)
                    wait = max(SHORTEST_WAIT_SECONDS, factor * (time.monotonic() - began))
                    psutil.cpu_percent()

    def _rank_apart(self, crawled: threading.Event) -> str:
        """In a worker, so as not to hold up the crawl. It is cut off when that ends, which loses nothing."""
        with self._early_ranking:
            if crawled.is_set():
                return ""
            with closing(ProcessPool(1)) as pool:
                ranking = pool.submit(None, _rank_early, self._store, self._config)
                while not (ranking.done() or crawled.wait(0.1)):
                    pass
                return ranking.result() if ranking.done() and not ranking.exception() else ""


def _rank_early(store: Store, config: Config) -> str:
    os.environ["BLOGSPIDER_RANK_PROCESSES"] = "1"  # The other cores are the crawl's.
    return str(run_all(store, config, provisional=True, encode=False).topics)
