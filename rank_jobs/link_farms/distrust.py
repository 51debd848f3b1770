"""What known spam says of the hosts that work with it.

That takes links both ways. So a host that spam links to is safe, and so is one that only cites spam.
"""

import numpy as np
from scipy.sparse import csr_array

from rank_jobs.link_farms.hostmap import Floats, HostMap, Mask, mean_over, shares, spread
from rank_jobs.link_farms.parameters import NETWORKS, PARTNERS, SUSPICION
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal, strongest


def distrust(
    hostmap: HostMap, suspicion: Floats, *, spam: Mask, trusted: Mask, cleared: Mask | bool = False
) -> dict[int, Signal]:
    """By host. `cleared` hosts vouch for nobody, but like `trusted` ones they take and pass on nothing."""
    if not spam.any():
        return {}
    immune = trusted | cleared
    found = _partners(hostmap, spam, immune)
    for host, signal in _networks(hostmap, suspicion * ~immune, spam, trusted).items():
        found[host] = strongest(signal, found.get(host, signal))
    return found


def _partners(hostmap: HostMap, spam: Mask, immune: Mask) -> dict[int, Signal]:
    """Much of their linking, in and out, is with known spam or its next partners."""
    outward = _closeness(shares(hostmap.links), spam, immune)
    inward = _closeness(shares(hostmap.links.T.tocsr()), spam, immune)
    closeness = np.minimum(outward, inward)
    close = closeness > PARTNERS.closeness.start
    partners = hostmap.unweighted() @ close
    found = {}
    for host in np.flatnonzero(close & ~spam).tolist():
        # Spam can link back to whoever cites it, so one exchange is only worth a look.
        most = PARTNERS.strength if partners[host] >= PARTNERS.fewest else SUSPICION.strength
        why = ground("partner", outward=round(100 * outward[host]), inward=round(100 * inward[host]))
        found[host] = Signal("spam_partner", most * PARTNERS.closeness(float(closeness[host])), [why])
    return found


def _closeness(steps: csr_array, spam: Mask, immune: Mask) -> Floats:
    """The chance that a short walk from each host ends at known spam."""
    chance = spam.astype(steps.dtype)
    for _ in range(PARTNERS.steps):
        chance = np.maximum(spam, PARTNERS.damping * (steps @ chance) * ~immune)
    return chance


def _networks(hostmap: HostMap, suspicion: Floats, spam: Mask, trusted: Mask) -> dict[int, Signal]:
    """Suspects that trade links with other suspects, in a part of the graph where known spam gathers."""
    links = hostmap.unweighted()
    steps = shares(links + links.T)
    # A few known hosts say little of a whole region, so they do not get all the points.
    distrusted = spread(steps, spam / max(spam.sum(), NETWORKS.enough_known))
    usual = spread(steps, trusted / max(trusted.sum(), 1) + 1 / len(spam))
    nearness = mean_over(links.T, distrusted / (distrusted + usual), SUSPICION.prior_hosts)
    suspects = spam | ((suspicion >= NETWORKS.suspicion) & (nearness >= NETWORKS.nearness))
    gives, gets, hosts_out = links @ suspects, links.T @ suspects, hostmap.hosts_out
    trading = (np.minimum(gives, gets) >= PARTNERS.fewest) & (gives >= NETWORKS.devotion * hosts_out)
    found = {}
    for host in np.flatnonzero(suspects & trading & ~spam).tolist():
        why = ground("network", count=int(gives[host]), hosts=int(hosts_out[host]), back=int(gets[host]))
        found[host] = Signal("spam_network", NETWORKS.strength * float(suspicion[host]), [why])
    return found
