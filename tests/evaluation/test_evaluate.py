import json
from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.errors import BadInput
from search_ui.evaluation.judgments import read_judgments
from search_ui.evaluation.measures import compare, measure
from search_ui.evaluation.trec import read_qrels, read_topics
from search_ui.search import MAX_SIZE
from tests.ranking.collection import blog, load, others, post, rank


def test_worked_example():
    got = measure(["x", "a", "b", "c"], {"a": 2, "b": 1, "c": 0, "d": 1}, 50)
    assert got.ndcg10 == pytest.approx((2 / log2(3) + 1 / 2) / (2 + 1 / log2(3) + 1 / 2))
    assert (got.precision, got.coverage, got.fitness) == (2 / 4, 2 / 3, 2 / 4)
    assert got.map == pytest.approx((1 / 2 + 2 / 3) / 3)
    assert measure([], {"a": 1}, 50) == measure(["a"], {"a": 0}, 50) == (0, 0, 0, 0, 0)


def test_average_precision_alone_looks_past_the_size():
    assert measure(["x", "y", "z", "a"], {"a": 1}, 3) == (0, 0, 0, 0, 1 / 4)


def test_the_paired_test():
    # t = 2√3 on two degrees of freedom, for which p = 1 - t / √(2 + t²).
    assert compare([0.2, 0.5, 0.9], [0.1, 0.3, 0.6]) == pytest.approx((0.2, 1 - (12 / 14) ** 0.5))
    assert compare([0.5], [0.25]) == (0.25, None)
    assert compare([0.1, 0.7], [0.1, 0.7]) == (0, None)


@given(st.lists(st.integers(0, 2), min_size=1, max_size=25).filter(any), st.randoms())
def test_no_order_beats_the_ideal_one(listed, chance):
    grades = {str(number): grade for number, grade in enumerate(listed)}
    assert measure(sorted(grades, key=grades.get, reverse=True), grades, 50)[::4] == (1, 1)
    assert all(0 <= value <= 1 for value in measure(chance.sample(list(grades), len(grades)), grades, 50))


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
        ("7 0 a.example 1\n", "with --topics"),
    ],
)
def test_bad_judgments_name_the_fault(tmp_path, text, cause):
    (tmp_path / "j.tsv").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_judgments(tmp_path / "j.tsv")


@pytest.mark.parametrize(
    "saved",
    [
        '<top>\n<num> Number: 7\n<title> Topic: "green tea",\n hot\n\n<desc> Description:\nNo.\n</top>\n'
        "<top><num>8</num><title>여행</title></top>",
        '<topics><topic number="7" type="single"><query>&quot;green tea&quot;, hot</query>'
        '<subtopic number="1">No.</subtopic></topic><topic number="8"><query>여행</query></topic></topics>',
        '7\t"green tea", hot\r\n8\t여행\r\n',
        'My topics\nqid,,query\n7,,"""green tea"", hot"\n8,여행\n',
        '7 "green tea", hot\n\n8:여행',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_topics_as_they_are_published(tmp_path, saved, encoding):
    (tmp_path / "topics").write_bytes(saved.encode(encoding))
    assert read_topics(tmp_path / "topics") == {"7": '"green tea", hot', "8": "여행"}


@pytest.mark.parametrize("gap", [" ", "   ", "\t", ",", ";"])
def test_qrels(tmp_path, gap):
    rows = "topic iteration blog grade\n7 0 a.example 3\n7 Q0 https://b.example/ -2\n"
    (tmp_path / "qrels").write_text(rows.replace(" ", gap))
    assert read_qrels(tmp_path / "qrels") == [(2, "7", "a.example", 3), (3, "7", "https://b.example/", 0)]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_topics, "\n<top><num>1<title>tea\n<top><num>2<desc>tea", "line 3: a topic needs"),
        (read_topics, "1\ttea\n1\tcoffee", "line 2: topic 1 already"),
        (read_topics, "", "has no topics"),
        (read_qrels, "1 0 a.example 1\n1 0 b.example high", "line 2: expected"),
        (read_qrels, "tea\ta.example\t1", "line 1: expected"),
        (read_qrels, "", "has no qrels"),
    ],
)
def test_bad_trec_files_name_the_fault(tmp_path, read, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read(tmp_path / "file")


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

    cli("evaluate", tmp_path / "j.tsv", "--runs", tmp_path / "own", check=True)
    qrels, topics = tmp_path / "own/judgments.qrels", tmp_path / "topics"
    assert qrels.read_text().splitlines()[0] == "1 0 www.small.example 2"
    topics.write_text("<top><num>001<title>tea</top><top><num>2<title>tea site:small.example</top>")
    as_trec = cli("evaluate", qrels, "--topics", topics, "--runs", tmp_path, "--json", check=True)
    again = json.loads(as_trec.stdout)
    assert [again[ranker]["map"] for ranker in ("interest", "trank")] == [1 / 2, 1 / 4]
    assert again["interest"]["queries"] == {"1": figures["interest"]["queries"]["tea"]}
    assert again["interest"]["against"]["trank"]["map"] == {"difference": 1 / 4, "p": None}
    assert (tmp_path / "trank.run").read_text().splitlines() == [
        "1 Q0 large.example/3 1 2 blogspider-trank",
        "1 Q0 www.small.example 2 1 blogspider-trank",
        "2 Q0 https://small.example/ 1 1 blogspider-trank",
    ]


def test_runs_go_past_a_page_of_results_and_fits_leave_mentions_out(store, cli, tmp_path):
    passing = [blog(f"b{n}", [post("Monday", "We had tea and left.")]) for n in range(MAX_SIZE + 1)]
    load(store, [blog("fit", [post("Tea", "tea") for _ in range(6)]), *passing])
    rank(store)
    (tmp_path / "topics").write_text("1\ttea")
    for options, blogs in (([], MAX_SIZE + 2), (["--fits"], 1)):
        cli("evaluate", "--topics", tmp_path / "topics", "--runs", tmp_path, *options, check=True)
        assert [len(run.read_text().splitlines()) for run in tmp_path.glob("*.run")] == [blogs] * 3
