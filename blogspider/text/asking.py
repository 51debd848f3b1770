"""The words with which people ask for blogs, as against those that say what the blogs should be about."""

import re

from blogspider.text.analysis import is_korean, squeezed


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What is asked for: the medium, or the people behind it.
SOURCES = _words("""
    blog blogs blogger bloggers weblog weblogs sites website websites feeds newsletters posts articles
    writer writers authors people folks
    블로그 블로거 사이트 홈페이지 채널 글 포스팅 포스트 곳 사람 분
""")
# Seeking, reading and publishing.
VERBS = _words("""
    find looking want wants need like love enjoy interested recommend suggest show give tell help please
    follow subscribe read learn know hear write writes wrote posting cover covers covering discuss discusses
    discussing talk talks talking share shares regarding
""")
WORDS = (
    SOURCES
    | VERBS
    | _words("""
    site feed post article source sources place places resources stuff content topic topics subject
    recommendation recommendations suggestions someone somebody anyone anybody something anything
    beginner beginners newbie expert experts fan fans hobby blogging blogged
    today nowadays lately recently
    추천 소개 부탁 관심 궁금 도움 참고 구독 관련 주제 분야 내용 정보 자료 소식 이야기 얘기 공부 정리 운영
    초보 초보자 입문자 고수 전문 전문가 덕후 취미 처음 위주 요즘 최근 최신
""")
)
PRAISE = _words("""
    best top good great nice cool interesting popular favorite favourite decent active recent few
    mostly really 최고 인기 유명 베스트
""")
# What follows the first kind, or comes before the second, is not wanted.
EXCLUDING, EXCLUDING_AFTER = _words("without except excluding"), _words("말고 빼고 제외 제외하고 제외한")
ARTICLES = _words("a an the some")
CONJUNCTIONS = _words("and or & / 와 과 랑 이랑 나 이나 하고 및")

_SPEECH = _words("""
    i im id ive me we who whose where what which any anyone anybody someone somebody please
    나 나는 난 내가 저 저는 제가 혹시 어디 누구 뭐
""")
_BEFORE_VERB = _words("i we who")
_BEFORE_TOPIC = _words("about on into regarding around with for in covering discussing")
_AFTER_TOPIC = ("관련", "관한", "관해", "관하", "대한", "대해", "대하", "관심", "주제", "분야", "쪽")
_VERB_ENDING = re.compile("[하한할함합해했되된될됨됩돼됐받드스적]")
_SENTENCE_END = re.compile("[요다줘까죠나좀래지어데해음][.!~]*$")
_PREDICATE = re.compile("(?:ly|ful|ous|ed|est|able|ive|[요다음])$")


def is_speech(word: str) -> bool:
    """Whether the word shows that someone is speaking or asking."""
    return squeezed(word) in _SPEECH or word.endswith("?")


def ends_sentence(word: str, tail: str | None) -> bool:
    """Whether a Korean word is a closing verb. `tail` follows its noun, or is None if it has no noun."""
    return is_korean(word[0]) and bool(_SENTENCE_END.search(word if tail is None else tail))


def leads_to_topic(word: str) -> bool:
    return word in _BEFORE_TOPIC


def leads_to_verb(word: str) -> bool:
    return word in _BEFORE_VERB


def follows_topic(tail: str, next_word: str) -> bool:
    """Korean's "about" comes after the topic: 건강에 대해, 딥러닝 관련."""
    return next_word.startswith(_AFTER_TOPIC) or tail.startswith(_AFTER_TOPIC)


def is_verb_ending(tail: str) -> bool:
    """Whether it makes a verb or an adjective of the Korean noun before it, as in 공부하는 and 유명한."""
    return bool(_VERB_ENDING.match(tail))


def looks_like_predicate(word: str) -> bool:
    return bool(_PREDICATE.search(word))
