"""How the collection uses each term, and so which terms are topics."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rank_jobs.topics import parameters as p
from rank_jobs.topics.aboutness import BlogTotals, measure
from rank_jobs.topics.arrays import Floats, Ints, add_at, sum_by
from rank_jobs.topics.partition import Partition
from rank_jobs.topics.related_terms import PostSample, sample_posts
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.tokens import Vocabulary
from rank_jobs.workers import Held, RankWorkers


class Usage(NamedTuple):
    """Sums over blogs, one entry a term."""

    posts: Floats  # That mention it.
    blogs: Floats
    aboutness: Floats
    reach: Floats  # Aboutness, with diminishing returns within each blog.
    naming: Floats  # Blogs that have it in a title or a tag.
    tagging: Floats  # Blogs that have it in a tag.
    confirmed: Floats  # For each of those, the share of its tagged posts that also say it.


class Topics(NamedTuple):
    """The terms that enough posts are about to learn from."""

    terms: list[str]
    usage: Usage
    naming_by_language: dict[str, Floats]

    def table(self, values: Mapping[str, float]) -> Floats:
        return np.array([values.get(term, 0) for term in self.terms], float)

    def languages(self, topic: int) -> list[str]:
        """Of the blogs that name it."""
        least = p.LANGUAGE_SHARE * self.usage.naming[topic]
        return [language for language, naming in self.naming_by_language.items() if naming[topic] > least]


class _PartitionUsage(NamedTuple):
    terms: str
    usage: Usage
    naming_by_language: dict[str, Floats]
    sample: PostSample


def find_topics(
    workers: RankWorkers, partitions: Sequence[Held[Partition]], statistics: Statistics, sampled_share: float
) -> tuple[Topics, PostSample]:
    topics, numbers, samples = _add_up(workers.map(partial(_usage_in, statistics, sampled_share), partitions))
    return topics, PostSample.merged(samples, numbers)


def _add_up(parts: Iterable[_PartitionUsage]) -> tuple[Topics, Ints, deque[PostSample]]:
    """With the topics' numbers in the samples. The whole vocabulary is let go before those are merged."""
    vocabulary = Vocabulary()
    usage = Usage._make(np.zeros(1) for _ in Usage._fields)
    by_language: dict[str, Floats] = defaultdict(partial(np.zeros, 1))
    samples: deque[PostSample] = deque()
    for part in parts:
        number = vocabulary.numbers(part.terms.split())
        usage = Usage._make(add_at(sums, number, more) for sums, more in zip(usage, part.usage, strict=True))
        for language, naming in part.naming_by_language.items():
            by_language[language] = add_at(by_language[language], number, naming)
        samples.append(part.sample._replace(term=number[part.sample.term].astype(np.int32)))
    terms = vocabulary.terms()
    chosen = _chosen(terms, usage)
    topics = Topics(
        [terms[number] for number in chosen],
        Usage._make(column[chosen] for column in usage),
        {language: _at(naming, chosen) for language, naming in sorted(by_language.items())},
    )
    return topics, chosen, samples


def _chosen(terms: Sequence[str], usage: Usage) -> Ints:
    """The most widespread first."""
    enough = np.flatnonzero((usage.posts >= p.TOPIC_POSTS) & (usage.aboutness >= p.TOPIC_ABOUTNESS))
    words = enough[np.array([not terms[number].isdigit() for number in enough.tolist()], np.bool_)]
    return words[np.argsort(-usage.reach[words], kind="stable")[: p.MOST_TOPICS]]


def _at(sums: Floats, places: Ints) -> Floats:
    return np.where(places < len(sums), sums.take(places, mode="clip"), 0)


def _usage_in(statistics: Statistics, sampled_share: float, partition: Partition) -> _PartitionUsage:
    vocabulary, posts, totals, _ = measure(partition, statistics)
    size, names_it = len(vocabulary), np.sign(totals.tagged + totals.titled)
    languages = np.array([blog.language or "" for blog in partition.blogs], str)
    return _PartitionUsage(
        " ".join(vocabulary.terms()),
        Usage._make(sum_by(totals.term, column, size) for column in _by_blog(totals)),
        {
            language: sum_by(totals.term, names_it * (languages == language)[totals.blog], size)
            for language in set(languages.tolist()) - {""}
        },
        sample_posts(partition, posts, sampled_share),
    )


def _by_blog(totals: BlogTotals) -> Usage:
    return Usage(
        posts=totals.posts.astype(float),
        blogs=np.ones(len(totals.term)),
        aboutness=totals.aboutness,
        reach=np.sqrt(totals.aboutness),
        naming=np.sign(totals.tagged + totals.titled),
        tagging=np.sign(totals.tagged),
        confirmed=totals.confirmed / np.maximum(totals.tagged, 1),
    )
