"""A failure that may pass deletes nothing, is explained, and heals."""

from datetime import timedelta

import pytest

from blogspider.model.clock import parse_iso
from tests.crawl.sites import Site, blog_document, crawl, exported, post_urls, refresh
from tests.support.web import Answer, redirect

NOTICE = "<html><title>Maintenance</title><p>We will be back soon.</p></html>"


def test_failures_delete_nothing_back_off_and_heal(cli, web, store):
    site = Site(web, "http://a.example/", posts=6)
    crawl(cli, site.home)
    before, waits = exported(cli), []
    site.take_down()
    for trouble in (Answer(status=0), Answer(status=404), redirect("http://status.example/", 302)):
        web.pages["http://a.example/*"] = trouble
        assert "Problems with 1 blog" in refresh(cli).stderr
        blog = blog_document(store)
        waits.append(parse_iso(blog["next_check"]) - parse_iso(blog["checked_at"]))
    assert waits == [timedelta(hours=1), timedelta(hours=2), timedelta(hours=4)]
    assert exported(cli) == before
    assert "failed 3 checks in a row. Its posts are kept." in cli("status", site.home).stdout

    del web.pages["http://a.example/*"]
    site.add("fresh")
    refresh(cli)
    assert post_urls(cli) == site.urls
    assert (blog_document(store)["state"], blog_document(store)["failures"]) == ("done", 0)


def test_a_broken_feed_is_reported_while_the_pages_keep_the_blog_fresh(world):
    site = Site(world, "http://a.example/")
    world.crawl(site.home)
    site.add("fresh")
    world.pages[site.feed] = "<html><title>Oops</title><p>Error establishing a database connection</p></html>"
    world.refresh()
    assert world.post_urls() == site.urls
    assert f"The feed {site.feed}" in world.blog()["problem"]
    assert world.blog()["feed_url"] == site.feed


def test_a_post_that_fails_at_first_is_tried_again_though_the_feed_is_unchanged(world):
    site = Site(world, "http://a.example/")
    world.crawl(site.home)
    late, broken = site.add("late"), site.add("broken")
    world.pages[site.url(broken)] = Answer(status=500)
    del world.pages[site.url(late)]
    world.refresh()
    assert "2 pages failed for now. A refresh after" in world.summary
    site.publish()
    assert len(world.refresh(after=timedelta(hours=1), everything=False)) == 1
    assert world.post_urls() == site.urls


def test_posts_that_all_vanish_at_once_are_believed_gone_only_after_two_weeks(world):
    site = Site(world, "http://a.example/", posts=8)
    world.crawl(site.home)
    for url in site.urls:
        del world.pages[url]
    world.crawl(site.home)
    assert world.post_urls() == site.urls
    world.refresh(after=timedelta(days=15))
    assert world.post_urls() == []


@pytest.mark.parametrize("stand_in", [NOTICE, redirect("/notice.html", 302)], ids=["in place", "redirect"])
def test_a_maintenance_notice_replaces_nothing(world, stand_in):
    site = Site(world, "http://a.example/", posts=25)
    world.crawl(site.home)
    before = world.exported()
    site.take_down()
    world.pages |= {site.home + "*": stand_in, site.home + "notice.html": NOTICE}
    world.refresh()
    assert "Problems with 1 blog" in world.summary
    world.crawl(site.home)
    assert world.exported() == before
    del world.pages[site.home + "*"]
    site.add("fresh")
    world.refresh()
    assert world.post_urls() == site.urls


def test_a_brief_404_for_posts_that_are_still_listed_heals(world):
    small, large = Site(world, "http://a.example/", posts=3), Site(world, "http://b.example/", posts=6)
    world.crawl(small.home, large.home)
    for url in [*small.urls, large.urls[0]]:
        del world.pages[url]
    world.crawl(small.home, large.home)
    assert world.post_urls() == small.urls + large.urls[1:]
    small.publish()
    large.publish()
    world.refresh()
    assert world.post_urls() == small.urls + large.urls


def test_a_long_retry_after_puts_off_the_next_check(cli, web, store):
    site = Site(web, "http://a.example/")
    web.pages[site.urls[0]] = Answer(status=429, headers={"retry-after": str(20 * 86400)})
    crawl(cli, site.home)
    blog = blog_document(store)
    assert parse_iso(blog["next_check"]) - parse_iso(blog["checked_at"]) > timedelta(days=19)


def test_a_feed_that_is_withdrawn_is_forgotten(world):
    site = Site(world, "http://a.example/")
    world.crawl(site.home)
    feed, site.feed = site.feed, None
    site.add("fresh")
    world.pages[feed] = Answer(status=410)
    world.refresh()
    assert (world.blog()["state"], world.blog()["feed_url"]) == ("done", None)
    assert world.post_urls() == site.urls


def test_a_seed_that_is_down_at_first_keeps_its_http_fallback(world):
    world.pages["http://a.example/*"] = Answer(status=403)
    world.pages["https://a.example/*"] = Answer(status=0)
    (outcome,) = world.crawl("https://a.example/", fallbacks=["http://a.example/"])
    assert "http://a.example/ refused access" in outcome.problem
    site = Site(world, "http://a.example/")
    world.refresh()
    assert world.post_urls() == site.urls


SHUT = '<html><head><title>Log in</title><meta name="robots" content="noindex"></head><p>Members only.</p>'
PARKED = (
    '<html><title>Cheap loans</title><article class="hentry"><h1 class="entry-title">Cheap loans</h1>'
    f'<time class="published">2024-01-01</time><div class="entry-content">{"Borrow now. " * 90}</div>'
)


def test_every_cause_of_a_mass_loss_waits_two_weeks_and_is_then_counted(cli, web, set_clock):
    causes = {
        "shut": lambda page: SHUT,
        "header": lambda page: Answer(page, headers={"x-robots-tag": "noindex"}, etag=False),
        "gone": lambda page: Answer(status=410),
        "login": lambda page: redirect("/login"),
        "notice": lambda page: NOTICE,
    }
    sites = {name: Site(web, f"http://{name}.example/", posts=6) for name in [*causes, "parked"]}
    homes = [site.home for site in sites.values()]
    crawl(cli, *homes)
    before = exported(cli), exported(cli, "blogs")
    for name, site in sites.items():
        web.pages[site.home + "login"] = SHUT
        web.pages |= {url: causes.get(name, lambda page: PARKED)(web.pages[url]) for url in site.urls}
    web.pages[sites["shut"].home] = SHUT
    assert crawl(cli, *homes).stderr.count("6 posts went missing at once") == 6
    assert (exported(cli), exported(cli, "blogs")) == before
    cli("reindex", check=True)
    assert (exported(cli), exported(cli, "blogs")) == before

    sites.pop("parked").publish()
    set_clock(15)
    assert "0 new posts, 0 edited, 30 gone" in refresh(cli).stderr
    assert [blog["url"] for blog in exported(cli, "blogs")] == ["http://parked.example/"]
    cli("reindex", check=True)
    assert len(post_urls(cli)) == 6


def test_a_few_doubted_posts_that_are_all_missing_are_compared_with_others(world):
    pruned, broken = (
        Site(world, f"http://{name}.example/", posts=30, feed_length=6) for name in ("pruned", "broken")
    )
    world.crawl(pruned.home, broken.home)
    kept = broken.urls
    for site in (pruned, broken):
        del site.entries[-6:]
        site.publish()
    world.pages |= dict.fromkeys(kept, SHUT)
    world.refresh()
    assert world.changes()[2] == 6
    assert world.post_urls() == kept + pruned.urls


def test_a_site_that_stays_closed_for_two_weeks_leaves_the_results(cli, web, set_clock):
    site, other = Site(web, "http://a.example/"), Site(web, "http://b.example/")
    crawl(cli, site.home, other.home)
    web.pages[site.home + "robots.txt"] = "User-agent: *\nDisallow: /"
    refresh(cli)
    set_clock(13)
    refresh(cli)
    assert post_urls(cli) == site.urls + other.urls
    set_clock(15)
    assert "3 gone" in refresh(cli).stderr
    assert site.home not in cli("search", "walking").stdout
    cli("reindex", check=True)
    assert post_urls(cli) == other.urls
    del web.pages[site.home + "robots.txt"]
    refresh(cli)
    assert post_urls(cli) == site.urls + other.urls


def test_a_notice_in_the_blogs_theme_or_behind_a_permanent_redirect_costs_nothing(world):
    themed, sent_on = (Site(world, f"http://{name}.example/", posts=4, feed=False) for name in "ab")
    menu = "".join(f'<a href="/{name}/">{name}</a>' for name in ("about", "now", "uses", "contact", "links"))
    world.pages[themed.home] = world.pages[themed.home].replace("<main>", f"<nav>{menu}</nav><main>")
    world.crawl(themed.home, sent_on.home)
    before = world.exported()
    themed.take_down()
    world.pages[themed.home + "*"] = SHUT + menu
    world.pages |= {sent_on.home: redirect("/notice.html"), sent_on.home + "notice.html": NOTICE}
    world.refresh()
    assert world.exported() == before
    del world.pages[themed.home + "*"]
    for site in (themed, sent_on):
        site.add("fresh")
    world.refresh()
    assert world.post_urls() == themed.urls + sent_on.urls


def test_an_outage_that_begins_half_way_through_a_check_deletes_nothing(world):
    site = Site(world, "http://a.example/", posts=40)
    world.crawl(site.home)
    for url in site.urls:
        world.pages[url] = lambda request, page=world.pages[url]: page if len(world.log) < 28 else NOTICE
    world.crawl(site.home)
    assert "went missing at once" in world.summary
    assert world.post_urls() == site.urls
