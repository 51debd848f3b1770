"""From the blogs that someone follows to others. The list is sorted into interests, which take turns."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from blogspider.errors import BadInput
from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.learned import MainTopic, profile_of
from blogspider.model.records import Json
from blogspider.model.weights import LEAST_FIT_WEIGHT
from search_ui.search import blog_queries, cards
from search_ui.search.addresses import listed_keys
from search_ui.search.blogs import progress_or_ranked
from search_ui.search.likeness import (
    LEAST_LIKENESS,
    Signature,
    Taste,
    closeness,
    in_common,
    others_than,
    read_tastes,
    sharing_an_interest,
)
from search_ui.search.results import MAX_SIZE, BlogCard
from search_ui.search.syntax import Query

MAX_FOLLOWED = 5000
MOST_INTERESTS = 50  # Each takes a search.
SAME_INTEREST = 0.09  # From this cosine of their signatures on, blogs more often share a topic than not.
WORTH_RECOMMENDING = 0.05  # A closeness. Below it, fewer than one blog in five shares the interest.
SECOND_REASON = 0.5  # Of the closest followed blog's cosine, for a second one to be named.
TOPICS_SHOWN = 3


class Followed(msgspec.Struct):
    key: str
    url: str
    title: str


class Recommendation(BlogCard, kw_only=True):
    because: list[Followed]  # One or two.
    topics: list[str]  # At least one. Each is an interest of its own, and of a blog in `because`.


class Recommendations(msgspec.Struct, kw_only=True):
    blogs: list[Recommendation]
    known: int  # The followed blogs that the recommendations rest on.
    without_posts: int  # Followed blogs that have been tried or are waiting, and have no ranked posts.
    unknown: list[str]  # As they were given.
    followed: list[str]  # The keys of all the others.


def recommend(
    store: Store,
    addresses: Sequence[str],
    sites: Mapping[str, str],
    size: int,
    language: str | None,
    without: Sequence[str] = (),
) -> Recommendations:
    """`without` are the keys of further blogs to leave out."""
    if len(addresses) > MAX_FOLLOWED:
        raise BadInput(f"The list has {len(addresses):,} addresses, and the limit is {MAX_FOLLOWED:,}.")
    if not 1 <= size <= MAX_SIZE:
        raise BadInput(f"size must be from 1 to {MAX_SIZE}.")
    progress_or_ranked(store)
    keys = listed_keys(store, addresses, sites)
    followed = sorted({key for key in keys.values() if key})
    tastes = read_tastes(store, followed)
    interests = interests_of({key: taste.signature for key, taste in tastes.items()})[:MOST_INTERESTS]
    groups = [[tastes[key] for key in interest] for interest in interests]
    limits = [
        others_than([*followed, *without]),
        blog_queries.shown(Query("", language=language, active=True)),
        {"range": {"weight": {"gte": LEAST_FIT_WEIGHT}}},
    ]
    chosen = _in_turn(_closest(store, groups, limits, WORTH_RECOMMENDING, size), interests)[:size]
    ids = [doc_id(card.key) for _, card in chosen]
    documents = store.get_many("topics", ids, [*Taste.__struct_fields__, "profile"])
    explained = (
        _explained(card, documents[id], groups[place])
        for (place, card), id in zip(chosen, ids, strict=True)
        if id in documents
    )
    return Recommendations(
        blogs=list(filter(None, explained)),
        known=len(tastes),
        without_posts=len(followed) - len(tastes),
        unknown=[address for address, key in keys.items() if not key],
        followed=followed,
    )


def similar(store: Store, key: str, size: int) -> list[BlogCard]:
    """The closest blogs that share an interest with this one."""
    tastes = list(read_tastes(store, [key]).values())
    return _closest(store, [tastes], [others_than([key])], LEAST_LIKENESS, size)[0]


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
    store: Store, groups: Sequence[Sequence[Taste]], limits: list[Json], least: float, size: int
) -> list[list[BlogCard]]:
    def search(tastes: Sequence[Taste]) -> Json:
        terms = in_common([taste.signature for taste in tastes])
        close = {"bool": {"must": closeness(terms), "filter": [*limits, sharing_an_interest(tastes)]}}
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

    replies = store.search_many([("topics", search(tastes)) for tastes in groups])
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


def _explained(card: BlogCard, document: Json, followed: Sequence[Taste]) -> Recommendation | None:
    """None if a ranking has changed the blog's interests since it was found."""
    own = msgspec.convert(document, Taste)

    def cosine(other: Taste) -> float:
        return sum(weight * own.signature.get(term, 0) for term, weight in other.signature.items())

    sharing = [taste for taste in followed if not set(taste.interests).isdisjoint(own.interests)]
    if not (closest := sorted(sharing, key=cosine, reverse=True)[:2]):
        return None
    named = [taste for taste in closest if cosine(taste) >= SECOND_REASON * cosine(closest[0])]
    theirs = {term for taste in named for term in taste.interests}.intersection(own.interests)

    def telling(topic: MainTopic) -> float:
        return topic.weight * sum(taste.signature.get(topic.term, 0) for taste in named)

    shared = sorted(
        (topic for topic in profile_of(document) if topic.term in theirs), key=telling, reverse=True
    )
    return Recommendation(
        **msgspec.structs.asdict(card),
        because=[Followed(taste.key, taste.url, taste.title) for taste in named],
        topics=[topic.label for topic in shared[:TOPICS_SHOWN]],
    )
