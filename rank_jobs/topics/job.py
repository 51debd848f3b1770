"""Reads the posts, scores the blogs and writes the scores back.

Readers always see a complete ranking: a blog is one document, replaced whole, and neither index shows
what was written until the job refreshes it at the end. The statistics are saved last, so a job that was
killed is done again.
"""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

import msgspec

from blogspider.index.bulk import Action, batches, delete, doc_id, put
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.terminal import counted
from rank_jobs.topics import labels, sources, text
from rank_jobs.topics.learning import Lessons
from rank_jobs.topics.reading import Reader, Totals
from rank_jobs.topics.scoring import Scorer
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.sources import Anchors
from rank_jobs.topics.spool import spool
from rank_jobs.topics.statistics import Statistics, load_statistics
from rank_jobs.trust import Citation, citations

WRITE_BYTES = 500_000  # Small, so that even a short run computes and writes at the same time.


class Summary(NamedTuple):
    blogs: int
    posts: int
    scored: int

    def __str__(self) -> str:
        kept = f" ({self.blogs - self.scored:,} had not changed)" if self.scored < self.blogs else ""
        return f"Ranked {counted(self.posts, 'post')} in {counted(self.blogs, 'blog')}{kept}."


def run(store: Store, settings: Settings, cited: Iterable[Citation], *, full: bool = False) -> Summary:
    blogs = sources.read_blogs(store)
    anchors = sources.anchors_by_blog(cited)
    ranked = _ranked(store)
    posts = sum(blog["post_count"] for blog in blogs.values())
    posts_by_blog = {key: blog["post_count"] for key, blog in blogs.items() if not blog["hidden"]}
    store.write(delete("topics", doc_id(key)) for key in ranked.keys() - blogs.keys())
    if not full and (statistics := load_statistics(store)) and statistics.hold_for(posts_by_blog, settings):
        due = {
            key: blog
            for key, blog in blogs.items()
            if ranked.get(key) != _inputs(blog, anchors.get(key, Anchors()), statistics)
        }
        unchanged = not due and posts_by_blog == statistics.posts_by_blog
        if unchanged or posts >= settings.small_collection:
            _score_some(store, due, anchors, statistics)
            return Summary(len(blogs), posts, len(due))
    _score_all(store, blogs, anchors, settings, posts_by_blog)
    return Summary(len(blogs), posts, len(blogs))


def rerank(store: Store, keys: Iterable[str]) -> None:
    """Bring a few blogs up to date at once, as after a verdict."""
    ids = {doc_id(key) for key in keys}
    found = store.get_many("blogs", ids, sources.BLOG_FIELDS)
    blogs = {blog["key"]: sources.blog_facts(blog) for blog in found.values() if blog.get("post_count")}
    store.write(delete("topics", id) for id in ids - set(map(doc_id, blogs)))
    if statistics := load_statistics(store):
        anchors = sources.anchors_by_blog(each for each in citations(store) if each.target in blogs)
        _score_some(store, blogs, anchors, statistics)


def _score_all(
    store: Store,
    blogs: Mapping[str, Json],
    anchors: Mapping[str, Anchors],
    settings: Settings,
    posts_by_blog: dict[str, int],
) -> None:
    with spool() as totals:
        posts = sources.read_posts(store, blogs, text.SOURCE_FIELDS + labels.SOURCE_FIELDS)
        lessons = Lessons(blogs, posts, settings, totals)
        statistics = lessons.statistics
        scorer = Scorer(statistics, lessons.vocabulary)
        _write(store, _documents(blogs, totals, anchors, statistics, scorer), _terms(lessons, scorer))
    store.refresh("topics")
    statistics.posts_by_blog = posts_by_blog
    store.write([statistics.saving()])
    store.delete_matching("terms", {"bool": {"must_not": {"term": {"edition": statistics.edition}}}})


def _score_some(
    store: Store, blogs: Mapping[str, Json], anchors: Mapping[str, Anchors], statistics: Statistics
) -> None:
    if blogs:
        vocabulary = text.Vocabulary()
        with spool() as texts:
            for key, posts in sources.read_posts(store, blogs, text.SOURCE_FIELDS):
                texts.append(text.read_text(key, posts, vocabulary))
            reader = Reader(statistics, vocabulary)
            totals = (reader.read(each)[1] for each in texts)
            _write(store, _documents(blogs, totals, anchors, statistics, Scorer(statistics, vocabulary)))
    store.refresh("topics", "terms")


def _documents(
    blogs: Mapping[str, Json],
    totals: Iterable[Totals],
    anchors: Mapping[str, Anchors],
    statistics: Statistics,
    scorer: Scorer,
) -> Iterator[Action]:
    for sums in totals:
        blog, cited = blogs[sums.key], anchors.get(sums.key, Anchors())
        document = {field: value for field, value in blog.items() if field != "revision"}
        document |= scorer.fields(blog, sums, cited) | {"inputs": _inputs(blog, cited, statistics)}
        yield put("topics", doc_id(sums.key), document)


def _terms(lessons: Lessons, scorer: Scorer) -> Iterator[Action]:
    """To be read once every blog is scored."""
    for document in lessons.documents(scorer.mean_character(), scorer.shown_blogs):
        yield put("terms", doc_id(document["term"]), document)


def _write(store: Store, *streams: Iterable[Action]) -> None:
    """Make each batch while the engine takes in the one before."""
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(store.write, [])
        for batch in chain.from_iterable(batches(stream, WRITE_BYTES) for stream in streams):
            writing.result()
            writing = pool.submit(store.write, batch)
        writing.result()


def _ranked(store: Store) -> dict[str, str]:
    hits = store.scan(
        "topics", fields=[], page=5000, docvalue_fields=["key", "inputs"], stored_fields="_none_"
    )
    return {hit["fields"]["key"][0]: hit["fields"]["inputs"][0] for hit in hits}


def _inputs(blog: Json, anchors: Anchors, statistics: Statistics) -> str:
    """A digest of all that a blog's document is made from."""
    return doc_id(msgspec.json.encode([blog, anchors, statistics.edition], order="sorted").decode())
