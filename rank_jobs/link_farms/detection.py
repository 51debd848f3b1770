"""Which hosts are accused of being a link farm. The rank job and `blogspider hostrank` both ask here."""

from dataclasses import dataclass
from math import exp2

import numpy as np

from rank_jobs.link_farms.closed_groups import Group, Ranking
from rank_jobs.link_farms.hostmap import Floats, HostMap, Ints, Mask
from rank_jobs.link_farms.parameters import FARMS, VOUCHING
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal


@dataclass(frozen=True)
class Farm:
    members: Ints  # By falling rank.
    signal: Signal


def find_farms(hostmap: HostMap, ranking: Ranking, suspect: Mask | None = None) -> list[Farm]:
    """`suspect` hosts show other signs of spam."""
    suspect = np.zeros(len(hostmap.hosts), bool) if suspect is None else suspect
    farms = []
    for group in ranking.groups:
        if len(members := _accused(group, hostmap, suspect)):
            unsure = ranking.stand_ins or _has_own_interests(members, hostmap, ranking.spam_mass)
            signal = _signal(group, len(members))
            farms.append(Farm(members, signal.at_most(FARMS.unsure) if unsure else signal))
    return farms


def _accused(group: Group, hostmap: HostMap, suspect: Mask) -> Ints:
    """Nobody can help being linked to, and strangers link to the same library, so a farm exchanges links."""
    inner = hostmap.links[group.members][:, group.members]
    gives, gets = inner.sum(axis=1) > 0, inner.sum(axis=0) > 0
    exchanging = group.members[gives & gets]
    if group.shunned and len(exchanging) >= min(FARMS.smallest, gives.sum() / 2):
        accused: Ints = group.members[gives]
        return accused
    # Where links cannot tell a farm from friends, a farm is spam blogs that exchange links.
    suspects: Ints = exchanging[suspect[exchanging]]
    return (
        suspects if len(suspects) >= FARMS.smallest and 2 * len(suspects) > len(exchanging) else suspects[:0]
    )


def _has_own_interests(members: Ints, hostmap: HostMap, spam_mass: Floats) -> bool:
    """Most members link to some obscure site that no other member does. A farm gains nothing by that."""
    sources, targets = hostmap.links[members].nonzero()
    _, which, linkers = np.unique(targets, return_inverse=True, return_counts=True)
    own = (linkers[which] == 1) & (spam_mass[targets] > 1 - VOUCHING.unvouched) & ~np.isin(targets, members)
    return 2 * len(np.unique(sources[own])) > len(members)


def _signal(group: Group, accused: int) -> Signal:
    hosts, links = len(group.members), group.inner_links + group.links_in
    grounds = [ground("link_farm", hosts=hosts, inner=group.inner_links, links=links)]
    if accused < hosts:
        grounds.append(ground("suspects", count=accused))
    return Signal("link_farm", 1 - exp2(-hosts / FARMS.smallest), grounds)
