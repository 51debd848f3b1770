"""`blogspider run` and `scrapy crawl blogs` on well-behaved blogs."""

import csv
import threading

import pytest

from tests.crawl.sites import Site, crawl, exported, post_urls, scrapy, start, with_startup_code
from tests.support.web import Answer, redirect


def scrapy_crawl(env, *args):
    done = scrapy(env, "crawl", *args)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_a_blog_is_indexed_and_crawling_again_changes_nothing(cli, web, store):
    site = Site(web, "http://a.example/", posts=45, links={"http://far.example/x": "far away"})
    done = crawl(cli, site.home)
    assert "Indexed 45 posts from 1 blog." in done.stderr
    assert len(done.stderr.splitlines()) < 10
    assert all(request.headers["user-agent"].startswith("blogspider/") for request in web.log)
    posts, blogs = exported(cli), exported(cli, "blogs")
    assert sorted(post["url"] for post in posts) == site.urls
    first = next(post for post in posts if post["url"] == site.url(site.entries[0]))
    assert (first["title"], first["published"][:10], first["tags"]) == (
        "On the note 0",
        "2020-01-01",
        ["walking"],
    )
    assert [(b["url"], b["title"], b["feed_url"]) for b in blogs] == [(site.home, "Field Notes", site.feed)]
    assert [hit["_source"]["anchors"] for hit in store.scan("links")] == [["far away"]]
    assert site.feed in cli("export", "opml").stdout

    web.log.clear()
    crawl(cli, site.home)
    assert (exported(cli), exported(cli, "blogs")) == (posts, blogs)
    assert web.requested(200) == []


def test_home_post_and_feed_addresses_lead_to_one_blog(cli, web):
    sites = [Site(web, f"http://{name}.example/") for name in "abc"]
    by_post, by_feed, by_all = sites
    crawl(cli, by_post.urls[1], by_feed.feed, "c.example", by_all.urls[0], by_all.feed)
    assert [blog["url"] for blog in exported(cli, "blogs")] == [site.home for site in sites]
    assert post_urls(cli) == sorted(url for site in sites for url in site.urls)


def test_feed_and_post_seeds_work_where_the_home_page_is_shut(world):
    by_feed, by_posts = Site(world, "http://a.example/"), Site(world, "http://b.example/", feed=False)
    world.pages[by_feed.home] = Answer(status=403)
    world.pages[by_posts.home + "robots.txt"] = "User-agent: *\nDisallow: /$"
    outcomes = world.crawl(by_feed.feed, *by_posts.urls)
    assert world.post_urls() == by_feed.urls + by_posts.urls
    assert [outcome.posts for outcome in outcomes if outcome.kind == "blog"] == [3, 3]
    assert f"The home page {by_posts.home} is closed to crawlers by robots.txt." in world.summary


def test_posts_that_only_a_sitemap_names_are_found(cli, web):
    site = Site(web, "http://a.example/", feed=False)
    web.pages[site.home] = "<html><title>Field Notes</title><p>Drawn by a script.</p></html>"
    web.pages["http://a.example/robots.txt"] = "Sitemap: http://a.example/maps.xml"
    namespace = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    web.pages["http://a.example/maps.xml"] = (
        f"<sitemapindex {namespace}><sitemap><loc>http://a.example/map-1.xml</loc></sitemap></sitemapindex>"
    )
    listed = "".join(f"<url><loc>{url}</loc></url>" for url in site.urls)
    web.pages["http://a.example/map-1.xml"] = f"<urlset {namespace}>{listed}</urlset>"
    crawl(cli, site.home)
    assert post_urls(cli) == site.urls


def test_a_posts_many_addresses_give_one_record_at_an_address_that_answers(cli, web):
    site = Site(web, "http://a.example/")
    post = site.urls[0]
    web.pages[post] = web.pages[post].replace("<head>", '<head><link rel="canonical" href="/dead/">')
    web.pages["http://a.example/short"] = redirect(post, 302)
    web.pages["http://a.example/stub"] = f'<html><meta http-equiv="refresh" content="0; url={post}"></html>'
    web.pages["http://a.example/m/note-0/"] = web.pages[post]
    spellings = [
        post.rstrip("/"),
        post + "?utm_source=x",
        post + "?replytocom=4",
        post.replace("//", "//www."),
    ]
    links = "".join(f'<a href="{url}">again</a>' for url in [*spellings, "/short", "/stub", "/m/note-0/"])
    web.pages[site.urls[1]] = web.pages[site.urls[1]].replace("</main>", links + "</main>")
    crawl(cli, site.home)
    posts = exported(cli)
    assert sorted(post["title"] for post in posts) == [entry.title for entry in site.entries]
    assert {post["url"] for post in posts} <= set(web.requested(200))
    assert not set(spellings) & set(web.requested())


def test_a_blog_inside_another_owns_its_posts_whichever_came_first(cli, web):
    inner = Site(web, "http://a.example/lab/")
    outer = Site(web, "http://a.example/", links={inner.home: "my lab"})
    crawl(cli, outer.home)
    crawl(cli, inner.home)
    owners = {url: site.home for site in (inner, outer) for url in site.urls}
    for _ in range(2):
        posts = exported(cli)
        assert len(posts) == 6
        assert {post["url"]: post["blog_url"] for post in posts} == owners
        cli("reindex", check=True)


def test_a_strangers_feed_cannot_speak_for_a_blog(world):
    site = Site(world, "http://a.example/")
    world.pages["http://evil.example/feed.xml"] = world.pages[site.feed].replace("On the note", "Buy pills")
    del world.pages[site.feed]
    world.crawl("http://evil.example/feed.xml")
    posts, blogs = world.exported()
    assert sorted(post["title"] for post in posts.values()) == [
        "On the note 0",
        "On the note 1",
        "On the note 2",
    ]
    assert "evil" not in str(blogs)


def test_the_posts_budget_keeps_the_newest_and_is_reported(cli, web):
    site = Site(web, "http://a.example/", posts=30)
    done = crawl(cli, site.home, options=["--max-posts", 12])
    assert post_urls(cli) == sorted(map(site.url, site.entries[-12:]))
    assert "The budget of 12 posts a blog (--max-posts) stopped 1 blog" in done.stderr
    assert "budget" in cli("status", site.home).stdout


def test_scrapy_crawl_exports_posts_and_keeps_formulas_as_text(env, cli, web, tmp_path):
    site = Site(web, "http://a.example/")
    site.entries[0].title = "=1+1 and other sums"
    site.publish()
    (tmp_path / "seeds.txt").write_text(f"{site.home}\nnot an address\n")
    done = scrapy_crawl(
        env, "blogs", "-a", f"seeds={tmp_path}/seeds.txt", "-a", "depth=0", "-O", tmp_path / "out.csv"
    )
    assert done.returncode == 0
    assert "line 2" in done.stderr
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert sorted(row["url"] for row in rows) == site.urls == post_urls(cli)
    assert "'=1+1 and other sums" in [row["title"] for row in rows]

    site.add("fresh")
    assert "1 new post" in scrapy_crawl(env, "feeds", "-a", "all=true").stderr


def test_a_crawl_closed_by_a_scrapy_limit_indexes_what_it_fetched(env, cli, web):
    site = Site(web, "http://a.example/", posts=150)
    done = scrapy_crawl(env, "blogs", "-a", f"seeds={site.home}", "-s", "CLOSESPIDER_PAGECOUNT=30")
    assert done.returncode == 0
    assert 10 < len(post_urls(cli)) < 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the blogs"),
        (["-a", "seeds=missing.txt"], "missing.txt"),
        (["-a", "seeds=a.example", "-a", "depth=two"], "depth must be a whole number"),
        (["-a", "seeds=a.example", "-a", "dept=1"], "no argument named dept"),
        (["-a", "seeds=a.example", "-a", "worker=3/2"], "worker must look like"),
    ],
)
def test_scrapy_crawl_names_a_bad_argument(env, arguments, message):
    done = scrapy_crawl(env, "blogs", *arguments)
    assert done.returncode == 1
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_a_run_in_which_no_seed_answers_says_why(cli, web):
    web.pages["http://loop.example/"] = redirect("http://loop.example/a")
    web.pages["http://loop.example/a"] = redirect("http://loop.example/")
    web.pages["http://wall.example/"] = Answer(status=403, headers={"cf-mitigated": "challenge"})
    done = crawl(cli, "http://gone.example/", "http://loop.example/", "http://wall.example/", check=False)
    assert done.returncode == 1
    for words in (
        "No seed could be fetched",
        "was not found (HTTP 404)",
        "redirects without end",
        "challenge",
    ):
        assert words in done.stderr
    assert "challenge that only a browser can pass" in cli("status", "wall.example").stdout
    unknown = cli("status", "never.example")
    assert unknown.returncode == 1
    assert "has not been crawled" in unknown.stderr

    site = Site(web, "http://gone.example/")
    cli("refresh", "--all", "--delay", 0, check=True)
    assert post_urls(cli) == site.urls


@pytest.mark.parametrize(
    "command", [["run", "missing.txt"], ["status"], ["export", "posts"], ["refresh"], ["reindex"]]
)
def test_commands_with_nothing_to_work_on_give_one_message(cli, command):
    done = cli(*command)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)


def test_a_long_run_can_be_searched_before_it_ends(cli, env, web, tmp_path):
    quick, slow = Site(web, "http://quick.example/"), Site(web, "http://slow.example/")
    released, home = threading.Event(), web.pages[slow.home]
    web.pages[slow.home] = lambda request: (released.wait(200), home)[1]
    hasty = dict(env)
    with_startup_code(
        hasty,
        tmp_path,
        "import blogspider.settings as s; s.DOWNLOAD_TIMEOUT = 200",
    )
    with start(hasty, "run", quick.home, slow.home, "--delay", 0.01) as process:
        try:
            next(line for line in process.stderr if "Ranked 3 posts in 1 blog" in line)
            assert quick.home in cli("search", "walking", check=True).stdout
        finally:
            released.set()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 0
    assert slow.home in cli("search", "walking", check=True).stdout
