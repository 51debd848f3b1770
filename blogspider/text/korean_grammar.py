"""What follows a noun in an everyday Korean word, told by its spelling.

MeCab also knows dialect and old forms, and uses them to explain names that it lacks: the 링 of 랜더링 is to
it an object particle. These patterns hold only the forms that people write every day.
"""

import re

INFLECTING_SUFFIXES = ("들", "적", "님", "별", "상", "용", "째", "쯤", "씩", "끼리")
_BOUND_NOUN = "|".join([*INFLECTING_SUFFIXES, *"등중내간시씨쪽측것분", "때문"])

# Many particles have one form after a vowel and another after a consonant.
_OPEN_SYLLABLES = "".join(map(chr, range(ord("가"), ord("힣") + 1, 28)))
_L_SYLLABLES = "".join(chr(ord(syllable) + 8) for syllable in _OPEN_SYLLABLES)
_AFTER_VOWEL = f"(?<=[{_OPEN_SYLLABLES}])"
_AFTER_CONSONANT = f"(?<![{_OPEN_SYLLABLES}])"
_PARTICLE = f"""
    {_AFTER_VOWEL} [가와나랑란] | {_AFTER_CONSONANT} (?: [은을과] | 이[나랑란]? | 으로[서써]? | 으론 )
    | (?<=[{_OPEN_SYLLABLES}{_L_SYLLABLES}]) 로[서써]?
    | [는를의도만엔뿐] | 에게?서 | 에[게선겐]? | 에다가? | 께서? | 한테
    | 까지 | 부터 | 처럼 | 보[다단] | 마[다저] | 조차 | 밖에 | 대로 | 만큼
"""
# How the forms of 하다, 되다, 이다 and a few like them begin.
_PREDICATE = f"""
    [하한할함합해했되된될됨됩돼됐받있없같] | 시[키킨킬킴킵켜켰] | 드[리린릴립려렸] | 당[하한해했]
    | 스[럽러런] | 롭 | (?<=..)로[운울움워웠]
    | 입니 | 임 | [인일]$ | 인[가것데듯지] | 일[까수지]
    | 이[거겠고구기긴냐네니다던더든라랄며면므야어었에요자죠지]
    | {_AFTER_VOWEL} (?: (?<!니)다$ | 였 | 라[고기는니도면서] | 예요 | 여[서야] | 지만 | 죠 )
"""
_PARTICLES = re.compile(f"(?:{_PARTICLE})++$", re.VERBOSE)
_TAIL = re.compile(f"(?:{_BOUND_NOUN})*(?:{_PARTICLE})*(?:$|{_PREDICATE})", re.VERBOSE)
_TAIL_OF_NAME = re.compile(f"들?(?:(?:{_PARTICLE})*+$|{_PREDICATE})", re.VERBOSE)
_VERB_ENDINGS = tuple("게고까네는니다던데든라려며면서아야어요자죠지진")


def is_tail(word: str, start: int) -> bool:
    """Whether the rest of `word`, from `start` on, can follow a noun."""
    return bool(_TAIL.match(word, start))


def is_particles(word: str, start: int) -> bool:
    return bool(_PARTICLES.match(word, start))


def without_particles(word: str, shortest: int) -> str:
    found = _PARTICLES.search(word, shortest)
    return word[: found.start()] if found else word


def without_tail(word: str, shortest: int) -> str:
    """A name that no dictionary has, up to the first place where grammar can begin."""
    found = _TAIL_OF_NAME.search(word, shortest)
    return word[: found.start()] if found else word


def ends_like_loan_word(word: str) -> bool:
    """Whether its 로 is the "lo" of an English cluster, as in "flow", rather than a particle."""
    return word.endswith(("플로", "블로", "클로", "글로", "슬로"))


def ends_like_verb(word: str) -> bool:
    return word.endswith(_VERB_ENDINGS)
