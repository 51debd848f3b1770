"""The parts of each score, from which a reader can recompute it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.learned import PAPER_ID, Paper
from blogspider.model.records import Json
from search_ui.search import blog_queries, evidence, post_queries
from search_ui.search.blog_queries import among
from search_ui.search.blogs import Ranked
from search_ui.search.meaning import Meaning
from search_ui.search.results import Explanation, Part, Ranker

_TRANK = (
    "weight × Σ TRank(t). TRank = c × BTopic + the mean of 1 + ln(tf) over the posts with t. "
    "pidf = ln(N / (|d - pivot| + 1)), and from the least pidf on, BTopic counts bodies too"
)
_PAPER_FIELDS = ("title_terms", "tag_terms", "body_terms")

_Values = dict[str, dict[str, float]]  # By blog key, then by the part's name.


def explanations(store: Store, meaning: Meaning, ranker: Ranker, ranked: Ranked) -> dict[str, Explanation]:
    """By blog key."""
    values: _Values = {blog.card.key: {"weight": blog.weight} for blog in ranked.blogs}
    if ranker == "interest" or meaning.asks_for_similar:
        formula = _add_interest(store, meaning, values)
    elif ranker == "trank":
        formula = _add_trank(store, meaning, values)
    else:
        formula = "weight × best post"
        for blog in ranked.blogs:
            values[blog.card.key]["best post"] = blog.card.score / blog.weight if blog.weight else 0
    return {
        key: Explanation(formula, [Part(name, round(value, 5)) for name, value in parts.items()])
        for key, parts in values.items()
    }


def _add_interest(store: Store, meaning: Meaning, values: _Values) -> str:
    """Each part is scored by the engine, with the very query that the ranking holds."""
    parts, matching = blog_queries.interest_parts(meaning), evidence.within_limits(store, meaning)
    formula = " + ".join(parts)
    listed = among(matching) if meaning.is_conditional else blog_queries.listed(meaning)
    queries = {name: {"bool": {"must": query, "filter": listed}} for name, query in parts.items()}
    if meaning.is_conditional:
        formula, queries["matching"] = f"({formula}) × matching", blog_queries.share_of(matching)
    else:
        formula, queries["name"] = f"({formula} + name)", blog_queries.by_name(meaning)
    body = {"size": len(values), "_source": ["key"]}
    searches = [
        ("topics", body | {"query": {"bool": {"must": q, "filter": among(values)}}}) for q in queries.values()
    ]
    for name, reply in zip(queries, store.search_many(searches), strict=True):
        scores = {hit["_source"]["key"]: hit["_score"] for hit in reply["hits"]["hits"]}
        for key, its_values in values.items():
            its_values[name] = scores.get(key, 0)
    return f"weight × {formula}"


def _add_trank(store: Store, meaning: Meaning, values: _Values) -> str:
    """Counted afresh from the posts, as the paper describes it, and not read back from the ranking."""
    if not meaning.subjects or not values or not (saved := store.get("terms", PAPER_ID)):
        return "weight"
    paper = msgspec.convert(saved["paper"], Paper)
    anchors = {
        b["key"]: b["anchors"]
        for b in store.get_many("topics", map(doc_id, values), ["key", "anchors"]).values()
    }
    hidden = [hit["_source"]["key"] for hit in store.scan("topics", {"term": {"hidden": True}}, ["key"])]
    spaced = {
        each.term: [way for way in each.spellings if " " in way and each.learned]
        for subject in meaning.subjects
        for concept in subject.concepts
        for each in concept.walk()
    }
    for parts in values.values():
        parts |= {"c": paper.c, "N": paper.blogs, "pivot": paper.pivot}
        parts |= {} if paper.least_pidf is None else {"least pidf": paper.least_pidf}
    for term in blog_queries.paper_terms(meaning):
        holding = {
            "must": post_queries.spelled(term, post_queries.ALL_FIELDS),
            "must_not": post_queries.one_of("blog", hidden),
        }
        d = store.count("posts", {"bool": holding})
        pidf = math.log(paper.blogs / (abs(d - paper.pivot) + 1))
        in_bodies = bool(d) and paper.least_pidf is not None and pidf >= paper.least_pidf - 1e-9
        counts = _counts(store, [term, *spaced.get(term, [])], list(values))
        for key, parts in values.items():
            named = sum(title + tags + body * in_bodies for title, tags, body in counts[key])
            btopic = named + (anchors.get(key) or {}).get(term, 0)
            parts |= {f"d({term})": d, f"pidf({term})": pidf}
            parts |= _trank_parts(term, paper.c, btopic, Counter(map(sum, counts[key])))
    return _TRANK


def _trank_parts(
    term: str, c: float, btopic: int, posts_by_tf: Mapping[int, int]
) -> Iterator[tuple[str, float]]:
    yield f"BTopic({term})", btopic
    yield from ((f"posts with tf({term}) = {tf}", posts) for tf, posts in sorted(posts_by_tf.items()))
    scores = sum((1 + math.log(tf)) * posts for tf, posts in posts_by_tf.items())
    yield f"TRank({term})", c * btopic + scores / max(1, sum(posts_by_tf.values()))


def _counts(store: Store, spellings: list[str], keys: list[str]) -> dict[str, list[list[int]]]:
    """For each blog and each of its posts with the term: its count in the title, the tags and the body."""

    def count(field: str | list[str]) -> int:
        texts = [field] if isinstance(field, str) else field
        return sum(_padded(text).count(_padded(way)) for text in texts for way in spellings)

    holding = post_queries.any_of(post_queries.spelled(way, _PAPER_FIELDS) for way in spellings)
    query: Json = {"bool": {"filter": [holding, {"terms": {"blog": keys}}]}}
    found = defaultdict(list)
    for hit in store.scan("posts", query, ["blog", *_PAPER_FIELDS]):
        found[hit["_source"]["blog"]].append(
            [count(hit["_source"].get(field, "")) for field in _PAPER_FIELDS]
        )
    return found


def _padded(terms: str) -> str:
    """Each term with a space of its own on both sides, so that neighbours are both counted."""
    return f" {terms.replace(' ', '  ')} "
