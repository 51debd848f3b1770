"""Link farms: groups of hosts whose rank comes from each other and not from anyone trusted.

A few links in from honest blogs and a few out to trusted ones join a farm to the rest of the web. So the
well-trusted hosts are taken away, more of them at each step, and the groups that fall off are measured.
How often a link is repeated plays no part in that, since honest blogrolls repeat on every page.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp2

import numpy as np

from blogspider.model.grounds import Ground
from rank_jobs.link_farms.groups import Edges, Standing, group_labels
from rank_jobs.link_farms.hostmap import Floats, HostMap, Ints, Mask, host_rank, shares, trust_ratio
from rank_jobs.reasons import ground

STEPS = (np.inf, 1, 0.5, 0.25, 0.1, 0.02)  # Each keeps the hosts whose trust ratio is below it.
FEW_VOUCHERS = 3
UNVOUCHED = 0.25
SMALLEST = 5
LEAST_REACH = 20  # Below this many hosts, that the whitelist does not reach a group says nothing.
STAND_INS = 20
STAND_IN_REACH = 200


@dataclass(frozen=True)
class Group:
    members: Ints  # By falling rank.
    size: int  # As it was found and measured. Some members may have been cleared since.
    inner_links: int  # Each of these counts linked pairs of hosts.
    links_in: int
    is_farm: bool  # False where too little is trusted to tell it from a circle of friends.

    @property
    def score(self) -> float:
        """Five hosts may be friends, fifty are not."""
        return 1 - exp2(-self.size / SMALLEST)

    @property
    def grounds(self) -> list[Ground]:
        links = self.inner_links + self.links_in
        grounds = [ground("link_farm", hosts=self.size, inner=self.inner_links, links=links)]
        if len(self.members) < self.size:
            grounds.append(ground("suspects", count=len(self.members)))
        return grounds


@dataclass(frozen=True)
class Ranking:
    rank: Floats
    spam_mass: Floats
    groups: list[Group]
    stand_ins: bool  # The whitelist reached too little, so the most linked hosts were trusted as well.
    reach: int  # How many hosts that link out can be reached from trusted ones.

    @property
    def farms(self) -> list[Group]:
        return [group for group in self.groups if group.is_farm]


def rank_hosts(hostmap: HostMap, trusted: Mask) -> Ranking:
    weights = shares(hostmap.links)
    rank = host_rank(weights)
    linking = hostmap.hosts_out > 0
    ratio = trust_ratio(weights, rank, trusted)
    stand_ins = False
    if np.count_nonzero(ratio[linking]) < LEAST_REACH and linking.sum() >= STAND_IN_REACH:
        # Whitelisted sites are seldom crawled, and a host whose links are unknown vouches for nobody.
        widened = trusted.copy()
        widened[np.argsort(-hostmap.hosts_in * linking, kind="stable")[:STAND_INS]] = True
        widened_ratio = trust_ratio(weights, rank, widened)
        if stand_ins := bool(np.count_nonzero(widened_ratio[linking]) >= STAND_IN_REACH):
            trusted, ratio = widened, widened_ratio
    del weights
    ratio[trusted] = np.inf
    reached = (ratio > 0) & linking
    groups = _disjoint(list(_closed_groups(Edges.of(hostmap.links), rank, ratio, reached)), len(rank))
    return Ranking(rank, np.clip(1 - ratio, 0, 1), groups, stand_ins, int(reached.sum()))


def is_closed(size: Ints, inner: Ints, links_in: Ints, strays: Ints) -> Mask:
    """Few links come in, and the group has little interest in other unknown hosts, as real blogs have."""
    connected = (size >= SMALLEST) & (inner >= size - 1)
    closed: Mask = connected & (links_in <= np.minimum(inner, SMALLEST + size / 2)) & (strays <= inner)
    return closed


def is_organic(links_out: Ints) -> bool:
    """In a community that grew, some members link to many times more of the others than most do."""
    low, high = np.percentile(links_out[links_out > 0], (25, 90))
    return bool(len(links_out) >= 30 and high >= 5 * low and high >= 10)


def _closed_groups(edges: Edges, rank: Floats, ratio: Floats, reached: Mask) -> Iterator[Group]:
    """The groups of every step. Trusted hosts have an infinite `ratio`."""
    unvouched = ratio < UNVOUCHED
    hosts_in = edges.tally(edges.targets)
    vouchers = edges.tally(edges.targets[(ratio >= 1)[edges.sources]])
    edges = edges.among(ratio < np.inf)
    standing = Standing(unvouched, hosts_in, edges.tally(edges.sources))
    stray_links = edges.tally(edges.sources[unvouched[edges.targets]])
    reach = int(reached.sum())
    # One link from a highly trusted host gives much trust, so one step counts such links instead.
    for doubted in (*(ratio < step for step in STEPS), vouchers <= FEW_VOUCHERS):
        kept = edges.among(doubted)
        labels = group_labels(kept, standing)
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
            judged = others >= max(LEAST_REACH, len(members)) and not is_organic(inner_links[members])
            links_in = int(incoming[label] - inner[label])
            yield Group(members, len(members), int(inner[label]), links_in, bool(judged))


def _disjoint(groups: list[Group], size: int) -> list[Group]:
    """Steps find overlapping groups. Keep the best closed, with a head start for a whole over its parts."""
    taken = np.zeros(size, bool)
    kept = []
    for group in sorted(groups, key=lambda g: (not g.is_farm, (g.links_in + SMALLEST) / g.inner_links)):
        if not taken[group.members].any():
            taken[group.members] = True
            kept.append(group)
    return kept
