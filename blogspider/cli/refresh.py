"""`blogspider refresh`: read the feeds that are due, then rank."""

import argparse
import time
from datetime import datetime

from blogspider.cli.crawl_options import add_crawl_options, scrapy_settings
from blogspider.cli.early_ranking import CrawlRanking
from blogspider.config import Config
from blogspider.crawl.limits import Share
from blogspider.engine import open_store
from blogspider.errors import EngineUnavailable, NothingIndexed
from blogspider.index.blogs import due
from blogspider.index.lease import held
from blogspider.index.store import Store
from blogspider.launch import launch
from blogspider.model.clock import now_iso
from blogspider.spiders.feeds import FeedsSpider
from blogspider.terminal import say
from rank_jobs.run import run_all

WATCH_SECONDS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="check every blog, due or not")
    parser.add_argument("--watch", action="store_true", help="keep going, checking each blog as it falls due")
    add_crawl_options(parser)


def run(args: argparse.Namespace, config: Config) -> None:
    share = Share.parse(args.worker)
    try:
        _refresh(open_store(config, write=False), config, args, everything=args.all)
    except NothingIndexed:
        if not args.watch:
            raise
    if args.watch:
        say("Watching for blogs that fall due. Ctrl-C stops.")
    while args.watch:
        time.sleep(WATCH_SECONDS)
        try:
            store = open_store(config, write=False)
            is_due = any(
                share.owns(hit["_source"]["url"]) for hit in store.scan("blogs", due(now_iso()), ["url"])
            )
            if is_due and share.lease_of(share.number) not in held(store):
                say(f"{datetime.now():%Y-%m-%d %H:%M}")
                _refresh(store, config, args, everything=False)
        except NothingIndexed:
            continue
        except EngineUnavailable as error:
            say(f"{error} Trying again in {WATCH_SECONDS} s.")


def _refresh(store: Store, config: Config, args: argparse.Namespace, everything: bool) -> None:
    ranking = CrawlRanking(store, config, on_ranked=lambda summary: None)
    with ranking.following():
        launch(
            FeedsSpider, scrapy_settings(args), all=everything, worker=args.worker, max_posts=args.max_posts
        )
    print(run_all(store, config), flush=True)
