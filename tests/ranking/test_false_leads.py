"""Blogs that only look as if they were about the query: by a name, one post, links or half a word."""

import random

import pytest

from blogspider.index.bulk import doc_id, patch
from blogspider.model.records import Link
from rank_jobs.trust import Citation, anchors_by_blog
from search_ui.search import Search, Searcher
from tests.ranking.collection import blog, filler, load, names, others, post, rank

BREAD = ["starter", "flour", "oven", "crust", "crumb", "hydration", "loaf", "levain"]
RUNNING = ["마라톤", "페이스", "운동화", "훈련"]
MODELS = ["신경망", "모델", "학습", "논문"]


def writing(name, word, related, count, rest=0):
    chance = random.Random(name)
    posts = [
        post(
            f"{word} {chance.choice(related)}",
            " ".join([word] * 3 + chance.sample(related, 3) * 2 + [filler(f"{name}{n}")]),
            tags=[word],
        )
        for n in range(count)
    ]
    return blog(name, posts + others(name, rest))


@pytest.fixture(scope="module")
def searcher(make_store):
    store = make_store()
    stuffed = post(" ".join(["sourdough", *BREAD]), " ".join(["sourdough", *BREAD] * 50), tags=["sourdough"])
    load(
        store,
        [
            writing("baker", "sourdough", BREAD, 30, 100),
            writing("cook", "sourdough", BREAD, 10, 60),
            blog("stuffer", [stuffed, *(post("", filler(n, 30)) for n in range(30))]),
            blog("seo", [post("Buy pills", "pills")], title="Sourdough Flour Oven - Best Deals"),
            blog(
                "lamp",
                [post("Blue paper lamp, week 1", filler(n)) for n in range(4)],
                title="Blue Paper Lamp",
            ),
            blog("seo2", others(3, 40), title="Sourdough Crust"),
            blog("sourdough.oven", others(1, 1)),
            blog("fan", others(2, 1), links=[Link(url="https://lamp.example/", anchors=["origami"])]),
            writing("painter", "그리다", ["물감", "붓질", "풍경"], 4),
            writing("runner", "러닝", RUNNING, 10, 10),
            *(writing(f"deep{n}", "딥러닝", MODELS, 2) for n in range(5)),
            writing("spaced", "딥 러닝", MODELS, 20),
            *(writing(f"machine{n}", "머신러닝", MODELS, 2) for n in range(5)),
            blog("longer", [post("딥러닝모델"), post("딥러닝모델")]),
            blog("both", [post("일기", "머신 러닝 공부와 아침 러닝"), post("공부", "머신 러닝")]),
            blog("demoted", [post("Kayak", "kayak kayak")]),
            blog("plain", [post("Kayak", "kayak")]),
        ],
    )
    store.write([patch("blogs", doc_id("demoted.example"), {"weight": 0.4})])
    rank(store)
    return Searcher(store)


@pytest.mark.parametrize("q", ["sourdough flour oven", "sourdough crust"])
def test_a_name_does_not_win_what_others_write_about(searcher, q):
    found = names(searcher.blogs(Search(q)))
    assert found[0] in ("baker", "cook")
    assert {"seo", "seo2"} & set(found)


@pytest.mark.parametrize(("q", "first"), [("blue paper lamp", "lamp"), ("sourdough.oven", "sourdough.oven")])
def test_a_name_wins_if_only_its_owner_uses_it_and_an_address_always(searcher, q, first):
    hit = searcher.blogs(Search(q)).blogs[0]
    assert (hit.key.removesuffix(".example"), hit.why.named) == (first, True)
    assert hit.score >= 100


def test_one_post_stuffed_with_related_terms_is_far_behind(searcher):
    scores = {hit.key: hit.score for hit in searcher.blogs(Search("sourdough")).blogs}
    assert scores["stuffer.example"] < scores["cook.example"] / 2


def test_a_tag_that_reads_as_a_verb_is_found(searcher):
    assert names(searcher.blogs(Search("그리다"))) == ["painter"]
    assert not searcher.posts(Search("site:painter.example -그리다")).total
    assert searcher.posts(Search("그리다 풍경")).total == searcher.posts(Search("그리는 풍경")).total > 0
    assert not searcher.posts(Search("그리다 러닝")).total


def test_half_of_a_compound_is_no_mention_however_it_is_spaced(searcher):
    found = searcher.blogs(Search("러닝"))
    assert (names(found), [hit.why.posts for hit in found.blogs]) == (["runner", "both"], [10, 1])
    assert searcher.posts(Search("러닝")).total == 11
    assert searcher.posts(Search('"러닝"')).total == 32


def test_named_or_linked_is_said_only_if_true(searcher):
    for q in ("origami", "deals"):
        assert [hit.why.text for hit in searcher.blogs(Search(q)).blogs] == [
            "named or linked with these words"
        ]


def test_a_score_that_no_post_explains_claims_nothing(store):
    load(store, [blog("changed", [post("Tea"), post("Tea")])])
    rank(store)
    load(store, [blog("changed", [post("Milk"), post("Milk")])])
    assert Searcher(store).blogs(Search("tea")).blogs[0].why.text == "matched before its posts changed"


def test_a_site_counts_once_for_a_term_in_its_links():
    cited = [
        Citation(site, site, "target", "target", anchors)
        for site, anchors in [("a", ("poker,poker-poker",)), ("a", ("Pokers",)), ("b", ("poker night",))]
    ]
    assert anchors_by_blog(cited) == {"target": {"poker": 2, "night": 1}}


def test_weight_demotes_posts_and_the_best_post_ranker(searcher):
    assert names(searcher.blogs(Search("kayak", "bm25"))) == ["plain", "demoted"]
    plain, demoted = searcher.posts(Search("kayak")).posts
    unweighted = searcher.posts(Search("kayak"), blog="demoted.example").posts[0]
    assert unweighted.score > plain.score
    assert demoted.score == pytest.approx(0.4 * unweighted.score, rel=0.01)
