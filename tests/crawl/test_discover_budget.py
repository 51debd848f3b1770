"""`discover` takes the whole directory, the likeliest blogs first, within its budgets."""

import pytest

from blogspider import directories
from blogspider.crawl.job import Mode
from blogspider.seeds import seeds_in_text
from blogspider.spiders import discovery
from tests.crawl.sites import Site, exported, post_urls, prose

OPML = """<opml><body>
<outline text="Plain" xmlUrl="http://plain.example/rss"/>
<outline text="Crumbs" description="Baking sourdough & rye" xmlUrl="http://crumbs.example/rss"/>
<outline text="Loaves" xmlUrl="http://mysourdoughdiary.example/rss"/>
<outline title="Other" xmlUrl="http://other.example/rss"/>
</body></opml>"""
YAML = "".join(
    f"- name: 가\n  description: {about}\n  blog: http://k{n}.example/\n"
    for n, about in enumerate(["안드로이드", "커피를 볶습니다", "서버"])
)


def test_blogs_whose_name_address_or_description_fits_come_first():
    lists = [seeds_in_text(OPML, "a.opml"), seeds_in_text(YAML, "b.yml")]
    urls = directories.untried(lists, (), topics=["sourdough", "커피"]).urls
    assert len(urls) == 7
    assert {url.split("/")[2] for url in urls[:3]} == {
        "crumbs.example",
        "mysourdoughdiary.example",
        "k1.example",
    }


def test_the_estimate_counts_a_known_crawl_delay_and_whether_it_is_waited_for():
    urls = [f"https://brunch.co.kr/rss/@@{number}" for number in range(148)]
    assert directories.seconds_for(urls, 1, waits_for_all=True) == pytest.approx(149 * 5, abs=10)
    assert directories.seconds_for(urls, 1, waits_for_all=False) < 2 * directories.GRACE_SECONDS


def test_a_name_in_the_list_spares_the_requests_that_look_it_up(world):
    feed, alias = "https://brunch.co.kr/rss/@@a1", "https://brunch.co.kr/@@a1"
    item = f"<item><title>Story</title><link>{alias}/1</link><description>{prose(1)}</description></item>"
    world.pages[feed] = f'<?xml version="1.0"?><rss><channel><link>{alias}</link>{item}</channel></rss>'
    (outcome,) = world.crawl(feed, mode=Mode.FIRST_PASS, fallbacks=["https://brunch.co.kr/@first"])
    assert (outcome.url, outcome.posts, world.requested()) == ("https://brunch.co.kr/@first", 1, [feed])


def test_a_slow_operator_is_not_waited_for_and_a_refresh_goes_on_with_it(cli, web, tmp_path, monkeypatch):
    monkeypatch.setattr(directories, "GRACE_SECONDS", 3)
    quick = [Site(web, f"http://{name}.example/", whole=True) for name in "ab"]
    slow = [Site(web, f"http://platform.example/~{name}/", whole=True) for name in "cd"]
    web.pages["http://platform.example/robots.txt"] = "User-agent: *\nCrawl-delay: 100"
    (listed := tmp_path / "feeds.txt").write_text("\n".join(site.feed for site in quick + slow))
    assert (
        "2 listed blogs not yet tried"
        in cli("discover", "--from", listed, "--delay", 0.01, check=True).stderr
    )
    assert [blog["url"] for blog in exported(cli, "blogs")] == [site.home for site in quick]

    del web.pages["http://platform.example/robots.txt"]
    assert "Checked 2 blogs: 6 new posts" in cli("refresh", "--delay", 0, check=True).stderr
    assert post_urls(cli) == [url for site in quick + slow for url in site.urls]
    assert not set(post_urls(cli)) & set(web.requested())  # They get the first pass, as they would have.


def test_a_full_disk_budget_ends_the_run_and_leaves_nothing_due(cli, web, tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "DISK_CHECK_SECONDS", 0.1)
    monkeypatch.setattr("blogspider.cli.discover.disk_use", lambda store, config: 2e9 * bool(web.log))
    site = Site(web, "http://a.example/")
    web.pages[site.home + "robots.txt"] = "User-agent: *\nCrawl-delay: 100"
    (listed := tmp_path / "feeds.txt").write_text(site.feed)
    errors = cli("discover", "--from", listed, "--max-gb", 1, check=True).stderr
    assert "stopping at 30 min or 1.0 GB" in errors
    assert "1 listed blog not yet tried" in errors
    assert "No blog is due" in cli("refresh", check=True).stderr
