"""Blogs, feeds and posts that change their address."""

from blogspider.crawl.limits import Share
from tests.crawl.sites import Site, crawl, exported, post_urls, refresh
from tests.support.web import Answer, redirect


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


def test_a_move_by_meta_refresh(cli, web):
    old = Site(web, "http://old.example/")
    new = Site(web, "http://new.example/", same_as=old.home)
    crawl(cli, old.home)
    old.take_down()
    for url in [old.home, *old.urls]:
        web.pages[url] = (
            f'<html><meta http-equiv="refresh" content="0; url={url.replace("old.", "new.")}"></html>'
        )
    refresh(cli)
    assert post_urls(cli) == new.urls


def test_a_home_that_moves_up_keeps_the_posts_below(cli, web):
    site, root = Site(web, "http://a.example/blog/"), "http://a.example/"
    crawl(cli, site.home)
    site.add("fresh")
    web.pages[root] = web.pages[site.home].replace(f'"home" href="{site.home}"', f'"home" href="{root}"')
    web.pages[site.home] = redirect(root)
    refresh(cli)
    assert [(post["blog_url"], post["url"]) for post in exported(cli)] == [(root, url) for url in site.urls]


def test_a_seed_in_a_new_spelling_replaces_one_that_stopped_working(cli, web):
    old = Site(web, "http://www.a.example/", posts=25)
    crawl(cli, old.home)
    old.take_down()
    web.pages[old.home + "*"] = Answer(status=403)
    site = Site(web, "http://a.example/", posts=25)
    crawl(cli, site.home)
    assert post_urls(cli) == site.urls


def test_a_post_that_nothing_links_to_is_followed_when_it_moves(cli, web):
    site = Site(web, "http://a.example/")
    unlisted = site.add("unlisted")
    url, page = site.url(unlisted), web.pages[site.url(unlisted)]
    crawl(cli, site.home)
    site.entries.pop()
    site.publish()
    web.pages |= {url: redirect(url + "again/"), url + "again/": page}
    refresh(cli)
    assert post_urls(cli) == [*site.urls, url + "again/"]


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


def test_a_platforms_address_and_its_custom_domain_are_one_blog(cli, web):
    own = Site(web, "http://own.example/")
    tenant = "http://field-notes.ghost.io/"  # Played by the loopback proxy, like every other site here.
    for url, page in list(web.pages.items()):
        canonical = f'<head><link rel="canonical" href="{url}">'
        web.pages[url.replace(own.home, tenant)] = page.replace(own.home, tenant).replace("<head>", canonical)
    crawl(cli, tenant, own.home)
    assert post_urls(cli) == own.urls


def test_a_redirect_to_a_site_without_the_posts_is_a_failure_and_heals(cli, web):
    sold, in_hotel, partly = (
        Site(web, f"http://{name}.example/", posts=8) for name in ("sold", "guest", "partly")
    )
    sites = [in_hotel, partly, sold]
    crawl(cli, *(site.home for site in sites))
    cli("allow", sold.home, check=True)
    before = exported(cli), exported(cli, "blogs")
    casino, hotel = Site(web, "http://casino.example/", posts=8), Site(web, "http://hotel.example/")
    rest = Site(web, "http://rest.example/", posts=1, same_as=partly.home)
    for site in sites:
        site.take_down()
    web.pages[sold.home + "*"] = lambda request: redirect(request.url.replace(sold.home, casino.home))
    web.pages[partly.home + "*"] = redirect(rest.home)
    web.pages[in_hotel.home + "*"] = f'<html><meta http-equiv="refresh" content="0; url={hotel.home}"></html>'
    assert "Problems with 3 blogs" in refresh(cli).stderr
    assert (exported(cli), exported(cli, "blogs")) == before
    assert f"to {casino.home}, where the blog's posts are not" in cli("status", sold.home).stdout
    assert "has not been crawled" in cli("status", casino.home).stderr
    cli("reindex", check=True)
    assert (exported(cli), exported(cli, "blogs")) == before

    for site in sites:
        del web.pages[site.home + "*"]
        site.add("fresh")
    assert "3 new posts, 0 edited, 0 gone" in refresh(cli).stderr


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
