"""A run over the whole collection, which learns its statistics and the documents of the `terms` index."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import msgspec

from blogspider.core.analysis import is_korean, joined, keystrokes
from blogspider.core.clients import Json
from blogspider.core.learned import Learned, Related
from rank_jobs.topics import formulas
from rank_jobs.topics.labels import Names
from rank_jobs.topics.reading import Reader, Totals
from rank_jobs.topics.relations import Sample
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.spool import Spool, spool
from rank_jobs.topics.survey import survey
from rank_jobs.topics.text import Vocabulary, read_text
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
        names = Names()
        with spool() as texts:
            for key, its_posts in posts:
                texts.append(read_text(key, its_posts, self.vocabulary))
                if not blogs[key]["hidden"]:
                    names.add_blog(its_posts)
            shown = (text for text in texts if not blogs[text.key]["hidden"])
            self.statistics, pieces = survey(shown, self.vocabulary, names.phrases(), settings)
            reader = Reader(self.statistics, self.vocabulary, pieces)
            self._usage, self._sample = Usage(len(self.vocabulary)), Sample()
            for text in texts:
                about, sums = reader.read(text)
                totals.append(sums)
                if not blogs[text.key]["hidden"]:
                    self._usage.add_blog(sums, blogs[text.key]["language"])
                    self._sample.add_blog(about, text.posts)
        self._terms = self.vocabulary.terms()
        self._labels = names.labels()
        self._topics = self._usage.topics()
        self._worth = self._usage.worth()
        self.statistics.edition = secrets.token_hex(8)
        self.statistics.topics = {
            self._terms[topic]: (self._label(self._terms[topic]), round(float(self._worth[topic]), 4))
            for topic in self._topics
            if self._worth[topic] > 0 and self._can_be_shown(self._terms[topic])
        }

    def documents(self) -> Iterator[Json]:
        usage, terms = self._usage, self._terms
        spellings, unlike = defaultdict(list), defaultdict(list)
        for first, second, _ in self.statistics.phrases:
            spellings[joined((first, second))].append(f"{first} {second}")
        for link, credit in self.statistics.credits.items():
            if not credit:
                compound, piece = link.split()
                unlike[piece].append(compound)
        relations = self._sample.related(self._topics, formulas.rarity(usage.blogs, usage.blog_count))
        for topic, (others, weights) in zip(self._topics.tolist(), relations, strict=True):
            term = terms[topic]
            related = zip(others.tolist(), weights.round(3).tolist(), strict=True)
            learned = Learned(
                term=term,
                label=self._label(term),
                blogs=int(usage.blogs[topic]),
                posts=int(usage.posts[topic]),
                spellings=spellings.get(term, []),
                unlike=unlike.get(term, []),
                same=[],
                related=[
                    Related(terms[other], weight) for other, weight in related if other != topic and weight
                ],
            )
            shown = term in self.statistics.topics
            yield msgspec.structs.asdict(learned) | {
                "keystrokes": keystrokes(learned.label),
                "languages": usage.languages(topic),
                "prominence": round(float(usage.reach[topic] * self._worth[topic]), 4) if shown else 0,
                "edition": self.statistics.edition,
            }

    def _label(self, term: str) -> str:
        return self._labels.get(term, term)

    def _can_be_shown(self, term: str) -> bool:
        return (term in self._labels or is_korean(term)) and not term.isdigit()
