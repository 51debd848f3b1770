"""The meanings of blogs and of any texts. They are comparable until the next full ranking."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import sqrt

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.learned import Learned
from blogspider.model.vectors import Vector, direction, unpacked
from blogspider.text.analysis import joined, terms
from search_ui.search.feedback import vector_in
from search_ui.search.post_queries import one_of


def of_blogs(store: Store, keys: Sequence[str]) -> dict[str, Vector]:
    hits = store.scan(
        "topics", one_of("key", keys), [], docvalue_fields=["key", "vector"], stored_fields="_none_"
    )
    return {hit["fields"]["key"][0]: vector_in(hit) for hit in hits}


def of_texts(store: Store, texts: Sequence[str]) -> list[Vector]:
    """For titles and openings. The vector of a text with no topic in it is empty."""
    counts = [Counter([*words, *map(joined, pairwise(words))]) for words in (terms(t).split() for t in texts)]
    documents = store.get_many("terms", map(doc_id, set().union(*counts))).values()
    topics = {topic.term: (unpacked(topic.vector), topic.idf) for topic in map(Learned.of, documents)}
    return [
        direction(
            (topics[term][0], topics[term][1] * sqrt(times))
            for term, times in count.items()
            if term in topics
        )
        for count in counts
    ]
