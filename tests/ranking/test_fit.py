"""Whether a blog is about the topic or only mentions it, and whether all that a result says is true."""

import math
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from lxml import etree

from blogspider.errors import NothingIndexed
from blogspider.index.bulk import doc_id, patch
from blogspider.index.progress import reporting
from blogspider.model.progress import Progress
from blogspider.model.records import Link
from search_ui.search import RANKERS, Search, Searcher
from tests.ranking.collection import blog, filler, load, names, others, post, rank


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).date().isoformat()


def about(name, topic, count, text="", **fields):
    return [
        post(topic, f"{topic}, {text} {filler(f'{name}{topic}{n}')}", tags=[topic], **fields)
        for n in range(count)
    ]


def writing(name, topic, count, rest, text="", **fields):
    posts = about(name, topic, count, text) + others(name, rest)
    return blog(name, posts, feed_url=f"https://{name}.example/feed", **fields)


@pytest.fixture(scope="module")
def indexed(make_store):
    store = make_store()
    bread = "flour oven crust " * 3
    load(
        store,
        [
            writing("baker", "sourdough", 20, 5, bread),
            writing("cook", "sourdough", 10, 47),
            writing("shop", "sourdough", 1, 60),
            writing("dump", "sourdough", 30, 0, bread),
            writing("sampled", "sourdough", 4, 6, bread),
            writing("glimpsed", "sourdough", 1, 9),
            blog(
                "recent",
                about("recent", "kayak", 9, published="2019-05-01")
                + about("new", "kayak", 1, published=days_ago(3)),
            ),
            blog("past", about("past", "kayak", 10, published=days_ago(10))),
            writing("once", "woodworking", 1, 40),
            blog(
                "career",
                about("career", "개발자", 8) + about("career", "이직", 6) + about("career", "후기", 4),
                "ko",
            ),
            blog("coder", about("coder", "개발자", 20) + about("coder", "후기", 5), "ko"),
            blog("league", about("league", "프로야구", 4) + about("league", "야구", 2), "ko"),
            blog("fan", others(1, 2), links=[Link(url="https://cook.example/", anchors=["sourdough"])]),
        ],
    )
    store.write([patch("blogs", doc_id("dump.example"), {"weight": 0.45})])
    store.write([patch("blogs", doc_id("sampled.example"), {"partly_read": True})])
    rank(store)
    return store


@pytest.fixture(scope="module")
def searcher(indexed):
    return Searcher(indexed)


def fits(results):
    return dict(zip(names(results), (hit.fit for hit in results.blogs), strict=True))


@pytest.mark.parametrize("ranker", RANKERS)
def test_fit_follows_the_share_of_posts_under_every_ranker(searcher, ranker):
    results = searcher.blogs(Search("sourdough", ranker))
    assert fits(results) == {
        "baker": "main",
        "sampled": "main",
        "cook": "recurring",
        "dump": "mention",
        "shop": "mention",
        "glimpsed": "mention",
    }
    assert (results.fits, results.total) == (3, 6)


def test_mentions_come_last_on_every_page_and_can_be_left_out(searcher):
    paged = [
        name for page in (1, 2, 3) for name in names(searcher.blogs(Search("sourdough", page=page, size=2)))
    ]
    assert paged[:4] == ["baker", "sampled", "cook", "dump"]
    assert paged == names(searcher.blogs(Search("sourdough")))
    only_fits = searcher.blogs(Search("sourdough", mentions=False))
    assert (names(only_fits), only_fits.total) == (paged[:3], 3)


@pytest.mark.parametrize(
    "q",
    [
        "sourdough",
        "cook",
        "sourdough cook",
        "kayak OR 야구",
        "개발자 이직 후기",
        "like:baker.example",
        "by like:baker.example",
    ],
)
def test_the_fits_are_the_same_whether_or_not_one_page_holds_them_all(searcher, q):
    whole = searcher.blogs(Search(q, size=50))
    singly = [searcher.blogs(Search(q, page=page + 1, size=1)) for page in range(whole.total)]
    assert [(one.fits, one.blogs[0].key, one.blogs[0].fit, one.blogs[0].score) for one in singly] == [
        (whole.fits, hit.key, hit.fit, pytest.approx(hit.score, rel=1e-3)) for hit in whole.blogs
    ]


def test_a_full_rank_leaves_a_small_collections_scores_in_one_segment(store):
    for name in "abc":
        load(store, [writing(name, "kayak", 2, 1)])
    rank(store)
    stats = store.request("GET", f"/{store.name('topics')}/_stats/segments")["_all"]["primaries"]
    assert stats["segments"]["count"] == 1


def test_the_blogs_that_fit_any_of_several_topics(searcher):
    found = searcher.fitting(["sourdough", "kayak", "woodworking"])
    assert {each.key.removesuffix(".example") for each in found} == {
        "baker",
        "sampled",
        "cook",
        "recent",
        "past",
    }
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


def test_or_takes_either_side_whole(searcher):
    results = searcher.blogs(Search("woodworking OR kayak"))
    assert fits(results) == {"recent": "main", "past": "main", "once": "mention"}
    assert searcher.posts(Search('"sourdough flour" OR kayak OR OR')).total == 20 + 30 + 4 + 20
    assert not searcher.posts(Search("woodworking or kayak")).total


def test_a_period_chooses_blogs_but_leaves_their_fit(searcher):
    assert fits(searcher.blogs(Search("kayak since:7d"))) == {"recent": "main"}
    assert names(searcher.blogs(Search("kayak since:2w"))) == ["past", "recent"]


def test_a_qualified_topic_need_not_be_in_one_post_but_needs_every_word(searcher):
    results = searcher.blogs(Search("개발자 이직 후기", mentions=False))
    assert [(hit.key, hit.why.text) for hit in results.blogs] == [
        ("career.example", "writes about 개발자 · 이직 · 후기 in different posts")
    ]


def test_with_no_fit_the_topics_that_have_one_are_offered(searcher):
    results = searcher.blogs(Search("sourdough woodworking as:typed"))
    assert results.fits == 0
    assert [(topic.label, topic.blogs) for topic in results.near] == [("sourdough", 3)]


def test_no_topic_is_offered_that_has_no_fit_within_the_period(searcher):
    results = searcher.blogs(Search("sourdough since:9999"))
    assert (results.fits, results.near) == (0, [])
    assert all(topic.blogs for topic in searcher.main_topics())


@pytest.mark.parametrize("q", ["OR", "OR OR", "as:typed"])
def test_operators_that_limit_nothing_list_nothing(searcher, q):
    assert searcher.blogs(Search(q)).total == 0


def test_a_suggestion_counts_the_blogs_that_it_opens(searcher):
    topics = [*searcher.suggest("sour"), *searcher.main_topics(), *searcher.related("flour")]
    assert ("sourdough", 3) in [(topic.label, topic.blogs) for topic in topics]
    for topic in topics:
        assert topic.blogs == searcher.blogs(Search(topic.label)).fits


def test_tagged_counts_the_compounds_that_the_posts_count(searcher):
    assert searcher.blogs(Search("야구")).blogs[0].why.text == "6 of 6 posts, tagged 6 times"


def explained(searcher, q, ranker="interest"):
    hits = searcher.blogs(Search(q, ranker, explain=True)).blogs
    assert hits
    return [(hit, {part.name: part.value for part in hit.explanation.parts}) for hit in hits]


@pytest.mark.parametrize("ranker", ["interest", "bm25"])
@pytest.mark.parametrize(
    "q", ["sourdough", "sourdough oven", "kayak since:2w", "kayak OR 야구", '"flour oven"']
)
def test_an_explanation_gives_the_score(searcher, q, ranker):
    for hit, parts in explained(searcher, q, ranker):
        arithmetic = re.sub("[a-z]+( post)?", lambda name: repr(parts[name[0]]), hit.explanation.formula)  # noqa: B023
        assert eval(arithmetic.replace("×", "*")) == pytest.approx(hit.score, rel=0.01, abs=1e-4)


def test_a_reader_can_recompute_a_trank(searcher):
    found = {hit.key: (hit, parts) for hit, parts in explained(searcher, "sourdough", "trank")}
    for hit, parts in found.values():
        assert parts["weight"] * parts["TRank(sourdough)"] == pytest.approx(hit.score, rel=0.005)
    _, cook = found["cook.example"]
    assert (cook["d(sourdough)"], cook["N"], cook["posts with tf(sourdough) = 3"]) == (66, 13, 10)
    assert cook["pidf(sourdough)"] == pytest.approx(math.log(13 / (66 - 17 + 1)), abs=1e-4)
    assert cook["BTopic(sourdough)"] == 10 + 10 + 1  # Titles, tags and one site's link.


def test_the_command_folds_mentions_and_says_what_to_do_without_a_fit(indexed, make_env, run_cli):
    env = make_env(indexed)
    text = run_cli(env, "search", "who writes about sourdoguh?", check=True).stdout
    assert text.startswith("3 blogs for sourdough; 3 only mention it\nRead “sourdoguh” as “sourdough”.")
    assert "blogspider search 'who writes about sourdoguh? as:typed'" in text
    assert text.count("Partly read") == 1
    assert "https://shop.example/  (1 of 61 posts" in text
    assert "https://shop.example/1" not in text
    text = run_cli(env, "search", "woodworking", check=True).stdout
    assert text.startswith("No blog here is about woodworking; 1 only mentions it")
    assert "blogspider discover woodworking" in text
    text = run_cli(env, "search", "kayak", "--since", "7d", "--explain", check=True).stdout
    assert f"Last post {days_ago(3)}." in text
    assert "past.example" not in text
    assert "closeness: " in text


@pytest.mark.parametrize(("options", "count"), [((), 3), (("--mentions",), 6)])
def test_the_command_exports_mentions_only_if_asked(indexed, make_env, run_cli, options, count):
    printed = run_cli(
        make_env(indexed), "search", "sourdough", "--format", "opml", *options, check=True
    ).stdout
    feeds = etree.fromstring(printed.encode()).xpath("//@xmlUrl")
    assert (feeds[0], len(feeds)) == ("https://baker.example/feed", count)


def test_during_a_crawl_an_empty_index_shows_the_progress(store, cli):
    with pytest.raises(NothingIndexed, match="blogspider discover TOPIC"):
        Searcher(store).blogs(Search("tea"))
    store.write([reporting("crawl", Progress(blogs=40))])
    store.refresh("progress")
    assert Searcher(store).posts(Search("tea")).progress.blogs == 40
    load(store, [blog("unranked", [post("Tea")])])
    done = cli("search", "tea", check=True)
    assert "0 of 40 blogs searchable" in done.stdout
    assert "blogspider" not in done.stdout + done.stderr


def test_the_manuals_lines_of_python_work(indexed, make_env, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "searching.md").read_text("utf-8")
    for name, value in make_env(indexed).items():
        monkeypatch.setenv(name, value)
    exec(re.search("```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("main https://baker.example/ 20 of 25 posts")
