"""Groups of hosts that hold each other up: they link in a cycle, or exist to feed hosts that do."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from rank_jobs.link_farms.hostmap import Ints, Mask
from rank_jobs.link_farms.parameters import GROUPING


@dataclass(frozen=True)
class Edges:
    """A graph as two columns, sorted by source."""

    sources: Ints
    targets: Ints
    size: int

    @classmethod
    def of(cls, links: csr_array) -> Self:
        size = links.shape[0]
        return cls(np.repeat(np.arange(size, dtype=np.int32), np.diff(links.indptr)), links.indices, size)

    def where(self, kept: Mask) -> "Edges":
        return Edges(self.sources[kept], self.targets[kept], self.size)

    def among(self, hosts: Mask) -> "Edges":
        return self.where(hosts[self.sources] & hosts[self.targets])

    def inside(self, labels: Ints) -> "Edges":
        return self.where(labels[self.sources] == labels[self.targets])

    def tally(self, numbers: Ints) -> Ints:
        return np.bincount(numbers, minlength=self.size)

    def components(self, connection: str) -> Ints:
        starts = np.append(0, np.cumsum(self.tally(self.sources))).astype(self.targets.dtype)
        graph = csr_array((np.ones(len(self.targets)), self.targets, starts), shape=(self.size, self.size))
        labels: Ints = connected_components(graph, connection=connection)[1]
        return labels


@dataclass(frozen=True)
class HostFacts:
    """What is known of each host from the whole graph."""

    unvouched: Mask  # Next to no trust reaches it.
    hosts_in: Ints
    hosts_out: Ints  # Links to trusted hosts are free to make, so they are not counted.


def group_labels(edges: Edges, facts: HostFacts) -> Ints:
    """A label for each host, below twice their number, which the hosts of one group share."""
    labels = edges.components("strong")
    loose = (edges.tally(labels)[labels] == 1) & facts.unvouched
    labels = _with_chains(labels, edges, facts)
    feeding = edges.where(loose[edges.sources])
    for _ in range(GROUPING.feeding_rounds):
        labels = _with_feeders(labels, feeding, facts)
    return _without_bystanders(labels, edges.inside(labels), facts)


def _with_chains(labels: Ints, edges: Edges, facts: HostFacts) -> Ints:
    """Join hosts that hand one link on from each to the next. A ring with a host taken away is a chain."""
    narrow = (facts.hosts_out > 0) & (GROUPING.devotion * facts.hosts_out <= 1)
    chained = edges.where(narrow[edges.sources] & (narrow & (facts.hosts_in == 1))[edges.targets])
    chained = chained.where(chained.tally(chained.sources)[chained.sources] == 1)
    return _merged(labels, labels[chained.sources], labels[chained.targets])


def _with_feeders(labels: Ints, edges: Edges, facts: HostFacts) -> Ints:
    """Merge each source into the group that gets most of its links, or else depends most on such hosts."""
    hosts, groups, gifts = _pairs(edges.sources, labels[edges.targets], edges.size)
    devoted = gifts >= GROUPING.devotion * facts.hosts_out[hosts]
    # One link proves little, as honest blogs get tricked into those. But somebody links to honest blogs.
    spoke = devoted & (facts.hosts_in[hosts] == 0)
    spokes = edges.tally(groups[spoke])[groups]
    sure = devoted & ((gifts > 1) | (spoke & (spokes >= GROUPING.spokes)))
    dependence = spokes / np.bincount(labels, facts.hosts_in)[groups]
    order = np.flatnonzero(sure)[np.lexsort((-dependence[sure], -gifts[sure], hosts[sure]))]
    chosen = order[np.unique(hosts[order], return_index=True)[1]]
    return _merged(labels, labels[hosts[chosen]], groups[chosen])


def _without_bystanders(labels: Ints, inner: Edges, facts: HostFacts) -> Ints:
    """Let go of hosts whose links are mostly elsewhere, or that only got one link that they cannot help."""
    given, received = inner.tally(inner.sources), inner.tally(inner.targets)
    devoted = given + received >= GROUPING.devotion * (facts.hosts_in + facts.hosts_out)
    devoted &= (given > 0) | (received > 1)
    return np.where(devoted, labels, np.arange(inner.size, 2 * inner.size, dtype=labels.dtype))


def _merged(labels: Ints, these: Ints, those: Ints) -> Ints:
    order = np.argsort(these)
    return Edges(these[order], those[order], len(labels)).components("weak")[labels]


def _pairs(hosts: Ints, groups: Ints, size: int) -> tuple[Ints, Ints, Ints]:
    """The distinct (host, group) pairs, and how often each occurs."""
    codes, counts = np.unique(hosts.astype(np.int64) * size + groups, return_counts=True)
    return codes // size, codes % size, counts
