"""A failure that may pass deletes nothing, is explained, and heals."""

from datetime import timedelta

import pytest

from blogspider.index import bulk
from blogspider.model.clock import parse_iso
from tests.crawl.sites import Site, blog_document, crawl, days_ago, exported, post_urls, refresh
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


def test_a_broken_feed_is_reported_while_the_pages_keep_the_blog_fresh(cli, web):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    site.add("fresh")
    web.pages[site.feed] = "<html><title>Oops</title><p>Error establishing a database connection</p></html>"
    refresh(cli)
    assert post_urls(cli) == site.urls
    assert f"The feed {site.feed}" in cli("status", site.feed).stdout
    assert exported(cli, "blogs")[0]["feed_url"] == site.feed


def test_a_post_that_fails_at_first_is_tried_again_though_the_feed_is_unchanged(cli, web):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    late, broken = site.add("late"), site.add("broken")
    web.pages[site.url(broken)] = Answer(status=500)
    del web.pages[site.url(late)]
    assert "2 pages failed for now. A refresh tries again." in refresh(cli).stderr
    site.publish()
    assert "Checked 1 blog" in cli("refresh", "--delay", 0, check=True).stderr
    assert post_urls(cli) == site.urls


def test_posts_that_all_vanish_at_once_are_believed_gone_only_after_two_weeks(cli, web, store):
    site = Site(web, "http://a.example/", posts=8)
    crawl(cli, site.home)
    for url in site.urls:
        del web.pages[url]
    crawl(cli, site.home)
    assert post_urls(cli) == site.urls
    store.refresh("pages")
    missing = store.scan("pages", {"exists": {"field": "missing_since"}})
    store.write(bulk.patch("pages", hit["_id"], {"missing_since": days_ago(15)}) for hit in missing)
    refresh(cli)
    assert post_urls(cli) == []


@pytest.mark.parametrize("stand_in", [NOTICE, redirect("/notice.html", 302)], ids=["in place", "redirect"])
def test_a_maintenance_notice_replaces_nothing(cli, web, stand_in):
    site = Site(web, "http://a.example/", posts=25)
    crawl(cli, site.home)
    before = exported(cli)
    site.take_down()
    web.pages |= {site.home + "*": stand_in, site.home + "notice.html": NOTICE}
    assert "Problems with 1 blog" in refresh(cli).stderr
    crawl(cli, site.home)
    assert exported(cli) == before
    del web.pages[site.home + "*"]
    site.add("fresh")
    refresh(cli)
    assert post_urls(cli) == site.urls


def test_a_brief_404_for_posts_that_are_still_listed_heals(cli, web):
    small, large = Site(web, "http://a.example/", posts=3), Site(web, "http://b.example/", posts=6)
    crawl(cli, small.home, large.home)
    for url in [*small.urls, large.urls[0]]:
        del web.pages[url]
    crawl(cli, small.home, large.home)
    assert post_urls(cli) == small.urls + large.urls[1:]
    small.publish()
    large.publish()
    refresh(cli)
    assert post_urls(cli) == small.urls + large.urls


def test_a_long_retry_after_puts_off_the_next_check(cli, web, store):
    site = Site(web, "http://a.example/")
    web.pages[site.urls[0]] = Answer(status=429, headers={"retry-after": str(20 * 86400)})
    crawl(cli, site.home)
    blog = blog_document(store)
    assert parse_iso(blog["next_check"]) - parse_iso(blog["checked_at"]) > timedelta(days=19)


def test_a_feed_that_is_withdrawn_is_forgotten(cli, web, store):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    feed, site.feed = site.feed, None
    site.add("fresh")
    web.pages[feed] = Answer(status=410)
    refresh(cli)
    assert (blog_document(store)["state"], blog_document(store)["feed_url"]) == ("done", None)
    assert post_urls(cli) == site.urls


def test_a_seed_that_is_down_at_first_keeps_its_http_fallback(cli, web):
    web.pages["http://a.example/*"] = Answer(status=403)
    assert "http://a.example/ refused access" in crawl(cli, "a.example", check=False).stderr
    site = Site(web, "http://a.example/")
    refresh(cli)
    assert post_urls(cli) == site.urls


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


def test_a_few_doubted_posts_that_are_all_missing_are_compared_with_others(cli, web):
    pruned, broken = (
        Site(web, f"http://{name}.example/", posts=30, feed_length=6) for name in ("pruned", "broken")
    )
    crawl(cli, pruned.home, broken.home)
    kept = broken.urls
    for site in (pruned, broken):
        del site.entries[-6:]
        site.publish()
    web.pages |= dict.fromkeys(kept, SHUT)
    assert "6 gone" in refresh(cli).stderr
    assert post_urls(cli) == kept + pruned.urls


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


def test_a_notice_in_the_blogs_theme_or_behind_a_permanent_redirect_costs_nothing(cli, web):
    themed, sent_on = (Site(web, f"http://{name}.example/", posts=4, feed=False) for name in "ab")
    menu = "".join(f'<a href="/{name}/">{name}</a>' for name in ("about", "now", "uses", "contact", "links"))
    web.pages[themed.home] = web.pages[themed.home].replace("<main>", f"<nav>{menu}</nav><main>")
    crawl(cli, themed.home, sent_on.home)
    before = exported(cli), exported(cli, "blogs")
    themed.take_down()
    web.pages[themed.home + "*"] = SHUT + menu
    web.pages |= {sent_on.home: redirect("/notice.html"), sent_on.home + "notice.html": NOTICE}
    refresh(cli)
    assert (exported(cli), exported(cli, "blogs")) == before
    del web.pages[themed.home + "*"]
    for site in (themed, sent_on):
        site.add("fresh")
    refresh(cli)
    assert post_urls(cli) == themed.urls + sent_on.urls


def test_an_outage_that_begins_half_way_through_a_check_deletes_nothing(cli, web):
    site = Site(web, "http://a.example/", posts=40)
    crawl(cli, site.home)
    web.log.clear()
    for url in site.urls:
        web.pages[url] = lambda request, page=web.pages[url]: page if len(web.log) < 28 else NOTICE
    assert "went missing at once" in crawl(cli, site.home).stderr
    assert post_urls(cli) == site.urls
