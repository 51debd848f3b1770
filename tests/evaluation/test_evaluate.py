import json
from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.errors import BadInput
from search_ui.evaluation.judgments import read_judgments
from search_ui.evaluation.measures import measure
from tests.ranking.collection import blog, load, others, post, rank


def test_worked_example():
    got = measure(["x", "a", "b", "c"], {"a": 2, "b": 1, "c": 0, "d": 1})
    assert got.ndcg10 == pytest.approx((2 / log2(3) + 1 / 2) / (2 + 1 / log2(3) + 1 / 2))
    assert (got.precision, got.coverage, got.fitness) == (2 / 4, 2 / 3, 2 / 4)
    assert measure([], {"a": 1}) == (0, 0, 0, 0)


@given(st.lists(st.integers(0, 2), min_size=1, max_size=25).filter(any), st.randoms())
def test_no_order_beats_the_ideal_one(listed, chance):
    grades = {str(number): grade for number, grade in enumerate(listed)}
    assert measure(sorted(grades, key=grades.get, reverse=True), grades).ndcg10 == 1
    assert all(0 <= value <= 1 for value in measure(chance.sample(list(grades), len(grades)), grades))


@pytest.mark.parametrize(
    "saved",
    [
        "여행\thttps://a.example/\t2\n".encode(),
        "My judgments\r\n\r\nquery;blog;grade\r\n여행;https://a.example/;2,0\r\n;;\r\n".encode("utf-8-sig"),
        "검색어,블로그,등급\n여행,https://a.example/,2,좋은 블로그입니다\n".encode("cp949"),
        " 여행 \thttps://a.example/\t2.0".encode("utf-16"),
    ],
)
def test_judgments_as_people_save_them(tmp_path, saved):
    (tmp_path / "j.tsv").write_bytes(saved)
    assert [row[1:] for row in read_judgments(tmp_path / "j.tsv")] == [("여행", "https://a.example/", 2)]


def test_spellings_of_one_query_are_one_query(tmp_path):
    (tmp_path / "j.tsv").write_text(
        "tea\t\ta.example\t1\nTEA.\t\tb.example\t2\nｔｅａ\t\tc.example\t0\n", "utf-8"
    )
    assert [row.query for row in read_judgments(tmp_path / "j.tsv")] == ["tea"] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tea\ta.example\t3\n", "line 1: the grade"),
        ("tea\ta.example\t1\ntea\tb.example\n", "line 2: expected"),
        ("a.example\ttea\t1\n", "grades no blog"),
        ("", "grades no blog"),
    ],
)
def test_bad_judgments_name_the_fault(tmp_path, text, cause):
    (tmp_path / "j.tsv").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_judgments(tmp_path / "j.tsv")


def test_the_command_compares_the_rankers(store, cli, tmp_path):
    teas = [post("Tea", "tea") for _ in range(9)]
    load(store, [blog("small", teas[:6]), blog("large", teas + others(1, 60))])
    rank(store)
    (tmp_path / "j.tsv").write_text(
        "tea\twww.small.example\t2\ntea\tlarge.example/3\t0\ntea\tgone.example\t2\n"
    )
    done = cli("evaluate", tmp_path / "j.tsv", "--json", check=True)
    figures = json.loads(done.stdout)
    assert figures["interest"]["ndcg10"] == pytest.approx(1 / (1 + 1 / log2(3)))
    assert figures["trank"]["ndcg10"] == pytest.approx(1 / log2(3) / (1 + 1 / log2(3)))
    assert (figures["bm25"]["precision"], figures["bm25"]["coverage"]) == (0.5, 0.5)
    assert "gone.example has not been crawled" in done.stderr
    assert "0.613" in cli("evaluate", tmp_path / "j.tsv", "--each", check=True).stdout
