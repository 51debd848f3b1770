"""Time searches through the API and the command line, in this checkout and in an older one, turn by turn.

With --generate, each version first writes and ranks the same made-up collection under a prefix of its own.
Otherwise --prefixes names a collection that each has ranked. Both use the cluster of ELASTICSEARCH_URL.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import synthetic
from benchmarks.measure import parser_for
from benchmarks.query_speed import Latency, api, first_cells

POSTS_A_BLOG, WORDS_A_POST = 13, 60  # As feeds give them.
GENERATE = """
import sys
from benchmarks.loading import load
from benchmarks.synthetic import Collection
from blogspider.config import Config
from blogspider.engine import open_store
open_store(Config.from_env(), write=True)
load(Config.from_env(), Collection(*map(int, sys.argv[1:])))
"""


def python(env: Mapping[str, str], *arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], env=env, check=True, stdout=subprocess.DEVNULL)


def search_command(env: Mapping[str, str], query: str) -> None:
    python(env, "-m", "blogspider", "search", query)


def report(name: str, rivals: Sequence[Callable[[str], object]], queries: Sequence[str], warm: int) -> None:
    def milliseconds(ask: Callable[[str], object], query: str) -> float:
        start = time.perf_counter()
        ask(query)
        return 1000 * (time.perf_counter() - start)

    times = np.array([[milliseconds(ask, query) for ask in rivals] for query in queries])[warm:]
    old, new = (Latency(*np.percentile(column, [50, 95])) for column in times.T)
    print(f"{name}, old: {old}\n{name}, new: {new}")
    print(
        f"The new median is {new.median_ms / old.median_ms:.2f} times the old, and its 95th percentile",
        end=" ",
    )
    print(f"{new.p95_ms / new.median_ms:.2f} times itself.", flush=True)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("old", type=Path, help="the folder of the older checkout")
    parser.add_argument(
        "--prefixes", nargs=2, default=["benchmark-old", "benchmark-new"], metavar=("OLD", "NEW")
    )
    parser.add_argument(
        "--generate", type=int, metavar="BLOGS", help="the indices are left, for further runs"
    )
    parser.add_argument("--queries", metavar="FILE", help="one in each row (default: the made-up topics)")
    parser.add_argument("--rounds", type=int, default=5, help="timed passes, after as many to warm up")
    parser.add_argument("--commands", type=int, default=20, help="how many queries the command line gets")
    args = parser.parse_args()
    folders = (args.old.resolve(), Path(__file__).parents[1])
    envs = [
        os.environ | {"PYTHONPATH": str(folder), "PYTHONSAFEPATH": "1", "BLOGSPIDER_INDEX_PREFIX": prefix}
        for folder, prefix in zip(folders, args.prefixes, strict=True)
    ]
    for env in envs if args.generate else ():
        python(env, "-c", GENERATE, *map(str, (args.generate, args.generate * POSTS_A_BLOG, WORDS_A_POST)))
        start = time.perf_counter()
        python(env, "-m", "blogspider", "rank")
        print(
            f"{env['BLOGSPIDER_INDEX_PREFIX']} was ranked in {time.perf_counter() - start:.0f} s.", flush=True
        )
    queries = first_cells(args.queries) if args.queries else synthetic.queries()
    with ExitStack() as stack:
        servers = [stack.enter_context(api(env)) for env in envs]
        report("API", servers, queries * 2 * args.rounds, len(queries) * args.rounds)
    some = queries[:: max(1, len(queries) // args.commands)]
    report("Command line", [partial(search_command, env) for env in envs], some, 0)


if __name__ == "__main__":
    main()
