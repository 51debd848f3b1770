"""`blogspider refresh`: read the feeds that are due, then rank."""

import argparse
import sys
import time
from datetime import datetime

from blogspider.cli.crawl_options import add_crawl_options, scrapy_settings
from blogspider.config import Config
from blogspider.crawl.limits import Share
from blogspider.crawl.refresh import followed
from blogspider.engine import open_store
from blogspider.errors import EngineUnavailable
from blogspider.index.store import Store
from blogspider.launch import launch
from blogspider.model.clock import now_iso
from blogspider.spiders.feeds import FeedsSpider
from rank_jobs.run import run_all

WATCH_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="check every blog, due or not")
    parser.add_argument("--watch", action="store_true", help="keep going, checking each blog as it falls due")
    add_crawl_options(parser)


def run(args: argparse.Namespace, config: Config) -> None:
    share = Share.parse(args.worker)
    _refresh(open_store(config, write=False), config, args, everything=args.all)
    if args.watch:
        print("Watching for blogs that fall due. Ctrl-C stops.", file=sys.stderr)
    while args.watch:
        time.sleep(WATCH_SECONDS)
        try:
            store = open_store(config, write=False)
            if any(
                share.owns(hit["_source"]["url"]) for hit in store.scan("blogs", followed(now_iso()), ["url"])
            ):
                print(f"{datetime.now():%Y-%m-%d %H:%M}", file=sys.stderr)
                _refresh(store, config, args, everything=False)
        except EngineUnavailable as error:
            print(f"{error} Trying again in {WATCH_SECONDS} s.", file=sys.stderr)


def _refresh(store: Store, config: Config, args: argparse.Namespace, everything: bool) -> None:
    launch(FeedsSpider, scrapy_settings(args), all=everything, worker=args.worker, max_posts=args.max_posts)
    print(run_all(store, config), flush=True)
