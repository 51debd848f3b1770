"""Hosted platforms, played by the loopback proxy with invented writers."""

from tests.crawl.sites import Site, crawl, exported, prose, with_startup_code
from tests.support.web import Answer, redirect

# The platforms' addresses are https, which the proxy does not tunnel.
PLAIN_HTTP = """
from blogspider.handler import GuardedHandler


class Handler(GuardedHandler):
    async def download_request(self, request):
        assert request.meta["proxy"]
        plain = request.replace(url=request.url.replace("https:", "http:", 1))
        return (await super().download_request(plain)).replace(url=request.url)


DOWNLOAD_HANDLERS = {"https": "plain_http.Handler"}
"""
CHALLENGE = Answer(
    "<html><title>Just a moment...</title>Enable JavaScript and cookies to continue</html>", 403
)


def feed(home, urls):
    items = "".join(
        f"<item><title>Story {number}</title><link>{url}</link>"
        f"<pubDate>0{number} Jan 2021 09:00:00 GMT</pubDate><description>{prose(url)}</description></item>"
        for number, url in enumerate(urls, 1)
    )
    return (
        f'<?xml version="1.0"?><rss><channel><title>Stories</title><link>{home}</link>{items}</channel></rss>'
    )


def test_brunch_medium_tistory_and_a_challenged_domain_are_read_from_their_feeds(cli, env, web, tmp_path):
    with_startup_code(env, tmp_path, "")
    (tmp_path / "plain_http.py").write_text(PLAIN_HTTP)
    env["SCRAPY_SETTINGS_MODULE"] = "plain_http"
    seeds = ["https://brunch.co.kr/@first"]
    for id, name, kind, status in (("a1", "first", "rss", 302), ("a2", "second", "atom", 301)):
        seeds.append(f"https://brunch.co.kr/{kind}/@@{id}")
        alias = f"https://brunch.co.kr/@@{id}"
        web.pages[f"http://brunch.co.kr/{kind}/@@{id}"] = feed(alias, [f"{alias}/1", f"{alias}/2"])
        web.pages[f"http://brunch.co.kr/@@{id}*"] = lambda request, id=id, name=name, status=status: redirect(
            request.url.replace(f"@@{id}", f"@{name}").replace("http:", "https:"), status
        )
        web.pages[f"http://brunch.co.kr/@{name}*"] = f"<html><title>{name}</title><div id='app'></div></html>"

    web.pages |= dict.fromkeys(["http://medium.com/*", "http://writer.medium.com/*"], CHALLENGE)
    web.pages["http://medium.com/@writer"] = redirect("https://writer.medium.com/")
    stories = ["https://writer.medium.com/one-0123456789ab", "https://medium.com/a-journal/two-ba9876543210"]
    web.pages["http://medium.com/feed/@writer"] = feed("https://medium.com/@writer", stories)
    web.pages["http://diary.tistory.com/rss"] = feed(
        "https://diary.tistory.com/", ["https://diary.tistory.com/1"]
    )
    web.pages["http://diary.tistory.com/*"] = CHALLENGE
    walled = Site(web, "http://walled.example/", whole=True)
    web.pages[walled.home] = CHALLENGE

    crawl(cli, *seeds, "https://medium.com/@writer", "https://diary.tistory.com/", walled.home)
    assert {blog["url"]: blog["post_count"] for blog in exported(cli, "blogs")} == {
        "https://brunch.co.kr/@first": 2,
        "https://brunch.co.kr/@second": 2,
        "https://medium.com/@writer": 2,
        "https://diary.tistory.com/": 1,
        walled.home: 3,
    }
    assert [url for url in web.requested() if "tistory" in url][1] == "http://diary.tistory.com/rss"
    assert "failed" not in cli("status", "https://medium.com/@writer").stdout
