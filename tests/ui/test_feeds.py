import os
import shutil
import subprocess
from urllib.parse import quote, unquote

import feedparser
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from search_ui.atom import atom
from search_ui.opml import opml
from search_ui.search import FoundPost
from tests.ui.corpus import CRUMB, EVIL, FILMS, HOSTILE

ANY_TEXT = st.text(st.characters(exclude_categories=()))


def outlines(document):
    return [dict(outline.attrib) for outline in etree.fromstring(document).iter("outline")]


def found_post(text="Rye", url="https://a.example/1", published=None):
    names = dict.fromkeys(["title", "preview", "blog_title", "author"], text)
    return FoundPost(url=url, published=published, highlights=[], blog_url=url, tags=[text], score=1, **names)


def test_a_query_is_a_feed_of_its_newest_posts(api, site):
    reply = api.get("api/search", params={"q": "sourdough", "format": "atom"})
    feed = feedparser.parse(reply.content)
    dates = [entry.published_parsed for entry in feed.entries]
    assert reply.headers["content-type"] == "application/atom+xml"
    assert (feed.version, feed.bozo, len(dates)) == (
        "atom10",
        False,
        10 + 12 * 2,
    )  # No blog gets more than ten.
    assert dates == sorted(dates, reverse=True) and feed.feed.updated_parsed == dates[0]
    assert (feed.feed.id, feed.feed.link) == (str(reply.url), f"{site}?tab=posts&q=sourdough")


def test_a_feed_leaves_out_mentions_unless_asked(api):
    def hosts(**more):
        reply = api.get("api/search", params={"q": "knitting", "format": "atom", **more})
        return {entry.link.split("/")[2] for entry in feedparser.parse(reply.content).entries}

    assert hosts(mentions="true") - hosts() == {"diary.example"}


def test_opml_holds_the_whole_result_list_in_order(api):
    reply = api.get("api/search", params={"q": "sourdough", "format": "opml", "mentions": "true"})
    blogs = api.get("api/search", params={"q": "sourdough", "size": 200}).json()["blogs"]
    assert len(blogs) > 10
    assert [(o["htmlUrl"], o["xmlUrl"]) for o in outlines(reply.content)] == [
        (b["url"], b["feed_url"]) for b in blogs
    ]


def test_opml_leaves_out_mentions_unless_asked(api):
    def titles(**more):
        reply = api.get("api/search", params={"q": "knitting", "format": "opml", **more})
        return {outline["title"] for outline in outlines(reply.content)}

    assert titles() == {"Purl", "Skein"}
    assert titles(mentions="true") == {"Purl", "Skein", "Diary"}


@pytest.mark.skipif(not shutil.which("newsboat"), reason="newsboat is not installed")
def test_a_real_reader_imports_the_list_and_reads_the_feed(api, site, tmp_path):
    def newsboat(*arguments):
        command = ["newsboat", "-u", urls, "-c", tmp_path / "cache.db", *arguments]
        env = {"PATH": os.environ["PATH"], "HOME": tmp_path, "LC_ALL": "C.UTF-8"}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout

    urls, subscriptions = tmp_path / "urls", tmp_path / "blogs.opml"
    urls.touch()
    subscriptions.write_bytes(api.get("api/search?q=영화&format=opml").content)
    newsboat("-i", subscriptions)
    feeds = {line.split()[0] for line in urls.read_text("utf-8").splitlines()}
    assert feeds == {f"{FILMS}feed.xml", "https://reel.example/feed.xml"}
    urls.write_text("".join(f"{site}api/search?format=atom&q={q}\n" for q in (quote("영화"), "kimchi")))
    assert newsboat("-x", "reload", "print-unread") == f"{13 + 3} unread articles\n"


def test_opml_of_posts_lists_every_blog_that_has_one(api):
    reply = api.get("api/posts", params={"q": "sourdough", "format": "opml", "size": 13})
    homes = [outline["htmlUrl"] for outline in outlines(reply.content)]
    assert len(homes) == len(set(homes)) == 13 and CRUMB in homes


def test_a_typed_query_cannot_break_the_download_header(api):
    reply = api.get("api/search", params={"q": '영화"\r\nx: ../y', "format": "opml"})
    assert unquote(reply.headers["content-disposition"]).endswith("UTF-8''blogspider-영화-x-y.opml")


def test_hostile_text_stays_text_in_the_feed(api):
    document = api.get("api/search", params={"q": "kimchi", "format": "atom"}).content
    entries = feedparser.parse(document).entries
    assert len(entries) == 3 and b"javascript:" not in document
    for entry in entries:
        assert (entry.title, entry.title_detail.type) == (f"kimchi {HOSTILE}", "text/plain")
        assert entry.summary_detail.type == "text/plain"


def test_hostile_text_stays_text_in_opml(api):
    (outline,) = outlines(api.get("api/search", params={"q": "kimchi", "format": "opml"}).content)
    assert "<" not in outline.pop("text")
    assert outline == {"type": "link", "title": HOSTILE, "url": EVIL}


def test_an_ordinary_name_is_not_escaped_twice():
    blog = {"url": "https://a.example/", "title": "Salt & Pepper", "feed_url": "https://a.example/?feed=a&b"}
    (outline,) = outlines(opml("", [blog]))
    assert (outline["text"], outline["xmlUrl"]) == (blog["title"], blog["feed_url"])


def test_every_entry_has_a_time_with_a_zone():
    document = atom("", "", "", [found_post(published="2024-03-01"), found_post()])
    assert [time.text for time in etree.fromstring(document).iterfind("{*}entry/{*}updated")] == [
        "2024-03-01T00:00:00+00:00",
        "1970-01-01T00:00:00+00:00",
    ]


@given(ANY_TEXT)
def test_any_text_gives_well_formed_xml_of_the_same_shape(text):
    def shapes(text):
        url = f"https://a.example/{text}"
        blog = {"url": url, "title": text, "feed_url": url}
        documents = opml(text, [blog]), atom(text, url, url, [found_post(text, url)])
        return [[element.tag for element in etree.fromstring(each).iter()] for each in documents]

    assert shapes(text) == shapes("plain")


def test_a_browser_can_search_by_the_opensearch_description(api, site):
    templates = {
        url.get("type"): url.get("template")
        for url in etree.fromstring(api.get("opensearch.xml").content).iter("{*}Url")
    }
    assert templates["text/html"] == site + "?q={searchTerms}"
    feed = api.get(templates["application/atom+xml"].format(searchTerms="영화"))
    assert len(feedparser.parse(feed.content).entries) == 13
