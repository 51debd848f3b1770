"""Every weight and threshold of host rank and of the search for link farms."""

from math import inf
from typing import NamedTuple


class HostRank(NamedTuple):
    points: int = 10  # What each host starts with, and so the mean rank.
    damping: float = 0.85  # The share of its points that a host hands on, as in PageRank.
    rounds: int = 40  # 0.85 ** 40 of the points, under 0.2%, are still on their way after these.


class Trust(NamedTuple):
    """A host's trust ratio is its rank when only trusted hosts start with points, over its ordinary rank."""

    steps: tuple[float, ...] = (inf, 1, 0.5, 0.25, 0.1, 0.02)  # Each keeps the hosts with a lower ratio.
    few_vouchers: int = 3  # Links from well-trusted hosts. A farm can trick or buy so many.
    unvouched: float = 0.25  # Below this ratio, next to no trust reaches a host.
    least_reach: int = 20  # Below this many hosts, that the whitelist does not reach a group says nothing.
    stand_ins: int = 20  # The most linked hosts, which are trusted when the whitelist reaches too few,
    stand_in_reach: int = 200  # provided that they reach a web, and not just their own circle.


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
TRUST = Trust()
GROUPING = Grouping()
FARMS = Farms()
