"""Blogs' meanings: fields that a blog never names, senses, broader topics, and the ways of writing a word."""

import dataclasses
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import sparse

from blogspider.errors import BadInput
from blogspider.model.learned import Learned
from blogspider.model.vectors import cosine, direction
from blogspider.text.analysis import keystrokes, terms
from blogspider.text.keyboard import in_english_mode, in_korean_mode
from rank_jobs.topics.space import Space, learn_space
from search_ui.search import Search, Searcher, blog_queries, blogs
from search_ui.search.meaning import Concept, Meaning, Subject
from search_ui.search.parameters import PARAMETERS
from search_ui.search.syntax import Query
from tests.ranking.collection import blog, filler, load, names, others, post, rank

FIELDS = {
    "map": ["projection", "atlas", "contour", "terrain", "geocoder", "basemap"],
    "snake": ["venom", "terrarium", "reptile", "boa", "molting", "hatchling"],
    "code": ["django", "pytest", "asyncio", "decorator", "wheel", "linter"],
    "bread": ["flour", "oven", "crust", "levain", "crumb", "loaf"],
}


def writing(name, field, count, word=None, named=0, **fields):
    chance = random.Random(name)
    tags = [chance.sample(FIELDS[field], 2) + [word] * (n < named) for n in range(count)]
    posts = [
        post(" ".join(each), filler(f"{name}{n}", 5), tags=each, published=f"{2001 + n % 20}-01-01")
        for n, each in enumerate(tags)
    ]
    return blog(name, posts, **fields)


def saying(name, text, language="en"):
    return blog(name, [post(filler(f"{name}{n}", 2), text) for n in range(3)], language)


@pytest.fixture(scope="module")
def searcher(make_store):
    store = make_store()
    load(
        store,
        [
            *(writing(f"mapper{n}", "map", 8, "cartography", 4) for n in range(3)),
            writing("thin", "map", 5),
            writing("deep", "map", 120),
            *(writing(f"coder{n}", "code", 10, "python", 8) for n in range(8)),
            *(writing(f"keeper{n}", "snake", 10, "python", 3) for n in range(2)),
            *(writing(f"baker{n}", "bread", 8, "baking", 6) for n in range(4)),
            blog("stray", [post("Knitting", "knitting"), *others("stray", 9)]),
            blog("cup", [post("커피", "커피를 내렸다", tags=["커피"]) for _ in range(4)], "ko"),
            blog("drawer", [post(filler(n, 2), categories=["기타"]) for n in range(8)], "ko"),
            saying("dotted", "Node.js runs over Wi-Fi"),
            saying("plain", "Vuejs draws the ebook"),
            saying("films", "We saw The Shining, then played The Who and Take That."),
            saying("boots", "Wax gives a boot its shine. Take a rag to the one who asks."),
            saying("north", "From Tromsø to Łódź"),
            saying("fan", "김고은이 나온다. 김고은의 연기", "ko"),
        ],
    )
    rank(store)
    return Searcher(store)


def fits(searcher, q, **options):
    return set(names(searcher.blogs(Search(q, size=50, mentions=False, **options))))


def test_a_field_that_a_blog_never_names_fits_at_any_depth_with_posts_to_show(searcher):
    found = {hit.key: hit for hit in searcher.blogs(Search("cartography", mentions=False)).blogs}
    assert set(found) == {f"{name}.example" for name in ("mapper0", "mapper1", "mapper2", "thin", "deep")}
    thin = found["thin.example"]
    assert thin.why.posts >= len(thin.posts) == 3
    assert thin.why.posts == searcher.posts(Search("cartography"), blog=thin.key).total
    assert thin.why.related and set(thin.why.related) <= set(FIELDS["map"])


def test_a_fit_by_meaning_holds_whichever_other_blogs_a_limit_leaves_out(searcher):
    assert fits(searcher, "cartography site:thin.example") == {"thin"}


@pytest.mark.parametrize(("reliability", "near"), [(0.5, {"thin.example", "deep.example"}), (0.1, set())])
def test_a_reliable_meaning_lists_a_blog_with_fewer_related_terms(searcher, reliability, near):
    meaning = searcher.fits(Search("cartography"))[0]
    signs = blog_queries.features("themes", meaning.signs())
    hits = searcher._store.search("topics", {"query": signs, "size": 1})["hits"]["hits"]
    (concept,) = meaning.subjects[0].concepts
    topic = replace(concept.learned, telling_closeness=2 * hits[0]["_score"], reliability=reliability)
    strict = Meaning(meaning.query, [Subject("cartography", [dataclasses.replace(concept, learned=topic)])])
    (judged,) = blogs.judge(searcher._store, [strict])
    assert {each.hit.key for each in judged.fits if each.by_meaning} == near


def test_the_words_of_a_known_phrase_have_less_say_than_other_words():
    def topic(term, *words):
        lists = {"spellings": [], "unlike": [], "same": [], "related": []}
        learned = Learned(term=term, label=term, blogs=9, posts=9, reliability=1, **lists)
        return Concept(term, term, (term,), learned, words=words)

    concepts = [topic("greentea", topic("green"), topic("tea")), topic("farm")]
    says = {each.term: say for each, say in Meaning(Query(""), [Subject("", concepts)]).topics()}
    assert says["greentea"] == says["farm"] > says["green"] == says["tea"] > 0


def test_the_engine_scores_the_meaning_by_its_cosine(searcher):
    hits = searcher.blogs(Search("cartography", explain=True)).blogs
    sense = searcher.query_vector(Search("cartography"))
    vectors = searcher.blog_vectors([hit.key for hit in hits])
    weight = (
        PARAMETERS.meaning_weight
        * searcher.read(Search("cartography")).subjects[0].words[0].learned.reliability
    )
    for hit in hits:
        part = next(part.value for part in hit.explanation.parts if part.name == "meaning")
        expected = weight * np.exp(PARAMETERS.sharpness * (cosine(sense, vectors[hit.key]) - 1))
        assert part == pytest.approx(expected, rel=0.05)


def test_a_text_is_near_the_query_on_its_field(searcher):
    sense = searcher.query_vector(Search("cartography"))
    near, far, unknown = searcher.text_vectors(["A terrain atlas", "Flour in the oven", "zzz"])
    assert cosine(sense, near) > 0.4 > 0.1 > cosine(sense, far)
    assert not unknown


def test_the_leading_sense_comes_first_and_the_other_is_offered(searcher):
    results = searcher.blogs(Search("python"))
    assert {name[:5] for name in names(results)[:8]} == {"coder"}
    (other,) = results.senses
    assert set(names(searcher.blogs(Search(other)))[:2]) == {"keeper0", "keeper1"}
    assert not searcher.blogs(Search("baking")).senses


@pytest.mark.parametrize("q", ["cartography for beginners", "cartography weather"])
def test_if_only_the_broader_topic_has_fits_those_are_shown_and_it_is_said(searcher, q):
    results = searcher.blogs(Search(q, mentions=False))
    assert set(names(results)) == fits(searcher, "cartography")
    assert results.reading.topic == "cartography"
    assert searcher.blogs(Search(results.reading.as_typed)).reading.topic != "cartography"
    assert results.reading.changes[-1].kind in ("broader", "subject")


def test_a_word_that_says_more_is_never_the_one_dropped(searcher):
    assert searcher.blogs(Search("baking weather")).reading.changes[-1].kind == "broader"
    assert not searcher.fitting(["baking weather"])
    assert not fits(searcher, "knitting") | fits(searcher, "knitting oven") | fits(searcher, "falconry")


def test_a_catch_all_category_makes_no_fit(searcher):
    assert not fits(searcher, "기타")


def test_a_period_only_narrows_and_its_reasons_count_its_own_posts(searcher):
    assert fits(searcher, "cartography since:2000") == fits(searcher, "cartography")
    (hit,) = searcher.blogs(Search("cartography since:2020")).blogs
    assert f"{hit.why.posts} of 6 posts in that period" in hit.why.text


def test_a_feed_has_the_fits_posts_and_no_blog_fills_it(searcher):
    feed = searcher.feed(Search("cartography", size=50, mentions=False))
    writers = [each.blog_url[8:-9] for each in feed]
    assert set(writers) == fits(searcher, "cartography")
    assert writers.count("deep") == 10
    assert [each.published for each in feed] == sorted((each.published for each in feed), reverse=True)


def test_suggestions_obey_the_limits(searcher):
    assert [topic.label for topic in searcher.suggest("carto", limits=Search("", language="en"))] == [
        "cartography"
    ]
    assert not searcher.suggest("carto", limits=Search("", language="ko"))
    assert not searcher.suggest("carto", limits=Search("", active=True))


def test_a_language_can_be_left_out_but_a_period_cannot(searcher):
    assert (fits(searcher, "커피 -lang:ko"), fits(searcher, "커피 -lang:en")) == (set(), {"cup"})
    assert not searcher.posts(Search("커피 -lang:ko")).total
    with pytest.raises(BadInput, match="-since: is not supported"):
        searcher.blogs(Search("tea -since:2020"))


@pytest.mark.parametrize("q", ["baking blogs without flour", "flour 말고 baking"])
def test_what_a_request_does_without_is_excluded(searcher, q):
    assert 0 < searcher.posts(Search(q)).total == searcher.posts(Search("baking -flour")).total < 24


@pytest.mark.parametrize(
    ("q", "found"),
    [
        *((q, "dotted") for q in ("node.js", "nodejs", "wifi", "Wi-Fi")),
        *((q, "plain") for q in ("vue.js", "e-book")),
        *((q, "films") for q in ('"The Shining"', '"The Who"', '"the who"', '"Take That"')),
        *((q, "north") for q in ("tromso", "lodz", "Łódź")),
        ("zjvl", "cup"),
        ("김고은", "fan"),
    ],
)
def test_a_word_is_found_however_it_is_written(searcher, q, found):
    assert names(searcher.blogs(Search(q))) == [found]


def test_english_typed_in_korean_mode_is_english(searcher):
    assert fits(searcher, "ㅔㅛ쇄ㅜ") == fits(searcher, "python") != set()


def test_short_names_and_formulas():
    assert terms(r"iOS AWS $\mathbb{R}^n$ R") == "ios aws mathbb r"


@given(st.text("가각갈값과괜귀닭의커피", min_size=1, max_size=6))
def test_the_keyboards_modes_undo_each_other(word):
    assert in_korean_mode(in_english_mode(word)) == keystrokes(word)


@given(
    st.lists(
        st.tuples(
            st.lists(st.floats(-1, 1).map(lambda x: round(x, 2)), min_size=3, max_size=3), st.integers(0, 5)
        )
    )
)
def test_a_direction_has_length_one_or_is_empty(weighted):
    found = direction(weighted)
    assert not found or cosine(found, found) == pytest.approx(1)


def test_a_topic_turns_towards_its_related_terms_and_one_with_none_stays():
    related = sparse.csr_array(([0.2], ([0], [1])), (2, 2), np.float32)
    space = Space.of(np.eye(2, dtype=np.float32)).in_context(related)
    assert [list(space.direction(topic)) for topic in (0, 1)] == [[114, 57], [0, 127]]


def test_an_encoder_joins_topics_that_no_blog_does():
    """Each blog has a topic of its own, and the encoder takes the topics five by five for one."""
    encoded = np.repeat(np.eye(4, 16, dtype=np.float32), 5, axis=0)
    space = learn_space(sparse.eye_array(20, format="csr"), np.full(20, 5), np.ones(20), encoded)
    vectors = space.vectors(np.arange(20))[:, 5:]
    assert set((vectors @ vectors[0]).argsort()[-5:]) == set(range(5))
