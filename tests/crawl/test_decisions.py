"""The crawler's pure decisions: what to fetch, whom to admit, and when to come back."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from blogspider.crawl.exclusions import Exclusions
from blogspider.crawl.job import Job, Mode, Outcome, Task
from blogspider.crawl.limits import Share
from blogspider.crawl.pages.deletions import Loss
from blogspider.crawl.queue.fair_queue import FairQueue
from blogspider.crawl.queue.task_queue import TaskQueue
from blogspider.crawl.walking.frontier import BARREN_LISTINGS, SITEMAP_SAMPLE, Frontier
from blogspider.middlewares.robots import Rules
from blogspider.model import schedule
from blogspider.model.answers import redirect_target, retry_after
from blogspider.model.blog_state import BlogState, Contents, Retries, State
from blogspider.model.clock import iso, parse_iso
from blogspider.model.problems import FetchFailed, Trouble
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
    assert schedule.least_wait(86400, 0) == timedelta(days=1)
    assert schedule.least_wait(1e12, 0) == timedelta(days=30)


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
    assert retry_after(value, NOW) == seconds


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
    assert (retry_after(value, NOW) or 0) >= 0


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
    assert len(set(fetched)) == len(fetched) < 4 * SITEMAP_SAMPLE


def test_a_sitemap_that_only_starts_with_dead_addresses_is_read():
    frontier = Frontier("http://a.example/", "a.example", [], max_posts=1000)
    frontier.add_mapped({f"a.example/p{n}": f"http://a.example/p{n}" for n in range(600)})
    while wave := frontier.next_wave():
        for step in wave:
            is_alive = int(step.key.rpartition("p")[2]) >= 400
            frontier.note(step.key, answered=is_alive, likely_post=is_alive)
    assert frontier.posts == 200


@given(st.lists(st.booleans(), max_size=30), st.integers(0, 10), st.integers())
def test_timing_cannot_change_which_candidates_get_in(is_blog, budget, seed):
    dice = random.Random(seed)
    queue = TaskQueue(None, Share(), budget, save=None)
    jobs = (
        Job(url=f"http://s{n}.example/", mode=Mode.FULL, since="", depth=1, votes=-n)
        for n in range(len(is_blog))
    )
    running = queue.add(map(Task.of, jobs))
    while running:
        task = running.pop(dice.randrange(len(running)))
        outcome = Outcome("blog" if is_blog[-task.job.votes] else "empty", task.job.url)
        running += queue.update(replace(task, outcome=outcome))
    admitted = sorted(
        -task.job.votes for task in queue.tasks.values() if task.outcome and task.outcome.kind == "blog"
    )
    assert admitted == [n for n, blog in enumerate(is_blog) if blog][:budget]


@given(st.integers(0, 500), st.integers(1, 9))
def test_the_workers_parts_add_up_to_the_budget(budget, workers):
    assert sum(Share(number, workers).part_of(budget) for number in range(1, workers + 1)) == budget


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2), st.integers(-2, 2))), st.integers())
def test_the_fair_queue_hands_out_everything_within_its_widths_and_the_best_first(items, seed):
    dice, queue, out, left = random.Random(seed), FairQueue(host_width=1, operator_width=2), [], {}
    for number, (host, operator, priority) in enumerate(items):
        left[number] = (f"{host}.{operator}", str(operator), priority)
        queue.push(number, priority, f"{host}.{operator}", str(operator))
    while left or out:
        free = [
            priority
            for host, operator, priority in left.values()
            if all(each.host != host for each in out) and sum(each.operator == operator for each in out) < 2
        ]
        if out and (not free or dice.random() < 0.3):
            queue.release(out.pop(dice.randrange(len(out))))
        else:
            out.append(queue.pop(least_priority=-9))
            assert left.pop(out[-1].item)[2] == max(free)
            assert len({each.host for each in out}) == len(out)
    assert queue.pop(least_priority=-9) is None


def test_operators_take_turns():
    queue = FairQueue(host_width=9, operator_width=9)
    for operator in "aaabbc":
        queue.push(operator, 0, operator, operator)
    assert "".join(queue.pop(0).item for _ in range(6)) == "abcaba"


@pytest.mark.parametrize(
    ("lost", "kept", "still_listed", "is_outage"),
    [
        (1, 0, False, False),
        (1, 0, True, True),
        (4, 0, False, False),
        (5, 0, False, True),
        (6, 3, True, False),
        (7, 3, False, True),
    ],
)
def test_a_mass_loss_is_taken_for_an_outage(lost, kept, still_listed, is_outage):
    assert Loss(lost, kept, still_listed).looks_like_an_outage == is_outage


def test_a_blogs_state_goes_through_failure_closure_and_removal():
    state, contents = BlogState(url="http://a.example/", depth=1), Contents(post_count=3)
    assert state.checked(NOW, Contents()).next_check is None  # Discovery rejected it.
    closed = Trouble("The home page", FetchFailed("robots"))
    state = (
        state.checked(NOW, contents)
        .failed(NOW, contents, closed)
        .failed(NOW + timedelta(days=1), Contents(), closed)
    )
    assert (state.state, state.failures, state.closed_since) == (State.CLOSED, 2, iso(NOW))
    assert state.next_check == iso(NOW + timedelta(days=1, hours=2))
    assert state.checked(NOW, contents).closed_since is None
    assert (state.removed().next_check, state.removed().reinstated(NOW).next_check) == (None, iso(NOW))


def test_pages_that_failed_are_retried_in_an_hour_and_then_ever_later():
    state = BlogState(url="http://a.example/")
    checks = [state.checked(NOW, Contents(), Retries(1, failures)).next_check for failures in (1, 2, 3)]
    assert [(parse_iso(check) - NOW) / timedelta(hours=1) for check in checks] == [1, 2, 4]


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
    assert Rules("blogspider", newline.join(lines).encode()).crawl_delay("blogspider") == (
        2 if is_for_us else 1
    )


BLOG_KEYS = st.lists(st.sampled_from(["/a", "/ab", "/b", "?c=1"]), max_size=3).map(
    lambda steps: "a.example" + "".join(steps)
)


@given(st.sets(BLOG_KEYS), BLOG_KEYS, BLOG_KEYS)
def test_a_blog_leaves_alone_exactly_the_claims_inside_it(keys, outer, moving):
    nested = Exclusions(keys)
    inside = {key for key in keys if key != outer and within(key, outer)}
    assert nested.blogs_inside(outer) == sorted(inside)
    nested.discard_blog(moving)
    assert nested.blogs_inside(outer) == sorted(inside - {moving})
