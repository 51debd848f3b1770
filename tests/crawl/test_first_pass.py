"""Every blog first and depth later, feed entries as posts, and `discover`."""

import json
import signal

from hypothesis import given
from hypothesis import strategies as st

from blogspider import directories
from blogspider.errors import BadInput
from blogspider.model.urls import operator_of, url_key
from blogspider.seeds import Seeds, seeds_in_text
from tests.crawl.sites import Site, blog_document, crawl, post_urls, refresh, start
from tests.support.web import Answer, redirect

CHALLENGE = Answer(status=403, headers={"cf-mitigated": "challenge"})
SHELL = '<html><title>App</title><link rel="alternate" type="application/atom+xml" href="/feed.xml"><div>'


def hosts(urls):
    return [url.split("/")[2].partition(".")[0] for url in urls]


def test_every_blog_of_a_platform_comes_before_any_in_depth_and_a_slow_host_holds_up_none(cli, web):
    sites = [Site(web, f"http://b{number}.platform.example/", posts=6) for number in range(10)]
    feedless, slow = (
        Site(web, "http://plain.platform.example/", posts=6, feed=False),
        Site(web, "http://slow.platform.example/", posts=1),
    )
    web.pages[slow.home + "robots.txt"] = "User-agent: *\nCrawl-delay: 3"
    seeds = [slow.home, feedless.home, *(site.home for site in sites[:5]), *(site.feed for site in sites[5:])]
    cli("run", *seeds, "--depth", 0, "--delay", 0.05, check=True)
    asked = [url for url in web.requested() if "slow" not in url]
    first_pass = asked[: max(asked.index(site.feed) for site in sites) + 1]
    assert len([url for url in first_pass if "plain" not in url]) <= 5 * 3 + 5 * 2 + 4  # Four wait at once.
    assert web.requested().index(slow.feed) > web.requested().index(sites[-1].feed)
    assert len(post_urls(cli)) == 67


def test_a_partly_read_blog_is_searchable_and_says_so_also_after_ctrl_c(cli, env, web):
    site = Site(web, "http://a.example/", posts=200, whole=True)
    with start(env, "run", site.home, "--delay", 0.5) as process:
        try:
            next(line for line in process.stderr if "You can search them" in line)
            assert json.loads(cli("search", "river", "--json").stdout)["blogs"][0]["partly_read"]
            assert "Crawling: 1 of 1 blog searchable" in cli("status").stdout
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert "only partly read" in cli("status", site.home).stdout
    found = json.loads(cli("search", "river", "--json").stdout)["blogs"][0]
    assert found["post_count"] == len(post_urls(cli)) > 10
    assert "Crawling" not in cli("status").stdout


def test_a_paged_feed_is_read_before_any_page_and_pages_that_add_nothing_come_last(world):
    site = Site(world, "http://a.example/", posts=45, whole=True, paged=True)
    world.crawl(site.feed)
    asked = world.requested()
    assert asked[:6] == [site.feed, site.home, *(f"{site.feed}?from={start}" for start in (10, 20, 30, 40))]
    assert sorted(url for url in asked[-46:] if "/tag/" not in url) == site.urls == world.post_urls()
    assert world.blog()["feed_url"] == site.feed
    assert all(post["tags"] == ["walking"] for post in world.exported()[0].values())


def test_a_feed_entry_stays_a_post_unless_its_page_says_otherwise(world):
    walled, app, mixed = (
        Site(world, f"http://{name}.example/", posts=6, whole=True) for name in ("walled", "app", "mixed")
    )
    world.pages |= dict.fromkeys([walled.home, *walled.urls], CHALLENGE)
    world.pages |= {app.home: SHELL} | dict.fromkeys(app.urls, Answer(SHELL, 404))
    deleted, shut, renamed, *_ = mixed.urls
    world.pages[deleted] = Answer(status=404)
    world.pages[shut] = Answer(world.pages[shut], headers={"x-robots-tag": "noindex"})
    world.pages |= {renamed: redirect(renamed + "new/"), renamed + "new/": world.pages[renamed]}
    world.crawl(walled.home, app.home, mixed.home)
    assert world.post_urls() == [
        *app.urls,
        renamed + "new/",
        *mixed.urls[3:],
        *walled.urls,
    ]
    assert set(world.posts().values()) >= {entry.text for entry in walled.entries + app.entries}

    app.feed_length = 2
    app.add("fresh")
    world.pages |= {app.home: SHELL} | dict.fromkeys(app.urls, Answer(SHELL, 404))
    world.refresh()
    assert world.changes() == (1, 0, 0)
    assert world.replayed() == world.exported()


def test_a_sitemap_of_dead_addresses_is_given_up_and_one_on_another_host_is_read(world):
    site = Site(world, "http://a.example/", feed=False)
    world.pages[site.home] = "<html><title>Field Notes</title><p>Drawn by a script.</p></html>"
    world.pages[site.home + "robots.txt"] = "Sitemap: http://cdn.example/a/sitemap.txt"
    world.pages["http://cdn.example/a/sitemap.txt"] = "\n".join(
        site.urls + [f"{site.home}dead-{n}/" for n in range(3000)]
    )
    world.crawl(site.home)
    assert world.post_urls() == site.urls
    assert len(world.log) < 150


def about(web, name, topic, posts=14, links=None):
    site = Site(web, f"http://{name}.example/", posts=0, whole=True)
    for number in range(posts):
        entry = site.add(f"{topic}-{number}", links=links if number == 0 else None, publish=False)
        entry.text = f"Notes on {topic}. {entry.text}"
    site.publish()
    return site


def test_discover_reads_in_depth_only_what_fits_follows_its_links_and_goes_on(cli, web, store):
    unlisted = about(web, "unlisted", "beekeeping")
    bees = about(web, "bees", "beekeeping", links={unlisted.home: "a fellow"})
    others = [about(web, topic, topic) for topic in ("sailing", "pottery", "chess", "knitting", "rowing")]
    feeds = [site.feed for site in (bees, *others)]
    web.pages["http://lists.example/all.txt"] = "\n".join(
        [*feeds, "http://dead.example/rss", "http://localhost/rss"]
    )
    command = ["discover", "--from", "http://lists.example/all.txt", "--delay", 0]

    assert "Taking on 2 of 8 untried blogs: about" in cli(*command, "--max-new-blogs", 2, check=True).stderr
    done = cli(*command, "beekeeping", check=True)
    assert done.stdout.count(".example/") == 2
    assert "2 blogs on beekeeping" in done.stdout
    assert all(web.requested().count(site.feed) == 1 for site in others)
    for site in others:
        assert [url for url in web.requested() if url.startswith(site.home)] == [
            site.home + "robots.txt",
            site.feed,
        ]
    assert {*bees.urls, *unlisted.urls} < set(post_urls(cli))
    assert not [url for url in web.requested() if "localhost" in url]
    assert blog_document(store, "bees.example")["depth"] == 1

    web.log.clear()
    others[0].add("fresh")
    assert "Checked 7 blogs: 1 new post" in refresh(cli).stderr
    assert others[0].home not in web.requested()
    crawl(cli, others[0].home)
    assert set(others[0].urls) < set(post_urls(cli))


def test_discover_names_the_directories_and_says_why_it_cannot_read_them(cli, web):
    done = cli("discover", "커피", "--language", "ko")
    assert done.returncode == 1
    assert "Awesome Devblog" in done.stderr
    assert "could not be reached through the proxy" in done.stderr
    assert "Use en or ko" in cli("discover", "--language", "fr").stderr


def test_a_lists_address_is_a_seed(world):
    first, second = Site(world, "http://a.example/"), Site(world, "http://b.example/", feed=False)
    world.pages["http://lists.example/db.yml"] = Answer(
        f"- name: 가\n  github: http://code.example/a\n  blog: {first.home}\n  rss: {first.feed}\n"
        f"- name: 나\n- name: 다\n  description: |\n    blog: none\n  blog: '{second.home}'\n",
        headers={"content-type": "text/plain; charset=utf-8"},
    )
    world.crawl("http://lists.example/db.yml")
    assert world.post_urls() == first.urls + second.urls
    assert set(hosts(world.requested())) == {"lists", "a", "b"}


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 5)), unique=True), st.integers(0, 30))
def test_any_first_part_of_the_directories_is_spread_over_lists_and_operators(blogs, tried):
    korean = Seeds(
        [f"http://b{blog}.k{operator}.example/rss" for blog, operator in blogs]
        + ["https://rss.blog.naver.com/a.xml"]
    )
    english = Seeds([f"http://e{number}.example/rss" for number in range(40)])
    taken = directories.untried([korean, english], {url_key(url) for url in english.urls[:tried]}).urls
    assert sorted(taken) == sorted(korean.urls[:-1] + english.urls[tried:])
    operators = [operator_of(url) for url in taken if ".k" in url]
    assert len(set(operators[: len(set(operators))])) == len(set(operators))
    assert sum(".k" in url for url in taken[:20]) >= min(10, len(blogs))


@given(st.text(" \n-:&*[]{}#'\"|abloghtp/.", max_size=80))
def test_a_broken_yaml_list_is_read_or_refused_by_name(rest):
    try:
        assert (
            "http://a.example/"
            in seeds_in_text(f"- blog: http://a.example/\n- name: b\n{rest}", "db.yml").urls
        )
    except BadInput as error:
        assert "db.yml" in str(error)


def test_a_sitemap_of_redirects_is_read_and_a_loop_of_frames_ends(world):
    site = Site(world, "http://a.example/", posts=130, feed=False)
    world.pages[site.home] = '<html><title>Field Notes</title><a href="/gate">In</a></html>'
    for here, there in (("gate", "gate/"), ("gate/", "gate")):
        world.pages[site.home + here] = f'<html><meta http-equiv="refresh" content="0;url=/{there}"></html>'
    old = {f"{site.home}old/{number}.html": redirect(url, 308) for number, url in enumerate(site.urls)}
    world.pages |= old | {
        site.home + "sitemap.xml": Answer("\n".join(old), headers={"content-type": "text/plain"})
    }
    world.crawl(site.home)
    assert "redirect loop 1" in world.summary
    assert world.post_urls() == site.urls
