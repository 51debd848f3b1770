"""Time `blogspider run SEEDS --depth 0 --delay 0` beside a baseline command, and print the ratio.

The engine is up beforehand, and each run starts with no indices and an empty repository. There is no pause
between requests, so use only seeds that you serve yourself, for example through http_proxy.
"""

from benchmarks.baseline import add_baseline_arguments, times_as_fast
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
    add_baseline_arguments(parser, "crawler")
    args = parser.parse_args()
    if ratio := times_as_fast(args, lambda: crawl(args.seeds).seconds):
        print(f"blogspider takes 1/{ratio:.1f} of the baseline's time.")


if __name__ == "__main__":
    main()
