"""robots.txt, pauses and Retry-After, as the sites see them."""

from itertools import pairwise

from tests.crawl.sites import Site, crawl, post_urls
from tests.support.web import Answer, redirect


def gaps(web, *hosts):
    times = sorted(request.at for request in web.log if request.url.split("/")[2] in hosts)
    return [later - earlier for earlier, later in pairwise(times)]


def test_robots_txt_is_read_as_the_rfc_says(cli, web):
    names = ["ours", "denied", "broken", "moved", "closed"]
    ours, denied, broken, moved, closed = (Site(web, f"http://{name}.example/") for name in names)
    web.pages[ours.home + "robots.txt"] = (
        "\ufeffUser-agent: BlogSpider\nDisallow: /2020/\nAllow: /2020/*/note-1/$\n\n"
        "User-agent: *\nDisallow: /\n"
    )
    web.pages[denied.home + "robots.txt"] = Answer(status=403, headers={"cf-mitigated": "challenge"})
    blank = Site(web, "http://blank.example/")
    web.pages[blank.home + "robots.txt"] = Answer(status=204)
    web.pages[broken.home + "robots.txt"] = Answer(status=500)
    web.pages[moved.home + "robots.txt"] = redirect("http://rules.example/robots.txt")
    web.pages["http://rules.example/robots.txt"] = web.pages[closed.home + "robots.txt"] = (
        "User-agent: *\nDisallow: /"
    )
    done = crawl(cli, *(f"http://{name}.example/" for name in names), blank.home)
    assert post_urls(cli) == blank.urls + denied.urls + ours.urls  # The feed, which is open, lists them.
    assert set(ours.urls) & set(web.requested()) == {ours.urls[1]}
    for site in (broken, moved, closed):
        assert {url for url in web.requested() if url.startswith(site.home)} == {site.home + "robots.txt"}
    assert f"{closed.home} is closed to crawlers by robots.txt" in done.stderr
    assert "robots.txt fails" in cli("status", broken.home).stdout


def test_blogs_on_one_platform_share_the_pause_and_others_do_not_wait(cli, web):
    hosts = ["one.platform.example", "two.platform.example", "apart.example"]
    cli(
        "run",
        *(Site(web, f"http://{host}/").home for host in hosts),
        "--depth",
        0,
        "--delay",
        0.3,
        check=True,
    )
    shared = gaps(web, *hosts[:2])
    # Arrival times jitter, so one gap can shrink by what the one before it grew.
    assert all(sum(shared[start : start + 4]) > 0.3 * 3 for start in range(len(shared) - 3))
    order = [request.url.split("/")[2] for request in web.log]
    assert order[-1] != "apart.example"


def test_crawl_delay_holds_even_when_our_own_pause_is_off(cli, web):
    slow, endless = Site(web, "http://slow.example/"), Site(web, "http://endless.example/")
    web.pages[slow.home + "robots.txt"] = "User-agent: *\nCrawl-delay: 0.4"
    web.pages[endless.home + "robots.txt"] = "User-agent: *\nCrawl-delay: 86400"
    done = crawl(cli, slow.home, endless.home)
    assert min(gaps(web, "slow.example")) >= 0.4
    assert gaps(web, "endless.example") == []
    assert post_urls(cli) == slow.urls
    assert "too long a pause between requests (86,400 s" in done.stderr


def test_retry_after_is_waited_out(cli, web):
    site = Site(web, "http://busy.example/")
    answers = [web.pages[site.feed], Answer(status=429, headers={"retry-after": "2"})]
    web.pages[site.feed] = lambda request: answers.pop()
    crawl(cli, site.home)
    refused = next(index for index, request in enumerate(web.log) if request.status == 429)
    assert web.log[refused + 1].at - web.log[refused].at >= 2
    assert post_urls(cli) == site.urls


def test_a_429_with_no_retry_after_slows_the_crawl_down(cli, web):
    site = Site(web, "http://touchy.example/", posts=2)
    answers = [web.pages[site.feed], Answer(status=429)]
    web.pages[site.feed] = lambda request: answers.pop()
    crawl(cli, site.home)
    refused = next(index for index, request in enumerate(web.log) if request.status == 429)
    assert min(gaps(web, "touchy.example")[refused : refused + 2]) >= 3
    assert post_urls(cli) == site.urls


def test_a_redirect_that_waits_for_its_cookie_gets_it_and_no_other_request_does(cli, web):
    site = Site(web, "http://a.example/")
    home, again = (
        web.pages[site.home],
        Answer(status=302, headers={"location": site.home, "set-cookie": "seen=1; Path=/"}),
    )
    web.pages[site.home] = lambda request: home if request.headers.get("cookie") == "seen=1" else again
    crawl(cli, site.home)
    assert post_urls(cli) == site.urls
    assert {request.url for request in web.log if "cookie" in request.headers} == {site.home}
