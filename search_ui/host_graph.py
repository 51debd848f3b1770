"""A part of the host link graph that is small enough to read."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.grounds import Ground
from blogspider.model.records import Json
from blogspider.model.urls import site_of
from search_ui.errors import NotFound
from search_ui.sites import Site, known_sites

# With these bounds the picture has about 120 hosts at most, whatever the size of the collection.
LEADERS = 30
CITERS = 20
NEIGHBOURS = 20
FARMS = 6
MEMBERS_A_FARM = 8
MEMBERS_AROUND = 48  # Of the farm that the picture is centred on.
FARMS_LISTED = 50
MEMBERS_LISTED = 2000

_SUSPECT = {"term": {"is_spam": True}}
_BY_RANK = [{"host_rank": "desc"}, {"hosts_in": "desc"}, {"hosts_out": "desc"}, {"host": "asc"}]


class Host(msgspec.Struct, kw_only=True):
    """`is_spam` marks a member of a suspected farm. `site` is set once it is crawled or given a verdict."""

    host: str
    site: Site | None = None
    url: str | None = None
    title: str | None = None
    trusted: bool
    host_rank: float
    is_spam: bool
    farm: str | None = None
    grounds: list[Ground] = []
    hosts_in: int
    hosts_out: int


class HostLink(msgspec.Struct):
    source: str
    target: str
    count: int


class Farm(msgspec.Struct):
    """Named after its highest-ranked host."""

    name: str
    hosts: int
    grounds: list[Ground]


class HostGraph(msgspec.Struct):
    """`total` counts the hosts that can be drawn. `members` lists the whole of the centre's farm."""

    total: int
    centre: str | None
    hosts: list[Host]
    links: list[HostLink]
    farms: list[Farm]
    members: list[str]


def host_graph(store: Store, address: str | None = None) -> HostGraph:
    """The hosts around an address, or else the leading blogs, the largest farms and their neighbours."""
    centre = site_of(address) if address else None
    drawn, members = _overview(store) if centre is None else _around(store, centre)
    middle = [drawn[centre]] if centre else list(drawn.values())
    drawn |= _linking_to(store, middle, besides=drawn)
    drawn |= _most_linked(store, middle, besides=drawn)

    keys = {name: host.get("blog") or name for name, host in drawn.items()}
    sites = known_sites(store, keys.values())
    hosts = msgspec.convert(sorted(drawn.values(), key=lambda host: -host["host_rank"]), list[Host])
    for host in hosts:
        host.site = sites.get(keys[host.host])
    links = [
        HostLink(source, target, count)
        for source, host in drawn.items()
        for target, count in zip(host["links_to"], host["link_counts"], strict=True)
        if target in drawn
    ]
    in_picture = {"terms": {"farm": sorted({host.farm for host in hosts if host.farm})}}
    farms = [
        Farm(name, size, msgspec.convert(top[0]["grounds"], list[Ground]))
        for name, size, top in _farms(store, in_picture if centre else _SUSPECT, FARMS_LISTED, 1)
    ]
    return HostGraph(store.count("hosts"), centre, hosts, links, farms, members)


def _overview(store: Store) -> tuple[dict[str, Json], list[str]]:
    blogs = {"bool": {"filter": {"term": {"in_collection": True}}, "must_not": _SUSPECT}}
    suspects = (host for *_, top in _farms(store, _SUSPECT, FARMS, MEMBERS_A_FARM) for host in top)
    return _highest(store, blogs, LEADERS) | {host["host"]: host for host in suspects}, []


def _around(store: Store, centre: str) -> tuple[dict[str, Json], list[str]]:
    if not (host := store.get("hosts", doc_id(centre))):
        raise NotFound("host", "The link graph does not hold this host.")
    farm = _highest(store, {"term": {"farm": host["farm"]}}, MEMBERS_LISTED) if host.get("farm") else {}
    linking = _highest(store, {"term": {"links_to": centre}}, LEADERS)
    return {centre: host} | linking | dict(islice(farm.items(), MEMBERS_AROUND)), list(farm)


def _farms(store: Store, query: Json, size: int, members: int) -> Iterator[tuple[str, int, list[Json]]]:
    """The largest farms: each one's name, size and highest hosts."""
    top = {"top": {"top_hits": {"size": members, "sort": _BY_RANK}}}
    by_farm = {"farms": {"terms": {"field": "farm", "size": size}, "aggs": top}}
    reply = store.search("hosts", {"size": 0, "query": query, "aggs": by_farm})
    for farm in reply["aggregations"]["farms"]["buckets"]:
        yield farm["key"], farm["doc_count"], [hit["_source"] for hit in farm["top"]["hits"]["hits"]]


def _highest(store: Store, query: Json, size: int) -> dict[str, Json]:
    hits = store.search("hosts", {"size": size, "query": query, "sort": _BY_RANK})["hits"]["hits"]
    return {hit["_source"]["host"]: hit["_source"] for hit in hits}


def _linking_to(store: Store, targets: list[Json], besides: dict[str, Json]) -> dict[str, Json]:
    linking = {
        "filter": {"terms": {"links_to": [host["host"] for host in targets]}},
        "must_not": [{"terms": {"host": list(besides)}}, _SUSPECT],
    }
    return _highest(store, {"bool": linking}, CITERS)


def _most_linked(store: Store, sources: list[Json], besides: dict[str, Json]) -> dict[str, Json]:
    linked = Counter(target for host in sources for target in host["links_to"] if target not in besides)
    found = store.get_many("hosts", (doc_id(target) for target, _ in linked.most_common(NEIGHBOURS)))
    return {host["host"]: host for host in found.values()}
