"""Whether any parser of lists, queries, dates, feeds or pages is slower than linear.

Each place in each kind of input is filled with a run of one character or token, and then with one ten
times as long. Prints the cases whose CPU time grows by over three times that, and fails if there is one.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.measure import parser_for
from blogspider.errors import BadInput
from blogspider.extract import assemble, read_page, reading_digest
from blogspider.extract.dates import Calendar
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key
from blogspider.seeds import seeds_in_text
from rank_jobs.link_farms.edge_list import read_hostmap
from rank_jobs.link_farms.site_lists import read_sites
from search_ui.evaluation.judgments import read_judgments
from search_ui.evaluation.trec import read_qrels, read_topics
from search_ui.search import Search
from search_ui.search.syntax import parse

HOME, NOW = "https://a.example/", "2026-03-10T06:00:00+00:00"
NOISE_SECONDS = 0.03
RUNS = (*" \n\t1a가.,;:-/\\\"'<>&#@%([{=", "\u0301\u0316", "a.", "a ", "1,", "a.bc,", "url,", "&a", "<a ")
TAGS = ("<b>", "<br>", "<p>a", "<sup>1</sup>", '<img alt="a b">', '<div class="post-content">a b</div>')


def read_answer(text: str) -> None:
    page = read_page(Fetched(HOME + "2024/05/06/a", 200, {}, text.encode(), NOW))
    reading_digest(page)
    assemble(HOME, [page])


def from_file(read: Callable[[Path], object], text: str) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        print(text, file=file, flush=True)
        read(Path(file.name))


def in_item(markup: str) -> str:
    return f"<rss><channel><item><title>a</title>{markup}<link>{HOME}a</link></item></channel></rss>"


LISTS = ("~a.example", "a.example ~", "http://~", "~\n~", "name,~\na,a.example\n", '<outline xmlUrl="~"')
LISTS += ("<opml><outline ~", "- blog: http://a.example/\n  name: ~", "- name: a\n~")
ANSWERS = (
    *(in_item(f"<{x}>~</{x}>") for x in ("link", "pubDate", "author", "category", "description", "guid")),
    in_item("<description><![CDATA[<p>~</p>]]></description>"),
    "<rss><channel><title>~</title><ttl>~</ttl>",
    "<urlset><url><loc>~",
    f"{HOME}\n~",
    '{"version": "jsonfeed.org", "items": [{"url": "/a", "title": "~", "content_text": "~"}]}',
    '<html><title>~</title><meta http-equiv="refresh" content="1~"><meta name="robots" content="~">',
    "<html><article><h1>a</h1>~",
    '<html><p class="byline">~</p><pre>~',
    '<html><div class="~" style="~"><a href="~">a</a><img src="~" alt="~">',
)
PARSERS: dict[str, tuple[Callable[[str], object], tuple[str, ...], tuple[str, ...]]] = {
    "seeds": (partial(seeds_in_text, name="list"), LISTS, RUNS),
    "judgments": (partial(from_file, read_judgments), ("~", "~\ta.example\t1", "a\t~ a\t1"), RUNS),
    "topics": (partial(from_file, read_topics), ("~", "1 ~", "<top>~", "<top><num>~", "<top><title>~"), RUNS),
    "qrels": (partial(from_file, read_qrels), ("~", "1 0 a.example ~"), RUNS),
    "edges": (partial(from_file, read_hostmap), ("~\tb", "a.example\t~", "a.example\tb.example\t~x"), RUNS),
    "whitelist": (partial(from_file, read_sites), ("~",), RUNS),
    "query": (lambda text: parse(Search(text)), ("~", "since:~"), RUNS),
    "date": (Calendar(NOW).value, ("~", "2024-05-06~"), RUNS),
    "address": (url_key, ("http://~", HOME + "~", HOME + "?~"), RUNS),
    "answer": (read_answer, ANSWERS, RUNS + TAGS),
}


def seconds(parser: Callable[[str], object], template: str, run: str, length: int) -> float:
    text, start = template.replace("~", run * (length // len(run))), time.process_time()
    with suppress(BadInput):
        parser(text)
    return time.process_time() - start


def main() -> None:
    options = parser_for(__doc__)
    options.add_argument("parsers", nargs="*", metavar="PARSER", help=f"any of {', '.join(PARSERS)}")
    options.add_argument("--length", type=int, default=20_000, help="of the longer run")
    args = options.parse_args()
    cases = slow = 0
    for name in args.parsers or PARSERS:
        parser, templates, runs = PARSERS[name]
        for template in templates:
            for run in runs:
                short, long = (seconds(parser, template, run, n) for n in (args.length // 10, args.length))
                cases += 1
                if long > max(30 * short, NOISE_SECONDS):
                    slow += 1
                    print(f"{name}: {run!r} in {template!r}: {short:.3f} s, then {long:.3f} s", flush=True)
    print(f"{slow} of {cases:,} cases are slower than linear.")
    sys.exit(bool(slow))


if __name__ == "__main__":
    main()
