"""Graded suspicion, and what known spam says of other hosts."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rank_jobs.link_farms.closed_groups import rank_hosts
from rank_jobs.link_farms.distrust import distrust
from rank_jobs.link_farms.site_lists import listed_among
from rank_jobs.link_farms.suspicion import suspicion
from tests.trust.made import blog, judged
from tests.trust.test_farms import TOP, community, hostmap_of

SPAM = [f"spam{n}" for n in range(120)]
SMALL = [f"small{n}" for n in range(40)]


@pytest.fixture(scope="module")
def web():
    """An honest web, small blogs that nobody trusted links to, and spam that is no closed ring."""
    rng = random.Random(0)
    edges = community("web", 1200)
    edges += [(host, to) for host in SPAM for to in (*rng.sample(SPAM, 30), f"web{rng.randrange(1200)}")]
    edges += [
        (host, to)
        for host in SMALL
        for to in (rng.choice(SMALL), *(f"web{n}" for n in rng.sample(range(99), 4)))
    ]
    edges += [(host, "victim") for host in SPAM[:10]] + [("victim", "web1"), ("victim", "web2")]
    hostmap = hostmap_of(edges + [("critic", host) for host in SPAM[:3]])
    trusted = listed_among(hostmap.hosts, TOP)
    return hostmap, trusted, suspicion(hostmap, rank_hosts(hostmap, trusted))


def test_boosted_hosts_are_suspected_and_small_blogs_are_not(web):
    hostmap, _, scores = web
    spam = listed_among(hostmap.hosts, {*SPAM, "victim"})
    assert np.median(scores[spam]) > 0.5 > 0.1 > scores[~spam].max()


@pytest.mark.parametrize(("known", "least", "most"), [(1, 0, 0), (20, 50, 100)])
def test_a_network_is_accused_once_enough_of_it_is_known(web, known, least, most):
    hostmap, trusted, scores = web
    found = distrust(hostmap, scores, spam=listed_among(hostmap.hosts, set(SPAM[-known:])), trusted=trusted)
    accused = {hostmap.hosts[host] for host, signal in found.items() if signal.strength >= 0.3}
    assert any(signal.name == "spam_network" for signal in found.values()) == bool(least)
    assert accused <= set(SPAM)
    assert least <= len(accused) <= most


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=1, max_size=60))
def test_no_host_is_accused_without_links_of_its_own_and_links_back(edges):
    hostmap = hostmap_of((str(a), str(b)) for a, b in edges)
    spam, trusted = (listed_among(hostmap.hosts, hosts) for hosts in ({"0", "1"}, {"2"}))
    for host, signal in distrust(hostmap, np.ones(len(spam)), spam=spam, trusted=trusted).items():
        assert hostmap.hosts_in[host] and not trusted[host]
        assert hostmap.hosts_out[host] >= (2 if signal.strength >= 0.3 else 1)


@pytest.mark.parametrize(("ruling", "weight"), [("block", 1), ("spam", 0.54)])
def test_only_a_block_as_spam_demotes_partners(ruling, weight):
    ring = [f"ring{n}.example" for n in range(4)]
    found = judged(
        *(
            blog(host, links=[*ring, "victim.example", "answered.example"][: 6 if host == ring[0] else 4])
            for host in ring
        ),
        blog("victim.example"),
        blog("critic.example", links=ring),
        blog("answered.example", links=ring[:1]),
        verdicts={ring[0]: ruling},
    )
    assert [found[host]["weight"] for host in ring] == [0, weight, weight, weight]
    assert {found[f"{name}.example"]["weight"] for name in ("victim", "critic", "answered")} == {1}
