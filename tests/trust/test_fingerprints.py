from hypothesis import given
from hypothesis import strategies as st

from blogspider.text.fingerprints import SAMPLES, sketch, unpack
from tests.trust.made import prose


def hashes(text):
    packed = unpack(sketch(text))[2]
    return {packed[start : start + 4] for start in range(0, len(packed), 4)}


def test_layout_and_case_do_not_matter():
    text = prose(1)
    assert sketch(text) == sketch(text.upper().replace(" ", ",\n"))


def test_texts_share_as_much_of_their_sketches_as_of_their_words():
    def shared(seed):
        return len(hashes(prose(seed) + prose((seed, 1))) & hashes(prose(seed) + prose((seed, 2))))

    assert 0.4 < sum(map(shared, range(50))) / 50 / SAMPLES < 0.55
    assert not hashes(prose(1)) & hashes(prose(2))


def test_korean_needs_no_spaces():
    text = "어제는 비가 와서 집에서 오래된 영화를 보았다. 주인공이 바다로 떠나는 마지막 장면이 좋았다."
    assert len(hashes(text)) == SAMPLES
    assert hashes(text) == hashes(text.replace(" ", ""))


def test_the_stored_form_is_fixed():
    """Sketches made on different machines, or years apart, are compared with each other."""
    assert sketch("The quick brown fox jumps over me.") == "GwAAAGkPkiRGpnozzAXysA=="


@given(st.text(st.characters(), max_size=200))
def test_any_text_has_a_sketch_that_reads_back_without_padding(text):
    size, _, packed = unpack(sketch(text).rstrip("="))
    assert size <= len(text.encode(errors="ignore"))
    assert len(packed) in range(0, 4 * SAMPLES + 1, 4)
