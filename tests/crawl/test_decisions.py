"""The crawler's pure decisions: what to fetch, whom to admit, and when to come back."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.crawl import schedule
from blogspider.crawl.claims import Claims
from blogspider.crawl.frontier import BARREN_LISTINGS, Frontier
from blogspider.crawl.outcome import Outcome
from blogspider.crawl.tasks import Task, admissible
from blogspider.fetch.answers import redirect_target, retry_after
from blogspider.fetch.robots import read_rules
from blogspider.model.records import Fetched
from blogspider.model.urls import within

NOW = datetime(2024, 6, 1, tzinfo=UTC)


def every(gap, count=10):
    return [NOW - gap * number for number in range(1, count + 1)]


@pytest.mark.parametrize(
    ("posts", "wait"),
    [
        (every(timedelta(days=1)), timedelta(hours=6)),
        (every(timedelta(minutes=5)), timedelta(hours=1)),
        (every(timedelta(days=300)), timedelta(days=3)),
        ([], timedelta(days=1)),
        ([NOW + timedelta(days=9)], timedelta(days=1)),
    ],
)
def test_the_schedule_follows_the_posting_rate(posts, wait):
    assert schedule.interval(posts, NOW) == wait


def test_backoff_doubles_to_a_week_and_never_gives_up():
    assert [schedule.backoff(n) / timedelta(hours=1) for n in (1, 2, 3, 9, 10_000)] == [1, 2, 4, 168, 168]
    assert schedule.backoff(1, asked_seconds=86400) == timedelta(days=1)
    assert schedule.backoff(1, asked_seconds=1e12) == timedelta(days=30)


def answer(status, **headers):
    return Fetched(
        "http://a.example/x/",
        status,
        {k.replace("_", "-"): v for k, v in headers.items()},
        b"",
        NOW.isoformat(),
    )


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("7", 7),
        ("Sat, 01 Jun 2024 00:02:00 GMT", 120),
        ("Mon, 01 Jan 2001 00:00:00 GMT", 0),
        ("soon", None),
        ("²", None),
    ],
)
def test_retry_after(value, seconds):
    assert retry_after(answer(503, retry_after=value)) == seconds


@pytest.mark.parametrize(("are_posts", "expected"), [(True, 100), (False, BARREN_LISTINGS)])
def test_addresses_that_look_like_archives_are_fetched_while_they_prove_to_be_posts(are_posts, expected):
    frontier = Frontier("http://a.example/", "a.example", [], max_posts=1000)
    frontier.add_links(
        {f"a.example/category/x/p{n}": f"http://a.example/category/x/p{n}" for n in range(100)}
    )
    while wave := frontier.next_wave():
        for step in wave:
            frontier.note(step.key, answered=True, likely_post=are_posts)
    assert frontier.pages == expected


def test_a_redirect_loses_credentials_and_keeps_raw_korean():
    location = "//me:secret@b.example/영화#top".encode().decode("latin-1")
    assert redirect_target(answer(301, location=location)) == "http://b.example/%EC%98%81%ED%99%94"


@given(st.text(st.characters(max_codepoint=255)))
def test_no_header_raises(value):
    assert redirect_target(answer(302, location=value)) != ""
    assert (retry_after(answer(429, retry_after=value)) or 0) >= 0


@given(st.dictionaries(st.integers(0, 60), st.lists(st.integers(0, 60))), st.integers(1, 70))
def test_the_frontier_fetches_each_reachable_page_once_within_the_budget(links, budget):
    frontier = Frontier("https://a.example/", "a.example", ["a.example/p13"], budget)
    fetched, reachable = [], set()

    def offer(numbers):
        reachable.update(set(numbers) - {13})
        frontier.add_links({f"a.example/p{n}": f"http://www.a.example/p{n}" for n in numbers})
        frontier.add_links({"b.example/p1": "http://b.example/p1"})

    offer([0])
    while wave := frontier.next_wave():
        for step in wave:
            fetched.append(int(step.url.removeprefix("https://a.example/p")))
            frontier.note(step.key, answered=True, likely_post=True)
            offer(links.get(fetched[-1], []))
    assert len(set(fetched)) == len(fetched) == min(budget, len(reachable))
    assert (frontier.exhausted_budget == "posts") == (len(reachable) > budget)


def test_a_stale_sitemap_does_not_use_up_the_budget_before_the_links():
    frontier = Frontier("http://a.example/", "a.example", [], max_posts=50)
    frontier.add_mapped({f"a.example/old{n}": f"http://a.example/old{n}" for n in range(5000)})
    frontier.add_links(
        {"a.example/old4999": "http://a.example/old4999", "a.example/new": "http://a.example/new"}
    )
    fetched = []
    while wave := frontier.next_wave():
        for step in wave:
            fetched.append(step.key)
            frontier.note(step.key, answered=False)
    assert fetched[:3] == ["a.example/old4999", "a.example/new", "a.example/old0"]
    assert len(set(fetched)) == len(fetched) < 700
    assert frontier.exhausted_budget == "pages"


@given(st.lists(st.booleans(), max_size=30), st.integers(0, 10), st.integers())
def test_timing_cannot_change_which_candidates_get_in(is_blog, budget, seed):
    dice = random.Random(seed)
    tasks = [
        Task(run="r", since="", url=f"http://s{n}.example/", depth=1, votes=-n) for n in range(len(is_blog))
    ]
    while admissible(tasks, budget, lambda task: True):
        present = dice.choice([{0}, {1}, {0, 1}])  # Two workers come and go.
        if allowed := admissible(tasks, budget, lambda task, present=present: task.votes % 2 in present):
            task = dice.choice(allowed)
            task.outcome = Outcome("blog" if is_blog[-task.votes] else "empty", task.url)
    admitted = [-task.votes for task in tasks if task.outcome and task.outcome.kind == "blog"]
    assert admitted == [n for n, blog in enumerate(is_blog) if blog][:budget]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("named", "is_for_us"),
    [
        ("BlogSpider", True),
        ("blogspider/1.2 (self-hosted blog search)", True),
        ("blogspider* # wildcard", True),
        ("blog", False),
        ("spider", False),
        ("blogspider-news", False),
        ("Baiduspider", False),
    ],
)
def test_a_robots_group_is_ours_only_by_our_whole_name(named, is_for_us, newline):
    lines = ["User-agent: * # anyone", "Crawl-delay: 1", "", f"User-agent: {named}", "Crawl-delay: 2"]
    assert read_rules("blogspider", newline.join(lines).encode()).crawl_delay == (2 if is_for_us else 1)


BLOG_KEYS = st.lists(st.sampled_from(["/a", "/ab", "/b", "?c=1"]), max_size=3).map(
    lambda steps: "a.example" + "".join(steps)
)


@given(st.sets(BLOG_KEYS), BLOG_KEYS, BLOG_KEYS)
def test_a_blog_leaves_alone_exactly_the_claims_inside_it(keys, outer, moving):
    claims = Claims(keys)
    inside = {key for key in keys if key != outer and within(key, outer)}
    with claims.lifted(moving):
        assert claims.nested_in(outer) == sorted(inside - {moving})
    assert claims.nested_in(outer) == sorted(inside)
