"""Ways in without a finished query: suggestions, main topics and related topics."""

from collections.abc import Iterable, Sequence

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.learned import profile_of
from blogspider.model.records import Json
from blogspider.text.analysis import keystrokes
from search_ui.search.meaning import Meaning
from search_ui.search.results import MAX_QUERY_LENGTH, BlogTopic, Topic

_TOPIC_FIELDS = ["term", "label", "blogs", "posts", "same", "prominence"]
_PROMINENT = {"range": {"prominence": {"gt": 0}}}
WELL_NAMED = 0.15  # Prominence. Words that are in a title now and then, but in no tag, stay below.


def suggest(store: Store, prefix: str, language: str | None, size: int) -> list[Topic]:
    typed = keystrokes(prefix[:MAX_QUERY_LENGTH])
    limits = [{"prefix": {"keystrokes": typed}}, *([{"term": {"languages": language}}] if language else [])]
    return list(map(_topic, _prominent(store, limits, size))) if typed else []


def main_topics(store: Store, language: str | None, size: int) -> list[Topic]:
    limits = [{"term": {"listed_under": language}}] if language else []
    return _distinct(_prominent(store, limits, 2 * size))[:size]


def related(store: Store, meaning: Meaning, size: int) -> list[Topic]:
    own = {each.term for subject in meaning.subjects for each, _ in subject.weights()}
    weights = {term: weight for term, weight in meaning.signs().items() if term not in own}
    found = _prominent(store, [{"terms": {"term": list(weights)}}], len(weights))
    found = [topic for topic in found if topic["prominence"] >= WELL_NAMED] or found
    found.sort(key=lambda topic: -weights[topic["term"]] * topic["prominence"] ** 0.3)
    return _distinct(found)[:size]


def topics_of(store: Store, keys: Sequence[str], size: int) -> dict[str, list[BlogTopic]]:
    topics: dict[str, list[BlogTopic]] = {key: [] for key in keys}
    for blog in store.get_many("topics", map(doc_id, keys), ["key", "profile"]).values():
        profile = profile_of(blog)[:size]
        topics[blog["key"]] = [
            BlogTopic(topic.label, topic.posts, round(topic.weight / profile[0].weight, 3))
            for topic in profile
        ]
    return topics


def _prominent(store: Store, limits: Sequence[Json], size: int) -> list[Json]:
    body = {
        "query": {"bool": {"filter": [_PROMINENT, *limits]}},
        "sort": [{"prominence": "desc"}, {"term": "asc"}],
        "_source": _TOPIC_FIELDS,
        "size": size,
    }
    return [hit["_source"] for hit in store.search("terms", body)["hits"]["hits"]]


def _distinct(topics: Iterable[Json]) -> list[Topic]:
    """Without those that mean the same as an earlier one."""
    kept = []
    seen: set[str] = set()
    for topic in topics:
        if topic["term"] not in seen:
            kept.append(_topic(topic))
            seen.update(term for term, *_ in topic["same"])
    return kept


def _topic(document: Json) -> Topic:
    return Topic(document["label"], document["blogs"], document["posts"])
