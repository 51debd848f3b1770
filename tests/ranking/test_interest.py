"""What the default ranker promises, each on the smallest collection that could break the promise."""

import pytest

from blogspider.model.records import Link
from search_ui.search import Search, Searcher
from tests.ranking.collection import blog, filler, load, names, others, post, rank


def about(topic, count, seed="", **fields):
    return [
        post(f"{topic} {n}", f"{topic}, {filler(f'{topic}{seed}{n}')} {topic}, {topic}", **fields)
        for n in range(count)
    ]


@pytest.fixture(scope="module")
def search(make_store):
    store = make_store()
    many_tags = filler("tags", 30).split()
    load(
        store,
        [
            blog("devoted", about("sourdough", 12) + others(1, 2)),
            blog("large", about("sourdough", 25, "large") + others(2, 200)),
            blog("single", about("sourdough", 1, "single", tags=["sourdough"]), title="Sourdough"),
            blog(
                "stuffed", [post("sourdough " * 20, "sourdough " * 3000, tags=["sourdough"]), *others(3, 3)]
            ),
            blog("filed", [post(p.title, p.text, categories=["Pottery"]) for p in others(4, 10)]),
            blog("passing", [post(p.title, f"{p.text} pottery") for p in others(5, 10)]),
            blog("tagspam", [post(p.title, p.text, tags=["pottery", *many_tags]) for p in others(6, 12)]),
            blog("ml", about("machine learning", 4) + others(7, 6)),
            blog("apart", about("sewing machine", 10) + about("learning French", 10)),
            blog("loose", [post("Learning", f"{filler(8)} machine"), *others(8, 5)]),
            blog("analyst", about("데이터 분석을", 4) + others(9, 6), "ko"),
            blog("solid", about("데이터분석은", 2) + others(10, 8), "ko"),
            blog("ttaro", about("데이터 요금", 10) + about("경기 분석", 10), "ko"),
            blog("java", about("자바를", 8) + others(11, 8), "ko"),
            blog("js", about("자바스크립트는", 30, tags=["자바스크립트"]), "ko"),
            blog("runner", about("러닝을", 8) + others(12, 8), "ko"),
            blog("deep", about("딥러닝을", 30, tags=["딥러닝"]), "ko"),
            blog("spaced", about("딥 러닝을", 20), "ko"),
            blog("league", about("프로야구를", 10), "ko"),
            blog("once", [post("일기", f"{filler(13)} 야구를 봤다"), *others(13, 9)], "ko"),
            *(
                blog(name, about(word, 5))
                for name, word in (("cpp", "C++"), ("cs", "C#"), ("c", "C"), ("r", "R"))
            ),
            blog("brewer", about("craft beer", 12, tags=["Craft beer"])),
            blog("maker", about("crafts", 6, tags=["Crafts", "yarn", "paper"]) + others(15, 6)),
            blog("cited", about("origami", 3, "cited")),
            blog("alone", about("origami", 3, "alone")),
            blog("fan", others(14, 2), links=[Link(url="https://cited.example/", anchors=["origami"])]),
        ],
    )
    rank(store)
    return lambda q, ranker="interest": names(Searcher(store).blogs(Search(q, ranker)))


def test_a_devoted_blog_beats_a_large_one_though_not_in_the_paper(search):
    assert search("sourdough")[:2] == ["devoted", "large"]
    assert search("sourdough", "trank").index("large") < search("sourdough", "trank").index("devoted")


def test_one_post_does_not_win_even_if_stuffed_or_named_for_the_topic(search):
    assert set(search("sourdough")[2:]) == {"single", "stuffed"}
    assert search("sourdough", "bm25")[0] in ("single", "stuffed")


def test_categories_count_and_heaps_of_tags_count_less(search):
    assert search("pottery") == ["filed", "passing", "tagspam"]


@pytest.mark.parametrize("ranker", ["interest", "trank", "bm25"])
def test_several_words_hold_within_one_post(search, ranker):
    assert search("machine learning", ranker) == ["ml", "loose"]
    assert set(search("데이터 분석", ranker)) == {"analyst", "solid"}


def test_a_word_is_not_led_by_a_longer_word_that_holds_it(search):
    assert search("자바")[0] == "java"
    assert search("러닝")[0] == "runner"
    assert search("자바스크립트") == ["js"]


def test_a_word_counts_for_little_where_it_only_qualifies_another(search):
    assert search("craft beer")[0] == search("beer")[0] == "brewer"
    assert set(search("crafts")) == {"maker", "brewer"}
    assert search("crafts")[0] == "maker"


def test_a_compound_counts_for_its_part(search):
    assert search("야구") == ["league", "once"]


@pytest.mark.parametrize("ranker", ["interest", "trank"])
def test_spacing_does_not_matter(search, ranker):
    assert search("딥 러닝", ranker) == search("딥러닝", ranker) == ["deep", "spaced"]
    assert search("데이터분석", ranker) == search("데이터 분석", ranker) == ["analyst", "solid"]


@pytest.mark.parametrize(("q", "expected"), [("c++", "cpp"), ("C#", "cs"), ("C", "c"), ("r", "r")])
def test_short_names_are_topics(search, q, expected):
    assert search(q) == [expected]


def test_anchor_text_helps(search):
    assert search("origami") == ["cited", "alone"]
