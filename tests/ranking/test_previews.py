from hypothesis import given
from hypothesis import strategies as st

from blogspider.text.analysis import terms
from search_ui.search.previews import LENGTH, Previewer


def marked(wanted, text):
    passage, spans = Previewer(terms(wanted).split()).preview(text)
    return passage, [passage[start:end] for start, end in spans]


def test_the_passage_starts_at_the_sentence_that_matches():
    text = "An artisan start to the party. " * 20 + "Then came Art, and arts.\nThe end."
    assert marked("art", text) == ("Then came Art, and arts. The end.", ["Art", "arts"])


def test_only_the_noun_is_marked():
    assert marked("야구 photography", "프로야구를 Photography로 봤다")[1] == ["야구", "Photography"]


def test_without_a_match_the_opening_is_shown():
    passage, marks = marked("tea", "First words. " + "More words. " * 50)
    assert (passage[:12], passage[-1], marks) == ("First words.", "…", [])


@given(st.lists(st.sampled_from(["tea", "Teas", "steam", " ", "\n", ". ", "İ", "😀", "x" * 90]), max_size=60))
def test_marks_are_matches_and_the_passage_is_short(pieces):
    passage, marks = marked("tea", "".join(pieces))
    assert len(passage) <= LENGTH + 2
    assert set(marks) <= {"tea", "Teas"}
