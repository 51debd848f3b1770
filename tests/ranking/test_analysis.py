import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.core.analysis import (
    LONGEST_TERM,
    compound_pieces,
    joined,
    keystrokes,
    post_terms,
    terms,
    tokens,
)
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


def test_a_tag_with_no_noun_is_kept_as_written():
    found = post_terms(post("", tags=["#비건", "맛있는 빵", "the"], categories=["다꾸"]))
    assert (found["tag_terms"], found["category_terms"]) == (["비건", "빵", ""], ["다꾸"])


def test_a_compound_has_pieces():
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


TEXT = st.text() | st.text("영화를는프로야구 가나다 abC+#.'é機械\u0301\n")


@given(TEXT)
def test_queries_and_posts_get_the_same_terms(text):
    assert terms(text).split() == [token.term for token in tokens(text)]


@given(TEXT, TEXT)
def test_a_word_does_not_depend_on_its_neighbours(left, right):
    assert terms(f"{left} {right}").split() == terms(left).split() + terms(right).split()


@given(TEXT)
def test_every_term_can_name_a_field_of_the_engine(text):
    for token in tokens(text):
        assert token.term.split() == [token.term]
        assert not set(token.term) & set(".*|")
        assert len(token.term) <= 3 * LONGEST_TERM
