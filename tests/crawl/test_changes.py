"""A blog's addresses, feeds and validators over time, whether it was read in depth or by its feed alone."""

from datetime import timedelta
from email.utils import format_datetime

import pytest

from blogspider.crawl.job import Mode
from tests.crawl.sites import Site, crawl, exported, post_urls, prose, refresh
from tests.support.web import Answer, redirect

A_WEEK_ON = timedelta(days=8)


@pytest.fixture(params=[Mode.FULL, Mode.FIRST_PASS], ids=["in depth", "by its feed"])
def mode(request):
    return request.param


def follow(world, mode, *sites):
    world.crawl(*(site.feed for site in sites), mode=mode)


def assert_settled(world, urls, feeds):
    """These are the posts, also after a rebuild, and a refresh is one conditional request for each feed."""
    assert world.post_urls() == sorted(urls)
    assert world.replayed() == world.exported()
    world.refresh()
    assert sorted(world.requested()) == sorted(world.requested(304)) == sorted(feeds)
    assert world.post_urls() == sorted(urls)


def regenerate(site, feed="index.xml"):
    site.url = lambda entry: f"{site.home}writing/archive/entry-{entry.slug}.html"
    site.feed = site.home + feed
    site.add("fresh")


@pytest.mark.parametrize("old_pages", ["gone", "kept", "gone, and the text differs"])
@pytest.mark.parametrize("feed", ["feed.xml", "index.xml", "redirected.xml"])
def test_a_new_generator_leaves_no_old_address(world, mode, feed, old_pages):
    site = Site(world, "http://a.example/", posts=24 if mode is Mode.FULL else 9, whole=True)
    follow(world, mode, site)
    old_feed, before = site.feed, {url: world.pages[url] for url in site.urls}
    for entry in site.entries if "differs" in old_pages else ():
        entry.text += " Thanks for reading " + entry.slug
    regenerate(site, feed)
    world.pages |= before if old_pages == "kept" else {}
    world.pages |= {old_feed: redirect(site.feed)} if feed == "redirected.xml" else {}
    world.refresh()
    assert (world.blog()["feed_url"], world.blog()["problem"]) == (site.feed, None)
    assert world.post_urls() == site.urls
    world.refresh(after=timedelta(days=15))
    assert_settled(world, site.urls, [site.feed])


def test_after_a_change_of_generator_the_posts_that_no_feed_lists_are_checked_too(world):
    site = Site(world, "http://a.example/", posts=14, feed_length=14, whole=True)
    follow(world, Mode.FIRST_PASS, site)
    site.feed_length = 10
    regenerate(site)
    world.refresh()
    assert world.post_urls() == sorted(map(site.url, site.entries[-10:]))


@pytest.mark.parametrize("is_in_the_feed", [True, False])
def test_a_renamed_post_whose_old_page_stays_up_is_found_at_its_new_address(world, mode, is_in_the_feed):
    site = Site(world, "http://a.example/", posts=12 if mode is Mode.FULL else 6, whole=True)
    follow(world, mode, site)
    entry = site.entries[-2 if is_in_the_feed else 0]
    old = site.url(entry)
    page = world.pages[old].replace("<head>", f'<head><link rel="canonical" href="{old}">')
    entry.slug += "-at-greater-length"
    site.add("fresh", links={old: "an earlier note"})
    world.pages[old] = page
    world.refresh()
    assert_settled(world, site.urls, [site.feed])

    for number in range(21):  # It leaves the feed and the home page.
        site.add(f"later-{number}")
        world.pages[old] = page
        if number % 4 == 0:
            world.refresh()
    assert world.post_urls() == site.urls


def test_posts_that_all_redirect_to_new_addresses_move_at_once(world, mode):
    site = Site(world, "http://a.example/", posts=24 if mode is Mode.FULL else 9, whole=True)
    follow(world, mode, site)
    before = list(map(site.url, site.entries))
    regenerate(site, "feed.xml")
    world.pages |= {url: redirect(site.url(entry)) for url, entry in zip(before, site.entries, strict=False)}
    world.refresh()
    assert world.blog()["problem"] is None
    assert_settled(world, site.urls, [site.feed])


def test_a_blog_without_a_feed_that_changes_its_addresses_leaves_no_old_one(world):
    site = Site(world, "http://a.example/", posts=24, feed=False)
    world.crawl(site.home)
    site.url = lambda entry: f"{site.home}writing/archive/entry-{entry.slug}.html"
    site.publish()
    world.refresh()
    assert world.post_urls() == site.urls


class Sections:
    """Essays and notes, each with a feed, and feeds that add nothing to those."""

    def __init__(self, web):
        self.web, self.essays = web, Site(web, "http://a.example/", posts=0, whole=True)
        self.notes = Site(web, "http://a.example/", posts=0, whole=True)
        self.notes.feed = self.notes.home + "notes.xml"
        self.feeds = [self.essays.feed, self.notes.feed]
        for number in range(3):
            self.add(self.essays, f"essay-{number}")
            self.add(self.notes, f"note-{number}")

    @property
    def urls(self):
        return sorted(self.essays.urls + self.notes.urls)

    def add(self, section, slug):
        section.add(slug, publish=False)
        self.notes.publish()
        self.essays.publish()  # Only the essays are on the home page.
        home, pages, essays = self.essays.home, self.web.pages, self.essays.entries
        replies = pages[self.essays.feed].replace('/"/><pub', '/#c17"/><pub').replace("On the", "Reply to")
        others = {
            "same.atom": pages[self.essays.feed],
            "walking.xml": self.essays._atom(essays[:1], None),
            "replies.xml": replies,
            "comments/feed/": replies,
            "tag/walking/feed/": pages[self.notes.feed],
        }
        pages |= {home + path: feed for path, feed in others.items()}
        links = "".join(
            f'<link rel="alternate" type="application/atom+xml" href="/{path}">'
            for path in ["notes.xml", *others]
        )
        pages[home] = pages[home].replace("</head>", links + "</head>")


@pytest.mark.parametrize("given", ["together", "one after the other"])
def test_every_feed_that_was_given_is_followed(world, mode, given):
    site = Sections(world)
    for feeds in [site.feeds] if given == "together" else zip(site.feeds):
        world.crawl(*feeds, mode=mode)
    for section in (site.notes, site.essays, site.notes):
        assert_settled(world, site.urls, site.feeds)
        site.add(section, f"later-{len(site.urls)}")
        world.refresh()
    assert world.post_urls() == site.urls


def test_of_the_feeds_that_a_home_page_names_those_that_add_posts_are_followed(world):
    site = Sections(world)
    world.crawl(site.essays.home, mode=Mode.FIRST_PASS)
    assert world.requested() == [site.essays.home, site.essays.feed]
    world.crawl(site.essays.home)
    assert not [url for url in world.requested() if url.endswith("/feed/")]
    site.add(site.notes, "later")
    world.refresh()
    assert_settled(world, site.urls, site.feeds)


def test_a_second_feed_that_fails_for_a_while_is_not_forgotten(world, mode):
    site = Sections(world)
    world.crawl(*site.feeds, mode=mode)
    world.pages[site.notes.feed] = Answer(status=404)
    world.refresh()
    assert f"The feed {site.notes.feed} was not found" in world.blog()["problem"]
    site.add(site.notes, "later")
    world.refresh()
    assert_settled(world, site.urls, site.feeds)


def with_fixed_validator(world, site, name, value):
    """As a server does that answers 304 whenever it is asked with a condition."""

    def answer(request):
        is_conditional = {"if-none-match", "if-modified-since"} & request.headers.keys()
        body = site._atom(site.entries[::-1], None)
        return Answer(status=304) if is_conditional else Answer(body, headers={name: value}, etag=False)

    world.pages[site.feed] = answer


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("last-modified", "Tue, 19 Jan 2038 03:14:07 GMT"),
        ("last-modified", "Thu, 01 Jan 1970 00:00:01 GMT"),
        ("last-modified", "Mon, 01 Jan 2018 00:00:00 GMT"),  # Before its newest entry.
        ("last-modified", "0"),
        ("etag", '""'),
        ("etag", "*"),
    ],
)
def test_a_validator_that_cannot_be_true_is_never_sent(world, mode, name, value):
    site = Site(world, "http://a.example/", whole=True)
    with_fixed_validator(world, site, name, value)
    follow(world, mode, site)
    for number in range(2):
        world.refresh()
        assert world.requested() == [site.feed]
        site.add(f"later-{number}")
        with_fixed_validator(world, site, name, value)
        world.refresh()
        assert world.post_urls() == site.urls


@pytest.mark.parametrize("name", ["etag", "last-modified"])
def test_a_silent_feed_is_asked_without_conditions_weekly_and_a_stuck_validator_found_out(world, mode, name):
    site, value = Site(world, "http://a.example/", whole=True), format_datetime(world.now, usegmt=True)
    with_fixed_validator(world, site, name, value)
    follow(world, mode, site)
    world.refresh(after=A_WEEK_ON)
    assert site.feed in world.requested(200)
    world.refresh(after=timedelta(days=3))
    assert world.requested() == world.requested(304) == [site.feed]
    for number, wait in enumerate([A_WEEK_ON, timedelta(hours=1), timedelta(hours=1)]):
        site.add(f"later-{number}")
        with_fixed_validator(world, site, name, value)
        world.refresh(after=wait)
        assert world.post_urls() == site.urls


def test_a_feed_behind_a_temporary_redirect_is_no_more_than_two_requests(world, mode):
    site, target = Site(world, "http://a.example/", whole=True), "http://a.example/cached.xml"
    follow(world, mode, site)
    world.pages |= {target: world.pages[site.feed], site.feed: redirect(target, 302)}
    world.refresh(after=A_WEEK_ON)
    world.refresh()
    assert world.requested() == [site.feed, target]


DAMAGE = {
    "lists no posts": lambda feed: feed[: feed.index("<entry>")] + "</feed>",
    "breaks off": lambda feed: feed[: feed.index("</content>") - 200],
    "does not answer with a feed": lambda feed: "",
}


@pytest.mark.parametrize("problem", DAMAGE)
def test_the_home_page_stands_in_for_a_damaged_feed_until_it_is_mended(world, mode, problem):
    site = Site(world, "http://a.example/", posts=6, whole=True)
    follow(world, mode, site)
    damaged = DAMAGE[problem](world.pages[site.feed])
    for number, count in enumerate([7, 0, 1]):
        for each in range(count):
            site.add(f"later-{number}-{each}")
        world.pages[site.feed] = damaged
        world.refresh()
        assert world.posts() == {site.url(entry): entry.text for entry in site.entries}
        assert f"The feed {site.feed} {problem}" in world.blog()["problem"]
    site.publish()
    world.refresh()
    assert world.blog()["problem"] is None
    assert_settled(world, site.urls, [site.feed])


def test_a_feed_that_stands_still_while_the_blog_goes_on_is_noticed_in_a_week(world, mode):
    site = Site(world, "http://a.example/", posts=6, whole=True)
    follow(world, mode, site)
    frozen = world.pages[site.feed]
    site.add("first")
    for slug, wait in (("second", A_WEEK_ON), ("third", timedelta(hours=1)), ("fourth", timedelta(hours=1))):
        site.add(slug)
        world.pages[site.feed] = frozen
        world.refresh(after=wait)
        assert world.post_urls() == site.urls
    site.publish()
    world.refresh()
    assert_settled(world, site.urls, [site.feed])


def test_a_real_crawl_follows_all_of_these_changes(cli, web):
    sections = Sections(web)
    renamed, emptied, misdated = (Site(web, f"http://{name}.example/", posts=6) for name in "bcd")
    future = "last-modified", "Fri, 31 Dec 2100 00:00:00 GMT"
    with_fixed_validator(web, misdated, *future)
    crawl(cli, *sections.feeds, renamed.home, emptied.home, misdated.home)
    sections.add(sections.notes, "later")
    regenerate(renamed)
    for site in (emptied, misdated):
        site.add("fresh").text = prose(site.home)
        site.publish()
    web.pages[emptied.feed] = DAMAGE["lists no posts"](web.pages[emptied.feed])
    with_fixed_validator(web, misdated, *future)
    refresh(cli)
    assert post_urls(cli) == sections.urls + renamed.urls + emptied.urls + misdated.urls
    assert f"The feed {emptied.feed} lists no posts." in cli("status", emptied.home).stdout
    before = exported(cli), exported(cli, "blogs")
    cli("reindex", check=True)
    assert (exported(cli), exported(cli, "blogs")) == before


@pytest.mark.parametrize("has_feed", [True, False])
def test_a_guess_that_is_refused_is_not_retried(world, has_feed):
    site = Site(world, "http://a.example/", feed=has_feed)
    if has_feed:
        world.pages[site.feed] = world.pages[site.feed].replace(
            "<title>", "<generator>WordPress</generator><title>", 1
        )
    world.pages |= {site.home + "*": Answer("No", 403), site.home + "tag/walking/": Answer("No", 404)}
    world.crawl(site.home)
    assert len(world.requested(403)) >= 3
    world.refresh()
    assert world.requested() == [site.feed or site.home]


@pytest.mark.parametrize("status", [404, 403])
def test_a_named_feed_that_never_worked_is_tried_weekly(world, mode, status):
    site = Site(world, "http://a.example/")
    world.pages[site.feed] = Answer("No", status)
    world.crawl(site.home, mode=mode)
    for _ in range(5):  # The retries that any failure gets.
        world.refresh()
    for days, is_asked in [(1, False), (7, True), (1, False)]:
        world.refresh(after=timedelta(days=days))
        assert (site.feed in world.requested()) == is_asked
    site.publish()
    world.refresh(after=A_WEEK_ON)
    assert (world.blog()["feed_url"], world.blog()["problem"]) == (site.feed, None)
