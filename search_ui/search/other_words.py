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
        if not others and _is_topic(first) and not crosses:
            return []
        own = {each.term for concept in subject.concepts for each in concept.walk()}
        found = self._candidates(subject, language)
        new = [each for each in found if each.topic.term not in own]
        least = max((each.similarity for each in new), default=0) - PARAMETERS.same_margin
        same = {
            each.topic.term for each in new if each.similarity >= max(least, _same_from(subject, each.topic))
        }
        if not others and not crosses:  # The sister topics of one word are only offered, never listed.
            found = new = [each for each in new if each.topic.term in same]
        # Korean blogs use many English words as they are, but not the other way round.
        are_used = all(word.learned and "ko" in word.learned.languages for word in subject.words)
        stands_in = not (language == "ko" and are_used) if crosses else not others
        part = PARAMETERS.translation_weight if stands_in else PARAMETERS.neighbours_weight
        # The words are mostly among their own nearest labels, which then leaves little for chance ones.
        total = sum(each.weight for each in (new if crosses and same else found))
        return [
            Neighbour(_concept(each.topic), part * each.weight / total, each.topic.term in same)
            for each in new
        ]

    def near(self, subject: Subject, language: str | None, count: int) -> list[Learned]:
        return [each.topic for each in self._encoded(subject.text, language, count)]

    def _candidates(self, subject: Subject, language: str | None) -> list[_Candidate]:
        """The encoder's, and the originals of loan words, which together weigh as much as those."""
        found = self._encoded(subject.text, language, PARAMETERS.neighbours)
        is_sure = any(each.similarity >= PARAMETERS.same_similarity for each in found)
        if not is_sure and (original := self._original(subject.text, language)):
            return [_Candidate(original, 1, 1)]
        loans = [word.label for word in subject.words if not _is_topic(word) and word.label != subject.text]
        originals = [topic for word in loans if (topic := self._original(word, language))]
        weight = sum(each.weight for each in found) or 1
        return found + [_Candidate(topic, 0, weight / len(originals)) for topic in originals]

    def _original(self, korean: str, language: str | None) -> Learned | None:
        """The English topic that a Korean word spells by its sound. The encoder knows few such words."""
        if not (pattern := english_spellings(korean.replace(" ", ""))):
            return None
        limits = [{"regexp": {"keystrokes": pattern}}, {"range": {"prominence": {"gt": 0}}}]
        limits += [{"term": {"languages": language}}] if language else []
        return next(iter(self._lexicon.find({"bool": {"filter": limits}}, 1)), None)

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
    """The similarity from which a topic says what the subject does."""
    words = {each.term: each for concept in subject.concepts for each in concept.walk()}
    its_related = {related.term for related in topic.related}
    their_related = {r.term for word in words.values() if word.learned for r in word.learned.related}
    goes_with = len(words) > 1 and (topic.term in their_related or not its_related.isdisjoint(words))
    # A label that repeats one of several words is near for that alone, and lacks what the others say.
    repeats = len(words) > 1 and any(term in topic.term for term in words)
    translates = _has_korean(subject.text) != _has_korean(topic.label)
    is_likely = translates or (goes_with and not repeats)
    return PARAMETERS.same_similarity if is_likely else PARAMETERS.identical_similarity


def _is_topic(word: Concept) -> bool:
    return word.learned is not None and word.learned.prominence > 0


def _has_korean(text: str) -> bool:
    return any(map(is_korean, text))


def _concept(topic: Learned) -> Concept:
    return Concept(topic.term, topic.label, (topic.term, *topic.spellings[:1]), topic, tuple(topic.same))
