import random
from itertools import permutations
from math import e

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.link_farms import SCENARIOS, SHAPES, SIZES, trial
from rank_jobs.link_farms.closed_groups import rank_hosts
from rank_jobs.link_farms.detection import find_farms
from rank_jobs.link_farms.hostmap import HostMapBuilder, host_rank, shares
from rank_jobs.link_farms.site_lists import listed_among

TOP = {f"web{n}" for n in range(20)}


def hostmap_of(edges):
    builder = HostMapBuilder()
    for edge in edges:
        builder.add(*edge)
    return builder.build()


def accused(edges, whitelist=TOP):
    hostmap = hostmap_of(edges)
    farms = find_farms(hostmap, rank_hosts(hostmap, listed_among(hostmap.hosts, whitelist)))
    return {hostmap.hosts[member] for farm in farms for member in farm.members}


def community(name, size=600):
    """Low numbers are linked most, and some hosts link far more than others."""
    rng = random.Random(name)
    degrees = [1 + int(rng.expovariate(1 / 12)) for _ in range(size)]
    pairs = {(a, int(size * rng.random() ** 3)) for a in range(size) for _ in range(degrees[a])}
    return [(f"{name}{a}", f"{name}{b}") for a, b in sorted(pairs) if a != b]


def clique(name, size, count=1):
    return [(f"{name}{a}", f"{name}{b}", count) for a, b in permutations(range(size), 2)]


def test_host_rank_on_paper():
    # a = 1.5 + 0.85 (b + c), b = 1.5 + 0.85 a 2/3 and c = 1.5 + 0.85 a 1/3, as e links weigh 2.
    hostmap = hostmap_of([("a", "b", e), ("a", "c", 1), ("b", "a", 1), ("c", "a", 500), ("c", "c", 9)])
    assert host_rank(shares(hostmap.links)) == pytest.approx([14.595, 9.770, 5.635], abs=0.02)


@pytest.mark.parametrize("scenario", SCENARIOS[:2], ids=lambda scenario: scenario.name)
def test_planted_farms_of_every_shape_are_caught(scenario):
    caught, honest_accused = trial(community("web", 1200), scenario, SIZES, random.Random(1))
    for shape in SHAPES:
        assert np.average([caught[shape, size] for size in SIZES], weights=SIZES) >= 0.9
    assert honest_accused <= 0.01


def test_heavy_blogrolls_prove_nothing():
    rng = random.Random(0)
    assert not accused([(*edge, rng.choice([1, 5000])) for edge in community("web")])


def test_a_group_that_others_link_to_is_no_farm():
    circle = community("web") + clique("friend", 6, 900)
    assert accused(circle) == {f"friend{n}" for n in range(6)}
    assert not accused(circle + [(f"web{n}", f"friend{n % 6}") for n in range(30, 42)])


@pytest.mark.parametrize("size", [3, 6, 25, 120])
@pytest.mark.parametrize("whitelist", [set(), {"wikipedia.org"}, {"friend0"}])
def test_a_circle_of_friends_alone_is_no_farm(size, whitelist):
    assert not accused([*clique("friend", size, 300), ("friend1", "wikipedia.org", 1)], whitelist)


def test_friends_who_also_link_to_the_wider_web_are_no_farm():
    leaves = [(f"friend{n % 6}", f"leaf{n}") for n in range(60)]
    assert not accused(community("web") + clique("friend", 6) + leaves)


@pytest.mark.parametrize("size", [100, 300, 900])
def test_a_community_that_the_whitelist_never_reaches_is_no_farm(size):
    assert not accused(community("web") + community("other", size))


def test_without_a_whitelist_the_most_linked_hosts_of_a_large_graph_stand_in():
    assert accused(community("web") + clique("farm", 8), set()) == {f"farm{n}" for n in range(8)}


def test_a_farm_cannot_frame_the_hosts_that_it_links_to():
    framing = [(f"farm{n}", "web40") for n in range(10)] + [("web40", "farm0")]
    assert accused(community("web") + clique("farm", 10) + framing) == {f"farm{n}" for n in range(10)}


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30), st.integers(0, 9)), max_size=90))
def test_any_graph_keeps_its_points_and_its_trusted_hosts(edges):
    hostmap = hostmap_of((str(a), str(b), count) for a, b, count in edges)
    trusted = listed_among(hostmap.hosts, {"0", "1"})
    ranking = rank_hosts(hostmap, trusted)
    members = [member for group in ranking.groups for member in group.members]
    assert ranking.rank.sum() == pytest.approx(10 * len(hostmap.hosts))
    assert len(members) == len(set(members))
    assert not trusted[members].any()
