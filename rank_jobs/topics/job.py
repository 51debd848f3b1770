"""Reads the posts, scores the blogs and writes the scores back, a partition of blogs at a time.

Readers always see a complete ranking: a blog is one document, replaced whole, and neither index shows
what was written until the job refreshes it at the end. The statistics are saved last, so a job that was
killed is done again.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from blogspider.index.bulk import delete, doc_id
from blogspider.index.store import Store
from blogspider.terminal import counted
from rank_jobs.labels import LabelEncoder
from rank_jobs.topics.learning import learn
from rank_jobs.topics.parameters import MERGED_POSTS, PROVISIONAL_CHANGE, TOLERATED_CHANGE
from rank_jobs.topics.partition import read_partition
from rank_jobs.topics.scoring import write_scores
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.sources import BlogFacts, read_blogs, read_digests
from rank_jobs.topics.statistics import Statistics, load_statistics
from rank_jobs.topics.term_documents import term_documents
from rank_jobs.trust import Anchors, anchors_by_blog, citations
from rank_jobs.workers import IN_PROCESS, RankWorkers, partitioned


class Summary(NamedTuple):
    blogs: int
    posts: int
    scored: int

    def __str__(self) -> str:
        kept = f" ({self.blogs - self.scored:,} had not changed)" if self.scored < self.blogs else ""
        return f"Ranked {counted(self.posts, 'post')} in {counted(self.blogs, 'blog')}{kept}."


def run(
    store: Store,
    settings: Settings,
    anchors: Mapping[str, Anchors],
    workers: RankWorkers = IN_PROCESS,
    *,
    full: bool = False,
    provisional: bool = False,
    encoder: LabelEncoder | None = None,
) -> Summary:
    """A `provisional` run, as during a crawl, makes do with older statistics."""
    blogs = read_blogs(store, anchors)
    store.refresh("posts")  # After the blogs were read, so the posts are at least as new as the revisions.
    digests = read_digests(store)
    posts = sum(blog.post_count for blog in blogs)
    store.write(delete("topics", doc_id(key)) for key in digests.keys() - {blog.key for blog in blogs})
    statistics = None if full else load_statistics(store)
    is_new_model = statistics and encoder and encoder.is_ready and encoder.model != statistics.encoder
    if statistics and statistics.settings == settings and not is_new_model:
        due = [blog for blog in blogs if digests.get(blog.key) != blog.digest(statistics.edition)]
        change = statistics.change_since(_posts_by_blog(blogs))
        tolerated = PROVISIONAL_CHANGE if provisional else TOLERATED_CHANGE
        if not (due or change) or (change <= tolerated and posts >= settings.small_collection):
            _score(store, workers, due, statistics)
            return Summary(len(blogs), posts, len(due))
    del digests, statistics  # A full run needs their memory.
    _learn_and_score(store, workers, blogs, settings, encoder)
    if posts <= MERGED_POSTS:  # Also during a crawl, whose last run may not be a full one.
        store.merge_segments("topics", "terms")
    return Summary(len(blogs), posts, len(blogs))


def rerank(store: Store, keys: Sequence[str]) -> None:
    """Bring a few blogs up to date at once, as after a verdict."""
    blogs = read_blogs(store, anchors_by_blog(citations(store, set(keys))), keys)
    store.refresh("posts")
    store.write(delete("topics", doc_id(key)) for key in set(keys) - {blog.key for blog in blogs})
    if statistics := load_statistics(store):
        _score(store, IN_PROCESS, blogs, statistics)


def _score(store: Store, workers: RankWorkers, blogs: Sequence[BlogFacts], statistics: Statistics) -> None:
    list(workers.map(partial(_read_and_score, store, statistics), partitioned(blogs)))
    store.refresh("topics", "terms")


def _read_and_score(store: Store, statistics: Statistics, blogs: Sequence[BlogFacts]) -> None:
    write_scores(store, statistics, read_partition(store, blogs))


def _learn_and_score(
    store: Store,
    workers: RankWorkers,
    blogs: Sequence[BlogFacts],
    settings: Settings,
    encoder: LabelEncoder | None,
) -> None:
    """Hidden blogs are scored, so that `allow` needs no full run, but nothing is learned from them."""
    posts_by_blog = _posts_by_blog(blogs)
    shown = workers.hold(partial(read_partition, store), partitioned(b for b in blogs if not b.hidden))
    model = learn(workers, shown, sum(posts_by_blog.values()), settings, encoder)
    statistics = model.statistics
    theme_sum: Counter[str] = Counter()
    for part in workers.map(partial(write_scores, store, statistics), shown):
        theme_sum.update(part)
    store.write(term_documents(model, theme_sum, len(posts_by_blog)))
    _score(store, workers, [blog for blog in blogs if blog.hidden], statistics)
    statistics.posts_by_blog = posts_by_blog
    store.write(statistics.saving())
    store.delete_matching("terms", {"bool": {"must_not": {"term": {"edition": statistics.edition}}}})


def _posts_by_blog(blogs: Iterable[BlogFacts]) -> dict[str, int]:
    return {blog.key: blog.post_count for blog in blogs if not blog.hidden}
