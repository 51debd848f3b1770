"""A site's neighbours in the link graph, which help the owner to judge a suspect."""

from collections.abc import Sequence

import msgspec

from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.visibility import SUSPECT_SCORE

CONSIDERED = 50
LISTED = 5


class Neighbour(msgspec.Struct):
    site: str
    is_suspect: bool  # Or known spam.


class Neighbours(msgspec.Struct):
    links_to: list[Neighbour] = []
    linked_from: list[Neighbour] = []


def neighbours(store: Store, sites: Sequence[str]) -> dict[str, Neighbours]:
    """Suspects first, and then those with the most links."""
    if not sites:
        return {}
    searches = [
        ("links", _links(sites, *ends)) for ends in (("site", "target_site"), ("target_site", "site"))
    ]
    outward, inward = (
        {
            own["key"]: [each["key"] for each in own["others"]["buckets"]]
            for own in reply["aggregations"]["own"]["buckets"]
        }
        for reply in store.search_many(searches)
    )
    others = sorted({other for some in (*outward.values(), *inward.values()) for other in some})
    suspected = {
        "filter": [{"terms": {"site": others}}, {"range": {"spam_score": {"gte": SUSPECT_SCORE}}}],
        "must_not": {"term": {"spam_signals": "blocked"}},
    }
    suspects = {hit["_source"]["site"] for hit in store.scan("blogs", {"bool": suspected}, ["site"])}

    def listed(site: str, others: dict[str, list[str]]) -> list[Neighbour]:
        found = (Neighbour(other, other in suspects) for other in others.get(site, []) if other != site)
        return sorted(found, key=lambda each: not each.is_suspect)[:LISTED]

    return {site: Neighbours(listed(site, outward), listed(site, inward)) for site in sites}


def _links(sites: Sequence[str], own_end: str, other_end: str) -> Json:
    others = {"others": {"terms": {"field": other_end, "size": CONSIDERED}}}
    return {
        "size": 0,
        "query": {"bool": {"filter": [{"terms": {own_end: list(sites)}}, {"term": {"followed": True}}]}},
        "aggs": {"own": {"terms": {"field": own_end, "size": len(sites)}, "aggs": others}},
    }
