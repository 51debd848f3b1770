"""robots.txt, pauses and Retry-After as the sites see them, and when a blog is asked again."""

import io
from datetime import timedelta
from itertools import pairwise

import pytest

from blogspider.config import Config
from blogspider.contact import ask_for_contact, with_contact
from blogspider.crawl.job import Mode
from blogspider.errors import BadInput
from blogspider.model.clock import parse_iso
from tests.crawl.sites import Site, post_urls
from tests.support.web import Answer, redirect

CLOSED = "User-agent: *\nDisallow: /"


def times(web, *sites):
    return sorted(request.at for request in web.log if request.url.startswith(tuple(s.home for s in sites)))


def gaps(web, *sites):
    return [later - earlier for earlier, later in pairwise(times(web, *sites))]


def test_a_crawl_keeps_to_what_each_site_asks(cli, env, web):
    robots = {
        "ours": "\ufeffUser-agent: BlogSpider\nDisallow: /2020/\nAllow: /2020/*/note-1/$\n\n" + CLOSED,
        "denied": Answer(status=403, headers={"cf-mitigated": "challenge"}),
        "checkpoint": Answer(status=429, headers={"x-vercel-mitigated": "challenge"}),
        "blank": Answer(status=204),
        "broken": Answer(status=500),
        "moved": redirect("http://rules.example/robots.txt"),
        "closed": CLOSED,
        "slow": "User-agent: *\nCrawl-delay: 0.25",
        "endless": "User-agent: *\nCrawl-delay: 86400",
    }
    names = [*robots, "one.platform", "two.platform", "apart", "busy", "cookie", "custom", "domain"]
    sites = {name: Site(web, f"http://{name}.example/") for name in names}
    web.pages |= {sites[name].home + "robots.txt": rules for name, rules in robots.items()}
    web.pages["http://rules.example/robots.txt"] = CLOSED
    ours, busy, cookie = sites["ours"], sites["busy"], sites["cookie"]
    answers = [web.pages[busy.feed], Answer(status=429, headers={"retry-after": "1"})]
    web.pages[busy.feed] = lambda request: answers.pop()
    home, again = web.pages[cookie.home], {"location": cookie.home, "set-cookie": "seen=1; Path=/"}
    web.pages[cookie.home] = lambda request: (
        home if request.headers.get("cookie") == "seen=1" else Answer(status=302, headers=again)
    )
    hosted = sites["custom"], sites["domain"]
    for site in hosted:
        web.pages[site.feed] = web.pages[site.feed].replace(
            "<title>", "<generator>Substack</generator><title>", 1
        )
    env["BLOGSPIDER_CONTACT"] = "me@owner.example"

    done = cli("run", *(site.home for site in sites.values()), "--depth", 0, "--delay", 0.2, check=True)

    shut = [sites.pop(name) for name in ("broken", "moved", "closed", "endless")]
    assert post_urls(cli) == sorted(url for site in sites.values() for url in site.urls)
    assert set(ours.urls) & set(web.requested()) == {ours.urls[1]}  # The feed, which is open, lists the rest.
    for site in shut:
        assert {url for url in web.requested() if url.startswith(site.home)} == {site.home + "robots.txt"}
    assert gaps(web, shut[-1]) == []
    assert "http://closed.example/ is closed to crawlers by robots.txt" in done.stderr
    assert "too long a pause between requests (86,400 s" in done.stderr
    assert "robots.txt fails" in cli("status", "http://broken.example/").stdout
    assert web.requested().count("http://checkpoint.example/robots.txt") == 1

    platform = sites["one.platform"], sites["two.platform"]
    # Arrival times jitter, so one gap can shrink by what the one before it grew.
    for shared in (gaps(web, *platform), gaps(web, *hosted)[6:]):  # The latter once the feeds are read.
        assert len(shared) > 4
        assert all(sum(shared[start : start + 4]) > 0.2 * 3 for start in range(len(shared) - 3))
    assert times(web, sites["apart"])[-1] < times(web, *platform)[-1]
    assert min(gaps(web, sites["slow"])) >= 0.25
    refused = [request.status for request in web.log if request.url.startswith(busy.home)].index(429)
    assert gaps(web, busy)[refused] >= 1
    assert {request.url for request in web.log if "cookie" in request.headers} == {cookie.home}
    assert all(request.headers["user-agent"].endswith("(contact: me@owner.example)") for request in web.log)


def hours_to_next_check(world):
    return (parse_iso(world.blog()["next_check"]) - parse_iso(world.blog()["checked_at"])) / timedelta(
        hours=1
    )


def busy_site(world, **options):
    """Its posts are so recent that it would be checked every hour."""
    site = Site(world, "http://a.example/", posts=1, **options)
    world.now = parse_iso(f"{site.entries[0].day}T10:00:00Z")
    return site


DATE = {"date": "Mon, 01 Jan 2001 00:00:00 GMT"}
SY = '<s:updatePeriod xmlns:s="http://purl.org/rss/1.0/modules/syndication/">weekly</s:updatePeriod>'


@pytest.mark.parametrize("repeats_headers", [True, False])
@pytest.mark.parametrize(
    ("headers", "element", "hours"),
    [
        ({}, "", 1),
        ({"cache-control": "public, s-maxage=99999, Max-Age=18000"}, "", 5),
        ({"cache-control": "max-age=" + "9" * 5000}, "", 24),
        ({"cache-control": "no-cache, max-age=18000"}, "", 1),
        ({"expires": "Mon, 01 Jan 2001 07:00:00 GMT", **DATE}, "", 7),
        ({"expires": "Mon, 01 Jan 2001 07:00:00 GMT", "cache-control": "max-age=0", **DATE}, "", 1),
        ({"expires": "-1"}, "", 1),
        ({"cache-control": "max-age=7200"}, "<ttl>180</ttl>", 3),
        ({}, SY, 24),
    ],
)
def test_a_feed_is_left_alone_for_as_long_as_it_asks_up_to_a_day(
    world, headers, element, hours, repeats_headers
):
    site = busy_site(world, whole=True)
    feed = world.pages[site.feed].replace("<entry>", element + "<entry>", 1)
    world.pages[site.feed] = Answer(feed, headers=headers)
    world.crawl(site.feed, mode=Mode.FIRST_PASS)
    assert hours_to_next_check(world) == hours
    world.pages[site.feed] = Answer(feed, headers=headers if repeats_headers else {})
    world.refresh()
    assert (world.requested(304), hours_to_next_check(world)) == ([site.feed], hours)


@pytest.mark.parametrize("has_feed", [True, False])
def test_a_304_can_ask_for_more_time_and_a_new_answer_for_less(world, has_feed):
    site = busy_site(world, feed=has_feed)
    world.crawl(site.home)
    source = site.feed or site.home
    world.pages[source] = Answer(world.pages[source], headers={"cache-control": "max-age=36000"})
    world.refresh()
    assert (source in world.requested(304), hours_to_next_check(world)) == (True, 10)
    site.add("fresh")
    world.refresh()
    assert hours_to_next_check(world) == 1


@pytest.mark.parametrize(("ttl", "hours"), [(0, 1), (300, 5)])
def test_a_failed_page_does_not_have_the_feed_polled_at_once(world, ttl, hours):
    site = Site(world, "http://a.example/")
    world.pages[site.feed] = world.pages[site.feed].replace("<entry>", f"<ttl>{ttl}</ttl><entry>", 1)
    world.pages[site.urls[0]] = Answer(status=500)
    world.crawl(site.home)
    assert (world.refresh(everything=False), hours_to_next_check(world)) == ([], hours)
    site.publish()
    world.refresh(after=timedelta(hours=hours), everything=False)
    assert site.urls[0] in world.requested(200)


@pytest.mark.parametrize("has_feed", [True, False])
def test_a_site_that_starts_to_refuse_is_left_and_its_pages_are_fetched_later(world, has_feed):
    site = Site(world, "http://a.example/", posts=60, feed=has_feed, feed_length=60)
    for url, page in [*world.pages.items(), (site.home + "*", Answer(status=404))]:
        world.pages[url] = lambda _, page=page: page if len(world.log) < 9 else Answer(status=403)
    world.crawl(site.home)
    assert 0 < len(world.requested(403)) <= 22
    refused = set(world.requested(403)) & set(site.urls)
    site.publish()
    del world.pages[site.home + "*"]
    world.refresh(after=timedelta(hours=1), everything=False)
    assert set(world.requested(200)) >= refused
    assert world.posts() == {site.url(entry): entry.text for entry in site.entries}


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        (" https://me.example/a%20b?c=d ", "https://me.example/a%20b?c=d"),
        ("Me <me@a.example>", "Me <me@a.example>"),
        ("me\r\nCookie: a) \\ (\x1b", "me Cookie: a%29 %5C %28%1B"),
        ("https://me.example/나\udcff", "https://me.example/%EB%82%98?"),
    ],
)
def test_a_contact_stays_text_in_the_user_agent(typed, sent):
    assert with_contact("bot/1", {"BLOGSPIDER_CONTACT": typed}) == f"bot/1 (contact: {sent})"


def test_a_contact_that_is_too_long_is_refused():
    with pytest.raises(BadInput, match="BLOGSPIDER_CONTACT"):
        Config.from_env({"BLOGSPIDER_CONTACT": "a" * 201})


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("typed", "agent"),
    [("a" * 201 + "\nme@a.example\n", "bot (contact: me@a.example)"), ("\n", "bot"), ("", "bot")],
)
def test_the_contact_is_asked_for_once_and_only_at_a_terminal(tmp_path, monkeypatch, typed, agent):
    environ = {"BLOGSPIDER_HOME": str(tmp_path / "new")}

    def is_asked(keyboard, **variables):
        monkeypatch.setattr("sys.stdin", keyboard)
        monkeypatch.setattr("sys.stderr", screen := Terminal())
        ask_for_contact(Config.from_env(environ | variables))
        return bool(screen.getvalue())

    assert not is_asked(io.StringIO("piped\n"))
    assert not is_asked(Terminal(), BLOGSPIDER_CONTACT="me@b.example")
    assert is_asked(Terminal(typed))
    assert not is_asked(Terminal("other\n"))
    assert with_contact("bot", environ) == agent
