"""A run over the whole collection, which learns its statistics and the documents of the `terms` index."""

import math
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import msgspec
import numpy as np

from blogspider.model.learned import Equivalent, Learned, Related
from blogspider.model.records import Json
from blogspider.text.analysis import is_korean, joined, keystrokes
from rank_jobs.topics import formulas
from rank_jobs.topics.equivalents import equivalents
from rank_jobs.topics.labels import Names
from rank_jobs.topics.reading import Reader, Totals
from rank_jobs.topics.relations import Relation, Sample
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.spool import Spool, spool
from rank_jobs.topics.survey import survey
from rank_jobs.topics.text import Floats, Vocabulary, read_text
from rank_jobs.topics.usage import Usage


class Lessons:
    def __init__(
        self,
        blogs: Mapping[str, Json],
        posts: Iterable[tuple[str, list[Json]]],
        settings: Settings,
        totals: Spool[Totals],
    ) -> None:
        """Reads every blog and leaves its sums in `totals`. Hidden blogs are summed, but teach nothing."""
        self.vocabulary = Vocabulary()
        names, shown_posts = Names(), 0
        with spool() as texts:
            for key, its_posts in posts:
                texts.append(read_text(key, its_posts, self.vocabulary))
                if not blogs[key]["hidden"]:
                    names.add_blog(its_posts)
                    shown_posts += len(its_posts)
            shown = (text for text in texts if not blogs[text.key]["hidden"])
            self.statistics, pieces = survey(shown, self.vocabulary, names.phrases(), settings)
            self.statistics.tagged_phrases = names.tagged_phrases()
            reader = Reader(self.statistics, self.vocabulary, pieces)
            self._usage, self._sample = Usage(len(self.vocabulary)), Sample(shown_posts)
            for text in texts:
                about, sums = reader.read(text)
                totals.append(sums)
                if not blogs[text.key]["hidden"]:
                    self._usage.add_blog(sums, blogs[text.key]["language"])
                    self._sample.add_blog(about, text.posts)
        self._terms = np.array(self.vocabulary.terms(), object)
        self._labels = names.labels()
        topics = self._usage.topics()
        self._topics = topics[np.array([not term.isdigit() for term in self._terms[topics]], bool)]
        self._worth = self._usage.worth(
            self.vocabulary.table({t: len(n) for t, n in names.whole_tags.items()})
        )
        tagged = self.vocabulary.table({t: sum(map(math.log, n)) for t, n in names.whole_tags.items()})
        self._prominence = self._worth * (tagged + np.log1p(self._usage.reach))
        self._complete_statistics()

    def _complete_statistics(self) -> None:
        usage, terms = self._usage, self._terms[self._topics].tolist()
        idf = formulas.idf(usage.posts[self._topics], usage.post_count).round(3).tolist()
        worth = self._worth[self._topics].round(4).tolist()
        self.statistics.edition = secrets.token_hex(8)
        self.statistics.idf = dict(zip(terms, idf, strict=True))
        self.statistics.labels = {
            term: (self._label(term), its_worth)
            for term, its_worth in zip(terms, worth, strict=True)
            if its_worth and (term in self._labels or is_korean(term)) and not term[0].isdigit()
        }

    def documents(self, mean_character: Floats, blogs: int) -> Iterator[Json]:
        usage, topics, terms = self._usage, self._topics, self._terms[self._topics].tolist()
        spellings, unlike = self._spellings(), self._unlike()
        found = self._sample.relations(topics, usage.reach)
        relations = dict(zip(terms, found, strict=True))
        commonest_first = self._terms[topics[np.argsort(-usage.reach[topics], kind="stable")]]
        going_with = (
            (term, zip(self._terms[relations[term].terms], relations[term].overlap.tolist(), strict=True))
            for term in commonest_first
        )
        same = equivalents(going_with, self._labels)
        prominence = self._prominence.round(4)
        for term, topic, languages in zip(terms, topics.tolist(), usage.languages(topics), strict=True):
            usual = float(mean_character[relations[term].terms] @ relations[term].weights)
            learned = Learned(
                term=term,
                label=self._label(term),
                blogs=int(usage.blogs[topic]),
                posts=int(usage.posts[topic]),
                spellings=spellings.get(term, []),
                unlike=unlike.get(term, []),
                same=[Equivalent(t, self._label(t), spellings.get(t, [])[:1]) for t in same.get(term, [])],
                related=self._related(relations[term]),
                telling_closeness=round(formulas.telling_closeness(usual, blogs), 4),
            )
            yield msgspec.structs.asdict(learned) | {
                "keystrokes": keystrokes(learned.label),
                "languages": languages,
                "prominence": float(prominence[topic]) if term in self.statistics.labels else 0,
                "edition": self.statistics.edition,
            }

    def _related(self, relation: Relation) -> list[Related]:
        columns = self._terms[relation.terms], relation.weights.astype(float).round(3)
        return list(map(Related, *(column.tolist() for column in columns)))

    def _label(self, term: str) -> str:
        return self._labels.get(term, term)

    def _spellings(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for first, second, _ in self.statistics.phrases:
            spellings[joined((first, second))].append(f"{first} {second}")
        return spellings

    def _unlike(self) -> dict[str, list[str]]:
        """The compounds, and after them the same with a space, commonest first."""
        unlike = self.statistics.unlike()
        for first, second, solid in self.statistics.phrases:
            for half in (first, second) if solid else ():
                if first + second in unlike.get(half, ()):
                    unlike[half].append(f"{first} {second}")
        return unlike
