"""From the blogs that someone follows to others. The list is sorted into interests, which take turns."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from blogspider.errors import BadInput
from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.learned import profile_of
from blogspider.model.records import Json
from blogspider.model.weights import LEAST_FIT_WEIGHT
from search_ui.search import blog_queries, cards
from search_ui.search.addresses import blog_keys
from search_ui.search.blogs import progress_or_ranked
from search_ui.search.likeness import (
    LEAST_LIKENESS,
    Signature,
    closeness,
    in_common,
    others_than,
    read_signatures,
    shared_topics,
)
from search_ui.search.results import MAX_SIZE, BlogCard
from search_ui.search.syntax import Query

MAX_FOLLOWED = 5000
MOST_INTERESTS = 50  # Each takes a search.
SAME_INTEREST = 0.09  # From this cosine of their signatures on, blogs more often share a topic than not.
WORTH_RECOMMENDING = 0.05  # A closeness. Below it, fewer than one blog in five shares the interest.
SECOND_REASON = 0.5  # Of the closest followed blog's cosine, for a second one to be named.


class Followed(msgspec.Struct):
    key: str
    url: str
    title: str


class Recommendation(BlogCard, kw_only=True):
    because: list[Followed]  # One or two.
    topics: list[str]  # What it shares with them.


class Recommendations(msgspec.Struct, kw_only=True):
    blogs: list[Recommendation]
    known: int  # The followed blogs that the recommendations rest on.
    without_posts: int  # Followed blogs that have been tried or are waiting, and have no ranked posts.
    unknown: list[str]  # As they were given.


def recommend(
    store: Store, addresses: Sequence[str], sites: Mapping[str, str], size: int, language: str | None
) -> Recommendations:
    if len(addresses) > MAX_FOLLOWED:
        raise BadInput(f"The list has {len(addresses):,} addresses, and the limit is {MAX_FOLLOWED:,}.")
    if not 1 <= size <= MAX_SIZE:
        raise BadInput(f"size must be from 1 to {MAX_SIZE}.")
    progress_or_ranked(store)
    found = blog_keys(store, [*addresses, *(sites[address] for address in addresses if address in sites)])
    keys = {address: found.get(address) or found.get(sites.get(address, "")) for address in addresses}
    followed = sorted({key for key in keys.values() if key})
    signatures = read_signatures(store, followed)
    interests = interests_of(signatures)[:MOST_INTERESTS]
    terms = [in_common([signatures[key] for key in interest]) for interest in interests]
    limits = [
        others_than(followed),
        blog_queries.shown(Query("", language=language, active=True)),
        {"range": {"weight": {"gte": LEAST_FIT_WEIGHT}}},
    ]
    candidates = _closest(store, terms, limits, WORTH_RECOMMENDING, size)
    return Recommendations(
        blogs=[
            _explained(store, card, terms[place], {key: signatures[key] for key in interests[place]})
            for place, card in _in_turn(candidates, interests)[:size]
        ],
        known=len(signatures),
        without_posts=len(followed) - len(signatures),
        unknown=[address for address, key in keys.items() if not key],
    )


def similar(store: Store, key: str, size: int) -> list[BlogCard]:
    """The first blogs that `like:` gives for this one."""
    terms = in_common(list(read_signatures(store, [key]).values()))
    return _closest(store, [terms], [others_than([key])], LEAST_LIKENESS, size)[0]


def interests_of(signatures: Mapping[str, Signature]) -> list[list[str]]:
    """Groups of blogs, the largest first. Each blog joins the group whose first blog it is most like."""
    groups: list[list[str]] = []
    by_term: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for key, signature in signatures.items():
        cosines: dict[int, float] = defaultdict(float)
        for term, weight in signature.items():
            for group, other in by_term[term]:
                cosines[group] += weight * other
        best = max(cosines, key=cosines.__getitem__, default=None)
        if best is not None and cosines[best] >= SAME_INTEREST:
            groups[best].append(key)
        elif signature:
            for term, weight in signature.items():
                by_term[term].append((len(groups), weight))
            groups.append([key])
    return sorted(groups, key=len, reverse=True)


def _closest(
    store: Store, interests: Sequence[Signature], limits: list[Json], least: float, size: int
) -> list[list[BlogCard]]:
    def search(terms: Signature) -> Json:
        close = {"bool": {"must": closeness(terms), "filter": limits}}
        demoted = {
            "function_score": {"query": close, "field_value_factor": {"field": "weight", "missing": 1}}
        }
        return {
            "query": demoted,
            "min_score": least,
            "size": size,
            "sort": blog_queries.BEST_FIRST,
            **cards.FETCH,
        }

    replies = store.search_many([("topics", search(terms)) for terms in interests])
    return [[cards.Hit.of(hit).found.card for hit in reply["hits"]["hits"]] for reply in replies]


def _in_turn(
    candidates: Sequence[Sequence[BlogCard]], interests: Sequence[Sequence[str]]
) -> list[tuple[int, BlogCard]]:
    """Each blog with the interest that it is closest to. Every interest's best comes first. After those,
    an interest of four times as many followed blogs gets twice as many places."""
    offers = [(place, card) for place, some in enumerate(candidates) for card in some]
    closest = {card.key: (place, card) for place, card in sorted(offers, key=lambda offer: offer[1].score)}
    taken: Counter[int] = Counter()
    turns = {}
    for place, card in sorted(closest.values(), key=lambda offer: -offer[1].score):
        turns[card.key] = taken[place] / math.sqrt(len(interests[place])), -len(interests[place]), -card.score
        taken[place] += 1
    return [closest[key] for key in sorted(turns, key=turns.__getitem__)]


def _explained(
    store: Store, card: BlogCard, terms: Signature, followed: Mapping[str, Signature]
) -> Recommendation:
    blog = store.get("topics", doc_id(card.key), ["signature", "profile"]) or {}
    own = blog.get("signature", {})
    cosines = {key: sum(w * own.get(term, 0) for term, w in other.items()) for key, other in followed.items()}
    first, *rest = sorted(cosines, key=lambda key: -cosines[key])[:2]
    named = [first, *(key for key in rest if cosines[key] >= SECOND_REASON * cosines[first])]
    because = store.get_many("topics", map(doc_id, named), Followed.__struct_fields__).values()
    return Recommendation(
        **msgspec.structs.asdict(card),
        because=msgspec.convert(list(because), list[Followed]),
        topics=[topic.label for topic in shared_topics(terms, profile_of(blog))],
    )
