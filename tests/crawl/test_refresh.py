"""Staying fresh, and what failures, deletions and moves do."""

import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from blogspider.core import bulk
from blogspider.core.clock import iso, parse_iso
from tests.crawl.sites import Site, crawl, exported, post_urls, prose, refresh
from tests.support.web import Answer, redirect


def blog_document(store, key="a.example"):
    return store.get("blogs", bulk.doc_id(key))


def days_ago(days):
    return iso(datetime.now(UTC) - timedelta(days=days))


def test_an_unchanged_feed_costs_one_304_and_only_when_due(cli, web):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    web.log.clear()
    assert "No blog is due" in cli("refresh", check=True).stderr
    assert web.log == []
    refresh(cli)
    assert [(r.url, r.status) for r in web.log if "robots" not in r.url] == [(site.feed, 304)]


def test_new_edited_and_deleted_posts_follow_the_feed(cli, web):
    site = Site(web, "http://a.example/", posts=6)
    crawl(cli, site.home)
    edited, untouched = site.entries[4], site.entries[3]
    edited.title, edited.text, edited.edits = "A better title", prose("rewritten"), 1
    site.add("fresh")
    del site.entries[2]
    site.publish()
    web.log.clear()
    assert "1 new post, 1 edited, 1 gone" in refresh(cli).stderr
    posts = {post["url"]: post for post in exported(cli)}
    assert sorted(posts) == site.urls
    assert (posts[site.url(edited)]["title"], posts[site.url(edited)]["text"]) == (edited.title, edited.text)
    assert site.url(untouched) not in web.requested()

    cli("reindex", check=True)
    assert exported(cli) == list(posts.values())


def test_a_blog_without_a_feed_is_revisited(cli, web):
    site = Site(web, "http://a.example/", feed=False)
    crawl(cli, site.home)
    web.log.clear()
    refresh(cli)
    assert [(r.url, r.status) for r in web.log if "robots" not in r.url] == [(site.home, 304)]
    site.add("fresh")
    refresh(cli)
    assert post_urls(cli) == site.urls


def test_the_monthly_check_finds_what_the_feed_no_longer_covers(cli, web, store):
    site = Site(web, "http://a.example/", posts=5, feed_length=2)
    crawl(cli, site.home)
    web.pages[site.url(site.entries.pop(0))] = Answer(status=410)
    store.refresh("pages")
    store.write(bulk.patch("pages", hit["_id"], {"checked_at": days_ago(31)}) for hit in store.scan("pages"))
    store.write([bulk.patch("blogs", bulk.doc_id("a.example"), {"crawled_at": days_ago(31)})])
    refresh(cli)
    assert post_urls(cli) == site.urls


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
    assert "2 pages failed for now" in refresh(cli).stderr
    site.publish()
    refresh(cli)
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


def test_a_feed_that_moves_for_good_gets_its_new_address(cli, web):
    site, passing = Site(web, "http://a.example/"), Site(web, "http://b.example/")
    crawl(cli, site.home, passing.home)
    for blog, status, target in (
        (site, 301, "http://feeds.example/a"),
        (passing, 302, "http://feeds.example/b"),
    ):
        blog.add("fresh")
        web.pages[target], web.pages[blog.feed] = web.pages[blog.feed], redirect(target, status)
    refresh(cli)
    blogs = exported(cli, "blogs")
    assert [blog["feed_url"] for blog in blogs] == ["http://feeds.example/a", passing.feed]
    assert post_urls(cli) == site.urls + passing.urls
    cli("reindex", check=True)
    assert exported(cli, "blogs") == blogs


def test_a_blog_that_moves_stays_one_blog_and_keeps_its_verdict(cli, web):
    old, expired = Site(web, "http://old.example/"), Site(web, "http://expired.example/")
    crawl(cli, old.home, expired.home)
    cli("block", old.home, check=True)
    old.take_down()
    expired.take_down()
    new = Site(web, "http://new.example/")
    web.pages["http://old.example/*"] = lambda request: redirect(request.url.replace("old.", "new."))
    web.pages["http://expired.example/*"] = redirect("http://registrar.example/")
    web.pages["http://registrar.example/"] = "<html><title>Domains</title><p>Register yours.</p></html>"
    refresh(cli)
    for _ in range(2):
        assert post_urls(cli) == expired.urls + new.urls
        verdicts = {blog["url"]: blog["verdict"] for blog in exported(cli, "blogs") if blog["post_count"]}
        assert verdicts == {expired.home: None, new.home: "block"}
        assert f"It has moved to {new.home}" in cli("status", old.home).stdout
        cli("reindex", check=True)


def test_watch_keeps_going_until_it_is_interrupted(cli, env, web, store):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    command = [sys.executable, "-m", "blogspider", "refresh", "--watch", "--delay", "0"]
    with subprocess.Popen(
        command, env=env, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as watch:
        try:
            next(line for line in watch.stderr if "Watching" in line)
            site.add("fresh")
            store.write([bulk.patch("blogs", bulk.doc_id("a.example"), {"next_check": days_ago(1)})])
            assert "1 new post" in next(line for line in watch.stderr if "Checked" in line)
        finally:
            watch.send_signal(signal.SIGINT)
        assert "Traceback" not in watch.stderr.read()
    assert watch.returncode == 130
    assert post_urls(cli) == site.urls
