"""Queries that are not worded as bloggers word the topic."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
            writing("maverick", "Top Gun", 5),
            writing("range", "Gun safety", 12),
            writing("editor", "Emacs", 6),
            writing("slip", "Notes", 1, text="emcas"),
            writing("league", "야구", 6, language="ko"),
            writing("wine", "Tasting", 6),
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


@pytest.mark.parametrize(
    ("q", "topic"),
    [
        ("I want to read about hiking", "hiking"),
        ("my sister is crazy about hiking, any ideas?", "hiking"),
        ("hiking blogs worth following", "hiking"),
        ("who keeps writing on falconry these days", "falconry"),
        ("I'd like posts on hiking and emacs", "hiking Emacs"),
        ("top gun blogs", "top gun"),
        ("top hiking blogs", "hiking"),
        ("야구 좋아하는 사람이 쓴 글 찾아줘", "야구"),
        ("요즘 리액트에 대해 공부하는 중인데 볼만한 곳", "리액트"),
        ("재미있는 낚시 블로그 몇 개 알려주세요", "낚시"),
    ],
)
def test_a_request_is_read_as_its_subject(searcher, q, topic):
    reading = searcher.blogs(Search(q)).reading
    assert reading.topic.lower() == topic.lower()
    assert [(change.kind, change.typed) for change in reading.changes] == [("subject", q)]


def test_a_quotation_or_a_like_can_be_all_of_a_requests_subject(searcher):
    assert names(searcher.blogs(Search('I want blogs about "top gun"'))) == ["maverick"]
    assert searcher.blogs(Search("blogs like:walker.example")).reading.topic == "like:walker.example"


def test_a_name_of_two_words_is_not_its_last(searcher):
    assert names(searcher.blogs(Search("top gun blogs"))) == ["maverick"]


@pytest.mark.parametrize(
    ("q", "found"),
    [
        ("emcas", ["editor", "slip"]),
        ("hikking", ["walker", "chatty"]),
        ("theme praks", ["parks"]),
        ("야규", ["league"]),
        ("리액드", ["react"]),
    ],
)
def test_a_typo_is_mended_also_where_a_post_shares_it(searcher, q, found):
    results = searcher.blogs(Search(q))
    assert names(results)[: len(found)] == found
    assert [change.kind for change in results.reading.changes] == ["spelling"]


@pytest.mark.parametrize("q", ["biking", "tatting", "야근"])
def test_a_word_one_key_from_a_topic_is_left_alone(searcher, q):
    results = searcher.blogs(Search(q))
    assert (results.blogs, results.reading.changes) == ([], [])


def test_one_step_searches_as_typed(searcher):
    typed = searcher.blogs(Search(searcher.blogs(Search("emcas lang:en")).reading.as_typed))
    assert (names(typed), typed.reading.changes, typed.reading.as_typed) == (["slip"], [], None)
    assert (typed.reading.language, typed.reading.text) == ("en", "emcas as:typed")


def test_a_loan_word_finds_its_original_with_no_encoder(searcher):
    results = searcher.blogs(Search("이맥스", mentions=False))
    assert (names(results), results.reading.notice) == (["editor"], None)


PIECES = "I who blogs blog a about and , ? OR top gun hiking emcas "
PIECES += "야구 와 블로그 추천 하는 개 세 맛있는 이맥스 영화블로그"


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=12).map(" ".join))
def test_any_sentence_gives_results_that_add_up(searcher, q):
    results = searcher.blogs(Search(q, size=50))
    fitting = [hit.fit != "mention" for hit in results.blogs]
    assert fitting == [True] * results.fits + [False] * (results.total - results.fits)
    assert all(hit.why.basis != "outdated" for hit in results.blogs)
    if not any(change.kind == "broader" for change in results.reading.changes):
        counted = [hit for hit in results.blogs if not hit.why.related]
        assert sum(hit.why.posts for hit in counted) <= searcher.posts(Search(q)).total
        assert sum(hit.why.posts for hit in results.blogs) >= searcher.posts(Search(q)).total
    for hit in results.blogs[:3]:
        assert hit.why.posts == searcher.posts(Search(q), blog=hit.key).total
