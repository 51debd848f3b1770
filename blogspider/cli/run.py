"""`blogspider run`: crawl, then rank."""

import argparse

from blogspider.cli.crawl_options import add_crawl_options, scrapy_settings
from blogspider.cli.early_ranking import CrawlRanking
from blogspider.config import Config, read_settings
from blogspider.crawl.limits import Limits, Share
from blogspider.engine import open_store
from blogspider.launch import launch
from blogspider.seeds import read_seeds
from blogspider.spiders.blogs import BlogsSpider
from blogspider.terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "seeds",
        metavar="SEED",
        nargs="+",
        help="a blog, post or feed address, or a text, CSV or OPML list of them, as a file or an address",
    )
    parser.add_argument(
        "--depth", metavar="N", help="hops from blog to blog; 0 keeps to the seeds (default 1)"
    )
    parser.add_argument("--max-new-blogs", metavar="N", help="blogs that one run may discover (default 200)")
    parser.add_argument(
        "--public-only", action="store_true", help="the seeds are a stranger's: refuse private addresses"
    )
    add_crawl_options(parser)


def run(args: argparse.Namespace, config: Config) -> None:
    limits = {"depth": args.depth, "max_new_blogs": args.max_new_blogs, "max_posts": args.max_posts}
    # Mistakes are reported before an engine is downloaded or started.
    read_settings(Limits, "BLOGSPIDER_CRAWL_").overridden(**limits)
    Share.parse(args.worker)
    seeds = read_seeds(args.seeds)
    if args.public_only:
        seeds.from_the_web = set(seeds.urls)
    store = open_store(config, write=True)
    told: list[str] = []

    def tell_once(summary: str) -> None:
        if not told:
            told.append(summary)
            say(f"{summary} You can search them while the crawl goes on.")

    ranking = CrawlRanking(store, config, on_ranked=tell_once)
    with ranking.following():
        spider = launch(
            BlogsSpider, scrapy_settings(args), seeds=seeds, keep_run=True, worker=args.worker, **limits
        )
    summary = ranking.finish()
    spider.forget_run()  # Only now, so that a kill during ranking does not start the crawl again.
    print(summary)
    if summary.topics.blogs:
        say("Next: `blogspider search TOPIC`, or `blogspider serve` for the search page.")
