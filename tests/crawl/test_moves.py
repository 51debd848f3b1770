"""Blogs, feeds and posts that change their address."""

from blogspider.crawl.limits import Share
from blogspider.index import verdicts
from blogspider.model.clock import iso
from blogspider.model.urls import url_key
from blogspider.model.verdicts import Verdict
from tests.crawl.sites import Site, crawl, exported, post_urls, refresh
from tests.support.web import Answer, redirect


def give_verdict(world, url, ruling):
    verdicts.record(world.store, [Verdict(url_key(url), url, ruling, iso(world.now))])


def test_a_feed_that_moves_for_good_gets_its_new_address(world):
    site, passing = Site(world, "http://a.example/"), Site(world, "http://b.example/")
    world.crawl(site.home, passing.home)
    for blog, status, target in (
        (site, 301, "http://feeds.example/a"),
        (passing, 302, "http://feeds.example/b"),
    ):
        blog.add("fresh")
        world.pages[target], world.pages[blog.feed] = world.pages[blog.feed], redirect(target, status)
    world.refresh()
    blogs = [world.blog(key) for key in ("a.example", "b.example")]
    assert [blog["feed_url"] for blog in blogs] == ["http://feeds.example/a", passing.feed]
    assert world.post_urls() == site.urls + passing.urls
    assert world.replayed() == world.exported()


def test_a_blog_that_moves_stays_one_blog_and_keeps_its_verdict(cli, web):
    old, expired = Site(web, "http://old.example/"), Site(web, "http://expired.example/")
    crawl(cli, old.home, expired.home)
    cli("block", old.home, check=True)
    old.take_down()
    expired.take_down()
    new = Site(web, "http://new.example/", same_as=old.home)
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


def test_a_move_by_meta_refresh(world):
    old = Site(world, "http://old.example/")
    new = Site(world, "http://new.example/", same_as=old.home)
    world.crawl(old.home)
    old.take_down()
    for url in [old.home, *old.urls]:
        world.pages[url] = (
            f'<html><meta http-equiv="refresh" content="0; url={url.replace("old.", "new.")}"></html>'
        )
    world.refresh()
    assert world.post_urls() == new.urls


def test_a_home_that_moves_up_keeps_the_posts_below(world):
    site, root = Site(world, "http://a.example/blog/"), "http://a.example/"
    world.crawl(site.home)
    site.add("fresh")
    world.pages[root] = world.pages[site.home].replace(f'"home" href="{site.home}"', f'"home" href="{root}"')
    world.pages[site.home] = redirect(root)
    world.refresh()
    assert world.post_urls() == site.urls
    assert {post["blog_url"] for post in world.exported()[0].values()} == {root}


def test_a_seed_in_a_new_spelling_replaces_one_that_stopped_working(world):
    old = Site(world, "http://www.a.example/", posts=25)
    world.crawl(old.home)
    old.take_down()
    world.pages[old.home + "*"] = Answer(status=403)
    site = Site(world, "http://a.example/", posts=25)
    world.crawl(site.home)
    assert world.post_urls() == site.urls


def test_a_post_that_nothing_links_to_is_followed_when_it_moves(world):
    site = Site(world, "http://a.example/")
    unlisted = site.add("unlisted")
    url, page = site.url(unlisted), world.pages[site.url(unlisted)]
    world.crawl(site.home)
    site.entries.pop()
    site.publish()
    world.pages |= {url: redirect(url + "again/"), url + "again/": page}
    world.refresh()
    assert world.post_urls() == [*site.urls, url + "again/"]


def test_a_move_into_another_workers_share(cli, web):
    old = Site(web, "http://old.example/")
    first = Share(1, 2).owner_of(old.home)
    homes = (f"http://new{number}.example/" for number in range(20))
    new = Site(web, next(home for home in homes if Share(1, 2).owner_of(home) != first), same_as=old.home)
    crawl(cli, old.home)
    old.take_down()
    web.pages[old.home + "*"] = lambda request: redirect(request.url.replace(old.home, new.home))
    for number in (first, 3 - first):
        cli("refresh", "--all", "--delay", 0, "--worker", f"{number}/2", check=True)
    assert post_urls(cli) == new.urls


def test_a_platforms_address_and_its_custom_domain_are_one_blog(world):
    own = Site(world, "http://own.example/")
    tenant = "http://field-notes.ghost.io/"
    for url, page in list(world.pages.items()):
        canonical = f'<head><link rel="canonical" href="{url}">'
        world.pages[url.replace(own.home, tenant)] = page.replace(own.home, tenant).replace(
            "<head>", canonical
        )
    world.crawl(tenant, own.home)
    assert world.post_urls() == own.urls


def test_a_redirect_to_a_site_without_the_posts_is_a_failure_and_heals(world):
    sold, in_hotel, partly = (
        Site(world, f"http://{name}.example/", posts=8) for name in ("sold", "guest", "partly")
    )
    sites = [in_hotel, partly, sold]
    world.crawl(*(site.home for site in sites))
    give_verdict(world, sold.home, "allow")
    before = world.exported()
    casino, hotel = Site(world, "http://casino.example/", posts=8), Site(world, "http://hotel.example/")
    rest = Site(world, "http://rest.example/", posts=1, same_as=partly.home)
    for site in sites:
        site.take_down()
    world.pages[sold.home + "*"] = lambda request: redirect(request.url.replace(sold.home, casino.home))
    world.pages[partly.home + "*"] = redirect(rest.home)
    world.pages[in_hotel.home + "*"] = (
        f'<html><meta http-equiv="refresh" content="0; url={hotel.home}"></html>'
    )
    world.refresh()
    assert "Problems with 3 blogs" in world.summary
    assert world.exported() == before
    assert f"to {casino.home}, where the blog's posts are not" in world.blog("sold.example")["problem"]
    assert sorted(blog["url"] for blog in world.store.indices["blogs"].values()) == [s.home for s in sites]
    assert verdicts.read_verdicts(world.store) == {"sold.example": "allow"}
    assert world.replayed() == before

    for site in sites:
        del world.pages[site.home + "*"]
        site.add("fresh")
    world.refresh()
    assert world.changes() == (3, 0, 0)


def test_a_move_may_change_every_permalink_and_a_post_that_was_taken_down_stays_down(cli, web):
    renamed, same = Site(web, "http://a.example/", posts=45), Site(web, "http://b.example/", whole=True)
    crawl(cli, renamed.home, same.home)
    cli("remove", "--post", same.urls[0], check=True)
    new = Site(web, "http://new-a.example/", posts=45, same_as=renamed.home)
    new.url = lambda entry: f"{new.home}posts/the-{entry.slug}/"
    new.publish()
    moved = Site(web, "http://new-b.example/", whole=True, same_as=same.home)
    for old, target in ((renamed, new), (same, moved)):
        old.take_down()
        web.pages[old.home + "*"] = redirect(target.home)
    assert "2 blogs moved" in refresh(cli).stderr
    assert post_urls(cli) == new.urls + moved.urls[1:]
