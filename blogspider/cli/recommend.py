"""`blogspider recommend`."""

import argparse
import shlex
import sys

import msgspec

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.seeds import read_seeds
from blogspider.terminal import counted, printable
from search_ui.opml import opml
from search_ui.search import Recommendations, Searcher

UNKNOWN_SHOWN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "lists", nargs="+", metavar="FILE", help="the blogs that you follow: OPML, CSV, text or addresses"
    )
    parser.add_argument("--size", type=int, default=20, metavar="N", help="default: %(default)s")
    parser.add_argument("--language", metavar="CODE", help="such as ko or en")
    parser.add_argument("--format", choices=("text", "json", "opml"), default="text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="--format json")


def run(args: argparse.Namespace, config: Config) -> None:
    followed = read_seeds(args.lists)
    for problem in followed.problems:
        print(problem, file=sys.stderr)
    searcher = Searcher(open_store(config, write=False))
    found = searcher.recommend(followed.urls, sites=followed.sites, size=args.size, language=args.language)
    if args.format == "json":
        sys.stdout.buffer.write(msgspec.json.encode(found) + b"\n")
    elif args.format == "opml":
        sys.stdout.buffer.write(opml("Recommended blogs", map(msgspec.structs.asdict, found.blogs)))
        print(*map(printable, _left_out(found, args.lists)), sep="\n", file=sys.stderr)
    else:
        print(*map(printable, [*_listing(found), *_left_out(found, args.lists)]), sep="\n")


def _listing(found: Recommendations) -> list[str]:
    if not found.known:
        return ["None of these blogs has posts in the collection, so there is nothing to go by."]
    followed = f"the {counted(found.known, 'blog')} that you follow here"
    if not found.blogs:
        return [f"No other active blog is like {followed}. Find more with: blogspider discover TOPIC"]
    lines = [f"{counted(len(found.blogs), 'active blog')} like {followed}", ""]
    for place, blog in enumerate(found.blogs, 1):
        because = " and ".join(each.title for each in blog.because)
        about = f"; writes about {' · '.join(blog.topics)}" if blog.topics else ""
        lines += [
            f"{place:2}. {blog.title}  {blog.url}",
            f"    because you read {because}",
            f"    last post {(blog.last_post or '')[:10]}{about}",
            "",
        ]
    return lines


def _left_out(found: Recommendations, lists: list[str]) -> list[str]:
    lines = []
    if found.without_posts:
        lines.append(f"No posts yet from {counted(found.without_posts, 'blog')}. See why: blogspider status")
    if unknown := found.unknown:
        some = ", ".join(unknown[:UNKNOWN_SHOWN]) + (", ..." if len(unknown) > UNKNOWN_SHOWN else "")
        lines.append(f"Unknown here: {counted(len(unknown), 'blog')} ({some})")
        lines.append(f"To add what is missing: blogspider run {shlex.join(lists)} --depth 0")
    return lines
