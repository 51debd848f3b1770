"""From blogs that someone reads to others: `like:` and recommendations."""

import json
import math
import random
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.errors import BadInput
from blogspider.index.bulk import doc_id, patch
from search_ui.search import Search, Searcher
from search_ui.search.likeness import MAIN_LIKENESS, in_common
from search_ui.search.recommendations import interests_of
from tests.ranking.collection import blog, filler, load, names, post, rank

BREAD = ["sourdough", "flour", "oven", "crust"]
STARS = ["telescope", "nebula", "planet", "eclipse"]
BIKES = ["bicycle", "gravel", "saddle", "tyre"]
TODAY = datetime.now(UTC).date().isoformat()


def writing(name, *subjects, published=TODAY, **fields):
    chance = random.Random(name)
    tags = [chance.sample(words, 2) for words in subjects for _ in range(8)]
    posts = [post(" ".join(two), filler(chance.random()), tags=two, published=published) for two in tags]
    return blog(name, posts, **fields)


def bilingual(name, subject):
    """Its titles have months and French, and its texts the same turns of phrase as another such blog's."""
    writer = writing(name, subject)
    for each, month in zip(writer.posts, 2 * ["May", "Oct", "November", "Feb"], strict=True):
        each.title = f"Le {each.title} en {month}, avec les {month}"
        each.text = f"{'frankly marvellous, dear reader, indeed utterly splendid. ' * 3}{each.text}"
    return writer


@pytest.fixture(scope="module")
def store(make_store):
    store = make_store()
    load(
        store,
        [
            *(writing(f"baker{n}", BREAD) for n in range(7)),
            *(writing(name, BREAD) for name in ("spam", "copy", "dump")),
            writing("silent", BREAD, published="2015-01-01"),
            writing("sky", STARS, feed_url="https://feeds.example/NightSky"),
            writing("dome", STARS),
            writing("rider", BIKES),
            writing("host.example/wheels", BIKES),
            writing("skybaker", STARS, BREAD),
            writing("skyrider", STARS, BIKES),
            bilingual("potter", ["glaze", "kiln", "clay", "wheel"]),
            bilingual("counter", ["bayesian", "regression", "prior", "sampling"]),
        ],
    )
    changes = {
        "spam": {"hidden": True},
        "copy": {"hidden": True, "mirror_of": "https://baker0.example/"},
        "dump": {"weight": 0.4},
        "old": {"key": "old.example", "moved_to": "https://sky.example/"},
        "sky": {"seeds": ["short.example/sky"]},
        "closed": {"key": "closed.example"},
    }
    store.write(patch("blogs", doc_id(f"{name}.example"), new, create=True) for name, new in changes.items())
    rank(store)
    return store


@pytest.fixture
def searcher(store):
    return Searcher(store)


@pytest.mark.parametrize(
    "address",
    [
        "sky.example",
        "HTTP://WWW.Sky.Example/",
        "https://sky.example/3",
        "http://feeds.example/NightSky/",
        "old.example",
        "https://short.example/sky",
    ],
)
def test_like_takes_any_address_of_a_blog_and_leaves_that_blog_out(searcher, address):
    found = names(searcher.blogs(Search(f"like:{address}")))
    assert (found[0], set(found[1:])) == ("dome", {"skybaker", "skyrider"})


def test_several_likes_ask_for_what_they_have_in_common(searcher):
    found = names(searcher.blogs(Search("like:skybaker.example like:skyrider.example")))
    assert set(found[:2]) == {"sky", "dome"}


def test_likes_with_nothing_in_common_give_some_of_each(searcher):
    found = names(searcher.blogs(Search("like:sky.example like:host.example")))
    assert found[0] == "skyrider"
    assert {"dome", "rider"} <= set(found)


def test_like_works_with_words_and_on_posts(searcher):
    assert names(searcher.blogs(Search("like:sky.example sourdough", mentions=False))) == ["skybaker"]
    posts = searcher.posts(Search("like:rider.example telescope")).posts
    assert {each.blog_url for each in posts} == {"https://skyrider.example/"}


@pytest.mark.parametrize(
    ("q", "message"),
    [
        ("like:nowhere.example", "blogspider run nowhere.example"),
        ("like:http://[", "no blog of this collection"),
        ("like:closed.example", "no ranked posts"),
        ("tea -like:sky.example", "use -site:sky.example"),
    ],
)
def test_a_like_that_cannot_be_used_says_why(searcher, q, message):
    with pytest.raises(BadInput, match=message):
        searcher.blogs(Search(q))


def test_a_small_interest_gets_its_place_beside_a_large_one(searcher):
    followed = [*(f"baker{n}.example" for n in range(3)), "rider.example"]
    bread, bikes = searcher.recommend(followed, size=2).blogs
    assert (bread.key[:5], len(bread.because)) == ("baker", 2)
    assert {each.key for each in bread.because} <= set(followed[:3])
    assert (bikes.key, [each.title for each in bikes.because]) == ("host.example/wheels", ["By rider"])
    assert bikes.topics and set(bikes.topics) <= set(BIKES)


def test_only_active_honest_blogs_that_are_not_followed_are_recommended(searcher):
    found = searcher.recommend(["copy.example", "https://baker1.example/feed.xml"])
    assert set(names(found)) == {"skybaker", *(f"baker{n}" for n in range(2, 7))}


def test_months_function_words_and_a_manner_of_speaking_are_no_shared_topic(searcher):
    topics = searcher.topics_of(["potter.example"])["potter.example"]
    assert {topic.label.lower() for topic in topics}.isdisjoint(["le", "en", "les", "may", "oct", "feb"])
    assert searcher.recommend(["potter.example"]).blogs == searcher.similar("potter.example") == []
    (alike,) = searcher.blogs(Search("like:potter.example")).blogs
    assert alike.key == "counter.example" and alike.fit != "main" and alike.score > MAIN_LIKENESS


def test_a_list_is_taken_up_to_its_limit(searcher):
    sites = {f"https://feeds.example/{n}": f"https://b{n}.example/" for n in range(5000)}
    assert searcher.recommend(list(sites), sites=sites).unknown == list(sites)
    with pytest.raises(BadInput, match="the limit is 5,000"):
        searcher.recommend([f"b{n}.example" for n in range(5001)])


def test_the_command_reads_opml_and_counts_what_is_missing(store, make_env, run_cli, tmp_path):
    (tmp_path / "my list.opml").write_text(
        """<opml><body><outline text="Folder">
        <outline xmlUrl="https://elsewhere.example/rss?id=1&x" htmlUrl="https://sky.example/"/>
        <outline xmlUrl="https://new.example/feed"/><outline xmlUrl="https://closed.example/feed"/>
        </outline></body></opml>"""
    )
    command = (make_env(store), "recommend", "my list.opml")
    text = run_cli(*command, check=True, cwd=tmp_path).stdout
    assert " 1. By dome  https://dome.example/\n    because you read By sky\n" in text
    assert "blogspider run 'my list.opml' --depth 0" in text
    found = json.loads(run_cli(*command, "--json", check=True, cwd=tmp_path).stdout)
    assert (found["known"], found["without_posts"], found["unknown"]) == (1, 1, ["https://new.example/feed"])


SIGNATURES = st.lists(st.dictionaries(st.sampled_from("abcdef"), st.floats(0.001, 1)), max_size=8)


@given(SIGNATURES)
def test_what_blogs_have_in_common_is_a_unit_vector_of_their_terms(signatures):
    common = in_common(signatures)
    assert set(common) == set().union(*signatures)
    assert not common or math.hypot(*common.values()) == pytest.approx(1)


@given(SIGNATURES)
def test_each_blog_with_topics_has_one_interest(signatures):
    interests = interests_of(dict(enumerate(signatures)))
    assert sorted(key for group in interests for key in group) == [n for n, s in enumerate(signatures) if s]
