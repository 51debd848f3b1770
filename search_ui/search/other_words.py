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
    weight: float
    same: bool
    is_sure: bool = False


class OtherWords:
    """For one search. With `translating`, it looks in the language that the subject is not in."""

    def __init__(self, lexicon: Lexicon, model: str, *, translating: bool = False) -> None:
        self._lexicon, self._model, self._translating = lexicon, model, translating
        self.notice: str | None = None

    def neighbours(self, subject: Subject, language: str | None) -> list[Neighbour]:
        """None if the words are enough, as topics in the language that is wanted are."""
        is_in_korean = _has_korean(subject.text)
        language = language or (("en" if is_in_korean else "ko") if self._translating else None)
        crosses = bool(language) and is_in_korean != (language == "ko")
        if all(map(_is_topic, subject.words)) and not crosses:
            return []
        own = {each.term for concept in subject.concepts for each in concept.walk()}
        found = self._candidates(subject, language)
        is_one_word = len(subject.words) == 1
        if is_one_word and not crosses:  # The sister topics of one word are only offered, never listed.
            found = [each for each in found if each.same]
        new = [each for each in found if each.topic.term not in own]
        # Korean blogs use many English words as they are, but not the other way round.
        are_used = all(word.learned and "ko" in word.learned.languages for word in subject.words)
        stands_in = not (language == "ko" and are_used) if crosses else is_one_word
        part = PARAMETERS.translation_weight if stands_in else PARAMETERS.neighbours_weight
        # The words are mostly among their own nearest labels, which then leaves little for chance ones.
        total = sum(each.weight for each in (new if any(each.same for each in new) else found))
        return [Neighbour(_concept(each.topic), part * each.weight / total, each.same) for each in new]

    def near(self, subject: Subject, language: str | None, count: int) -> list[Learned]:
        return [each.topic for each in self._encoded(subject, language, count)]

    def _candidates(self, subject: Subject, language: str | None) -> list[_Candidate]:
        """The encoder's, and the originals of loan words, which together weigh as much as those."""
        found = self._encoded(subject, language, PARAMETERS.neighbours)
        if not any(each.same and each.is_sure for each in found) and (
            original := self._original(subject.text, language)
        ):
            return [_Candidate(original, 1, same=True)]
        loans = [word.label for word in subject.words if not _is_topic(word) and word.label != subject.text]
        originals = [topic for word in loans if (topic := self._original(word, language))]
        weight = sum(each.weight for each in found) or 1
        return found + [_Candidate(topic, weight / len(originals), same=False) for topic in originals]

    def _original(self, korean: str, language: str | None) -> Learned | None:
        """The English topic that a Korean word spells by its sound. The encoder knows few such words."""
        if not (pattern := english_spellings(korean.replace(" ", ""))):
            return None
        limits = [{"regexp": {"keystrokes": pattern}}, {"range": {"prominence": {"gt": 0}}}]
        limits += [{"term": {"languages": language}}] if language else []
        return next(iter(self._lexicon.find({"bool": {"filter": limits}}, 1)), None)

    def _encoded(self, subject: Subject, language: str | None, count: int) -> list[_Candidate]:
        if self._model == NO_MODEL:
            return []
        from search_ui.search.label_space import label_space  # NumPy loads more slowly than a search runs.

        if not (space := label_space(self._lexicon.store, self._model)):
            self.notice = NO_ENCODER
            return []
        nearest = space.nearest(subject.text, language, count)
        self._lexicon.fetch(each.term for each in nearest)
        own = {each.term for concept in subject.concepts for each in concept.walk()}
        best = max((each.similarity for each in nearest if each.term not in own), default=0)
        least = max(best - PARAMETERS.same_margin, PARAMETERS.sure_similarity * self._translating)
        return [
            _Candidate(
                topic,
                each.weight,
                same=each.is_whole and each.similarity >= max(least, _same_from(subject, topic)),
                is_sure=each.similarity >= PARAMETERS.sure_similarity,
            )
            for each in nearest
            if (topic := self._lexicon.get(each.term))
        ]


def _same_from(subject: Subject, topic: Learned) -> float:
    """The similarity from which a topic says what the subject does."""
    translates = _has_korean(subject.text) != _has_korean(topic.label)
    words = {word.term for word in subject.words}
    is_borne_out = len(words) > 1 and any(related.term in words for related in topic.related)
    return PARAMETERS.same_similarity if translates or is_borne_out else PARAMETERS.identical_similarity


def _is_topic(word: Concept) -> bool:
    return word.learned is not None and word.learned.prominence > 0


def _has_korean(text: str) -> bool:
    return any(map(is_korean, text))


def _concept(topic: Learned) -> Concept:
    return Concept(topic.term, topic.label, (topic.term, *topic.spellings[:1]), topic, tuple(topic.same))
