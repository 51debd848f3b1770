"""`blogspider evaluate`."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index.lookup import find_blog
from blogspider.index.store import Store
from blogspider.terminal import printable, say
from search_ui.evaluation import trec
from search_ui.evaluation.judgments import Judgment, read_judgments
from search_ui.evaluation.measures import Comparison, Measures, compare, mean, measure
from search_ui.search import MAX_DEPTH, RANKERS, Search, Searcher

COMPARED = {"ndcg10": "nDCG@10", "map": "MAP"}
NAMED_IN_A_WARNING = 5

# A topic is named by its TREC number, or else by its query.
Judged = dict[str, dict[str, Judgment]]  # By topic, then by blog key.
Ranking = dict[str, str]  # Each blog's address by its key, the best first.
Figures = Mapping[str, Measures]  # One ranker's, by topic.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "judgments",
        nargs="?",
        metavar="JUDGMENTS",
        help="rows of query, blog address, grade 0 to 2; with --topics, TREC qrels",
    )
    add("--topics", metavar="FILE", help="TREC topics, or rows of a number and a query")
    add("--runs", type=Path, metavar="DIR", help=f"write each ranker's TREC run there, {MAX_DEPTH:,} deep")
    add("--fits", action="store_true", help="leave out the blogs that only mention a topic")
    add("--size", type=int, default=50, metavar="N", help="results that precision and coverage count (50)")
    add("--each", action="store_true", help="show every query as well")
    add("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace, config: Config) -> None:
    topics, judgments = _read_input(args)
    store = open_store(config, write=False)
    judged = _by_blog(store, judgments, args.judgments) if judgments else {}
    searcher = Searcher(store, config.encoding)
    figures: dict[str, Figures] = {}
    for ranker in RANKERS:
        rankings = {
            topic: _ranking(searcher, topic, Search(query, ranker, mentions=not args.fits))
            for topic, query in topics.items()
            if args.runs or topic in judged
        }
        if args.runs:
            _write(args.runs / f"{ranker}.run", _run_lines(rankings, judged, ranker, args))
        figures[ranker] = {
            topic: measure(list(rankings[topic]), {key: x.grade for key, x in blogs.items()}, args.size)
            for topic, blogs in judged.items()
        }
    if args.runs and not args.topics:
        _write(args.runs / "judgments.qrels", _qrels_lines(topics, judged))
    if judged and args.json:
        print(json.dumps({ranker: _as_json(ranker, figures) for ranker in figures}))
    elif judged:
        _show(figures, topics if args.each else {})


def _read_input(args: argparse.Namespace) -> tuple[dict[str, str], list[Judgment]]:
    """Each topic's query, and the judgments of those topics."""
    if not (args.judgments or (args.topics and args.runs)):
        raise BadInput("Name a file of judgments. To write runs with none, give --topics and --runs.")
    if not 1 <= args.size <= MAX_DEPTH:
        raise BadInput(f"--size must be from 1 to {MAX_DEPTH:,}.")
    if args.topics:
        judgments = trec.read_qrels(args.judgments) if args.judgments else []
        topics = trec.numbered_as_in(judgments, trec.read_topics(args.topics))
        if judgments and not any(each.query in topics for each in judgments):
            raise BadInput(f"{args.judgments} judges none of the topics in {args.topics}.")
        why = f"is left out, since {args.topics} has no such topic."
    else:
        judgments = read_judgments(args.judgments)
        topics = {each.query: each.query for each in judgments if each.grade}
        why = "is left out, since no blog is graded 1 or 2 for it."
    _warn([each.query for each in judgments if each.query not in topics], why)
    return topics, [each for each in judgments if each.query in topics]


def _by_blog(store: Store, judgments: Sequence[Judgment], path: str) -> Judged:
    keys = {address: _key(store, address) for address in dict.fromkeys(each.address for each in judgments)}
    if not any(keys.values()):
        raise BadInput(f"None of the blogs in {path} has been crawled.")
    _warn(
        [address for address, key in keys.items() if not key],
        "has not been crawled, so every ranker misses it.",
    )
    judged: Judged = defaultdict(dict)
    for each in judgments:
        if judged[each.query].setdefault(keys[each.address] or each.address, each).grade != each.grade:
            raise BadInput(f"{path}, line {each.line}: this blog already has another grade for {each.query}.")
    return dict(judged)


def _key(store: Store, address: str) -> str | None:
    blog = find_blog(store, address)
    return str(blog["key"]) if blog else None


def _ranking(searcher: Searcher, topic: str, search: Search) -> Ranking:
    try:
        return {blog.key: blog.url for blog in searcher.cards(search, whole=True)}
    except BadInput as error:
        raise BadInput(f"Topic {topic[:80]}: {error}") from None


def _run_lines(
    rankings: Mapping[str, Ranking], judged: Judged, ranker: str, args: argparse.Namespace
) -> Iterable[str]:
    """A judged blog is spelt as it was judged, since other tools compare addresses letter by letter."""
    tag = f"blogspider-{ranker}" + "-fits" * args.fits
    for number, (topic, ranking) in enumerate(rankings.items(), 1):
        known = judged.get(topic, {})
        addresses = [known[key].address if key in known else url for key, url in ranking.items()]
        yield from trec.run_lines(topic if args.topics else str(number), addresses, tag)


def _qrels_lines(topics: Iterable[str], judged: Judged) -> Iterable[str]:
    for number, topic in enumerate(topics, 1):
        yield from (f"{number} 0 {each.address} {each.grade}\n" for each in judged[topic].values())


def _write(path: Path, lines: Iterable[str]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    say(f"Wrote {path}")


def _compare(first: Figures, second: Figures) -> dict[str, Comparison]:
    return {
        name: compare(*([getattr(each, name) for each in side.values()] for side in (first, second)))
        for name in COMPARED
    }


def _as_json(ranker: str, figures: Mapping[str, Figures]) -> dict[str, object]:
    own = figures[ranker]
    against = {
        other: {name: found._asdict() for name, found in _compare(own, theirs).items()}
        for other, theirs in figures.items()
        if other != ranker
    }
    queries = {topic: each._asdict() for topic, each in own.items()}
    return mean(own.values())._asdict() | {"queries": queries, "against": against}


def _show(figures: Mapping[str, Figures], each_of: Mapping[str, str]) -> None:
    print(f"{'ranker':10}{'nDCG@10':>9}{'precision':>11}{'coverage':>10}{'top-ten fitness':>17}{'MAP':>7}")
    for topic, query in each_of.items():
        for ranker, own in figures.items():
            if topic in own:
                print(_row(ranker, own[topic], query if topic == query else f"{topic}: {query}"))
    for ranker, own in figures.items():
        print(_row(ranker, mean(own.values()), f"mean of {len(own)}"))
    print(f"\n{'paired t-test':19}" + "".join(f"{label:>10}{'p':>8}" for label in COMPARED.values()))
    for one, other in combinations(figures, 2):
        found = _compare(figures[one], figures[other]).values()
        cells = (f"{each.difference:+10.3f}{_p_value(each.p):>8}" for each in found)
        print(f"{one + ' - ' + other:19}" + "".join(cells))


def _p_value(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _row(ranker: str, m: Measures, note: str) -> str:
    cells = f"{m.ndcg10:9.3f}{m.precision:11.3f}{m.coverage:10.3f}{m.fitness:17.3f}{m.map:7.3f}"
    return f"{ranker:10}{cells}   {printable(note)}"


def _warn(names: Iterable[str], why: str) -> None:
    distinct = list(dict.fromkeys(names))
    for name in distinct[:NAMED_IN_A_WARNING]:
        say(f"{printable(name)} {why}")
    if more := distinct[NAMED_IN_A_WARNING:]:
        say(f"The same goes for {len(more):,} more.")
