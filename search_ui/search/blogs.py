"""The search for blogs."""

from typing import NamedTuple

from blogspider.errors import NothingIndexed
from blogspider.index.store import Store
from search_ui.search import blog_queries, cards, evidence, posts
from search_ui.search.cards import Found
from search_ui.search.meaning import Meaning
from search_ui.search.results import Search


class Ranked(NamedTuple):
    total: int
    blogs: list[Found]


def rank(store: Store, meaning: Meaning, search: Search) -> Ranked:
    if search.ranker == "bm25":
        ranked = _by_best_post(store, meaning, search)
    else:
        worth = evidence.gather(store, meaning) if blog_queries.needs_evidence(meaning) else None
        ranker = blog_queries.by_trank if search.ranker == "trank" else blog_queries.by_interest
        body = {"query": ranker(meaning, worth), "sort": cards.BEST_FIRST, **cards.FETCH}
        hits = store.search("topics", body | posts.paging(search))["hits"]
        ranked = Ranked(hits["total"]["value"], [cards.found(hit, hit["_score"]) for hit in hits["hits"]])
    if not ranked.blogs:
        require_ranked(store)
    return ranked


def require_ranked(store: Store) -> None:
    if not store.count("topics"):
        if store.count("posts"):
            raise NothingIndexed("The posts are not ranked yet. Run: blogspider rank")
        raise NothingIndexed


def _by_best_post(store: Store, meaning: Meaning, search: Search) -> Ranked:
    body = {
        "query": posts.visible(store, meaning),
        "collapse": {"field": "blog"},
        "sort": [{"_score": "desc"}, {"blog": "asc"}],
        "_source": False,
        "aggs": {"blogs": {"cardinality": {"field": "blog"}}},
    }
    reply = store.search("posts", body | posts.paging(search))
    scores = {hit["fields"]["blog"][0]: hit["_score"] for hit in reply["hits"]["hits"]}
    wanted = {"query": {"terms": {"key": list(scores)}}, "size": len(scores), **cards.FETCH}
    hits = {hit["fields"]["key"][0]: hit for hit in store.search("topics", wanted)["hits"]["hits"]}
    blogs = [cards.found(hits[key], score) for key, score in scores.items() if key in hits]
    return Ranked(reply["aggregations"]["blogs"]["value"], blogs)
