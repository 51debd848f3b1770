"""The crawl of one blog, driven by hand: its phases, its turns and its commit."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest
from msgspec.structs import replace

from blogspider.crawl.job import Hints, Job, Mode, Outcome, Task
from blogspider.crawl.limits import Share
from blogspider.crawl.queue.task_queue import TaskQueue
from blogspider.model.clock import iso
from tests.crawl.in_memory import Killed
from tests.crawl.sites import Site, prose


def texts(*sites):
    return {site.url(entry): entry.text for site in sites for entry in site.entries}


def test_a_first_pass_is_one_request_and_an_unchanged_refresh_ends_at_the_poll(world):
    site = Site(world, "http://a.example/", whole=True)
    assert [(o.kind, o.posts) for o in world.crawl(site.feed, mode=Mode.FIRST_PASS)] == [("blog", 3)]
    assert (world.requested(), world.phases) == ([site.feed], ["LOCATE", "ENTER", "COMMIT", "DONE"])
    assert world.posts() == texts(site)
    assert [outcome.kind for outcome in world.refresh()] == ["unchanged"]
    assert (world.requested(304), world.phases) == ([site.feed], ["LOCATE", "DONE"])


def test_a_long_blog_takes_turns_and_no_page_twice(world):
    site = Site(world, "http://a.example/", posts=70)
    world.crawl(site.home)
    assert world.phases.count("COMMIT") == 4  # The first pass, and turns of 20, 40 and 80 requests.
    assert len(set(world.requested())) == len(world.requested())
    assert world.posts() == texts(site)


@pytest.mark.parametrize("kind", ["pipeline", "write"])
def test_a_turn_that_loses_an_item_moves_no_validator_and_is_due_again(world, kind):
    site = Site(world, "http://a.example/", whole=True)
    world.crawl(site.feed, mode=Mode.FIRST_PASS)
    before = world.blog()
    site.add("fresh")
    world.faults = lambda where: where == kind
    (outcome,) = world.refresh()
    blog = world.blog()
    assert "due again" in outcome.problem
    assert (blog["state"], blog["next_check"]) == ("failing", iso(world.now))
    assert (blog["revision"], blog["checked_at"]) == (before["revision"], before["checked_at"])

    world.refresh(everything=False)
    assert world.blog()["next_check"] == iso(
        world.now + timedelta(hours=1)
    )  # It lasts, so the site is spared.
    world.faults = lambda where: False
    world.refresh(after=timedelta(hours=1), everything=False)
    assert site.feed in world.requested(200)
    assert (world.posts(), world.blog()["state"], world.blog()["problem"]) == (texts(site), "done", None)


@pytest.mark.parametrize("seed", range(12))
def test_faults_at_random_points_lose_no_post(world, seed):
    dice = random.Random(seed)
    listed, whole = Site(world, "http://a.example/", posts=5), Site(world, "http://b.example/", whole=True)
    feedless = Site(world, "http://c.example/", feed=False)
    world.crawl(listed.home, feedless.home)
    world.crawl(whole.feed, mode=Mode.FIRST_PASS)
    odds = {"worker": 0.1, "pipeline": 0.05, "write": 0.15, "kill": 0.02, "in time": 0.5}
    world.faults = lambda kind: dice.random() < odds[kind]
    for number in range(3):
        for site in dice.sample([listed, whole, feedless], 2):
            site.entries[-1].text, site.entries[-1].edits = prose(dice.random()), number + 1
            site.add(f"later-{number}")
        with suppress(Killed):
            world.refresh()
    world.faults = lambda kind: False
    world.refresh(after=timedelta(days=3), everything=False)
    assert world.posts() == texts(listed, whole, feedless)
    assert [world.blog(f"{name}.example")["post_count"] for name in "abc"] == [
        len(site.entries) for site in (listed, whole, feedless)
    ]


def test_discovery_leaves_the_budget_of_a_seed_alone(world):
    seed, found = Site(world, "http://a.example/"), Site(world, "http://b.example/")
    world.crawl(seed.home, max_posts=5000)
    world.crawl(seed.feed, found.feed, mode=Mode.FIRST_PASS)
    world.crawl(seed.home, found.home, is_seed=False, max_posts=200)
    world.refresh()
    assert [world.blog(key)["max_posts"] for key in ("a.example", "b.example")] == [5000, 200]


def test_many_seeds_that_lead_into_a_blog_under_way_make_one_more_task():
    queue, home = TaskQueue(None, Share(), 0, None), "http://a.example/"
    first = replace(Task.of(Job(url=home, mode=Mode.FULL, since="")), home=home)
    others = [replace(first, id=str(n), hints=Hints(pages=[f"{home}{n}"])) for n in range(5)]
    assert queue.add([first, *others]) == [first]
    (following,) = queue.update(replace(first, outcome=Outcome("blog", home)))
    assert following.hints.pages == [f"{home}{n}" for n in range(5)]
    assert queue.update(replace(following, outcome=Outcome("blog", home))) == []
