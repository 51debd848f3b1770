"""A part of the host link graph that is small enough to read."""

from collections import Counter

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.grounds import Ground
from blogspider.model.records import Json
from search_ui.errors import NotFound

# With these bounds the picture has at most 118 hosts, whatever the size of the collection.
LEADERS = 30
CITERS = 20
NEIGHBOURS = 20
FARMS = 6
MEMBERS_A_FARM = 8
FARMS_LISTED = 50

_BY_RANK = [{"host_rank": "desc"}, {"hosts_in": "desc"}, {"hosts_out": "desc"}, {"host": "asc"}]


class Host(msgspec.Struct, kw_only=True):
    """`url` and `title` are set for a crawled blog. `is_spam` marks a member of a suspected farm."""

    host: str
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
    """`total` counts the hosts that can be drawn. `farms` lists more than are drawn, the largest first."""

    total: int
    hosts: list[Host]
    links: list[HostLink]
    farms: list[Farm]


def host_graph(store: Store, centre: str | None = None) -> HostGraph:
    """The hosts around `centre`, or else the leading blogs, the largest farms and their neighbours."""
    if centre:
        if not (document := store.get("hosts", doc_id(centre))):
            raise NotFound("host", "The link graph does not hold this host.")
        core = [document]
        leaders: Json = {"term": {"links_to": centre}}
        suspects: Json = {"terms": {"farm": [document["farm"]] if document.get("farm") else []}}
    else:
        core = []
        leaders = {
            "bool": {"filter": {"term": {"in_collection": True}}, "must_not": {"term": {"is_spam": True}}}
        }
        suspects = {"term": {"is_spam": True}}

    members = {"members": {"top_hits": {"size": MEMBERS_A_FARM, "sort": _BY_RANK}}}
    by_farm = {"farms": {"terms": {"field": "farm", "size": FARMS_LISTED}, "aggs": members}}
    everything, leading, farmed = store.search_many(
        [
            ("hosts", {"size": 0, "track_total_hits": True}),
            ("hosts", {"size": LEADERS, "query": leaders, "sort": _BY_RANK}),
            ("hosts", {"size": 0, "query": suspects, "aggs": by_farm}),
        ]
    )
    farms = []
    hits = leading["hits"]["hits"]
    for bucket in farmed["aggregations"]["farms"]["buckets"]:
        top = bucket["members"]["hits"]["hits"]
        grounds = msgspec.convert(top[0]["_source"], Host).grounds
        farms.append(Farm(bucket["key"], bucket["doc_count"], grounds))
        if len(farms) <= FARMS:
            hits += top
    drawn = {host["host"]: host for host in core + [hit["_source"] for hit in hits]}
    middle = core or list(drawn.values())
    drawn |= _linking_to(store, middle, besides=drawn)
    drawn |= _most_linked(store, middle, besides=drawn)

    hosts = msgspec.convert(sorted(drawn.values(), key=lambda host: -host["host_rank"]), list[Host])
    links = [
        HostLink(source, target, count)
        for source, host in drawn.items()
        for target, count in zip(host["links_to"], host["link_counts"], strict=True)
        if target in drawn
    ]
    return HostGraph(everything["hits"]["total"]["value"], hosts, links, farms)


def _linking_to(store: Store, targets: list[Json], besides: dict[str, Json]) -> dict[str, Json]:
    linking = {
        "filter": {"terms": {"links_to": [host["host"] for host in targets]}},
        "must_not": [{"terms": {"host": list(besides)}}, {"term": {"is_spam": True}}],
    }
    hits = store.search("hosts", {"size": CITERS, "query": {"bool": linking}, "sort": _BY_RANK})["hits"][
        "hits"
    ]
    return {hit["_source"]["host"]: hit["_source"] for hit in hits}


def _most_linked(store: Store, sources: list[Json], besides: dict[str, Json]) -> dict[str, Json]:
    linked = Counter(target for host in sources for target in host["links_to"] if target not in besides)
    found = store.get_many("hosts", (doc_id(target) for target, _ in linked.most_common(NEIGHBOURS)))
    return {host["host"]: host for host in found.values()}
