"""`blogspider hostrank`: host rank and link farms for any edge list, with no engine."""

import argparse
import sys
from pathlib import Path

import msgspec
import numpy as np

from blogspider.config import Config
from blogspider.terminal import counted, printable
from rank_jobs.link_farms import whitelist
from rank_jobs.link_farms.closed_groups import Ranking, rank_hosts
from rank_jobs.link_farms.detection import find_farms
from rank_jobs.link_farms.edge_list import read_hostmap
from rank_jobs.link_farms.parameters import TRUST


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("edges", metavar="EDGES.tsv", type=Path, help="source host, target host and count")
    parser.add_argument(
        "--whitelist", metavar="FILE", type=Path, help="hosts to trust besides the shipped ones, one a line"
    )


def run(args: argparse.Namespace, config: Config) -> None:
    own = whitelist.read_whitelist(args.whitelist) if args.whitelist else set()
    hostmap = read_hostmap(args.edges)
    trusted = whitelist.trusted_among(hostmap.hosts, whitelist.shipped() | own)
    ranking = rank_hosts(hostmap, trusted)
    found = find_farms(hostmap, ranking)
    farms = {int(member): farm for farm in found for member in farm.members}
    for number in np.argsort(-ranking.rank, kind="stable").tolist():
        farm = farms.get(number)
        row = {
            "host": printable(hostmap.hosts[number]),
            "host_rank": round(float(ranking.rank[number]), 4),
            "spam_score": round(farm.signal.strength, 3) if farm else 0.0,
            "is_spam": farm is not None,
            "spam_mass": round(float(ranking.spam_mass[number]), 3) if ranking.reach else None,
            "trusted": bool(trusted[number]),
            "farm": printable(hostmap.hosts[farm.members[0]]) if farm else None,
            "reason": " ".join(ground.text for ground in farm.signal.grounds) if farm else None,
        }
        sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")
    sys.stdout.flush()
    print(
        f"{counted(len(hostmap.hosts), 'host')}, {trusted.sum():,} of them whitelisted. "
        f"{counted(len(found), 'link farm')} of {counted(len(farms), 'host')}.{_caveat(ranking)}",
        file=sys.stderr,
    )


def _caveat(ranking: Ranking) -> str:
    if ranking.stand_ins:
        return f" The whitelist reaches too few hosts, so the {TRUST.stand_ins} most linked were trusted too."
    if ranking.reach < TRUST.least_reach:
        return " The whitelist reaches too few hosts to tell a farm from friends. Add some with --whitelist."
    return ""
