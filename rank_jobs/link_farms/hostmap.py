"""The HostMap, which is links reduced to a graph of hosts, and the ranks computed over it."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, sparray

from rank_jobs.link_farms.parameters import HOST_RANK

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class HostMap:
    hosts: list[str]
    links: csr_array  # links[a, b] is how often host a links to host b. No host links to itself.

    @property
    def hosts_out(self) -> Ints:
        return np.diff(np.asarray(self.links.indptr))

    @property
    def hosts_in(self) -> Ints:
        return np.bincount(self.links.indices, minlength=len(self.hosts))

    def unweighted(self) -> csr_array:
        """1 for each link, however often it is repeated."""
        return csr_array(
            (np.ones_like(self.links.data), self.links.indices, self.links.indptr), self.links.shape
        )


class Numbering(dict[str, int]):
    """Gives each name the next number when it is first looked up."""

    def __missing__(self, name: str) -> int:
        self[name] = number = len(self)
        return number


class HostMapBuilder:
    """Collects links at twelve bytes each."""

    def __init__(self) -> None:
        self.numbers = Numbering()
        self.sources, self.targets, self.counts = array("i"), array("i"), array("f")

    def add(self, source: str, target: str, count: float = 1) -> None:
        self.sources.append(self.numbers[source])
        self.targets.append(self.numbers[target])
        self.counts.append(count)

    def add_all(self, source: str, targets: Iterable[str], counts: Sequence[float]) -> None:
        """The source becomes a host even if it has no links."""
        self.sources.extend(repeat(self.numbers[source], len(counts)))
        self.targets.extend(map(self.numbers.__getitem__, targets))
        self.counts.extend(counts)

    def build(self, kept: Mask | bool = True) -> HostMap:
        """`kept` picks among the links, in the order that they were added. Every host stays."""
        sources, targets, counts = map(np.asarray, (self.sources, self.targets, self.counts))
        size = len(self.numbers)
        counts = counts * (kept & (sources != targets))
        links = coo_array((counts, (sources, targets)), shape=(size, size)).tocsr()
        links.eliminate_zeros()
        return HostMap(list(self.numbers), links)


def shares(links: csr_array) -> csr_array:
    """The part of its points that each host gives to each other.

    A blogroll repeats on every page, so n links to one host weigh 1 + ln n.
    """
    weights = csr_array((1 + np.log(np.maximum(links.data, 1)), links.indices, links.indptr), links.shape)
    weights.data /= np.repeat(weights.sum(axis=1), np.diff(links.indptr))
    return weights


def spread(shares: csr_array, start: Floats) -> Floats:
    """Hand the points on along the links, round after round. Each round, the rest return to `start`."""
    received = shares.T
    points = start = start.astype(shares.dtype)
    for _ in range(HOST_RANK.rounds):
        points = HOST_RANK.damping * (received @ points) + (1 - HOST_RANK.damping) * start
    return points.astype(float)


def mean_over(links: sparray, values: Floats, prior_hosts: float = 1e-9) -> Floats:
    """For each host, the mean of those that it links to, and of `prior_hosts` average ones."""
    values = values.astype(links.dtype)
    means: Floats = (links @ values + prior_hosts * values.mean()) / (links.sum(axis=1) + prior_hosts)
    return means


def host_rank(shares: csr_array) -> Floats:
    """Every host starts with 10 points. Hosts that link nowhere give theirs to all, so the mean stays 10."""
    points = spread(shares, np.ones(shares.shape[0]))
    return HOST_RANK.points * points / points.mean() if points.size else points


def trust_ratio(shares: csr_array, rank: Floats, trusted: Mask) -> Floats:
    """A host's rank when only trusted hosts start with points, over its ordinary rank.

    1 - ratio is the relative spam mass of Gyöngyi and others. Both ranks are scaled over the hosts that
    link out, since most hosts in a crawl are leaves that were never fetched.
    """
    linking = np.diff(shares.indptr) > 0
    trust = spread(shares, (trusted & linking).astype(float))
    if not trust.any():
        return trust
    ratio: Floats = trust / rank * (rank[linking].sum() / trust[linking].sum())
    return ratio
