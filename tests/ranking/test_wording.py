"""Queries that are not worded as bloggers word the topic."""

import pytest

from search_ui.search import RANKERS, Search, Searcher
from tests.ranking.collection import blog, filler, load, names, others, post, rank


def writing(name, topic, count, rest=3, text="", **fields):
    posts = [post(topic, f"{topic}, {text} {filler(f'{name}{n}')}") for n in range(count)]
    return blog(name, posts + others(name, rest), **fields)


@pytest.fixture(scope="module")
def searcher(make_store):
    store = make_store()
    load(
        store,
        [
            writing("walker", "Hiking", 12, text="trail boots summit " * 3),
            writing("chatty", "Hiking", 3, 10, "my blog"),
            writing("seo", "Pills", 2, title="Hiking Blog"),
            writing("paul", "Paul", 3, title="Paul's Blog"),
            writing("themes", "Blog themes", 3),
            writing("parks", "Theme parks", 9),
            writing("react", "리액트를", 6),
            writing("typo", "일기", 1, text="리엑트"),
            writing("cinema", "영화 이야기, 감상", 6),
            writing("music", "음악 감상", 6),
            writing("meta", "블로그 이사", 3),
            writing("howto", "How to start a blog", 4),
            writing("runner", "Start running", 12),
            writing("recsys", "추천 시스템", 4, text="추천시스템"),
            writing("admin", "시스템 관리", 12),
            writing("rockets", "머스크", 9),
            writing("domes", "일기", 1, text="모스크"),
            writing("jars", "Fermenting", 8),
            writing("plants", "Vegan", 12),
            writing("creed", "Veganism, vegan", 3),
        ],
    )
    rank(store)
    return Searcher(store)


@pytest.mark.parametrize(
    "q", ["hiking blog", "best hiking blogs", "blogs about hiking", "a blog on hiking", "hiking bloggers"]
)
def test_asking_for_blogs_is_not_asking_for_the_word(searcher, q):
    assert names(searcher.blogs(Search(q)))[:2] == ["walker", "chatty"]


@pytest.mark.parametrize("q", ["영화 블로그", "영화블로그", "영화 블로그 추천"])
def test_nor_in_korean(searcher, q):
    assert names(searcher.blogs(Search(q)))[0] == "cinema"


@pytest.mark.parametrize(
    ("q", "first"), [("blog themes", "themes"), ('hiking "blog"', "chatty"), ("how to start a blog", "howto")]
)
def test_the_word_counts_where_it_is_the_topic_or_is_quoted(searcher, q, first):
    assert names(searcher.blogs(Search(q)))[0] == first


def test_a_name_with_the_word_still_leads(searcher):
    hit = searcher.blogs(Search("Paul's Blog")).blogs[0]
    assert hit.key == "paul.example"
    assert hit.score >= 100


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_compound_that_nobody_writes_is_its_halves(searcher, ranker):
    assert names(searcher.blogs(Search("영화감상", ranker))) == ["cinema"]


def test_a_loan_word_in_a_rare_spelling_finds_the_usual_one(searcher):
    results = searcher.blogs(Search("리엑트"))
    assert (names(results), results.also) == (["react", "typo"], ["리액트"])
    assert names(searcher.blogs(Search('"리엑트"'))) == ["typo"]


def test_praise_stays_where_it_is_part_of_the_topic(searcher):
    assert names(searcher.blogs(Search("추천 시스템 블로그")))[0] == "recsys"


def test_a_search_for_posts_reads_the_query_in_the_same_way(searcher):
    assert searcher.posts(Search("hiking blog")).total == searcher.posts(Search("hiking")).total == 15


def test_a_real_word_is_not_taken_for_a_misspelling(searcher):
    assert names(searcher.blogs(Search("모스크"))) == ["domes"]


@pytest.mark.parametrize(("q", "devoted"), [("fermentation", "jars"), ("veganism", "plants")])
def test_a_pursuit_is_found_by_another_of_its_names(searcher, q, devoted):
    hit = searcher.blogs(Search(q)).blogs[0]
    assert hit.key == f"{devoted}.example"
    assert hit.why.posts == hit.post_count - 3
