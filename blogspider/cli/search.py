"""`blogspider search`."""

import argparse
import sys

import msgspec

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.terminal import counted, printable
from search_ui.search import DEFAULT_RANKER, RANKERS, BlogResults, PostHit, PostResults, Search, Searcher
from search_ui.search.syntax import read_period


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="+",
        metavar="QUERY",
        help='words, "a phrase", -word, site:, lang:, since: and until:; put a query with -word in quotes',
    )
    parser.add_argument("--ranker", choices=RANKERS, default=DEFAULT_RANKER, help="default: %(default)s")
    parser.add_argument("--posts", action="store_true", help="list posts, not blogs")
    parser.add_argument("--json", action="store_true", help="print what the API returns")
    parser.add_argument("--size", type=int, default=10, metavar="N", help="results a page (default: 10)")
    parser.add_argument("--page", type=int, default=1, metavar="N")
    parser.add_argument("--language", metavar="CODE", help="such as ko or en")
    parser.add_argument("--since", metavar="DATE", help="2024, 2024-03 or 2024-03-15")
    parser.add_argument("--until", metavar="DATE", help="inclusive")
    parser.add_argument("--active", action="store_true", help="only blogs with a post in the last year")


def run(args: argparse.Namespace, config: Config) -> None:
    search = Search(
        " ".join(args.query),
        ranker=args.ranker,
        page=args.page,
        size=args.size,
        language=args.language,
        since=read_period(args.since)[0] if args.since else None,
        until=read_period(args.until)[1] if args.until else None,
        active=args.active,
    )
    searcher = Searcher(open_store(config, write=False))
    results = searcher.posts(search) if args.posts else searcher.blogs(search)
    if args.json:
        sys.stdout.buffer.write(msgspec.json.encode(results) + b"\n")
    else:
        print(render(results))


def render(results: BlogResults | PostResults) -> str:
    first = (results.page - 1) * results.size + 1
    also = f" (also {', '.join(results.also)})" if results.also else ""
    kind = "blog" if isinstance(results, BlogResults) else "post"
    lines = [f"{counted(results.total, kind)} for {results.query}{also}"]
    if not results.total:
        lines.append("Try fewer or other words.")
    if isinstance(results, BlogResults):
        for place, blog in enumerate(results.blogs, first):
            lines += ["", f"{place:2}. {blog.title}  {blog.url}", f"    {blog.why.text}"]
            for post in blog.posts:
                lines += _post_lines("    - ", post)
    else:
        for place, found in enumerate(results.posts, first):
            lines += ["", *_post_lines(f"{place:2}. ", found), f"    in {found.blog_title}"]
    return "\n".join(map(printable, lines))


def _post_lines(bullet: str, post: PostHit) -> list[str]:
    day = f" ({post.published[:10]})" if post.published else ""
    indent = " " * len(bullet)
    return [f"{bullet}{post.title}{day}", *(indent + line for line in (post.url, post.preview) if line)]
