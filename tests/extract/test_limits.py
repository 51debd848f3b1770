import gzip

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blogspider.extract import assemble, limits
from tests.extract.sites import HOME, article, html, item, post_of, read, rss, text

HOSTILE = {
    "too_deep": [lambda: html("<div>" * 5000), lambda: rss("<a>" * 5000)],
    "too_large": [
        lambda: html("a" * limits.MAX_PAGE_BYTES),
        lambda: gzip.compress(b"<urlset>" + b" " * limits.MAX_XML_BYTES, 1),
    ],
    "too_many_elements": [
        lambda: html("<br>" * limits.MAX_HTML_TAGS),
        lambda: rss("<a/>" * limits.MAX_XML_TAGS),
    ],
    "unreadable": [lambda: "", lambda: b"\x1f\x8bnot gzip", lambda: '{"jsonfeed.org":' + "[" * 100_000],
    "xml_entities": [lambda: "<!DOCTYPE rss [" + '<!ENTITY a "&b;&b;">' * 1000 + "]><rss></rss>"],
}


@pytest.mark.parametrize(("problem", "make"), [(name, make) for name in HOSTILE for make in HOSTILE[name]])
def test_a_page_past_a_limit_is_refused_with_its_reason(problem, make):
    page = read(HOME + "wren/", make())
    assert (page.kind, page.problem) == ("other", problem)


def test_entities_are_neither_expanded_nor_fetched(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hidden")
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}<!ENTITY file SYSTEM "{secret.as_uri()}">]>'
    page = read(HOME + "feed", rss(item(HOME + "a", "&e9; &file;")).replace("<rss", doctype + "<rss"))
    assert (page.problem, page.entries[0].title) == ("xml_entities", "&e9; &file;")


def test_a_page_of_100_000_links_gives_the_first_of_them():
    page = read(HOME, html("".join(f'<a href="/p{n}">p</a>' for n in range(100_000))))
    assert (page.problem, len(page.leads.pages)) == ("too_many_links", limits.MAX_LINKS)


def test_an_endless_feed_gives_its_first_entries():
    page = read(HOME + "feed", rss("".join(item(f"/p{n}") for n in range(limits.MAX_FEED_ENTRIES + 1))))
    assert (page.problem, len(page.entries)) == ("too_many_entries", limits.MAX_FEED_ENTRIES)


def test_a_long_url_costs_only_that_link():
    page = read(HOME, html(f'<a href="/{"a" * 5000}">a</a><a href="/b">b</a>'))
    assert (page.problem, list(page.leads.pages)) == ("long_url", ["birds.example/b"])


def test_long_titles_are_cut_and_long_tags_left_out():
    tags = f'<p><a rel="tag" href="/t/a">{"a" * 40_000}</a><p><a rel="tag" href="/t/b">song</a></p>'
    post = post_of(article("Wren", extra=tags).replace("<h1>Wren</h1>", "").replace("Wren |", "w" * 40_000))
    assert (post.title, post.tags) == ("w" * limits.MAX_TITLE_LENGTH, ["song"])


def test_hundreds_of_unclosed_tags_are_no_problem():
    assert post_of(article("Wren").replace("<article>", "<div>" * 500 + "<article>")).text == text("Wren")


def test_control_characters_and_lone_surrogates_are_dropped():
    head = r'<script type="application/ld+json">{"@type": "Article", "headline": "Wr\ud800e\u001bn"}</script>'
    post = post_of(article("Wren", head=head).replace("<h1>Wren</h1>", "").replace("dawn", "da\x1b\x07wn"))
    assert (post.title, post.text) == ("Wren", text("Wren"))


FRAGMENTS = [
    *(
        f"<{tag}>"
        for tag in ("div", "p", "h1", "h2", "pre", "br", "td", "nav", "title", "item", "link", "form")
    ),
    *(f"</{tag}>" for tag in ("div", "a", "h2", "pre", "html", "title", "item", "link", "span")),
    *(
        f'<div class="{name}">'
        for name in ("hentry", "entry-content", "entry-title", "comments", "tags", "date")
    ),
    *(
        f'<a rel="tag" href="{href}">'
        for href in ("/a", "/b", "//[", "http://o.example:x", "?", "//o.example")
    ),
    *('<span class="e-content">', '<time datetime="2024-05-06T99:99+99">', "<base href=//>", "<![CDATA["),
    *("May 6, 2024", "word", "새", "#", "&#xD800;", "&#1;", "&", "\x00", "\x0c", "\n"),
]
soup = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


@settings(max_examples=300)
@given(st.lists(soup | soup.map(rss) | st.binary(), min_size=1, max_size=3))
def test_any_input_gives_a_blog_that_can_be_stored(bodies):
    pages = [read(f"{HOME}2024/05/06/p{number}", body) for number, body in enumerate(bodies)]
    blog = assemble(HOME, pages)
    assert msgspec.msgpack.encode([pages, blog])
    assert {post.url for post in blog.posts} <= {page.url for page in pages}
