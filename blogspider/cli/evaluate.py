"""`blogspider evaluate`."""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index.lookup import find_blog
from blogspider.index.store import Store
from blogspider.terminal import printable
from search_ui.evaluation.judgments import Judgment, read_judgments
from search_ui.evaluation.measures import Measures, measure
from search_ui.search import MAX_SIZE, RANKERS, Ranker, Search, Searcher

Grades = dict[str, dict[str, int]]  # By query, then by blog key.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "judgments", metavar="JUDGMENTS.tsv", help="rows of query, blog address, grade 0 to 2"
    )
    parser.add_argument(
        "--size", type=int, default=50, metavar="N", help=f"results a query, up to {MAX_SIZE} (default: 50)"
    )
    parser.add_argument("--each", action="store_true", help="show every query as well")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace, config: Config) -> None:
    judgments = read_judgments(args.judgments)
    store = open_store(config, write=False)
    grades = _grades(store, judgments, args.judgments)
    searcher = Searcher(store, config.encoding)
    results = {
        ranker: {query: _measure(searcher, query, ranker, args.size, grades[query]) for query in grades}
        for ranker in RANKERS
    }
    if args.json:
        figures = {
            ranker: _mean(each.values())._asdict() | {"queries": {q: m._asdict() for q, m in each.items()}}
            for ranker, each in results.items()
        }
        print(json.dumps(figures))
        return
    print(f"{'ranker':10}{'nDCG@10':>9}{'precision':>11}{'coverage':>10}{'top-ten fitness':>17}")
    for query in grades if args.each else ():
        for ranker in RANKERS:
            print(_row(ranker, results[ranker][query], printable(query)))
    for ranker in RANKERS:
        print(_row(ranker, _mean(results[ranker].values()), f"mean of {len(grades)}"))


def _grades(store: Store, judgments: Sequence[Judgment], path: str) -> Grades:
    keys = {address: _key(store, address) for address in dict.fromkeys(each.address for each in judgments)}
    if not any(keys.values()):
        raise BadInput(f"None of the blogs in {path} has been crawled.")
    for address in (address for address, key in keys.items() if key is None):
        _warn(f"{address} has not been crawled, so every ranker misses it.")
    grades: Grades = defaultdict(dict)
    for line, query, address, grade in judgments:
        if grades[query].setdefault(keys[address] or address, grade) != grade:
            raise BadInput(f"{path}, line {line}: this blog already has another grade for {query}.")
    for query in [query for query in grades if not any(grades[query].values())]:
        _warn(f"{query} is left out, since no blog is graded 1 or 2 for it.")
        del grades[query]
    return grades


def _key(store: Store, address: str) -> str | None:
    blog = find_blog(store, address)
    return str(blog["key"]) if blog else None


def _measure(searcher: Searcher, query: str, ranker: Ranker, size: int, grades: dict[str, int]) -> Measures:
    return measure([blog.key for blog in searcher.cards(Search(query, ranker, size=size))], grades)


def _mean(measures: Iterable[Measures]) -> Measures:
    return Measures(*map(fmean, zip(*measures, strict=True)))


def _row(ranker: str, m: Measures, note: str) -> str:
    return f"{ranker:10}{m.ndcg10:9.3f}{m.precision:11.3f}{m.coverage:10.3f}{m.fitness:17.3f}   {note}"


def _warn(message: str) -> None:
    print(printable(message), file=sys.stderr)
