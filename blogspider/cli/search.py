"""`blogspider search`."""

import argparse
import shlex
import sys
from collections.abc import Iterator

import msgspec

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.terminal import counted, printable
from search_ui.publisher import Publisher
from search_ui.search import (
    DEFAULT_RANKER,
    MAX_SIZE,
    RANKERS,
    BlogHit,
    BlogResults,
    Fit,
    PostHit,
    PostResults,
    Reading,
    Search,
    Searcher,
)
from search_ui.search.syntax import read_period

_FITS: dict[Fit, str] = {
    "main": "Main subject",
    "recurring": "Recurring interest",
    "mention": "Only a mention",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="+",
        metavar="QUERY",
        help='a topic or a question; also "a phrase", OR, -word, site:, like:, lang:, since:, until: and '
        "as:typed. Put a query with -word in quotes",
    )
    parser.add_argument("--ranker", choices=RANKERS, default=DEFAULT_RANKER, help="default: %(default)s")
    parser.add_argument("--posts", action="store_true", help="list posts, not blogs")
    parser.add_argument("--format", choices=("text", "json", "opml"), default="text", help="default: text")
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="print what the API returns"
    )
    parser.add_argument(
        "--mentions",
        action="store_true",
        help="show in full, or export, the blogs that only mention the topic",
    )
    parser.add_argument("--explain", action="store_true", help="give the parts of each blog's score")
    parser.add_argument(
        "--size", type=int, metavar="N", help=f"results a page (default: 10; OPML: {MAX_SIZE})"
    )
    parser.add_argument("--page", type=int, default=1, metavar="N")
    parser.add_argument("--language", metavar="CODE", help="such as ko or en")
    parser.add_argument("--since", metavar="DATE", help="2024, 2024-03, 2024-03-15, or 7d for a week ago")
    parser.add_argument("--until", metavar="DATE", help="inclusive")
    parser.add_argument("--active", action="store_true", help="only blogs with a post in the last year")


def run(args: argparse.Namespace, config: Config) -> None:
    as_opml = args.format == "opml"
    if args.posts and (as_opml or args.explain):
        raise BadInput("--format opml and --explain are about blogs. Leave out --posts.")
    search = Search(
        " ".join(args.query),
        ranker=args.ranker,
        page=args.page,
        size=(MAX_SIZE if as_opml else 10) if args.size is None else args.size,
        language=args.language,
        since=read_period(args.since)[0] if args.since else None,
        until=read_period(args.until)[1] if args.until else None,
        active=args.active,
        mentions=args.mentions or not as_opml,
        explain=args.explain,
    )
    searcher = Searcher(open_store(config, write=False), config.encoding)
    results = searcher.posts(search) if args.posts else searcher.blogs(search)
    if args.format == "json":
        sys.stdout.buffer.write(msgspec.json.encode(results) + b"\n")
    elif as_opml and isinstance(results, BlogResults):
        _export(results, args.active)
    else:
        unfolded = args.mentions or args.explain or args.ranker != DEFAULT_RANKER
        print(render(results, unfolded=unfolded, active=args.active))


def _export(results: BlogResults, active: bool) -> None:
    from search_ui.opml import opml  # Only this needs lxml.

    publisher, blogs = Publisher.from_env(), map(msgspec.structs.asdict, results.blogs)
    sys.stdout.buffer.write(opml(f"{publisher.name}: {results.query}", blogs, publisher=publisher))
    feedless = [f"No feed, so only a link: {blog.url}" for blog in results.blogs if not blog.feed_url]
    print("\n".join(map(printable, [*_heading(results, active), *feedless])), file=sys.stderr)


def render(results: BlogResults | PostResults, *, unfolded: bool = False, active: bool = False) -> str:
    """Unless `unfolded`, a blog that only mentions the topic gets one line. `active` is the search's."""
    first, lines = (results.page - 1) * results.size + 1, list(_heading(results, active))
    if isinstance(results, BlogResults):
        folded = [blog for blog in results.blogs if blog.fit == "mention" and not unfolded]
        for place, blog in enumerate(results.blogs[: len(results.blogs) - len(folded)], first):
            lines += ["", *_blog_lines(place, blog)]
        if folded:
            lines += ["", "Only mentions (--mentions shows their posts):"]
            lines += (f"    {blog.title}  {blog.url}  ({blog.why.text})" for blog in folded)
    else:
        for place, found in enumerate(results.posts, first):
            lines += ["", *_post_lines(f"{place:2}. ", found), f"    in {found.blog_title}"]
            if found.unreachable_since:
                lines.append(
                    f"    Unreachable since {found.unreachable_since[:10]}, so the link may not work."
                )
    return "\n".join(map(printable, lines))


def _heading(results: BlogResults | PostResults, active: bool) -> Iterator[str]:
    reading = results.reading
    topic = reading.topic or results.query
    if isinstance(results, PostResults):
        found = results.total
        yield f"{counted(found, 'post')} for {topic}"
    else:
        found, mentions = results.fits, results.total - results.fits
        rest = f"; {mentions:,} only {'mentions' if mentions == 1 else 'mention'} it" if mentions else ""
        period = " in that period" if reading.since or reading.until else ""
        blog = "active blog" if active else "blog"
        place = f"in {reading.language}" if reading.language else "here"
        none = f"No {blog} {place} is about {topic}{period}"
        yield (f"{counted(found, 'blog')} for {topic}" if found else none) + rest
    yield from _reading_lines(reading, results.also)
    if isinstance(results, BlogResults):
        yield from (f"In another sense: blogspider search {shlex.quote(sense)}" for sense in results.senses)
    if found:
        return
    if isinstance(results, BlogResults) and results.near:
        yield "Near topics: " + ", ".join(
            f"{near.label} ({counted(near.blogs, 'blog')})" for near in results.near
        )
    if results.progress:
        yield f"A crawl is running, so try again soon: {results.progress}"
        return
    if reading.notice:
        yield reading.notice
    if reading.topic and not reading.topic.startswith("like:"):
        yield f"To look for such blogs on the web: blogspider discover {shlex.quote(reading.topic)}"


def _reading_lines(reading: Reading, also: list[str]) -> Iterator[str]:
    replaced = [change for change in reading.changes if change.kind != "meaning"]
    for change in replaced:
        wording = (
            "No blog is about “{}”, so these are about “{}”."
            if change.kind == "broader"
            else "Read “{}” as “{}”."
        )
        yield wording.format(change.typed, change.read)
    meant = [change.read for change in reading.changes if change.kind == "meaning"]
    if others := [label for label in dict.fromkeys(also + meant) if all(c.read != label for c in replaced)]:
        yield f"Also searched: {', '.join(others)}"
    if reading.as_typed:
        yield f"To search it as typed: blogspider search {shlex.quote(reading.as_typed)}"


def _blog_lines(place: int, blog: BlogHit) -> Iterator[str]:
    yield f"{place:2}. {blog.title}  {blog.url}"
    last_post = f" Last post {blog.last_post[:10]}." if blog.last_post else ""
    yield f"    {_FITS[blog.fit]}: {blog.why.text}.{last_post}" + " Partly read so far." * blog.partly_read
    if blog.unreachable_since:
        yield f"    Unreachable since {blog.unreachable_since[:10]}, so its links may not work."
    if blog.explanation:
        yield f"    Score {blog.score:g} = {blog.explanation.formula}"
        yield from (f"      {part.name}: {part.value:g}" for part in blog.explanation.parts)
    for post in blog.posts:
        yield from _post_lines("    - ", post)


def _post_lines(bullet: str, post: PostHit) -> list[str]:
    day = f" ({post.published[:10]})" if post.published else ""
    indent = " " * len(bullet)
    return [f"{bullet}{post.title}{day}", *(indent + line for line in (post.url, post.preview) if line)]
