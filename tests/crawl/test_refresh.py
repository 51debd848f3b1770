"""Staying fresh: new, edited and deleted posts."""

import signal

from blogspider.index import bulk
from tests.crawl.sites import Site, crawl, days_ago, exported, post_urls, prose, refresh, start
from tests.support.web import Answer, redirect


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


def test_a_blog_without_a_feed_is_revisited(world):
    site = Site(world, "http://a.example/", feed=False)
    world.crawl(site.home)
    world.refresh()
    assert [(r.url, r.status) for r in world.log] == [(site.home, 304)]
    site.add("fresh")
    world.refresh()
    assert world.post_urls() == site.urls


def test_the_monthly_check_finds_what_the_feed_no_longer_covers(cli, web, store):
    site = Site(web, "http://a.example/", posts=5, feed_length=2)
    crawl(cli, site.home)
    web.pages[site.url(site.entries.pop(0))] = Answer(status=410)
    store.refresh("pages")
    store.write(bulk.patch("pages", hit["_id"], {"checked_at": days_ago(31)}) for hit in store.scan("pages"))
    store.write([bulk.patch("blogs", bulk.doc_id("a.example"), {"crawled_at": days_ago(31)})])
    refresh(cli)
    assert post_urls(cli) == site.urls


def test_watch_keeps_going_until_it_is_interrupted(cli, env, web, store):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    with start(env, "refresh", "--watch", "--delay", 0) as watch:
        try:
            next(line for line in watch.stderr if "Watching" in line)
            site.add("fresh")
            store.write([bulk.patch("blogs", bulk.doc_id("a.example"), {"next_check": days_ago(1)})])
            assert "1 new post" in next(line for line in watch.stderr if "Checked" in line)
        finally:
            watch.send_signal(signal.SIGINT)
        assert "Traceback" not in watch.communicate(timeout=60)[1]
    assert watch.returncode == 130
    assert post_urls(cli) == site.urls


def test_a_new_etag_on_the_same_feed_is_remembered(world):
    site = Site(world, "http://a.example/")
    world.crawl(site.home)
    redeployed = Answer(world.pages[site.feed], headers={"etag": '"second"'}, etag=False)
    world.pages[site.feed] = lambda r: (
        Answer(status=304) if "second" in r.headers["if-none-match"] else redeployed
    )
    for status in (200, 304):
        world.refresh()
        assert [(request.url, request.status) for request in world.log] == [(site.feed, status)]


def test_without_a_feed_the_list_behind_a_fixed_home_page_is_revisited(world):
    site = Site(world, "http://a.example/", feed=False)

    def move_the_list():
        world.pages[site.home + "writing/"] = world.pages[site.home]
        world.pages[site.home] = (
            '<html><title>Field Notes</title><p>Hello.</p><a href="/writing/">Writing</a>'
        )

    move_the_list()
    world.crawl(site.home)
    site.add("fresh")
    move_the_list()
    world.refresh()
    assert world.post_urls() == site.urls


def test_a_post_that_turns_noindex_or_into_a_notice_leaves(world):
    site = Site(world, "http://a.example/", posts=5)
    world.crawl(site.home)
    hidden, erased, *kept = site.urls
    world.pages[hidden] = Answer(world.pages[hidden], headers={"x-robots-tag": "noindex"}, etag=False)
    world.pages[erased] = "<html><title>Page not found | Field Notes</title><p>Sorry.</p></html>"
    world.crawl(site.home)
    assert world.post_urls() == kept


def test_a_lifted_removal_is_crawled_afresh(cli, web):
    site, later = Site(web, "http://a.example/", posts=4), Site(web, "http://b.example/blog/")
    crawl(cli, site.home)
    cli("remove", site.home, check=True)
    cli("remove", "b.example", check=True)
    crawl(cli, site.home, later.home)
    assert post_urls(cli) == []
    del site.entries[1]
    site.publish()
    cli("allow", site.home, check=True)
    cli("refresh", "--delay", 0, check=True)
    assert post_urls(cli) == site.urls
    cli("reindex", check=True)
    assert post_urls(cli) == site.urls


def test_posts_that_scrolled_out_of_the_feed_are_read_back(world):
    options = {"listed": {}, "paged": {"paged": True}, "feedless": {"feed": False}, "capped": {}}
    sites = [Site(world, f"http://{name}.example/", posts=50, **given) for name, given in options.items()]
    world.crawl(*(site.home for site in sites[:3]))
    world.crawl(sites[3].home, max_posts=45)
    before = set(world.post_urls())
    added = [site.url(site.add(f"later-{number}", publish=False)) for site in sites for number in range(47)]
    for site in sites:
        site.publish()
    world.refresh()
    assert set(world.post_urls()) == before | set(added)


def test_the_budget_of_posts_holds_at_the_next_refresh(cli, web):
    sites = [
        Site(web, "http://a.example/", posts=30),
        Site(web, "http://b.example/", posts=30, feed_length=30, whole=True),
    ]
    crawl(cli, *(site.home for site in sites), options=["--max-posts", 12])
    for site in sites:
        site.add("fresh")
    refresh(cli)
    newest = sorted(site.url(entry) for site in sites for entry in site.entries[-13:])
    assert post_urls(cli) == newest
    cli("reindex", check=True)
    assert post_urls(cli) == newest


def test_one_refresh_with_the_clock_ahead_freezes_nothing(cli, web, set_clock):
    site = Site(web, "http://a.example/", feed_length=2)
    crawl(cli, site.home)
    oldest, _, newest = site.entries
    newest.text, newest.edits = prose("in the future"), 1
    site.publish()
    set_clock(400)
    refresh(cli)
    set_clock(0)

    newest.text, newest.edits, oldest.text = prose("back in the present"), 2, prose("mended")
    site.add("fresh")
    cli("refresh", "--delay", 0, check=True)
    texts = [entry.text for entry in site.entries]
    assert sorted(post["text"] for post in exported(cli)) == sorted(texts)
    set_clock(500)
    cli("reindex", check=True)
    assert sorted(post["text"] for post in exported(cli)) == sorted(texts)


def test_an_edit_that_only_a_stamp_announces_is_fetched_and_a_feedless_budget_holds(world):
    edited, capped = Site(world, "http://a.example/"), Site(world, "http://b.example/", posts=40, feed=False)
    world.crawl(edited.home, capped.home, max_posts=5)
    before = world.post_urls()
    edited.entries[1].text, edited.entries[1].edits = prose("rewritten"), 1
    edited.publish()
    fresh = capped.url(capped.add("fresh"))
    world.refresh()
    assert world.changes()[0] == 1
    assert world.post_urls() == sorted([*before, fresh])
    assert prose("rewritten") in world.posts().values()


def test_a_failing_seed_is_not_replaced_by_a_portal_and_a_list_that_heals_is_read(world):
    listed, kept = Site(world, "http://listed.example/"), Site(world, "http://kept.example/")
    world.pages |= dict.fromkeys(["http://down.example/*", "http://lists.example/b.txt"], Answer(status=403))
    world.crawl(kept.home, "http://down.example/", "http://lists.example/b.txt")
    world.pages["http://down.example/*"] = redirect(Site(world, "http://portal.example/").home, 302)
    world.pages["http://lists.example/b.txt"] = listed.home
    world.refresh()
    assert world.post_urls() == kept.urls + listed.urls
    assert "http://down.example/ redirects elsewhere" in world.blog("down.example")["problem"]
    assert "lists.example" not in str(world.store.indices["blogs"])
