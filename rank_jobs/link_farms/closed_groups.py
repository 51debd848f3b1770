"""Closed groups: hosts whose rank comes from each other and not from anyone trusted.

A few links in from honest blogs and a few out to trusted ones join a farm to the rest of the web. So the
well-trusted hosts are taken away, more of them at each step, and the groups that fall off are measured.
How often a link is repeated plays no part in that, since honest blogrolls repeat on every page.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rank_jobs.link_farms.groups import Edges, HostFacts, group_labels
from rank_jobs.link_farms.hostmap import Floats, HostMap, Ints, Mask, host_rank, shares, trust_ratio
from rank_jobs.link_farms.parameters import FARMS, VOUCHING


@dataclass(frozen=True)
class Group:
    members: Ints  # By falling rank.
    inner_links: int  # Each of these counts linked pairs of hosts.
    links_in: int
    shunned: bool  # Trust reaches enough other hosts that links alone tell it from a circle of friends.


@dataclass(frozen=True)
class Ranking:
    rank: Floats
    trust_ratio: Floats  # Infinite for a trusted host.
    groups: list[Group]
    stand_ins: bool  # The whitelist reached too little, so the most linked hosts were trusted as well.
    reach: int  # How many hosts that link out can be reached from trusted ones.

    @property
    def spam_mass(self) -> Floats:
        return np.clip(1 - self.trust_ratio, 0, 1)

    @property
    def tells_trust(self) -> bool:
        return self.reach >= VOUCHING.least_reach


def rank_hosts(hostmap: HostMap, trusted: Mask) -> Ranking:
    weights = shares(hostmap.links)
    rank = host_rank(weights)
    linking = hostmap.hosts_out > 0
    ratio = trust_ratio(weights, rank, trusted)
    stand_ins = False
    if np.count_nonzero(ratio[linking]) < VOUCHING.least_reach and linking.sum() >= VOUCHING.stand_in_reach:
        # Whitelisted sites are seldom crawled, and a host whose links are unknown vouches for nobody.
        widened = trusted.copy()
        widened[np.argsort(-hostmap.hosts_in * linking, kind="stable")[: VOUCHING.stand_ins]] = True
        widened_ratio = trust_ratio(weights, rank, widened)
        if stand_ins := bool(np.count_nonzero(widened_ratio[linking]) >= VOUCHING.stand_in_reach):
            trusted, ratio = widened, widened_ratio
    del weights
    ratio[trusted] = np.inf
    reached = (ratio > 0) & linking
    groups = _disjoint(list(_closed_groups(Edges.of(hostmap.links), rank, ratio, reached)), len(rank))
    return Ranking(rank, ratio, groups, stand_ins, int(reached.sum()))


def is_closed(size: Ints, inner: Ints, links_in: Ints, strays: Ints) -> Mask:
    """Few links come in, and the group has little interest in other unknown hosts, as real blogs have."""
    connected = (size >= FARMS.smallest) & (inner >= size - 1)
    most_links_in = np.minimum(inner, FARMS.smallest + FARMS.links_in_a_host * size)
    closed: Mask = connected & (links_in <= most_links_in) & (strays <= inner)
    return closed


def is_community(links_out: Ints) -> bool:
    low, high = np.percentile(links_out[links_out > 0], FARMS.community_percentiles)
    uneven = high >= max(FARMS.community_spread * low, FARMS.community_links)
    return bool(len(links_out) >= FARMS.community_hosts and uneven)


def _closed_groups(edges: Edges, rank: Floats, ratio: Floats, reached: Mask) -> Iterator[Group]:
    """The groups of every step. Trusted hosts have an infinite `ratio`."""
    unvouched = ratio < VOUCHING.unvouched
    hosts_in = edges.tally(edges.targets)
    vouchers = edges.tally(edges.targets[(ratio >= 1)[edges.sources]])
    edges = edges.among(ratio < np.inf)
    facts = HostFacts(unvouched, hosts_in, edges.tally(edges.sources))
    stray_links = edges.tally(edges.sources[unvouched[edges.targets]])
    reach = int(reached.sum())
    # One link from a highly trusted host gives much trust, so one step counts such links instead.
    for untrusted in (*(ratio < step for step in VOUCHING.steps), vouchers <= VOUCHING.few_vouchers):
        kept = edges.among(untrusted)
        labels = group_labels(kept, facts)
        inside = kept.inside(labels)
        inner_links = kept.tally(inside.sources)
        inner_strays = kept.tally(inside.sources[unvouched[inside.targets]])
        del inside
        size, inner, incoming, strays = (
            np.bincount(labels, column).astype(int)
            for column in (None, inner_links, hosts_in, stray_links - inner_strays)
        )
        closed = is_closed(size, inner, incoming - inner, strays)
        hosts = np.flatnonzero(closed[labels])
        hosts = hosts[np.lexsort((-rank[hosts], labels[hosts]))]
        for members in np.split(hosts, np.cumsum(size[closed]))[:-1]:
            label = labels[members[0]]
            others = reach - reached[members].sum()
            shunned = others >= max(VOUCHING.least_reach, len(members)) and not is_community(
                inner_links[members]
            )
            links_in = int(incoming[label] - inner[label])
            yield Group(members, int(inner[label]), links_in, bool(shunned))


def _disjoint(groups: list[Group], size: int) -> list[Group]:
    """Steps find overlapping groups. Keep the best closed, with a head start for a whole over its parts."""
    taken = np.zeros(size, bool)
    kept = []
    for group in sorted(groups, key=lambda g: (not g.shunned, (g.links_in + FARMS.smallest) / g.inner_links)):
        if not taken[group.members].any():
            taken[group.members] = True
            kept.append(group)
    return kept
