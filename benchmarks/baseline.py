"""Timing blogspider beside another program."""

import argparse
import shlex
from collections.abc import Callable
from statistics import median

from benchmarks.measure import measure


def add_baseline_arguments(parser: argparse.ArgumentParser, peer: str) -> None:
    parser.add_argument("--baseline", metavar="COMMAND", help=f"another {peer}'s command line; it runs once")
    parser.add_argument(
        "--runs", type=int, default=3, help="runs of blogspider; the median counts (default 3)"
    )


def times_as_fast(args: argparse.Namespace, seconds_of_a_run: Callable[[], float]) -> float | None:
    """None if no baseline was named."""
    ours = median(seconds_of_a_run() for _ in range(args.runs))
    if not args.baseline:
        return None
    baseline = measure(shlex.split(args.baseline))
    print(f"baseline:   {baseline}")
    return baseline.seconds / ours
