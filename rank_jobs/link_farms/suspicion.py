"""How much a host's place in the graph looks like that of link spam.

A host cannot choose who links to it, and a small blog has no trusted links either. So this figure orders the
hosts for review, and never accuses one by itself.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from rank_jobs.link_farms.closed_groups import Ranking
from rank_jobs.link_farms.hostmap import Floats, HostMap, mean_over, shares
from rank_jobs.link_farms.parameters import SUSPICION
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal

_GROUNDS = [ground("company")]


def suspicion(hostmap: HostMap, ranking: Ranking) -> Floats:
    """From 0 to 1. Where trust reaches too few hosts, a lack of it says nothing."""
    if not ranking.tells_trust:
        return np.zeros(len(hostmap.hosts))
    unexplained = 1 / (1 + ranking.trust_ratio)
    company = _company(hostmap, unexplained) - SUSPICION.bad_company
    narrowness = _narrowness(hostmap.links, ranking.rank) - SUSPICION.narrow
    log_odds = SUSPICION.company_weight * company + SUSPICION.narrowness_weight * narrowness
    scores: Floats = unexplained * expit(log_odds)
    return scores


def suspicion_signal(suspicion: float) -> Signal:
    return Signal("company", SUSPICION.strength * float(suspicion), _GROUNDS)


def _company(hostmap: HostMap, unexplained: Floats) -> Floats:
    """How far its supporters' links go to hosts that are well linked, and yet not trusted."""
    hosts_in, links = hostmap.hosts_in, hostmap.unweighted()
    boosted = unexplained * hosts_in / (hosts_in + SUSPICION.well_linked)
    return mean_over(links.T, mean_over(links, boosted), SUSPICION.prior_hosts)


def _narrowness(links: csr_array, rank: Floats) -> Floats:
    """The share of its rank that is lost when no supporter may give much, after Andersen et al. (2008)."""
    gifts = shares(links).data
    rank = rank.astype(gifts.dtype)
    gifts *= np.repeat(rank, np.diff(links.indptr))
    gifts /= rank[links.indices]
    return 1.0 - np.bincount(links.indices, np.minimum(gifts, SUSPICION.largest_gift), len(rank))
