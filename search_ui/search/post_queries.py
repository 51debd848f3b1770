"""Queries on the `posts` index."""

from collections.abc import Iterable, Sequence

from blogspider.index.lookup import INJECTED
from blogspider.model.records import Json
from blogspider.text.analysis import is_korean
from search_ui.search.meaning import Concept, Meaning, Subject
from search_ui.search.syntax import Query

LABEL_FIELDS = ("tag_terms^2", "category_terms^2")
HEADLINE_FIELDS = ("title_terms^3", *LABEL_FIELDS)
ALL_FIELDS = (*HEADLINE_FIELDS, "body_terms")
NEWEST_FIRST = [{"published": "desc"}, {"key": "asc"}]
BEST_FIRST = [{"_score": "desc"}, *NEWEST_FIRST]
PIECE_BOOST = 0.3
MOST_TERMS = 100
MOST_SPACED_COMPOUNDS = 3
TERMS_A_CLAUSE = 60_000  # The engine takes 65,536.


def any_of(clauses: Iterable[Json]) -> Json:
    listed = list(clauses)
    if len(listed) == 1:
        return listed[0]
    return {"bool": {"should": listed, "minimum_should_match": 1}} if listed else {"match_none": {}}


def one_of(field: str, values: Sequence[str]) -> Json:
    starts = range(0, len(values), TERMS_A_CLAUSE)
    return any_of({"terms": {field: values[start : start + TERMS_A_CLAUSE]}} for start in starts)


def matching(meaning: Meaning) -> Json:
    """Posts that mention a subject and pass the query's limits on posts, scored by BM25."""
    if meaning.says_nothing:
        return {"match_none": {}}
    return {
        "bool": {
            "must": mentioning_in(meaning, ALL_FIELDS) if meaning.subjects else {"match_all": {}},
            "filter": in_period(meaning.query),
            "must_not": [INJECTED, *map(mention, meaning.without)],
        }
    }


def in_period(query: Query) -> list[Json]:
    days = {"gte": query.since and f"{query.since}||/d", "lte": query.until and f"{query.until}||/d"}
    limits = {bound: day for bound, day in days.items() if day}
    return [{"range": {"day": limits}}] if limits else []


def mentioning_in(meaning: Meaning, fields: Sequence[str], *, together: bool = False) -> Json:
    """Posts that have all of a subject, or a synonym, in `fields`. `together` wants words side by side."""

    def ways(subject: Subject) -> list[Json]:
        typed = {"bool": {"must": [mention(concept, fields, together) for concept in subject.concepts]}}
        return [typed, *(mention(synonym, fields) for synonym in subject.synonyms)]

    found = [way for subject in meaning.subjects for way in ways(subject)]
    if meaning.near_topics and fields != LABEL_FIELDS:
        near = {"must": on_any(meaning.near_topics), "filter": one_of("blog", meaning.near_blogs)}
        found.append({"bool": near | {"boost": PIECE_BOOST}})
    return any_of(found)


def on_any(topics: Iterable[Concept]) -> Json:
    """In a title or a tag. In passing, a word that is only near the topic shows too little."""
    fields = HEADLINE_FIELDS
    spellings = [way for topic in topics for way in topic.spellings]
    words = spelled(" ".join(way for way in spellings if " " not in way), fields, "most_fields")
    return any_of([words, *(spelled(way, fields) for way in spellings if " " in way)])


def about_any(terms: Iterable[str]) -> Json:
    return spelled(" ".join(sorted(terms)[:MOST_TERMS]), ALL_FIELDS, "most_fields")


def on_sites(query: Query, key_field: str) -> Json:
    """`site:` takes in subdomains and everything below a path. `like:` keeps to similar blogs."""

    def on_site(site: str) -> Json:
        literal = site.replace("\\", "\\\\").replace("*", r"\*").replace("?", r"\?")
        patterns = [literal, f"{literal}/*", f"*.{literal}", f"*.{literal}/*"]
        return any_of({"wildcard": {key_field: pattern}} for pattern in patterns)

    wanted = [any_of(map(on_site, query.sites))] if query.sites else []
    if query.likeness:
        wanted.append({"terms": {key_field: list(query.likeness.scores)}})
    return {"bool": {"filter": wanted, "must_not": [on_site(site) for site in query.not_sites]}}


def by_blog(query: Json, blogs: int, aggregations: Json) -> Json:
    # Left to itself, the engine would run the query a second time for the blogs that it keeps.
    grouped = {"terms": {"field": "blog", "size": blogs, "collect_mode": "depth_first"}, "aggs": aggregations}
    return {"size": 0, "track_total_hits": False, "query": query, "aggs": {"blogs": grouped}}


def spelled(terms: str, fields: Sequence[str], kind: str = "phrase") -> Json:
    return {"multi_match": {"query": terms, "fields": list(fields), "type": kind, "tie_breaker": 1}}


def mention(concept: Concept, fields: Sequence[str] = ALL_FIELDS, together: bool = False) -> Json:
    ways = [spelled(terms, fields) for terms in concept.all_spellings]
    unlike = concept.learned.unlike if concept.learned and not concept.exact else []
    if spaced := [compound for compound in unlike if " " in compound][:MOST_SPACED_COMPOUNDS]:
        ways[0] = {"bool": {"must": ways[0], "filter": _outside(concept.term, spaced, fields)}}
    if concept.words and not together:
        ways.append({"bool": {"must": [mention(word, fields) for word in concept.words]}})
    if not concept.exact and is_korean(concept.term):
        ways.append(_in_compound(concept.term, unlike, fields))
    if pairs := [{"term": {"part_terms": pair}} for pair in concept.title_pairs]:
        return {"bool": {"must": [*ways[:1], *pairs]}}
    return any_of(ways)


def _outside(term: str, phrases: Sequence[str], fields: Sequence[str]) -> Json:
    """Posts that have `term` other than in these phrases: 러닝, and not only in 딥 러닝."""
    within = [{"match": {"query": phrase, "ordered": True, "max_gaps": 0}} for phrase in phrases]
    alone = {"match": {"query": term, "filter": {"not_overlapping": {"any_of": {"intervals": within}}}}}
    return any_of({"intervals": {field.partition("^")[0]: alone}} for field in fields)


def _in_compound(term: str, unlike: Sequence[str], fields: Sequence[str]) -> Json:
    parts = "part_terms" if fields == ALL_FIELDS else "label_part_terms"
    elsewhere = [{"terms": {field.partition("^")[0]: unlike}} for field in (*fields, parts) if unlike]
    holds = {"bool": {"filter": {"term": {parts: term}}, "must_not": elsewhere}}
    return {"constant_score": {"filter": holds, "boost": PIECE_BOOST}}
