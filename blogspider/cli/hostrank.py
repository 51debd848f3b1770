"""`blogspider hostrank`: host rank and link spam for any edge list, with no engine."""

import argparse
import sys
from pathlib import Path

import msgspec
import numpy as np

from blogspider.config import Config
from blogspider.model.visibility import BLOCKED_AS_SPAM, DEMOTED_SCORE, SUSPECT_SCORE
from blogspider.terminal import counted, printable
from rank_jobs.link_farms import site_lists
from rank_jobs.link_farms.closed_groups import Ranking, rank_hosts
from rank_jobs.link_farms.detection import find_farms
from rank_jobs.link_farms.distrust import distrust
from rank_jobs.link_farms.edge_list import read_hostmap
from rank_jobs.link_farms.parameters import VOUCHING
from rank_jobs.link_farms.suspicion import suspicion, suspicion_signal
from rank_jobs.signals import Signal, strongest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("edges", metavar="EDGES.tsv", type=Path, help="source host, target host and count")
    parser.add_argument(
        "--whitelist", metavar="FILE", type=Path, help="hosts to trust besides the shipped ones, one a line"
    )
    parser.add_argument(
        "--blocklist", metavar="FILE", type=Path, help="hosts that are known spam, one a line"
    )


def run(args: argparse.Namespace, config: Config) -> None:
    whitelist, blocklist = (
        site_lists.read_sites(path) if path else set() for path in (args.whitelist, args.blocklist)
    )
    hostmap = read_hostmap(args.edges)
    blocked = site_lists.listed_among(hostmap.hosts, blocklist)
    trusted = site_lists.listed_among(hostmap.hosts, site_lists.shipped_whitelist() | whitelist) & ~blocked
    ranking = rank_hosts(hostmap, trusted)
    farms = find_farms(hostmap, ranking, suspect=blocked)
    suspected = suspicion(hostmap, ranking)
    signals = distrust(hostmap, suspected, spam=blocked, trusted=trusted)
    farm_names = {}
    for farm in farms:
        for host in farm.members.tolist():
            signals[host] = strongest(farm.signal, signals.get(host, farm.signal))
            farm_names[host] = printable(hostmap.hosts[farm.members[0]])
    signals |= dict.fromkeys(np.flatnonzero(blocked).tolist(), Signal("blocked", 1.0, [BLOCKED_AS_SPAM]))

    order = np.argsort(-ranking.rank, kind="stable")
    columns = (np.arange(len(order)), ranking.rank.round(4), suspected, ranking.spam_mass.round(3), trusted)
    for host, rank, doubt, mass, is_trusted in zip(
        *(column[order].tolist() for column in columns), strict=True
    ):
        signal = suspicion_signal(doubt)
        signal = strongest(signals[host], signal) if host in signals else signal
        row = {
            "host": printable(hostmap.hosts[host]),
            "host_rank": rank,
            "spam_score": round(signal.strength, 3 if signal.strength >= DEMOTED_SCORE else 6),
            "is_spam": signal.strength >= DEMOTED_SCORE,
            "spam_mass": mass if ranking.reach else None,
            "trusted": is_trusted,
            "farm": farm_names.get(host),
            "reason": " ".join(why.text for why in signal.grounds)
            if signal.strength >= SUSPECT_SCORE
            else None,
        }
        sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")
    sys.stdout.flush()
    accused = {
        host for host, signal in signals.items() if signal.strength >= DEMOTED_SCORE and not blocked[host]
    }
    partners = len(accused - farm_names.keys())
    learned = (
        f" {blocked.sum():,} on the blocklist, and {partners:,} more that work with those."
        if args.blocklist
        else ""
    )
    print(
        f"{counted(len(hostmap.hosts), 'host')}, {trusted.sum():,} of them whitelisted. "
        f"{counted(len(farms), 'link farm')} of {counted(len(farm_names), 'host')}."
        f"{learned}{_caveat(ranking)}",
        file=sys.stderr,
    )


def _caveat(ranking: Ranking) -> str:
    if ranking.stand_ins:
        return (
            f" The whitelist reaches too few hosts, so the {VOUCHING.stand_ins} most linked were trusted too."
        )
    if not ranking.tells_trust:
        return " The whitelist reaches too few hosts to tell a farm from friends. Add some with --whitelist."
    return ""
