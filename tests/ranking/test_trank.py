"""The paper's ranking, on a collection small enough to work out by hand."""

from math import log

import numpy as np
import pytest

from blogspider.model.records import Link
from rank_jobs.topics import formulas
from search_ui.search import Search, Searcher
from tests.ranking.collection import blog, load, post, rank

PRECISION = 2**-8  # The engine keeps nine significant bits of a feature.

BLOGS = [
    blog(
        "a",
        [
            post("Tea", "tea tea kettle", tags=["tea"]),
            post("Morning", "tea kettle kettle"),
            post("Evening", "candle"),
        ],
        links=[Link(url="https://a.example/1", anchors=["tea"])],
    ),
    blog("b", [post("Garden", "tea rose"), post("Winter", "snow", categories=["tea"])]),
    blog("c", [post("Harbour", "boat")], links=[Link(url="https://b.example/1", anchors=["tea house"])]),
]


def scores(store, q):
    return {hit.key[0]: hit.score for hit in Searcher(store).blogs(Search(q, "trank")).blogs}


def test_pivoted_idf_peaks_at_the_pivot():
    pidf = formulas.pivoted_idf(np.array([1, 16, 17, 18, 116]), blogs=1000, pivot=17)
    assert pidf == pytest.approx([log(1000 / 17), log(500), log(1000), log(500), log(10)])


def test_top_terms_take_in_ties():
    assert formulas.top_terms(np.array([5.0, 9, 7, 7, 1]), 0.4).tolist() == [False, True, True, True, False]
    assert not formulas.top_terms(np.array([5.0, 9]), 0).any()


def test_worked_example(store):
    load(store, BLOGS)
    # Only "kettle" is in two posts, so it alone is a topic word in bodies.
    rank(store, pivot=2, top_share=0.01)
    # a: the title and the tag make BTopic 2, and its own link adds nothing. Its posts have tf 4 and 1.
    # b: c's link makes BTopic 1. The paper does not read categories.
    assert scores(store, "tea") == pytest.approx(
        {"a": 0.5 * 2 + ((1 + log(4)) + 1) / 2, "b": 0.5 * 1 + 1}, rel=PRECISION
    )
    assert scores(store, "kettle") == pytest.approx({"a": 0.5 * 3 + (1 + (1 + log(2))) / 2}, rel=PRECISION)
    assert scores(store, "house") == {"b": 0.5}


def test_several_words_mean_and(store):
    load(store, BLOGS)
    rank(store)
    both = scores(store, "tea kettle")
    assert both == pytest.approx({"a": scores(store, "tea")["a"] + scores(store, "kettle")["a"]}, rel=1e-4)


def test_the_constants_are_settings(store, cli, env):
    load(store, BLOGS)
    cli("rank", check=True)
    env.update(BLOGSPIDER_RANK_C="2", BLOGSPIDER_RANK_TOP_SHARE="0")
    cli("rank", check=True)
    assert scores(store, "tea")["b"] == 2 * 1 + 1
    env["BLOGSPIDER_RANK_C"] = "much"
    assert "BLOGSPIDER_RANK_C=much cannot be used" in cli("rank").stderr
