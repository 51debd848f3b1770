"""The `hosts` index: as much of the host graph as can be drawn."""

from collections.abc import Iterator

import msgspec
import numpy as np

from blogspider.index.bulk import Action, delete, doc_id, put
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.visibility import SUSPECT_SCORE
from rank_jobs.link_farms.hostmap import Ints
from rank_jobs.trust.collection import Collection
from rank_jobs.trust.judge import Outcome, rounded
from rank_jobs.trust.parameters import DRAWN_HOSTS


def changes(store: Store, collection: Collection, outcome: Outcome) -> Iterator[Action]:
    store.refresh("hosts")
    old = {hit["_id"]: hit["_source"] for hit in store.scan("hosts", page=5000)}
    for document in host_documents(collection, outcome):
        if old.pop(id := doc_id(document["host"]), None) != document:
            yield put("hosts", id, document)
    yield from (delete("hosts", id) for id in old)


def host_documents(collection: Collection, outcome: Outcome) -> Iterator[Json]:
    """The highest blogs, suspects and farm hosts, and the hosts that most of those link to."""
    hostmap = collection.hostmap
    blogs = {collection.host_of(b): b for b in reversed(collection.blogs) if b.post_count}
    allowed = collection.hosts_where(blog.visibility.verdict == "allow" for blog in collection.blogs)
    farms = {
        int(member): farm for farm in outcome.spam.farms for member in farm.members if not allowed[member]
    }

    def highest(hosts: list[int], limit: int) -> Ints:
        return np.array(sorted(hosts, key=lambda host: (-outcome.rank[host], host))[:limit], int)

    shown, central = np.zeros((2, len(hostmap.hosts)), bool)
    central[highest(list(blogs), DRAWN_HOSTS.blogs)] = True
    central[highest(list(farms), DRAWN_HOSTS.farm_hosts)] = True
    suspects = [host for host, blog in blogs.items() if blog.visibility.spam_score >= SUSPECT_SCORE]
    central[highest(suspects, DRAWN_HOSTS.suspects)] = True
    linked = np.bincount(hostmap.links[np.flatnonzero(central)].indices, minlength=len(central)) * ~central
    shown[np.argsort(-linked, kind="stable")[: DRAWN_HOSTS.neighbours]] = True
    shown = central | (shown & (linked >= DRAWN_HOSTS.neighbour_links))
    hosts_in, hosts_out = hostmap.hosts_in, hostmap.hosts_out
    for host in np.flatnonzero(shown).tolist():
        row = slice(*hostmap.links.indptr[host : host + 2])
        targets, counts = hostmap.links.indices[row], hostmap.links.data[row]
        order = np.lexsort((-counts, ~central[targets]))
        order = order[shown[targets[order]]][: DRAWN_HOSTS.links_a_host]
        blog, farm = blogs.get(host), farms.get(host)
        yield {
            "host": hostmap.hosts[host],
            "blog": blog and blog.key,
            "url": blog and blog.url,
            "title": blog and blog.title,
            "in_collection": blog is not None,
            "trusted": bool(outcome.spam.trusted[host]),
            "host_rank": rounded(outcome.rank[host]),
            "spam_score": round(farm.signal.strength if farm else float(outcome.spam.suspicion[host]), 2),
            "is_spam": farm is not None,
            "farm": farm and hostmap.hosts[farm.members[0]],
            "grounds": msgspec.to_builtins(farm.signal.grounds) if farm else [],
            "hosts_in": int(hosts_in[host]),
            "hosts_out": int(hosts_out[host]),
            "links_to": [hostmap.hosts[target] for target in targets[order]],
            "link_counts": counts[order].astype(int).tolist(),
        }
