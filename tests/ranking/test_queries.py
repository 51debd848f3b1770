"""The query language and what a result says, against the engine."""

import json
from datetime import UTC, date, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blogspider.errors import BadInput, NothingIndexed
from blogspider.index.bulk import doc_id, patch
from blogspider.model.records import Link
from search_ui.search import RANKERS, Period, Search, Searcher
from tests.ranking.collection import blog, filler, load, names, others, post, rank

TODAY = datetime.now(UTC).date().isoformat()
each_ranker = pytest.mark.parametrize("ranker", RANKERS)


@pytest.fixture(scope="module")
def indexed(make_store):
    store = make_store()
    load(
        store,
        [
            blog(
                "old",
                [
                    post("Green tea", "Brewing green tea.", published="2015-03-31T23:00:00Z", tags=["tea"]),
                    post(
                        "Leaves",
                        f"{filler(1)}. 😀 Teas of Assam.",
                        published="2015-06-01",
                        categories=["Tea"],
                    ),
                    post("Cups", "Tea in a green cup.", published="2017-01-01"),
                    *others(1, 2),
                ],
                title="Quiet Lantern | notes from a hill",
                feed_url="https://old.example/feed",
            ),
            blog("new", [post("Tea with milk", "Milk tea, not green.", published=TODAY)]),
            blog("host.example/ann", [post("Tea", "tea and milk")], links=[Link(url="https://old.example/")]),
            blog(
                "host.example/anna", [post("Tea", "tea and lemon")], links=[Link(url="https://old.example/1")]
            ),
            blog("cha.sub.example", [post("녹차", "tea를 마셨다 \x1b[2J", published="2016-01-01")], "ko"),
            blog("hidden", [post("Tea", "tea tea", tags=["tea"])]),
        ],
    )
    store.write([patch("blogs", doc_id("hidden.example"), {"hidden": True})])
    store.write([patch("blogs", doc_id("old.example"), {"cited_by": 2})])
    rank(store)
    return store


@pytest.fixture(scope="module")
def searcher(indexed):
    return Searcher(indexed)


EVERYONE = {"old", "new", "host.example/ann", "host.example/anna", "cha.sub"}
LIMITS = [
    ("tea", {}, EVERYONE),
    ("green tea", {}, {"old", "new"}),
    ('"green tea"', {}, {"old"}),
    ("“green tea”", {}, {"old"}),
    ("tea -milk", {}, EVERYONE - {"new", "host.example/ann"}),
    ('tea -"milk tea"', {}, EVERYONE - {"new"}),
    ("tea site:https://www.OLD.example/", {}, {"old"}),
    ("tea site:host.example/ann", {}, {"host.example/ann"}),
    ("tea site:sub.example site:new.example", {}, {"cha.sub", "new"}),
    ("tea -site:host.example", {}, {"old", "new", "cha.sub"}),
    ("tea site:*", {}, set()),
    ("site:host.example", {}, {"host.example/ann", "host.example/anna"}),
    ("tea lang:ko", {}, {"cha.sub"}),
    ("tea", {"language": "ko-KR"}, {"cha.sub"}),
    ("tea since:2016 until:2016", {}, {"cha.sub"}),
    ("tea until:2015-03", {}, {"old"}),
    ("tea", {"since": date(2018, 1, 1)}, {"new"}),
    ("tea", {"active": True}, {"new"}),
    ("-tea", {}, set()),
    ("?!", {}, set()),
    ('tea* (green) "', {}, {"old", "new"}),
]


@each_ranker
@pytest.mark.parametrize(("q", "options", "expected"), LIMITS)
def test_limits_on_blogs(searcher, ranker, q, options, expected):
    results = searcher.blogs(Search(q, ranker, **options))
    assert set(names(results)) == expected
    assert results.total == len(expected)


@pytest.mark.parametrize(("q", "options", "expected"), LIMITS)
def test_limits_on_posts(searcher, q, options, expected):
    found = searcher.posts(Search(q, **options)).posts
    assert {each.blog_url[8:-1].removesuffix(".example") for each in found} == expected


def test_the_reasons_are_true(searcher):
    hit = searcher.blogs(Search("tea")).blogs[0]
    assert hit.why.text == "3 of 5 posts, tagged 2 times, cited by 2 blogs"
    assert hit.history == [Period(2015, 2), Period(2017, 1)]
    assert hit.feed_url == "https://old.example/feed"
    assert hit.posts[0].title == "Green tea"
    marked = [each.preview[start:end] for each in hit.posts for start, end in each.highlights]
    assert sorted(marked) == ["Tea", "Teas", "tea"]
    assert searcher.blogs(Search("tea since:2017 site:old.example")).blogs[0].why.posts == 1


@pytest.mark.parametrize(
    "q", ["Quiet Lantern", "quietlantern", "lantern", "old.example", "https://old.example/"]
)
def test_a_blog_is_found_by_its_name(searcher, q):
    first = searcher.blogs(Search(q)).blogs[0]
    assert first.key == "old.example"
    assert first.posts


@each_ranker
def test_pages_join_up(searcher, ranker):
    pages = [names(searcher.blogs(Search("tea", ranker, page, size=2))) for page in (1, 2, 3, 4)]
    assert [name for page in pages for name in page] == names(searcher.blogs(Search("tea", ranker)))
    assert [card.key for card in searcher.cards(Search("tea", ranker))] == [
        hit.key for hit in searcher.blogs(Search("tea", ranker)).blogs
    ]


def test_posts_within_one_blog_newest_first(searcher):
    latest = searcher.posts(Search("", size=3), blog="old.example", newest_first=True)
    assert (latest.total, [each.title for each in latest.posts]) == (5, ["Cups", "Leaves", "Green tea"])
    assert searcher.posts(Search("tea"), blog="hidden.example").total == 1


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        (Search("  "), "empty"),
        (Search("tea " * 100), "longer than"),
        (Search("tea since:soon"), "not a date"),
        (Search("tea until:2020-13"), "not a date"),
        (Search("tea since:2020 until:2019"), "later than"),
        (Search("tea lang:english"), "language code"),
        (Search("tea", size=0), "size"),
        (Search("tea", page=101), "page"),
    ],
)
def test_a_bad_search_names_its_fault(searcher, search, cause):
    with pytest.raises(BadInput, match=cause):
        searcher.blogs(search)


PIECES = [
    "tea",
    "녹차",
    " ",
    " ",
    '"',
    "-",
    "site:",
    "lang:",
    "since:",
    "0001",
    "9999",
    "\\",
    "*",
    "[",
    "\ud800",
    ".",
]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join),
    st.sampled_from(RANKERS),
)
def test_no_text_is_an_engine_error(searcher, q, ranker):
    try:
        results = searcher.blogs(Search(q, ranker))
    except BadInput:
        return
    assert len(results.blogs) == results.total
    assert msgspec.json.encode([results, searcher.posts(Search(q)), searcher.suggest(q), searcher.related(q)])


@pytest.mark.parametrize(
    "q",
    [
        " ".join(map(str, range(100))),
        "한국프로야구경기일정정리모음 " * 8,
        "한국프로야구경기일정 " * 3,
        "tea " + "site:a " * 42,
    ],
)
def test_the_longest_queries_fit_the_engine(searcher, q):
    assert searcher.blogs(Search(q)).total == searcher.posts(Search(q)).total == 0


def test_the_command_prints_text_or_what_the_api_returns(indexed, searcher, make_env, run_cli):
    env = make_env(indexed)
    printed = run_cli(env, "search", "tea", "--json", "--ranker", "trank", check=True).stdout
    assert json.loads(printed) == json.loads(msgspec.json.encode(searcher.blogs(Search("tea", "trank"))))
    text = run_cli(env, "search", "tea", "--posts", "--until", "2016", check=True).stdout
    assert text.startswith("3 posts for tea")
    assert "https://cha.sub.example/1" in text
    assert "\x1b" not in text


def test_the_command_starts_without_the_heavy_packages(indexed, make_env, run_cli):
    imports = run_cli(
        make_env(indexed) | {"PYTHONPROFILEIMPORTTIME": "1"}, "search", "tea", check=True
    ).stderr
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "search_ui" in packages
    assert not packages & {"scrapy", "numpy", "rank_jobs"}


def test_searching_too_early_says_what_to_run(store):
    with pytest.raises(NothingIndexed, match="blogspider run"):
        Searcher(store).blogs(Search("tea"))
    load(store, [blog("a", [post("Tea")])])
    with pytest.raises(NothingIndexed, match="blogspider rank"):
        Searcher(store).blogs(Search("tea"))
