"""Every weight and threshold of host rank and of the search for link spam."""

from math import inf
from typing import NamedTuple

from rank_jobs.signals import Ramp


class HostRank(NamedTuple):
    points: int = 10  # What each host starts with, and so the mean rank.
    damping: float = 0.85  # The share of its points that a host hands on, as in PageRank.
    rounds: int = 40  # 0.85 ** 40 of the points, under 0.2%, are still on their way after these.


class Vouching(NamedTuple):
    """A host's trust ratio is its rank when only trusted hosts start with points, over its ordinary rank."""

    steps: tuple[float, ...] = (inf, 1, 0.5, 0.25, 0.1, 0.02)  # Each keeps the hosts with a lower ratio.
    few_vouchers: int = 3  # Links from well-trusted hosts. A farm can trick or buy so many.
    unvouched: float = 0.25  # Below this ratio, next to no trust reaches a host.
    least_reach: int = 20  # Below this many hosts, that the whitelist does not reach a group says nothing.
    stand_ins: int = 20  # The most linked hosts, which are trusted when the whitelist reaches too few,
    stand_in_reach: int = 200  # provided that they reach a web, and not just their own circle.


class Suspicion(NamedTuple):
    """The weights are those of a logistic regression on a labelled graph, rounded."""

    strength: float = 0.29  # The most that it gives: short of demoting.
    company_weight: float = 35
    bad_company: float = 0.62  # With this and `narrow`, the odds of spam are even.
    narrowness_weight: float = 5
    narrow: float = 0.9
    well_linked: int = 5  # Supporters. A host with fewer is obscure, and nobody boosts it.
    prior_hosts: int = 2  # So that one or two supporters do not decide a mean.
    largest_gift: float = 0.05  # Of a host's rank, from any one supporter.


class Partners(NamedTuple):
    strength: float = 0.5  # Demoted, and still a fit: it may be the friend of a blog that went bad.
    closeness: Ramp = Ramp(0.05, 0.4)  # The lesser of that along its links and that against them.
    fewest: int = 2
    steps: int = 8
    damping: float = 0.85


class Networks(NamedTuple):
    strength: float = 0.6  # Times its suspicion.
    suspicion: float = 0.55
    nearness: float = 0.42  # At 1/3 known spam is as near to its supporters as to the average host.
    enough_known: int = 20
    devotion: float = 0.1  # The share of its links that go to suspects.


class Grouping(NamedTuple):
    devotion: float = 1 / 4  # At least this share of a member's links, in and out, are with its group.
    spokes: int = 3  # Fewer hosts that each give a group one link are ordinary readers.
    feeding_rounds: int = 3  # Tiers of hosts that feed hosts that feed the farm.


class Farms(NamedTuple):
    smallest: int = 5  # Fewer hosts are a family. Each five more halve the doubt that they are friends.
    links_in_a_host: float = 0.5  # A farm gets a few links from outside: `smallest`, and this many a member.
    unsure: float = 0.7  # Short of hiding, where nobody chose the trusted hosts or a group may be friends.
    # In a community that grew, some members link to many times more of the others than most do.
    community_hosts: int = 30
    community_percentiles: tuple[int, int] = (25, 90)  # Of the members, by their links to the others.
    community_spread: int = 5  # The ratio of those two.
    community_links: int = 10  # The least for the higher one.


HOST_RANK = HostRank()
VOUCHING = Vouching()
SUSPICION = Suspicion()
PARTNERS = Partners()
NETWORKS = Networks()
GROUPING = Grouping()
FARMS = Farms()
