"""Blogs that opt out, die or are sold: what a visitor sees of them, and that nothing is deleted."""

from datetime import timedelta

import httpx
import msgspec
import pytest

from blogspider.crawl.job import Mode
from blogspider.index import schema
from blogspider.middlewares.robots import Rules
from blogspider.model.visibility import CrawlFacts, Finding, visibility
from search_ui.blog_profile import blog_profile
from tests.crawl.sites import Site, crawl, exported, post_urls, refresh
from tests.support.web import Answer, redirect
from tests.ui.serving import serving

BARS_US = "User-agent: blogspider\nDisallow: /\n"
FOR_SALE = "<html><title>a.example</title><p>This domain is for sale. Make an offer.</p></html>"
CASINO = "<html><title>Lucky</title><p>The best online casino: free spins and a deposit bonus.</p></html>"
HOTEL = "<html><title>Guest network</title><p>Please enter your room number.</p></html>"


def seen(world, verdict=None):
    visible = visibility(Finding(), verdict, msgspec.convert(world.blog(), CrawlFacts))
    return "hidden" if visible.hidden else "marked" if visible.unreachable_since else "shown"


def seen_after(world, *days):
    found = []
    for count in days:
        world.refresh(after=timedelta(days=count))
        found.append(seen(world))
    return found


def replace_site(world, site, answer):
    site.take_down()
    world.pages[site.home + "*"] = answer


@pytest.mark.parametrize("mode", [Mode.FULL, Mode.FIRST_PASS])
@pytest.mark.parametrize(
    "answer",
    [*(Answer(status=status) for status in (502, 401, 403, 0)), redirect("http://hotel.example/", 302)],
    ids=["502", "401", "403", "no connection", "redirect"],
)
def test_a_dead_blog_is_marked_then_hidden_and_comes_back(world, answer, mode):
    other, site = Site(world, "http://b.example/"), Site(world, "http://a.example/")
    world.crawl(other.home, site.home, mode=mode)
    posts = world.posts()
    world.pages["http://hotel.example/"] = HOTEL
    replace_site(world, site, answer)
    assert seen_after(world, 1, 13, 2, 74, 2, 700) == ["shown"] * 2 + ["marked"] * 2 + ["hidden"] * 2
    assert (seen(world, "allow"), world.posts()) == ("marked", posts)
    del world.pages[site.home + "*"]
    site.publish()
    assert seen_after(world, 7) == ["shown"]


@pytest.mark.parametrize(
    "answer",
    [FOR_SALE, redirect("http://parking.example/", 302), redirect("http://casino.example/")],
    ids=["in place", "parked elsewhere", "casino"],
)
def test_a_domain_that_is_sold_or_parked_goes_at_once(world, answer):
    site = Site(world, "http://a.example/", posts=6)
    world.crawl(site.home)
    posts = world.posts()
    world.pages |= {"http://parking.example/": FOR_SALE, "http://casino.example/": CASINO}
    replace_site(world, site, answer)
    assert (seen_after(world, 1, 1), world.posts()) == (["hidden"] * 2, posts)
    del world.pages[site.home + "*"]
    site.publish()
    assert seen_after(world, 1) == ["shown"]


def test_our_own_lost_connection_is_no_blogs_death(world):
    sites = [Site(world, f"http://{name}.example/") for name in "ab"]
    world.crawl(*(site.home for site in sites))
    for site in sites:
        replace_site(world, site, Answer(status=0))
    assert seen_after(world, 1, 15, 90) == ["shown"] * 3


def test_a_blog_whose_feed_alone_fails_is_alive(world):
    site = Site(world, "http://a.example/")
    world.crawl(site.home)
    world.pages[site.feed] = Answer(status=502)
    assert seen_after(world, 1, 15, 90) == ["shown"] * 3


@pytest.mark.parametrize("mode", [Mode.FULL, Mode.FIRST_PASS])
def test_an_author_who_bars_us_by_name_is_hidden_at_once_and_erased_after_two_weeks(world, mode):
    site = Site(world, "http://a.example/")
    world.crawl(site.home, mode=mode)
    world.pages[site.home + "robots.txt"] = "User-agent: *\nDisallow: /\n"
    assert seen_after(world, 1) == ["shown"]
    world.pages[site.home + "robots.txt"] = BARS_US
    assert (seen_after(world, 1), seen(world, "allow"), world.post_urls()) == (
        ["hidden"],
        "hidden",
        site.urls,
    )
    assert (seen_after(world, 14), world.post_urls()) == (["hidden"], [])
    del world.pages[site.home + "robots.txt"]
    assert (seen_after(world, 7), world.post_urls()) == (["shown"], site.urls)


@pytest.mark.parametrize(
    ("text", "names_us"),
    [
        (BARS_US, True),
        ("user-agent: BlogSpider/1.0", True),
        ("User-agent: *", False),
        ("User-agent: blog", False),
    ],
)
def test_robots_txt_names_us_only_by_the_whole_name(text, names_us):
    assert Rules("blogspider", text.encode()).names_agent is names_us


def test_absent_blogs_leave_the_results_and_a_restore_keeps_them_out(cli, env, web, store, set_clock):
    gone, dead, kept = (Site(web, f"http://{name}.example/") for name in ("gone", "dead", "kept"))

    def listed():
        found = cli("search", "walking").stdout, cli("search", "--posts", "walking").stdout
        texts = (*found, cli("export", "opml").stdout)
        return [[site.home in text for site in (gone, dead, kept)] for text in texts]

    crawl(cli, gone.home, dead.home, kept.home)
    web.pages[gone.home + "robots.txt"] = BARS_US
    replace_site(web, dead, Answer(status=403))
    refresh(cli)
    assert listed() == [[False, True, True]] * 3
    assert post_urls(cli) == dead.urls + gone.urls + kept.urls
    assert "names this crawler" in cli("status", gone.home).stdout
    profile = blog_profile(store, gone.home)
    assert (profile.grounds[0].kind, profile.post_count, profile.history) == ("opted_out", 0, [])
    assert (profile.description, profile.topics) == ("", [])
    with serving(env) as address:
        answers = [
            httpx.get(f"{address}api/posts?blog={site.home}", trust_env=False) for site in (gone, dead)
        ]
    assert [answer.status_code for answer in answers] == [404, 200]
    set_clock(15)
    refresh(cli)
    assert cli("search", "walking").stdout.count("Unreachable since") == 1
    assert cli("search", "--posts", "walking").stdout.count("Unreachable since") == len(dead.urls)
    set_clock(91)
    refresh(cli)
    assert listed() == [[False, False, True]] * 3
    assert "unreachable since" in cli("status", dead.home).stdout
    before = exported(cli, "blogs")
    schema.drop(store)
    cli("reindex", check=True)
    assert (exported(cli, "blogs"), post_urls(cli)) == (before, dead.urls + kept.urls)
