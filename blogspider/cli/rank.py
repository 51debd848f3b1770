"""`blogspider rank`."""

import argparse

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import NothingIndexed
from blogspider.events import tell
from rank_jobs.run import run_all


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--full", action="store_true", help="redo every blog, not only those that changed")


def run(args: argparse.Namespace, config: Config) -> None:
    store = open_store(config, write=False)
    summary = run_all(store, config, full=args.full, report=tell)
    if not summary.topics.blogs:
        raise NothingIndexed
    print(summary)
