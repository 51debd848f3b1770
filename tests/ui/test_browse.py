"""The directory on the page, and as an exported site in a browser."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urljoin

import feedparser
import httpx
import pytest
from lxml import etree, html

from tests.ui.corpus import CRUMB, HOSTILE


@pytest.fixture(scope="module")
def published(ranked_corpus, make_env, run_cli, tmp_path_factory):
    """The address of the exported corpus, under a sub-path of a plain web server."""
    root = tmp_path_factory.mktemp("web")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)) as server:
        url = f"http://127.0.0.1:{server.server_port}/some/blogs/"
        env = make_env(ranked_corpus) | {"BLOGSPIDER_SITE_NAME": "Tom & Jerry's <list>"}
        run_cli(env, "export", "site", str(root / "some/blogs"), "--url", url, check=True)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield url
        server.shutdown()


def test_browse_leads_from_the_groups_to_a_topics_blogs(visit, api):
    page = visit()
    page.click("#browse")
    page.wait_for_selector(".groups")
    assert page.locator("aside .listing").count() == 1
    assert page.inner_text("aside .entries li >> nth=0").split() == ["knitting", "0", "Purl"]
    page.locator(".groups").get_by_role("link", name="Sourdough", exact=True).click()
    first = page.inner_text(".listed > li >> nth=0")
    assert "Crumb and Crust" in first and "Writes about Sourdough" in first and "Last post Jan" in first

    listed = api.get("/api/directory/topic?topic=sourdough").json()
    found = api.get("/api/search", params={"q": listed["query"], "size": 50}).json()["blogs"]
    assert {blog["url"] for blog in listed["blogs"]} <= {b["url"] for b in found if b["fit"] != "mention"}
    outlines = etree.XML(api.get("/api/directory/topic?topic=sourdough&format=opml").content)
    assert outlines.xpath("//@htmlUrl") == [blog["url"] for blog in listed["blogs"]]
    assert feedparser.parse(api.get("/api/directory/topic?topic=sourdough&format=atom").content).entries
    assert api.get("/api/directory/topic?topic=nonesuch").status_code == 404


def test_every_link_of_the_site_leads_somewhere_and_crawled_text_stays_text(published):
    with httpx.Client() as client:
        pages = etree.XML(client.get(f"{published}sitemap.xml").content).xpath(
            "//*[local-name()='loc']/text()"
        )
        links, texts = set(), []
        for url in pages:
            page = html.fromstring(client.get(url).raise_for_status().text)
            assert len(page.xpath("//script")) == len(page.xpath("//img")) == 1
            links.update(urljoin(url, link) for _, _, link, _ in page.iterlinks())
            texts.append(page.text_content())
        assert all(link.startswith("http") for link in links)
        own = {link for link in links if "127.0.0.1" in link}
        assert {link for link in own if link.endswith(".html")} == set(pages)
        assert all(client.get(link).status_code == 200 for link in own - set(pages))
        assert any(HOSTILE in text for text in texts) and all(
            "Tom & Jerry's <list>" in text for text in texts
        )
        assert not [link for link in links if "crumb-copy" in link or "blocked" in link or "farm" in link]

        feed = feedparser.parse(client.get(f"{published}topics/sourdough.xml").content)
        assert not feed.bozo and feed.entries[0].link.startswith(CRUMB)
        outlines = etree.XML(client.get(f"{published}topics/sourdough.opml").content)
        assert outlines.xpath("//@xmlUrl")[0] == f"{CRUMB}feed.xml"


def test_the_site_reads_without_scripts_and_is_searched_with_them(browser, published):
    with browser.new_context(java_script_enabled=False) as context:
        (page := context.new_page()).goto(published)
        assert not page.locator("#q").is_visible()
        page.get_by_role("link", name="Sourdough", exact=True).click()
        page.get_by_role("link", name="Crumb and Crust").click()
        assert "Writes about Sourdough" in page.inner_text("main") and "On sourdough" in page.inner_text(
            "main"
        )
    with browser.new_context() as context:
        (page := context.new_page()).goto(f"{published}blogs/")
        page.fill("#q", "영")
        page.press("#q", "Enter")
        page.wait_for_url("**/some/blogs/topics/*")
        assert page.inner_text("h1") == "영화"
        page.click("#random")
        page.wait_for_url("**/some/blogs/blogs/*")
