"""The topics that a subject means when bloggers do not put it so, or put it in the other language."""

from typing import NamedTuple

from blogspider.model.learned import Learned
from blogspider.text.analysis import is_korean
from blogspider.text.loanwords import english_spellings
from blogspider.text.models import NO_MODEL
from search_ui.search.lexicon import Lexicon
from search_ui.search.meaning import Concept, Neighbour, Subject
from search_ui.search.parameters import PARAMETERS

NO_ENCODER = "The encoder is not ready, so other words for this and the other language may be missed."


class _Candidate(NamedTuple):
    topic: Learned
    similarity: float
    weight: float


class OtherWords:
    """For one search."""

    def __init__(self, lexicon: Lexicon, model: str) -> None:
        self._lexicon, self._model = lexicon, model
        self.notice: str | None = None

    def neighbours(self, subject: Subject, language: str | None) -> list[Neighbour]:
        """None if the words are enough, as they are for a topic in the language that is wanted."""
        first, *others = subject.words
        crosses = bool(language) and _has_korean(subject.text) != (language == "ko")
        is_topic = not others and first.learned is not None and first.learned.prominence > 0
        if is_topic and not crosses:
            return []
        own = {term for concept in subject.concepts for each in concept.walk() for term in each.same_terms}
        found = self._originals(subject, language) or self._encoded(
            subject.text, language, PARAMETERS.neighbours
        )
        new = [each for each in found if each.topic.term not in own]
        same = {each.topic.term for each in new if each.similarity >= _same_from(subject, each.topic)}
        if not others and not crosses:  # The sister topics of one word are only offered, never listed.
            found = new = [each for each in new if each.topic.term in same]
        is_used = all(
            word.learned and (not crosses or language in word.learned.languages) for word in subject.words
        )
        part = (
            PARAMETERS.neighbours_weight
            if is_used or (others and not crosses)
            else PARAMETERS.translation_weight
        )
        total = sum(each.weight for each in found)
        return [
            Neighbour(_concept(each.topic), part * each.weight / total, each.topic.term in same)
            for each in new
        ]

    def near(self, subject: Subject, language: str | None, count: int) -> list[Learned]:
        return [each.topic for each in self._encoded(subject.text, language, count)]

    def _originals(self, subject: Subject, language: str | None) -> list[_Candidate]:
        """The English topic that a Korean word spells by its sound. The encoder knows few such words."""
        pattern = english_spellings(subject.text.replace(" ", ""))
        if not pattern:
            return []
        limits = [{"regexp": {"keystrokes": pattern}}, {"range": {"prominence": {"gt": 0}}}]
        limits += [{"term": {"languages": language}}] if language else []
        return [_Candidate(topic, 1, 1) for topic in self._lexicon.find({"bool": {"filter": limits}}, 1)]

    def _encoded(self, text: str, language: str | None, count: int) -> list[_Candidate]:
        if self._model == NO_MODEL:
            return []
        from search_ui.search.label_space import label_space  # NumPy loads more slowly than a search runs.

        if not (space := label_space(self._lexicon.store, self._model)):
            self.notice = NO_ENCODER
            return []
        nearest = space.nearest(text, language, count)
        self._lexicon.fetch(each.term for each in nearest)
        topics = ((self._lexicon.get(each.term), each) for each in nearest)
        return [_Candidate(topic, each.similarity, each.weight) for topic, each in topics if topic]


def _same_from(subject: Subject, topic: Learned) -> float:
    is_one_word = " " not in subject.text and _has_korean(subject.text) == _has_korean(topic.label)
    return PARAMETERS.same_word_similarity if is_one_word else PARAMETERS.same_similarity


def _has_korean(text: str) -> bool:
    return any(map(is_korean, text))


def _concept(topic: Learned) -> Concept:
    return Concept(topic.term, topic.label, (topic.term, *topic.spellings[:1]), topic, tuple(topic.same))
