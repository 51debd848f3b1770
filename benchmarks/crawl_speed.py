"""Time `blogspider run SEEDS --depth 0 --delay 0` beside a baseline command, and print the ratio.

The engine is up beforehand, and each run starts with no indices and an empty repository. There is no pause
between requests, so use only seeds that you serve yourself, for example through http_proxy.
"""

import shlex
from statistics import median

from benchmarks.measure import BLOGSPIDER, Cost, engine_cpu_seconds, measure, parser_for
from benchmarks.scratch import scratch_collection


def crawl(seeds: str) -> Cost:
    with scratch_collection() as (store, env):
        before = engine_cpu_seconds(store)
        cost = measure(
            [*BLOGSPIDER, "run", seeds, "--depth", "0", "--delay", "0"], env | {"BLOGSPIDER_MODEL": "none"}
        )
        engine = engine_cpu_seconds(store) - before
        store.refresh("pages", "posts")
        pages, posts = store.count("pages"), store.count("posts")
    print(f"blogspider: {cost}, and {engine:.1f} s CPU in the engine", flush=True)
    print(
        f"            {pages:,} addresses ({pages / cost.seconds:.0f} a second), {posts:,} posts", flush=True
    )
    return cost


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("seeds", metavar="SEEDS")
    parser.add_argument("--baseline", metavar="COMMAND", help="another crawler's command line; it runs once")
    parser.add_argument(
        "--runs", type=int, default=3, help="runs of blogspider; the median counts (default 3)"
    )
    args = parser.parse_args()
    ours = median(crawl(args.seeds).seconds for _ in range(args.runs))
    if args.baseline:
        baseline = measure(shlex.split(args.baseline))
        print(f"baseline:   {baseline}")
        print(f"blogspider takes 1/{baseline.seconds / ours:.1f} of the baseline's time.")


if __name__ == "__main__":
    main()
