"""The subject of a request such as "who writes about sourdough these days?".

There are no sentence patterns. Function words, particles and the words of asking cut the request into
phrases. Each is valued by how often the collection's bloggers name posts with its words, by how rare those
are in the language, and by its place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from blogspider.model.records import Json
from blogspider.text import asking
from blogspider.text.analysis import Token, is_korean, joined, squeezed, tokens
from blogspider.text.frequency import frequency
from search_ui.search.lexicon import Lexicon
from search_ui.search.parameters import PARAMETERS

LONGEST_KEYWORDS = 4  # Words. More than this are a sentence.

_LABELS = ("tag_terms", "category_terms")


@dataclass(frozen=True)
class Word:
    token: Token
    place: int  # Of the typed word that it is in.
    tail: str = ""  # What follows it there: a particle, an ending or punctuation.
    is_analysed: bool = True  # False where the analyser sees only grammar, and the word is taken as written.

    @property
    def is_noun(self) -> bool:
        return self.is_analysed and not self.token.is_adjective

    @property
    def text(self) -> str:
        return self.token.surface.lower()


class _Usage(NamedTuple):
    posts: int
    titled: int
    tagged: int
    named_with_next: int  # Titles and tags in which the next word follows it.


def subject_of(
    words: Sequence[Word], typed: Sequence[str], lexicon: Lexicon, *, may_be_empty: bool
) -> list[Word]:
    """The words that say what is wanted. Of keywords, as against a request, those are all.

    It `may_be_empty` where something else says that, as the quotation does in: blogs about "green tea".
    """
    if may_be_empty and all(word.text in asking.WORDS for word in words):
        return []
    if len(words) < 2 or not _is_request(words, typed):
        return list(words)
    return _Request(words, typed, lexicon).subject()


def without_unwanted(typed: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words without "without food" or "음식 말고", and those unwanted ones. "Life without plastic" is a
    topic, so in English they must follow a word such as "blogs"."""
    lower = [squeezed(word) for word in typed]
    for at, word in enumerate(lower[1:-1], 1):
        if word in asking.EXCLUDING and asking.SOURCES.intersection(lower[:at]):
            return list(typed[:at]), [each for each in typed[at + 1 :] if tokens(each)]
        if word in asking.EXCLUDING_AFTER:
            return [*typed[: at - 1], *typed[at + 1 :]], [typed[at - 1]]
    return list(typed), []


def are_one_name(pair: Sequence[Token], lexicon: Lexicon) -> bool:
    return _keep_together(*_usage(pair, lexicon))


def is_list(subject: Sequence[Token], words: Sequence[Word], typed: Sequence[str]) -> bool:
    """Whether all of the subject's words are joined by "and" or by commas."""
    its_words = [word for word in words if word.token in subject]
    return len(its_words) > 1 and all(_are_listed(*pair, typed) for pair in pairwise(its_words))


def _are_listed(first: Word, second: Word, typed: Sequence[str]) -> bool:
    between = first.tail + " ".join(typed[first.place + 1 : second.place]).lower()
    return between == "," or between.lstrip(",") in asking.CONJUNCTIONS


def _keep_together(first: _Usage, second: _Usage) -> bool:
    rarer = min(usage.titled + usage.tagged for usage in (first, second))
    return first.named_with_next >= max(2, PARAMETERS.collocation_share * rarer)


def _is_request(words: Sequence[Word], typed: Sequence[str]) -> bool:
    """It is long, or has a speaker, or ends as a sentence does, or says what it wants, as "… blogs" does.

    "blog themes" asks for no blog, since the word only qualifies the next.
    """
    first, second, last = words[0], words[1], words[-1]
    qualifies = _touch(first, second) and second.text not in asking.WORDS and not first.text.endswith("s")
    return (
        len(typed) > LONGEST_KEYWORDS
        or any(map(asking.is_speech, typed))
        or asking.ends_sentence(typed[-1], last.tail if last.place == len(typed) - 1 else None)
        or any(word.text in asking.SOURCES for word in words[qualifies:])
    )


def _touch(word: Word, after: Word) -> bool:
    return after.place == word.place or (after.place == word.place + 1 and not word.tail)


class _Request:
    """Words go by their positions."""

    def __init__(self, words: Sequence[Word], typed: Sequence[str], lexicon: Lexicon) -> None:
        self._words, self._typed, self._lexicon = words, typed, lexicon
        self._usage = _usage([word.token for word in words], lexicon)
        self._worth = [self._worth_of(at) for at in range(len(words))]

    def subject(self) -> list[Word]:
        phrases = [self._trimmed(phrase) for phrase in self._phrases()]
        if not phrases:  # As in "blogs about writers".
            return [self._words[0 if is_korean(self._words[0].text) else -1]]
        values = [self._value(phrase, phrases) for phrase in phrases]
        kept = [value >= max(values) - PARAMETERS.subject_margin for value in values]
        for order in (range(1, len(phrases)), range(len(phrases) - 1, 0, -1)):
            for number in order:
                left, right = self._words[phrases[number - 1][-1]], self._words[phrases[number][0]]
                if _are_listed(left, right, self._typed):
                    kept[number - 1] = kept[number] = kept[number - 1] or kept[number]
        return [self._words[at] for phrase, keep in zip(phrases, kept, strict=True) if keep for at in phrase]

    def _phrases(self) -> Iterator[list[int]]:
        phrase: list[int] = []
        for at, word in enumerate(self._words):
            wanted = word.is_noun and (word.text not in asking.WORDS or self._is_part_of_name(at))
            if phrase and not (wanted and self._continues(at)):
                yield phrase
                phrase = []
            if wanted:
                phrase.append(at)
        if phrase:
            yield phrase

    def _continues(self, at: int) -> bool:
        word = self._words[at]
        if self._is_one_name(at - 1):
            return True
        return _touch(self._words[at - 1], word) and not asking.is_verb_ending(word.tail)

    def _is_part_of_name(self, at: int) -> bool:
        """Whether a word of asking is meant as a topic, as in 추천 시스템 and "how to start a blog"."""
        words = self._words
        if (
            at + 1 < len(words)
            and words[at + 1].text not in asking.WORDS
            and _touch(words[at], words[at + 1])
        ):
            return words[at].text not in asking.VERBS and self._is_one_name(at)
        is_last = words[at].place == len(self._typed) - 1
        return is_last and words[at].text in asking.SOURCES and self._before(at) in ("a", "an")

    def _is_one_name(self, at: int) -> bool:
        """Whether the word and the next are a name, which bloggers tag with or keep together in titles."""
        first, second = self._words[at : at + 2]
        if second.place - first.place > 2 or first.tail:
            return False
        is_tag = _touch(first, second) and joined([first.token.term, second.token.term]) in self._lexicon
        return is_tag or _keep_together(*self._usage[at : at + 2])

    def _worth_of(self, at: int) -> float:
        """How well a word names a topic, from 0 to 1: its naming rate, with its rarity as the prior."""
        word, usage, prior = self._words[at], self._usage[at], PARAMETERS.prior_posts
        named = (usage.tagged + PARAMETERS.title_worth * usage.titled) / PARAMETERS.naming_rate
        worth = min(1, (named + _rarity(word) * prior) / (usage.posts + prior))
        is_verb = asking.is_verb_ending(word.tail) or asking.leads_to_verb(self._before(at))
        return worth * PARAMETERS.predicate_worth if is_verb else worth

    def _trimmed(self, phrase: list[int]) -> list[int]:
        """Without the praise or the verb that opens it. "Top gun" is a name, though."""
        while len(phrase) > 1 and not self._is_one_name(phrase[0]):
            if self._words[phrase[0]].text not in asking.PRAISE and not asking.leads_to_verb(
                self._before(phrase[0])
            ):
                break
            phrase = phrase[1:]
        return phrase

    def _value(self, phrase: list[int], phrases: list[list[int]]) -> float:
        start, last = phrase[0], self._words[phrase[-1]]
        while start and _touch(self._words[start - 1], self._words[start]):
            start -= 1
        after = self._typed[last.place + 1 : last.place + 2]
        cued = asking.leads_to_topic(self._before(start, skip_articles=True)) or asking.follows_topic(
            last.tail, "".join(after)
        )
        is_korean_sentence = any(map(is_korean, "".join(self._typed)))
        placed = phrase is phrases[0 if is_korean_sentence else -1]
        worth = max(self._worth[at] for at in phrase)
        return worth + PARAMETERS.cue_bonus * cued + PARAMETERS.place_bonus * placed

    def _before(self, at: int, *, skip_articles: bool = False) -> str:
        earlier = [squeezed(word) for word in self._typed[: self._words[at].place]]
        while skip_articles and earlier and earlier[-1] in asking.ARTICLES:
            earlier.pop()
        return earlier[-1] if earlier else ""


def _rarity(word: Word) -> float:
    """From 0 for an everyday word to 1 for one that can only name a thing."""
    common, rare = PARAMETERS.everyday_frequency, PARAMETERS.special_frequency
    rarity = min(1, max(0, (common - frequency(word.text)) / (common - rare)))
    return rarity * PARAMETERS.predicate_worth if asking.looks_like_predicate(word.text) else rarity


def _usage(run: Sequence[Token], lexicon: Lexicon) -> list[_Usage]:
    def count(terms: str, *fields: str) -> Json:
        return {"multi_match": {"query": terms, "fields": list(fields), "type": "phrase"}}

    terms = [token.term for token in run]
    filters = [
        query
        for term, after in zip(terms, [*terms[1:], ""], strict=True)
        for query in (
            count(term, "body_terms", "title_terms", *_LABELS),
            count(term, "title_terms"),
            count(term, *_LABELS),
            count(f"{term} {after}", "title_terms", *_LABELS),
        )
    ]
    body = {"size": 0, "track_total_hits": False, "aggs": {"usage": {"filters": {"filters": filters}}}}
    counts = [
        each["doc_count"] for each in lexicon.store.search("posts", body)["aggregations"]["usage"]["buckets"]
    ]
    return [_Usage(*counts[start : start + 4]) for start in range(0, len(counts), 4)]
