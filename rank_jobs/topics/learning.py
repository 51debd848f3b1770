"""What a full run learns from the blogs that are not hidden."""

import secrets
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from blogspider.text.analysis import is_korean, terms
from blogspider.text.filler import is_filler
from rank_jobs.labels import LabelEncoder
from rank_jobs.topics import formulas
from rank_jobs.topics.aboutness import PostTopics
from rank_jobs.topics.arrays import Floats
from rank_jobs.topics.frequencies import Frequencies
from rank_jobs.topics.labels import LabelCounts
from rank_jobs.topics.parameters import ENCODED_TOPICS, LEAST_WORTH, SAMPLED_POSTS, WORTH_POWER
from rank_jobs.topics.partition import Partition
from rank_jobs.topics.related_terms import Relation, relate
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.space import Matrix, learn_space
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.themes import themes
from rank_jobs.topics.usage import Topics, find_topics
from rank_jobs.workers import Held, RankWorkers


class TopicModel(NamedTuple):
    statistics: Statistics
    topics: Topics
    labels: dict[str, str]  # Where a topic has been seen in a title or a tag, and is not written as its term.
    prominence: Floats
    relations: list[Relation]


def learn(
    workers: RankWorkers,
    partitions: Sequence[Held[Partition]],
    posts: int,
    settings: Settings,
    encoder: LabelEncoder | None,
) -> TopicModel:
    statistics, label_counts, labels = _count(workers, partitions, settings)
    sampled_share = min(1, SAMPLED_POSTS / max(posts, 1))
    topics, sample = find_topics(workers, partitions, statistics, sampled_share)
    usage = topics.usage
    labels = {term: labels[term] for term in topics.terms if term in labels}
    worth = (
        formulas.name_worth(topics.table(label_counts.tagging_blogs), usage.naming, usage.blogs)
        * formulas.tag_worth(usage.confirmed, usage.tagging)
        * formulas.focus(usage.aboutness, usage.posts)
        * np.array([_can_be_shown(term, labels) for term in topics.terms], bool)
    ).round(4)
    statistics.edition = secrets.token_hex(8)
    statistics.idf = dict(zip(topics.terms, formulas.idf(usage.posts, posts).round(3).tolist(), strict=True))
    statistics.worth = {term: it for term, it in zip(topics.terms, worth.tolist(), strict=True) if it}
    statistics.labels = {term: labels.get(term, term) for term in statistics.worth}
    prominence = formulas.prominence(worth, topics.table(label_counts.tagging), usage.reach)
    del label_counts  # The next step is the peak of memory.
    relations = list(relate(workers, sample, usage.reach * sampled_share))
    encoded = _encoded(encoder, topics, labels, worth) if encoder else None
    sampled = PostTopics(sample.term, sample.post, sample.aboutness)  # type: ignore[arg-type]
    blogs = themes(sampled, topics.table(statistics.idf), sample.sizes)
    statistics.space = learn_space(blogs, sample.sizes, worth, encoded)
    statistics.encoder = encoder.model if encoder and encoder.is_ready else ""
    return TopicModel(statistics, topics, labels, prominence, relations)


def _count(
    workers: RankWorkers, partitions: Sequence[Held[Partition]], settings: Settings
) -> tuple[Statistics, LabelCounts, dict[str, str]]:
    """The frequencies hold the whole vocabulary, so they are let go before the next pass."""
    frequencies = Frequencies(workers, partitions)
    label_counts = frequencies.labels
    return frequencies.statistics(settings), label_counts, label_counts.labels(frequencies.named_phrases)


def _encoded(
    encoder: LabelEncoder, topics: Topics, labels: Mapping[str, str], worth: Floats
) -> Matrix | None:
    """A row for each topic, filled for the English ones that weigh most in the blogs' meanings."""
    order = np.argsort(-topics.usage.reach * (worth + LEAST_WORTH) ** WORTH_POWER, kind="stable").tolist()
    written = ((row, labels.get(topics.terms[row], topics.terms[row])) for row in order)
    chosen = [(row, label) for row, label in written if label.isascii()][:ENCODED_TOPICS]
    vectors = encoder.vectors(sorted({label for _, label in chosen}))
    if not (known := {row: vectors[label] for row, label in chosen if label in vectors}):
        return None
    rows = np.array(list(known.values()))
    encoded = np.zeros((len(order), rows.shape[1]), np.float32)
    encoded[list(known)] = rows
    return encoded


def _can_be_shown(term: str, labels: Mapping[str, str]) -> bool:
    """An English term may be a bare stem, so it needs a spelling from a title or a tag."""
    if term[0].isdigit() or not (term in labels or is_korean(term)) or is_filler(term):
        return False
    return term not in labels or not all(map(is_filler, terms(labels[term]).split() or [term]))
