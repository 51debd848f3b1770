"""Ranking now and then during a crawl. A polite one takes hours, and a new user wants to search sooner."""

import asyncio
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from blogspider.config import Config
from blogspider.crawl.workers import WorkerFailed, Workers
from blogspider.engine import open_store
from blogspider.errors import BlogspiderError
from blogspider.index.store import Store
from rank_jobs.run import run_all

FIRST_WAIT_SECONDS = 90  # By then, slow blogs have been indexed in part.
MAX_POSTS = 50_000  # A larger collection's rank jobs would take time and memory from the crawl.
RANK_SECONDS = 1800


def is_small(store: Store) -> bool:
    store.refresh("posts")
    return store.count("posts") <= MAX_POSTS


@contextmanager
def early_ranking(store: Store, config: Config) -> Iterator[None]:
    crawled = threading.Event()

    def rank_ever_more_rarely() -> None:
        wait = FIRST_WAIT_SECONDS
        while not crawled.wait(wait):
            wait *= 2
            with suppress(BlogspiderError, WorkerFailed):  # If it lasts, the final ranking reports it.
                if is_small(store) and store.count("posts"):
                    summary = asyncio.run(_rank_apart(config))
                    if not crawled.is_set():
                        print(summary, "You can search them while the crawl goes on.", file=sys.stderr)

    ranker = threading.Thread(target=rank_ever_more_rarely, daemon=True)
    ranker.start()
    try:
        yield
    finally:
        crawled.set()
    ranker.join()  # Not after Ctrl-C or an error: a rank job may be cut off at any point.


async def _rank_apart(config: Config) -> str:
    """In a worker, which neither holds up the crawl's event loop nor outlives it."""
    async with Workers(1) as workers:
        return await workers.call(RANK_SECONDS, _rank, config)


def _rank(config: Config) -> str:
    return str(run_all(open_store(config, write=False), config).topics)
