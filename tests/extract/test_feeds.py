import gzip
import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.extract import assemble, carry_over
from tests.extract.sites import HOME, article, html, item, read, rss, text

FEED = HOME + "feed.xml"
WREN = HOME + "wren/"

FORMATS = {
    "rss": rss(
        item(
            WREN + "?utm_source=rss",
            extra="<pubDate>Mon, 06 May 2024 07:00:00 GMT</pubDate><category>song</category>"
            "<author>ann@birds.example (Ann)</author>",
        )
    ),
    "atom": f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{HOME}"><title>Bird Notes</title>
        <link rel="self" href="feed.xml"/><link href="/"/><author><name>Ann</name></author>
        <entry><title>Wren</title><link rel="replies" href="wren/comments"/><link href="wren/"/>
        <published>2024-05-06T07:00:00Z</published><category term="song"/></entry></feed>""",
    "rdf": f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/">
        <channel><title>Bird Notes</title><link>{HOME}</link></channel>
        <item><title>Wren</title><link>{WREN}</link><dc:date>2024-05-06T07:00:00Z</dc:date>
        <dc:creator>Ann</dc:creator><dc:subject>song</dc:subject></item></rdf:RDF>""",
    "json": json.dumps(
        {
            "version": "https://jsonfeed.org/version/1.1",
            "title": "Bird Notes",
            "home_page_url": HOME,
            "items": [
                {
                    "url": WREN,
                    "title": "Wren",
                    "date_published": "2024-05-06T07:00:00Z",
                    "authors": [{"name": "Ann"}],
                    "tags": ["song"],
                }
            ],
        }
    ),
}


@pytest.mark.parametrize("content_type", ["", "text/html", "application/xml"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_reads_alike_whatever_its_content_type(name, content_type):
    page = read(FEED, FORMATS[name], content_type)
    (entry,) = page.entries
    assert (page.kind, page.meta.title, page.leads.home) == ("feed", "Bird Notes", HOME)
    assert page.leads.pages == {"birds.example/wren": WREN}
    assert (entry.title, entry.author, entry.labels) == ("Wren", "Ann", ["song"])
    assert entry.published == "2024-05-06T07:00:00+00:00"


@pytest.mark.parametrize(
    ("declared", "actual"), [("euc-kr", "cp949"), ("utf-16", "utf-16"), ("utf-8", "utf-8-sig")]
)
def test_encodings_are_read_whole(declared, actual):
    page = read(FEED, rss(item(WREN, "똠방각하와 굴뚝새"), encoding=declared).encode(actual), "text/xml")
    assert page.entries[0].title == "똠방각하와 굴뚝새"


def test_a_malformed_feed_keeps_every_entry():
    items = item(HOME + "?p=1&x=2", "Salt & pepper\x0b&#8;") + item(
        HOME + "b", "Caf&eacute; &lt;3 <![CDATA[R&D]]>"
    )
    page = read(FEED, "\nWarning: deprecated\n" + rss(items).removesuffix("</channel></rss>"))
    assert [entry.title for entry in page.entries] == ["Salt & pepper", "Café <3 R&D"]
    assert list(page.leads.pages.values()) == [HOME + "?p=1&x=2", HOME + "b"]


@given(st.lists(st.text(), max_size=5))
def test_no_title_costs_an_entry(titles):
    items = "".join(item(f"{HOME}{number}", escape(title)) for number, title in enumerate(titles))
    assert len(read(FEED, rss(items)).entries) == len(titles)


def test_entries_come_newest_first():
    items = (item(HOME + day, extra=f"<pubDate>{day} May 2024</pubDate>") for day in ("2", "9", "5"))
    assert list(read(FEED, rss("".join(items))).leads.pages.values()) == [HOME + "9", HOME + "5", HOME + "2"]


def test_an_edit_changes_the_stamp_and_a_new_guid_is_the_same_post():
    def stamps(title, guid):
        return read(FEED, rss(item(WREN, title, f'<guid isPermaLink="false">{guid}</guid>'))).leads.stamps

    assert stamps("Wren", 1) == stamps("Wren", 2)
    assert stamps("Wren", 1).keys() == stamps("Wrens", 2).keys()
    assert stamps("Wren", 1) != stamps("Wrens", 2)


@pytest.mark.parametrize("former", ["http://localhost:1313/", "https://former.example/"])
def test_entries_built_for_another_host_are_tried_on_this_one(former):
    assert WREN in read(FEED, rss(item(former + "wren/"), link=former)).leads.pages.values()


def test_a_feed_gives_the_home_that_holds_its_entries():
    assert read(HOME + "posts/index.xml", rss(item(WREN), link=HOME + "posts/")).leads.home == HOME
    assert read(HOME + "b/rss", rss(item(HOME + "b/1"), link=HOME + "b/")).leads.home == HOME + "b/"
    shared = rss(item("https://velog.io/@wren/a"), link="https://velog.io/")
    assert read("https://v2.velog.io/rss/@wren", shared).leads.home == "https://velog.io/@wren"


def test_the_feed_corrects_the_metadata_and_the_page_supplies_the_text():
    extra = "<pubDate>1 May 2024</pubDate><category>song</category><description>Sighting 0…</description>"
    blog = assemble(HOME, [read(WREN, article("Wren")), read(FEED, rss(item(WREN, "The wren", extra)))])
    (post,) = blog.posts
    assert (post.title, post.published, post.tags, post.text) == (
        "The wren",
        "2024-05-01",
        ["song"],
        text("Wren"),
    )
    assert blog.feed_url == FEED


def test_the_feed_supplies_the_text_of_a_page_that_needs_scripts():
    extra = "<pubDate>1 May 2024</pubDate><description>&lt;p&gt;One&lt;p&gt;Two</description>"
    blog = assemble(HOME, [read(WREN, html("<div id=app></div>")), read(FEED, rss(item(WREN, extra=extra)))])
    assert [(post.title, post.text) for post in blog.posts] == [("Wren", "One\nTwo")]


def test_a_post_keeps_its_labels_after_it_rolls_off_the_feed():
    old = read(FEED, rss(item(WREN, extra="<category>song</category>")))
    feed = carry_over(old, read(FEED, rss(item(HOME + "robin/", "Robin"))))
    assert list(feed.leads.pages) == ["birds.example/robin"]
    assert assemble(HOME, [feed, read(WREN, article("Wren"))]).posts[0].tags == ["song"]


def test_a_gzipped_sitemap_gives_pages_newest_first():
    entries = [("a", "2020-01-01"), ("/b", "2024-01-01"), ("photo.jpg", "2025-01-01")]
    urls = "".join(f"<url><loc>{HOME}{path}</loc><lastmod>{day}</lastmod></url>" for path, day in entries)
    body = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'
    page = read(HOME + "sitemap.xml.gz", gzip.compress(body.encode()), "application/gzip")
    assert page.kind == "sitemap"
    assert list(page.leads.pages.values()) == [HOME + "b", HOME + "a"]
    assert page.leads.stamps["birds.example/b"] == "2024-01-01"


def test_what_a_sitemap_names_on_another_host_is_tried_on_both():
    body = "<sitemapindex><sitemap><loc>https://former.example/posts.xml</loc></sitemap></sitemapindex>"
    assert read(HOME + "sitemap.xml", body).leads.sitemaps == [
        "https://former.example/posts.xml",
        HOME + "posts.xml",
    ]


def test_a_feed_that_names_a_former_host_belongs_to_the_blog_that_serves_it():
    body = rss(item("https://former.example/wren/"), link="https://former.example/")
    assert read(FEED, body).leads.home == HOME
    assert read("https://feeds.service.example/notes", body).leads.home == "https://former.example/"


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [
        ("", 0),
        ("<ttl> 90 </ttl>", 5400),
        ("<ttl>-5</ttl><sy:updatePeriod>often</sy:updatePeriod>", 0),
        ("<sy:updatePeriod>\n\tHourly\t</sy:updatePeriod><sy:updateFrequency>0</sy:updateFrequency>", 3600),
        ("<sy:updateFrequency>4</sy:updateFrequency>", 6 * 3600),
        ("<ttl>60</ttl><sy:updatePeriod>weekly</sy:updatePeriod>", 7 * 86_400),
    ],
)
def test_the_least_time_between_checks_that_a_feed_asks_for(asked, seconds):
    assert read(HOME + "feed", rss(asked + item("/wren"))).leads.min_interval == seconds


@given(st.integers(len("<rss >"), 1500))
def test_a_feed_that_breaks_off_anywhere_says_so_and_keeps_its_complete_entries(length):
    whole = rss("".join(item(f"{HOME}wren-{number}/", f"Wren {number}") for number in range(8)))
    whole = whole[whole.index("<rss") :].rstrip()
    cut = whole[:length]
    page = read(FEED, cut)
    assert page.entries == read(FEED, whole).entries[: cut.count("</item>")]
    assert page.problem == "broken_off" or cut.count("</item>") == 8
    assert read(FEED, whole).problem is None


@pytest.mark.parametrize(
    ("href", "title"), [("/", "Bird Notes"), ("/r.xml", "Recent comments"), ("/s.xml", "Posts tagged song")]
)
def test_a_link_to_no_feed_of_posts_is_left_out(href, title):
    link = f'<link rel="alternate" type="application/rss+xml" title="{title}" href="{href}">'
    assert read(HOME, f"<html><head>{link}</head><p>Birds.</p></html>").leads.feeds == []
