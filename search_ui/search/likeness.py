"""`like:`: the blogs whose character is close to what the named blogs have in common."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest

import msgspec

from blogspider.errors import BadInput
from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.records import Json
from search_ui.search.addresses import blog_keys
from search_ui.search.results import MAX_DEPTH

# Of the blogs this close to one that is devoted to a topic, so many share that interest on the reference
# collection: one in seven, a half, and three in four.
LEAST_LIKENESS, RECURRING_LIKENESS, MAIN_LIKENESS = 0.03, 0.07, 0.12
COMMON_TERMS = 60  # More would favour the blogs that write about everything.
MOST_SHARED = 1000  # Bounds the query for a long list.
MISSING_WEIGHT = 0.002  # Of a term that a blog lacks. It is small, so that shared terms far outweigh others.

Signature = Mapping[str, float]  # A blog's most telling terms, as a vector of length 1.


class Taste(msgspec.Struct):
    """What a blog is compared by."""

    key: str
    url: str
    title: str
    signature: Signature = {}
    interests: list[str] = []  # The terms of its first topics.


@dataclass(frozen=True)
class Likeness:
    named: list[str]  # Blog keys.
    terms: Signature
    topics: list[str]  # Those of `terms` that are interests of theirs, and not just their words.
    scores: Mapping[str, float]  # Of the closest blogs, by key. Those named are left out.


def read_likeness(store: Store, addresses: Sequence[str]) -> Likeness:
    keys = blog_keys(store, addresses)
    tastes = read_tastes(store, keys.values())
    for address in addresses:
        if address not in keys:
            raise BadInput(f"like:{address} is no blog of this collection. Add it: blogspider run {address}")
        if keys[address] not in tastes:
            raise BadInput(f"like:{address} has no ranked posts to go by. See: blogspider status {address}")
    return likeness_of(store, tastes)


def likeness_of(store: Store, tastes: Mapping[str, Taste]) -> Likeness:
    named, terms = sorted(tastes), in_common([taste.signature for taste in tastes.values()])
    body = {
        "query": {"bool": {"must": closeness(terms), "filter": others_than(named)}},
        "min_score": LEAST_LIKENESS,
        "size": MAX_DEPTH,
        "stored_fields": "_none_",
        "docvalue_fields": ["key"],
    }
    hits = store.search("topics", body)["hits"]["hits"]
    scores = {hit["fields"]["key"][0]: hit["_score"] for hit in hits}
    topics = [term for term in terms if any(term in taste.interests for taste in tastes.values())]
    return Likeness(named, terms, topics, scores)


def read_tastes(store: Store, keys: Iterable[str]) -> dict[str, Taste]:
    found = store.get_many("topics", map(doc_id, sorted(set(keys))), Taste.__struct_fields__).values()
    return {taste.key: taste for taste in msgspec.convert(list(found), list[Taste])}


def in_common(signatures: Sequence[Signature]) -> Signature:
    """Their geometric mean. Blogs that share no term still give the terms of each."""
    logs: dict[str, float] = defaultdict(float)
    for signature in signatures:
        for term, weight in signature.items():
            logs[term] += math.log1p(weight / MISSING_WEIGHT) / len(signatures)
    best = {term: math.expm1(logs[term]) for term in nlargest(COMMON_TERMS, logs, key=logs.__getitem__)}
    length = math.hypot(*best.values())
    return {term: weight / length for term, weight in best.items()}


def closeness(terms: Signature) -> Json:
    """A query on `topics` that scores by the dot product of `terms` and a blog's character."""
    features = [
        {"rank_feature": {"field": f"character.{term}", "linear": {}, "boost": weight}}
        for term, weight in terms.items()
    ]
    return {"bool": {"should": features}} if features else {"match_none": {}}


def others_than(keys: Sequence[str]) -> Json:
    return {"bool": {"filter": {"term": {"hidden": False}}, "must_not": {"terms": {"key": list(keys)}}}}


def sharing_an_interest(tastes: Iterable[Taste]) -> Json:
    blogs = Counter(term for taste in tastes for term in taste.interests)
    return {"terms": {"interests": [term for term, _ in blogs.most_common(MOST_SHARED)]}}
