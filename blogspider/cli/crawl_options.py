"""The options that the crawling commands share."""

import argparse
from typing import Any

MAX_DELAY = 3600


def add_crawl_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--max-posts", metavar="N", help="posts a blog (default 1000)")
    parser.add_argument("--worker", metavar="I/N", help="take share I of N, when N machines use one cluster")
    add_pace_options(parser)


def add_pace_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--delay", metavar="S", type=_seconds, help="pause between requests to a host or platform (default 1)"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="log each refused or failed address")


def scrapy_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {"DOWNLOAD_DELAY": args.delay, "LOG_LEVEL": "INFO" if args.verbose else None}


def _seconds(text: str) -> float:
    try:
        if 0 <= float(text) <= MAX_DELAY:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a number of seconds from 0 to {MAX_DELAY}")
