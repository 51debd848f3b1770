"""`blogspider news`."""

import argparse
import shlex
import sys
from uuid import NAMESPACE_URL, uuid5

import msgspec

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index.store import Store
from blogspider.terminal import counted, say
from search_ui import news
from search_ui.news import wording
from search_ui.publisher import Publisher
from search_ui.search import Search
from search_ui.search.addresses import listed_keys

STYLES = {"text": wording.TEXT, "markdown": wording.MARKDOWN}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "topics",
        nargs="*",
        metavar="TOPIC",
        help="a search; put one of several words in quotes. With none, blogs are grouped by their own topics",
    )
    parser.add_argument(
        "--from",
        dest="lists",
        action="append",
        metavar="FILE",
        help="only the blogs that you follow: OPML, CSV, text or an address; may be repeated",
    )
    parser.add_argument(
        "--days", type=int, default=news.DEFAULT_DAYS, metavar="N", help="default: %(default)s"
    )
    parser.add_argument(
        "--size",
        type=int,
        metavar="N",
        help="posts a topic (default: {json}; Atom: {atom})".format(**news.DEFAULT_SIZES),
    )
    parser.add_argument("--format", choices=(*STYLES, "atom", "json"), default="text", help="default: text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="--format json")


def run(args: argparse.Namespace, config: Config) -> None:
    store = open_store(config, write=False)
    followed = _followed(store, args.lists) if args.lists else None
    usual_size = news.DEFAULT_SIZES["atom" if args.format == "atom" else "json"]
    size = usual_size if args.size is None else args.size
    digest = news.gather(store, list(map(Search, args.topics)), args.days, size, followed)
    if args.format == "json":
        written = msgspec.json.encode(digest) + b"\n"
    elif args.format == "atom":
        # A file has no address, and a feed reader knows it again by its id.
        feed_id = uuid5(NAMESPACE_URL, ascii([config.home, args.topics, args.lists])).urn
        written = wording.as_atom(digest, args.topics, Publisher.from_env(), None, None, feed_id)
    else:
        written = wording.worded(digest, STYLES[args.format]).encode()
    sys.stdout.buffer.write(written)
    sys.stdout.flush()
    if digest.feeds.due and sys.stderr.isatty():
        say(f"\nThe feeds of {counted(digest.feeds.due, 'blog')} are due. To read them: blogspider refresh")


def _followed(store: Store, lists: list[str]) -> set[str]:
    from blogspider.seeds import read_seeds

    listed = read_seeds(lists)
    for problem in listed.problems:
        say(problem)
    keys = listed_keys(store, listed.urls, listed.sites)
    advice = f"blogspider run {shlex.join(lists)} --depth 0"
    if not any(keys.values()):
        raise BadInput(f"None of these blogs is in the collection. To add them: {advice}")
    if unknown := sum(not key for key in keys.values()):
        say(f"Unknown here: {counted(unknown, 'blog')}. To add what is missing: {advice}")
    return set(filter(None, keys.values()))
