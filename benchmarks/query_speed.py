"""Time the API's default ranker beside a plain match-and-collapse query sent straight to the engine.

It uses the collection that your settings name. The engine's caches are cleared before every timed query,
except in the test with several clients.
"""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import urllib3

from benchmarks.measure import BLOGSPIDER, parser_for
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.tables import read_rows
from blogspider.text.analysis import terms

CLIENTS = 16
Ask = Callable[[str], Json]


class Latency(NamedTuple):
    median_ms: float
    p95_ms: float

    def __str__(self) -> str:
        return f"median {self.median_ms:.1f} ms, 95th percentile {self.p95_ms:.1f} ms"


def plain_query(query: str) -> Json:
    """Ten blogs by their best post, each with three highlighted posts."""
    fields = ["title_terms", "tag_terms", "body_terms"]
    posts = {"_source": ["url", "title", "published"], "highlight": {"fields": {"body_terms": {}}}}
    return {
        "query": {"multi_match": {"query": terms(query), "fields": fields, "operator": "and"}},
        "collapse": {"field": "blog", "inner_hits": {"name": "posts", "size": 3, **posts}},
        "_source": ["blog_url"],
    }


@contextmanager
def api(env: Mapping[str, str]) -> Iterator[Ask]:
    with subprocess.Popen([*BLOGSPIDER, "serve", "--port", "0"], env=env, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[2].decode().rstrip("/")
            pool = urllib3.PoolManager(maxsize=CLIENTS, retries=False)

            def ask(query: str) -> Json:
                reply = pool.request("GET", f"{url}/api/search", fields={"q": query})
                if reply.status != 200:
                    raise urllib3.exceptions.ResponseError(
                        f"{reply.status} for {query}: {reply.data[:200]!r}"
                    )
                return dict(reply.json())

            yield ask
        finally:
            server.terminate()


def compare(store: Store, ask: Ask, queries: Sequence[str], rounds: int) -> tuple[Latency, Latency]:
    """The API and the plain query take turns, after as many rounds of warming up."""
    bodies = {query: plain_query(query) for query in queries}
    rivals: list[Ask] = [ask, lambda query: store.search("posts", bodies[query])]
    rounds_of_queries = [*queries] * 2 * rounds
    times = np.array([[milliseconds(store, rival, query) for rival in rivals] for query in rounds_of_queries])
    ours, plain = (Latency(*np.percentile(column, [50, 95])) for column in times[len(times) // 2 :].T)
    return ours, plain


def first_askings(
    store: Store, ask: Ask, topics: Sequence[str], paraphrases: Sequence[str]
) -> tuple[Latency, Latency]:
    """They take turns. Each paraphrase is asked once, since the server remembers its vector."""
    ask("something in other words")  # It loads the encoder.
    pairs = zip(cycle(topics), paraphrases)
    times = np.array([[milliseconds(store, ask, query) for query in pair] for pair in pairs])
    known, encoded = (Latency(*np.percentile(column, [50, 95])) for column in times.T)
    return known, encoded


def milliseconds(store: Store, ask: Ask, query: str) -> float:
    indices = ",".join(store.name(index) for index in ("posts", "blogs", "topics", "terms"))
    store.request("POST", f"/{indices}/_cache/clear", request="true", query="true")
    start = time.perf_counter()
    ask(query)
    return 1000 * (time.perf_counter() - start)


def load(ask: Ask, queries: Sequence[str], seconds: float) -> tuple[float, int]:
    """Queries answered a second, and errors."""

    def client(number: int) -> tuple[int, int]:
        answered = errors = 0
        for query in islice(cycle(queries), number, None):
            if time.perf_counter() > start + seconds:
                break
            try:
                ask(query)
                answered += 1
            except urllib3.exceptions.HTTPError:
                errors += 1
        return answered, errors

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        answered, errors = map(sum, zip(*pool.map(client, range(CLIENTS)), strict=True))
    return answered / (time.perf_counter() - start), errors


def first_cells(path: str) -> list[str]:
    return sorted({row[0] for _, row in read_rows(path)})


def common_tags(store: Store) -> list[str]:
    reply = store.search("posts", {"size": 0, "aggs": {"tags": {"terms": {"field": "tags", "size": 50}}}})
    return [bucket["key"] for bucket in reply["aggregations"]["tags"]["buckets"] if terms(bucket["key"])]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "--queries", metavar="FILE", help="a query in each row's first cell (default: top tags)"
    )
    parser.add_argument("--paraphrases", metavar="FILE", help="also time these, which need the encoder")
    parser.add_argument("--rounds", type=int, default=10, help="timed passes over the queries (default 10)")
    parser.add_argument("--seconds", type=float, default=15, help="length of the load test (default 15)")
    args = parser.parse_args()
    store = open_store(Config.from_env(), write=False)
    queries = first_cells(args.queries) if args.queries else common_tags(store)
    with api(os.environ) as ask:
        answered = sum(bool(ask(query)["blogs"]) for query in queries)
        print(f"{store.count('posts'):,} posts; {len(queries)} queries, {answered} with results", flush=True)
        ours, plain = compare(store, ask, queries, args.rounds)
        print(f"API:         {ours}\nplain query: {plain}")
        print(f"At the 95th percentile, the API takes {ours.p95_ms / plain.p95_ms:.2f} times as long.")
        if args.paraphrases:
            known, encoded = first_askings(store, ask, queries, first_cells(args.paraphrases))
            print(f"Asked once, topics: {known}\nAsked once, paraphrases: {encoded}")
            print(
                f"At the median, a paraphrase takes {encoded.median_ms / known.median_ms:.2f} times as long."
            )
        rate, errors = load(ask, queries, args.seconds)
        print(f"{CLIENTS} clients: {rate:.0f} queries a second, {errors} errors")


if __name__ == "__main__":
    main()
