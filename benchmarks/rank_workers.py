"""A full rank of one synthetic collection on local cores, on two Dask workers, and with one of those killed.

It shows each run's time and largest process, and whether the answers are the same. The indices go into the
engine that your settings name, under a prefix of their own. It needs the extra `cluster`.
"""

import os
import signal
import sys
import threading

from benchmarks import loading
from benchmarks.dask_cluster import dask_on_loopback, ranking_digest
from benchmarks.measure import BLOGSPIDER, Cost, engine_cpu_seconds, measure, parser_for, peak_mb_of
from benchmarks.synthetic import Collection

POSTS_A_BLOG = 44_000 / 5660  # As in the TRank paper.
RUNS = ("local", "dask", "killed")


def rank(run: str, env: dict[str, str], kill_after: float) -> Cost:
    command = [*BLOGSPIDER, "rank", "--full"]
    if run == "local":
        return measure(command, env)
    with dask_on_loopback(workers=2) as cluster:
        killer = threading.Timer(kill_after, os.kill, (cluster.workers[0].pid, signal.SIGKILL))
        if run == "killed":
            killer.start()
        cost = measure(command, env | {"DASK_SCHEDULER_ADDRESS": cluster.address})
        if killer.is_alive():
            killer.cancel()
            sys.exit("The rank ended before the worker was killed.")
        for process in (*cluster.workers, cluster.scheduler):
            os.kill(process.pid, signal.SIGKILL)
            usage = os.wait4(process.pid, 0)[2]
            cost = cost._replace(
                cpu_seconds=cost.cpu_seconds + usage.ru_utime + usage.ru_stime,
                peak_mb=cost.peak_mb + peak_mb_of(usage),
                largest_mb=max(cost.largest_mb, peak_mb_of(usage)),
            )
        return cost


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--posts", type=int, default=44_000, help="default: %(default)s")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS, help="default: all")
    parser.add_argument("--keep", action="store_true", help="leave the indices, for the next run to reuse")
    args = parser.parse_args()
    digests, seconds = set(), 10.0
    with loading.loaded(Collection(round(args.posts / POSTS_A_BLOG), args.posts), args.keep) as (store, env):
        for run in args.runs:
            loading.forget_ranking(store)
            loading.settle(store)
            before = engine_cpu_seconds(store)
            cost = rank(run, env, kill_after=seconds / 2)
            seconds, engine_cpu = cost.seconds, engine_cpu_seconds(store) - before
            digests.add(digest := ranking_digest(store))
            print(f"{run:<8}{cost}; the engine used {engine_cpu:.1f} s CPU; answers {digest}", flush=True)
    if len(digests) > 1:
        sys.exit("The answers differ.")


if __name__ == "__main__":
    main()
