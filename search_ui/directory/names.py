"""The names that bloggers give their subjects: the tags and categories that several of them use."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from blogspider.index.bulk import doc_id
from blogspider.index.lookup import INJECTED
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.text.analysis import joined, terms
from search_ui.search.post_queries import one_of

MOST_TAGS = 10_000
MOST_TITLE_WORDS = 300
PRIOR_BLOGS = 10  # So that three blogs which all tag with a word do not make it the best of names.
MUCH_USED = 0.7  # The prominence from which two blogs that share a tag are enough.
SPACED_BONUS = 3  # "open access" reads better than the hashtag "openaccess".

# A name is also a query, and must mean its own words there.
_PLAIN = re.compile(r"(?!.* OR )(?!.*\s-)\w[\w .&+#/'’-]{0,39}")
# Many blogs file posts by their form or their language. These can be searched, but are nobody's subject.
_FORMS = """
    meta rant ramble rambling musing reflection opinion essay column quote bookmark roundup digest recap
    changelog release transcript spotlight sponsored guestpost event anniversary miscellany
    company-news product-update journal etc english en korean allgemein 未分类
"""


class Name(NamedTuple):
    term: str
    text: str
    taggers: int  # The blogs that have it as a whole tag or category.
    tag_rate: float  # Their share of the blogs that use the word: high for "poetry", low for "dark".


def read_names(store: Store, ignored: Sequence[str], least_blogs: int) -> list[Name]:
    """The most widely used first. The blogs with `ignored` keys have no say."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for tag, blogs in _tags(store, ignored):
        if _PLAIN.fullmatch(tag) and (words := terms(tag).split()):
            spellings[joined(words)][tag] += blogs
    forms = {*_FORMS.split(), *(joined(terms(form).split()) for form in _FORMS.split())}
    shared = [term for term, tags in spellings.items() if tags.total() >= min(2, least_blogs)]
    learned = store.get_many("terms", map(doc_id, shared), ["term", "blogs", "prominence"]).values()
    names = [
        name
        for topic in learned
        if topic["prominence"] and topic["term"] not in forms
        if (name := _name(topic, spellings[topic["term"]])).taggers >= least_blogs
        or topic["prominence"] >= MUCH_USED
    ]
    return sorted(names, key=lambda name: (-name.taggers, name.term)) or _from_titles(store, least_blogs)


def _tags(store: Store, ignored: Sequence[str]) -> Iterator[tuple[str, int]]:
    blogs = {"blogs": {"cardinality": {"field": "blog", "precision_threshold": 100}}}
    commonest = {
        field: {"terms": {"field": field, "size": MOST_TAGS, "collect_mode": "breadth_first"}, "aggs": blogs}
        for field in ("tags", "categories")
    }
    query = {"bool": {"must_not": [INJECTED, one_of("blog", ignored)]}}
    for found in store.search("posts", {"size": 0, "query": query, "aggs": commonest})[
        "aggregations"
    ].values():
        yield from ((bucket["key"], bucket["blogs"]["value"]) for bucket in found["buckets"])


def _name(topic: Json, spellings: Counter[str]) -> Name:
    taggers = min(spellings.total(), topic["blogs"])  # A blog may have used several spellings.
    return Name(topic["term"], best_spelling(spellings), taggers, taggers / (topic["blogs"] + PRIOR_BLOGS))


def best_spelling(spellings: Counter[str]) -> str:
    """The commonest, where capitals and spaces count as care: many platforms strip a tag of both."""
    folded: Counter[str] = Counter()
    for tag, blogs in spellings.items():
        folded[tag.casefold()] += blogs * (SPACED_BONUS if " " in tag else 1)
    best = max(spellings, key=lambda tag: (folded[tag.casefold()], not tag.islower(), spellings[tag], tag))
    return best[0].upper() + best[1:] if best.islower() else best


def _from_titles(store: Store, least_blogs: int) -> list[Name]:
    """For a collection whose blogs share no tags."""
    limits = [{"range": {"prominence": {"gt": 0}}}, {"range": {"blogs": {"gte": least_blogs}}}]
    body = {
        "query": {"bool": {"filter": limits}},
        "sort": [{"prominence": "desc"}, {"term": "asc"}],
        "_source": ["term", "label"],
        "size": MOST_TITLE_WORDS,
    }
    topics = (hit["_source"] for hit in store.search("terms", body)["hits"]["hits"])
    return [Name(topic["term"], best_spelling(Counter([topic["label"]])), 1, 1) for topic in topics]
