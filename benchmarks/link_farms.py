"""Plant link farms in an honest host graph, and count the farm hosts caught and the honest ones accused.

The whitelist is the 20 most linked hosts of the honest graph.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np

from rank_jobs.link_farms.closed_groups import rank_hosts
from rank_jobs.link_farms.detection import find_farms
from rank_jobs.link_farms.edge_list import read_hostmap
from rank_jobs.link_farms.hostmap import HostMapBuilder

Pairs = list[tuple[int, int]]
SIZES = (5, 10, 20, 50, 100)
WHITELISTED = 20


def mesh(size: int, rng: random.Random) -> Pairs:
    others = [[b for b in range(size) if b != a] for a in range(size)]
    return [(a, b) for a in range(size) for b in rng.sample(others[a], rng.randint(1, 4))]


SHAPES: dict[str, Callable[[int, random.Random], Pairs]] = {
    "clique": lambda size, _: list(permutations(range(size), 2)),
    "ring": lambda size, _: [(a, (a + 1) % size) for a in range(size)],
    "star": lambda size, _: [pair for a in range(1, size) for pair in ((a, 0), (0, a))],
    "mesh": mesh,
}


@dataclass(frozen=True)
class Scenario:
    name: str
    links_in: tuple[int, int] = (1, 3)  # From honest hosts, for each farm.
    links_out: tuple[int, int] = (0, 2)  # For each farm host.
    out_among: int | None = WHITELISTED  # They go to so many of the most linked hosts, or to any.
    in_among: int | None = None
    honest_count: int = 1  # Honest links are repeated up to so many times.
    whitelisted: int = WHITELISTED


SCENARIOS = (
    Scenario("1 to 3 links in, out to the whitelist"),
    Scenario("honest links repeated up to 500 times", honest_count=500),
    Scenario("3 to 5 links in", links_in=(3, 5)),
    Scenario("links in from the 100 most linked", in_among=100),
    Scenario("links out to the 200 most linked", out_among=200),
    Scenario("links out to any host", out_among=None),
    Scenario("no whitelist", whitelisted=0),
)


def trial(
    honest: list[tuple[str, str]], scenario: Scenario, sizes: tuple[int, ...], rng: random.Random
) -> tuple[dict[tuple[str, int], float], float]:
    """One farm of each shape and size: the share of each that is caught, and of honest hosts accused."""
    linked = Counter(target for _, target in honest)
    hosts = sorted({host for pair in honest for host in pair}, key=lambda host: (-linked[host], host))
    builder = HostMapBuilder()
    for source, target in honest:
        builder.add(source, target, rng.randint(1, scenario.honest_count))
    farms = {(shape, n): [f"{shape}-{n}-{i}.example" for i in range(n)] for shape in SHAPES for n in sizes}
    for (shape, size), members in farms.items():
        counts = rng.choice([(1, 3), (50, 1000)])
        for a, b in SHAPES[shape](size, rng):
            builder.add(members[a], members[b], rng.randint(*counts))
        for source in rng.sample(hosts[: scenario.in_among], rng.randint(*scenario.links_in)):
            builder.add(source, rng.choice([members[0], rng.choice(members)]))
        for member in members:
            for target in rng.sample(hosts[: scenario.out_among], rng.randint(*scenario.links_out)):
                builder.add(member, target)
    hostmap = builder.build()
    ranking = rank_hosts(hostmap, np.isin(hostmap.hosts, hosts[: scenario.whitelisted]))
    accused = {hostmap.hosts[m] for farm in find_farms(hostmap, ranking) for m in farm.members}
    caught = {farm: len(accused.intersection(members)) / len(members) for farm, members in farms.items()}
    return caught, len(accused.intersection(hosts)) / len(hosts)


def measure(path: Path, seeds: int) -> None:
    hostmap = read_hostmap(path)
    honest = [(hostmap.hosts[a], hostmap.hosts[b]) for a, b in zip(*hostmap.links.nonzero(), strict=True)]
    columns = ["caught", "worst run", "accused", "worst run", *SHAPES, f"of {SIZES[0]} hosts"]
    print("| Scenario | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for scenario in SCENARIOS:
        runs = [trial(honest, scenario, SIZES, random.Random(seed)) for seed in range(seeds)]
        caught = [np.average(list(run.values()), weights=[size for _, size in run]) for run, _ in runs]
        accused = [share for _, share in runs]
        by_kind: dict[object, list[float]] = defaultdict(list)
        for run, _ in runs:
            for (shape, size), share in run.items():
                by_kind[shape] += [share] * size
                by_kind[size].append(share)
        figures = [np.mean(caught), min(caught), np.mean(accused), max(accused)]
        figures += [np.mean(by_kind[kind]) for kind in (*SHAPES, SIZES[0])]
        print(f"| {scenario.name} | " + " | ".join(f"{figure:.1%}" for figure in figures) + " |")


def write_large(path: Path, hosts: int = 1_000_000, edges: int = 20_000_000) -> None:
    """Any host links, and low-numbered hosts are linked most."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for _ in range(edges // hosts):
            targets = (hosts * rng.random(hosts) ** 3).astype(int)
            columns = rng.integers(hosts, size=hosts), targets, rng.geometric(0.3, hosts)
            rows = zip(*(column.tolist() for column in columns), strict=True)
            file.writelines(f"host{a}.example\thost{b}.example\t{count}\n" for a, b, count in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("edges", type=Path, help="the honest graph, as `blogspider hostrank` reads it")
    parser.add_argument("--seeds", type=int, default=20)
    args = parser.parse_args()
    measure(args.edges, args.seeds)
