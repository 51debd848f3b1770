"""What a full run learns from the blogs that are not hidden: the statistics, and the `terms` index."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import msgspec
import numpy as np

from blogspider.index.bulk import Action, doc_id, put
from blogspider.model.learned import Equivalent, Learned, Related
from blogspider.text.analysis import is_korean, keystrokes
from rank_jobs.topics import formulas
from rank_jobs.topics import parameters as p
from rank_jobs.topics.arrays import Floats
from rank_jobs.topics.equivalents import equivalents
from rank_jobs.topics.frequencies import Frequencies
from rank_jobs.topics.partition import Partition
from rank_jobs.topics.related_terms import relate
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.usage import find_topics
from rank_jobs.workers import Held, Workers


class TopicModel:
    def __init__(
        self, workers: Workers, partitions: Sequence[Held[Partition]], posts: int, settings: Settings
    ) -> None:
        frequencies = Frequencies(workers, partitions)
        self.statistics, names = frequencies.statistics(settings), frequencies.labels
        self._labels = names.labels(frequencies.named_phrases)
        del frequencies  # It holds the whole vocabulary.
        sampled_share = min(1, p.SAMPLED_POSTS / max(posts, 1))
        self._terms, usage, self._naming, sample = find_topics(
            workers, partitions, self.statistics, sampled_share
        )
        self._usage = usage
        self._relations = list(relate(workers, sample, usage.reach * sampled_share))
        tagging_blogs = self._table(names.tagging_blogs)
        worth = (
            np.sqrt((tagging_blogs + p.NAMING_WORTH * usage.naming) / (usage.blogs + 2))
            * (usage.confirmed + 0.5)
            / (usage.tagging + 1)
        )
        self._prominence = worth * (self._table(names.tagging) + np.log1p(usage.reach))
        statistics = self.statistics
        statistics.edition = secrets.token_hex(8)
        statistics.idf = dict(
            zip(self._terms, formulas.idf(usage.posts, posts).round(3).tolist(), strict=True)
        )
        statistics.worth = {
            term: its_worth
            for term, its_worth in zip(self._terms, worth.round(4).tolist(), strict=True)
            if its_worth and (term in self._labels or is_korean(term)) and not term[0].isdigit()
        }
        statistics.labels = {term: self._label(term) for term in statistics.worth}

    def documents(self, character_sum: Mapping[str, float], blogs: int) -> Iterator[Action]:
        usage, terms = self._usage, np.array(self._terms, object)
        mean_character = self._table(character_sum) / max(blogs, 1)
        spellings, unlike = self._spellings(), self._unlike()
        going_with = (
            (term, zip(terms[relation.topics], relation.overlap.tolist(), strict=True))
            for term, relation in zip(self._terms, self._relations, strict=True)
        )
        same = equivalents(going_with, self._labels)
        for topic, (term, relation) in enumerate(zip(self._terms, self._relations, strict=True)):
            usual = float(mean_character[relation.topics] @ relation.weights)
            learned = Learned(
                term=term,
                label=self._label(term),
                blogs=int(usage.blogs[topic]),
                posts=int(usage.posts[topic]),
                spellings=spellings.get(term, []),
                unlike=unlike.get(term, []),
                same=[Equivalent(t, self._label(t), spellings.get(t, [])[:1]) for t in same.get(term, [])],
                related=list(
                    map(Related, terms[relation.topics].tolist(), relation.weights.round(3).tolist())
                ),
                telling_closeness=round(formulas.telling_closeness(usual, blogs), 4),
            )
            document = msgspec.structs.asdict(learned) | {
                "keystrokes": keystrokes(learned.label),
                "languages": [
                    code
                    for code, n in self._naming.items()
                    if n[topic] > p.LANGUAGE_SHARE * usage.naming[topic]
                ],
                "prominence": round(float(self._prominence[topic]), 4)
                if term in self.statistics.labels
                else 0,
                "edition": self.statistics.edition,
            }
            yield put("terms", doc_id(term), document)

    def _table(self, values: Mapping[str, float]) -> Floats:
        return np.array([values.get(term, 0) for term in self._terms], float)

    def _label(self, term: str) -> str:
        return self._labels.get(term, term)

    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for phrase in self.statistics.phrases:
            spellings[phrase.term].append(phrase.spaced)
        return spellings

    def _unlike(self) -> dict[str, list[str]]:
        """The compounds, and after them the same with a space, commonest first."""
        unlike = {piece: list(compounds) for piece, compounds in self.statistics.unlike.items()}
        for phrase in self.statistics.phrases:
            for half in (phrase.first, phrase.second) if phrase.is_one_word else ():
                if phrase.term in unlike.get(half, ()):
                    unlike[half].append(phrase.spaced)
        return unlike
