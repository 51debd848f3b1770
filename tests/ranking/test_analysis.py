import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from blogspider.text.analysis import (
    LONGEST_TERM,
    compound_pieces,
    joined,
    keystrokes,
    post_terms,
    terms,
    tokens,
)
from blogspider.text.korean import HOMONYMS
from tests.ranking.collection import post


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("영화를 영화는 영화 영화에서도", "영화 영화 영화 영화"),
        ("그냥 친구들과 여행했다", "친구 여행"),
        ("자바스크립트는 딥러닝을 리액트로 쿠버네티스", "자바스크립트 딥러닝 리액트 쿠버네티스"),
        ("이더리움 이더리움은 달리기를", "이더리움 이더리움 달리기"),
        ("와인의 도커의 함수의 바둑은 낚시는 글쓰기는", "와인 도커 함수 바둑 낚시 글쓰기"),
        ("주의 문의 자본주의 속도 화가 길이", "주의 문의 자본주의 속도 화가 길이"),
        ("Python은 파이썬(Python)으로", "python 파이썬 python"),
        (unicodedata.normalize("NFD", "영화를"), "영화"),
        ("The recipes of John's baking", "recip john bake"),
        ("C++, C# and R; C++11 or C.", "c++ c# r c++ 11 c"),
        ("IT isn't it", "it"),
        ("Ｐｙｔｈｏｎ café CAFE", "python cafe cafe"),
        ("see https://example.com/python now", "see now"),
        ("Путешествия हिन्दी", "путешествия हिन्दी"),
        ("機械学習", "機械 械学 学習"),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    "words",
    [
        "파리 파리는 파리를 파리에서",  # Also a verb.
        "설치 설치는 설치를 설치했다",
        "비건 비건은 비건을 비건입니다",  # Not in the dictionary.
        "노션 노션은 노션으로",
        "템플릿 템플릿을 템플릿에서 템플릿입니다",  # It starts with a noun, and ends like rare grammar.
        "스케줄러 스케줄러는 스케줄러가",
        "마이그레이션 마이그레이션을",
        "효율성 효율성과 효율성의",  # With its particle it reads as other nouns.
        "암호화폐 암호화폐가",
        "피그마 피그마를 피그마로",
        "책 책의 책을",
        "실존주의 실존주의는",
        "정확도 정확도가 정확도를",  # It ends like a particle.
        "만족도 만족도는",
        "텐서플로 텐서플로를 텐서플로로",
        "손님 손님은 손님으로",
        "코로나 코로나가",
        "팔로워 팔로워가",
        "사람 사람도 사람으로",
    ],
)
def test_a_noun_is_its_own_term_whatever_follows_it(words):
    noun, *inflected = words.split()
    assert terms(words).split() == [noun] * (1 + len(inflected))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("개 사료", "개 사료"),
        ("우리 집 개가 짖는다", "집 개"),
        ("사과 세 개를, 배 3 개와 감 4개와 여러 개의 밤", "사과 배 3 감 4 밤"),
        ("오늘은 게를 쪘다", "오늘 게"),
        ("먹는 게 좋은 점은", ""),
        ("사과 등을 먹고. 등 운동", "사과 등 운동"),
        ("식사 전에 책상 위에", "식사 책상"),
    ],
)
def test_a_noun_that_is_also_grammar_is_told_by_the_word_before(text, expected):
    assert terms(text) == expected


def test_an_adjective_has_its_dictionary_form_unless_it_fits_anything():
    assert terms("맛있는 맛있게 맛있어요 매운 매워서 좋은 많은 같은") == "맛있다 맛있다 맛있다 맵다 맵다"
    assert [token.is_adjective for token in tokens("귀여운 바다")] == [True, False]


def test_verbs_and_grammar_are_no_nouns():
    assert not terms("보이는 만드는 달리는 갑니다 주었다 해보죠 입니다 번째 분들 때문에 얼마나 깨끗이")


@pytest.mark.parametrize(
    "words",
    [
        "bake baking baked bakes",
        "install installs installed installing",
        "study studies studied studying",
        "politics political",
        "statistic statistics statistical",
        "color colour colours",
        "visualize visualise visualisation visualizations",
        "RPG RPGs rpgs",
        "AI A.I. a.i",
        "D&D d&d",
        "invest investing investment investments",
    ],
)
def test_forms_of_one_word(words):
    assert len(set(terms(words).split())) == 1
    assert len(terms(words).split()) == len(words.split())


@pytest.mark.parametrize(
    "words",
    [
        "anime animals animation",
        "fit fitness",
        "politics polite",
        "products productivity",
        "D D&D",
        "T AT&T",
        "http https",
        "flour floor",
    ],
)
def test_different_words(words):
    assert len(set(terms(words).split())) == len(words.split())


@given(st.text("파리는비건템플릿을의가로하입니다들", min_size=1, max_size=8))
def test_a_korean_term_is_the_start_of_its_word(word):
    for token in tokens(word):
        assert word.startswith(token.term) or token.is_adjective
        assert all(token.parts) and "".join(token.parts) in ("", token.term)


def test_a_tag_with_no_noun_is_kept_as_written():
    found = post_terms(post("", tags=["#그리다", "맛있는 빵", "the"], categories=["아무튼"]))
    assert (found["tag_terms"], found["category_terms"]) == (["그리다", "맛있다 빵", ""], ["아무튼"])


def test_a_compound_has_pieces():
    assert terms("유사도를") == "유사도"
    assert "여행" in post_terms(post("여행도"))["part_terms"]  # It may have been the particle after all.
    assert "야구" in compound_pieces("프로야구")
    assert {"프로야구", "야구"} <= set(post_terms(post("", "한국프로야구를 봤다"))["part_terms"].split())
    assert compound_pieces("야구") == compound_pieces("baseball") == []


@pytest.mark.parametrize(
    ("spaced", "solid"), [("딥 러닝", "딥러닝"), ("Node.js", "nodejs"), ("data base", "databases")]
)
def test_a_phrase_has_the_term_of_its_words_run_together(spaced, solid):
    assert joined(terms(spaced).split()) == terms(solid)


def test_a_phrase_is_never_one_of_its_words():
    assert joined(["model", "s"]) != "model"


@pytest.mark.parametrize("typed", ["ㅈ", "자", "잡", "자바", "자밧", "자바 스"])
def test_every_stage_of_typing_is_a_prefix(typed):
    assert keystrokes("자바스크립트").startswith(keystrokes(typed))


def test_a_vowel_of_two_keys():
    assert keystrokes("영화").startswith(keystrokes("영호"))


TEXT = st.text() | st.text("영화를는프로야구 개등가나다 abC+#&.'é機械\u0301\n")


@given(TEXT)
def test_queries_and_posts_get_the_same_terms(text):
    assert terms(text).split() == [token.term for token in tokens(text)]


@given(TEXT, TEXT)
def test_a_word_does_not_depend_on_its_neighbours(left, right):
    assume(not set(right) & set(HOMONYMS))
    assert terms(f"{left} {right}").split() == terms(left).split() + terms(right).split()


@given(TEXT)
def test_every_term_can_name_a_field_of_the_engine(text):
    for token in tokens(text):
        assert token.term.split() == [token.term]
        assert not set(token.term) & set(".*|")
        assert len(token.term) <= 3 * LONGEST_TERM
