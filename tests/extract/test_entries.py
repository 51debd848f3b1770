"""A feed entry is a post."""

import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.extract import assemble, carry_over, explain, is_feed_of, usual_feeds
from tests.extract.sites import BIRDS, HOME, article, blog_of, html, item, prose, read, rss, text

FEED = HOME + "feed.xml"
WREN = HOME + "wren/"


def entry(name, link=None, extra="", day=6):
    content = f"<content:encoded>{escape(prose(name))}</content:encoded><pubDate>{day} May 2024</pubDate>"
    return item(link or f"{HOME}{name.lower()}/", name, content + extra)


def feed(*entries, url=FEED, link=HOME, **headers):
    return read(url, rss("".join(entries), link), **headers)


def posts(*pages, home=HOME, **options):
    return {post.key: post for post in assemble(home, pages, **options).posts}


def test_a_feed_alone_makes_the_blog():
    cited = '<description>&lt;a href="https://other.example/x"&gt;Nests&lt;/a&gt;</description>'
    blog = assemble(HOME, [feed(entry("Wren"), item(HOME + "robin/", "Robin", cited))])
    robin, wren = sorted(blog.posts, key=lambda post: post.key)
    assert (blog.title, blog.language, blog.feed_url) == ("Bird Notes", "en", FEED)
    assert (wren.url, wren.key, wren.text, wren.from_feed) == (WREN, "birds.example/wren", text("Wren"), True)
    assert [(x.url, x.anchors, x.posts) for x in blog.links] == [
        ("https://other.example/x", ["Nests"], [robin.url])
    ]


def test_the_page_backs_the_entry_and_noindex_or_deletion_removes_it():
    listed = feed(entry("Wren"))
    assert [post.from_feed for post in posts(listed, read(WREN, article("Wren"))).values()] == [False]
    assert not posts(listed, read(WREN, article("Wren"), x_robots_tag="noindex"))
    assert not posts(listed, read(HOME, html(), x_robots_tag="noindex"))
    assert not posts(listed, gone={"birds.example/wren"})
    assert not posts(listed, read(WREN, article("Wren")), gone={"birds.example/wren"})


@pytest.mark.parametrize("redirects", [{}, {"birds.example/7": "birds.example/wren"}])
def test_an_entry_at_another_address_is_the_same_post(redirects):
    (post,) = posts(
        feed(entry("Wren", HOME + "7")), read(WREN, article("Wren")), redirects=redirects
    ).values()
    assert (post.url, post.aliases, post.from_feed) == (WREN, ["birds.example/7"], False)


def test_entries_that_redirect_to_a_login_form_stay_posts():
    redirects = {f"birds.example/{name.lower()}": "birds.example/signin" for name in BIRDS}
    form = read(HOME + "signin", html("<form>Sign in</form>"))
    assert len(posts(feed(*map(entry, BIRDS)), form, redirects=redirects)) == len(BIRDS)


@pytest.mark.parametrize("link", ["#/posts/{}", "log.html#{}", "log.html", "", "app/{}"])
def test_entries_that_share_a_page_or_a_shell_are_separate_posts(link):
    links = [HOME + link.format(name) for name in BIRDS]
    shell = html(f"<h1>Log</h1><time>2024-05-06</time>{prose('Shell')}")
    found = posts(feed(*map(entry, BIRDS, links)), *(read(url.partition("#")[0], shell) for url in links))
    assert {(x.url, x.text) for x in found.values()} == set(zip(links, map(text, BIRDS), strict=True))
    assert len(found) == len(BIRDS)


def test_a_fragment_that_only_tracks_readers_is_no_identity():
    tracked = feed(*(entry(name, f"{HOME}{name}/#from-reader") for name in BIRDS))
    assert set(posts(tracked)) == {f"birds.example/{name}" for name in BIRDS}


def test_a_link_blog_keeps_its_own_permalinks_and_plants_nothing_elsewhere():
    theirs = "https://other.example/"
    blog = assemble(HOME, [feed(entry("Wren", theirs + "a", f"<guid>{WREN}</guid>"), entry("Robin", theirs))])
    assert [post.url for post in blog.posts] == [WREN]
    assert [(link.url, link.posts) for link in blog.links] == [(theirs + "a", [WREN])]


def test_standing_pages_and_comments_in_a_feed_are_no_posts():
    others = entry("About"), item(HOME + "archives/", "Older"), entry("Re", WREN + "#comment-3")
    assert list(posts(feed(entry("Wren"), *others))) == ["birds.example/wren"]


@given(st.lists(st.sets(st.sampled_from(BIRDS), min_size=1), min_size=1, max_size=4), st.booleans())
def test_no_entry_is_lost_or_doubled_as_the_feed_rolls(versions, share_a_page):
    kept = feed()
    for names in versions:
        kept = carry_over(
            kept, feed(*(entry(name, HOME + "log" if share_a_page else None) for name in names))
        )
    assert sorted(post.title for post in posts(kept).values()) == sorted(set().union(*versions))


def test_a_renamed_entry_replaces_its_old_self():
    old, new = (feed(entry(name, extra="<guid>tag:1</guid>")) for name in ("Wern", "Wren"))
    assert list(posts(carry_over(old, new))) == ["birds.example/wren"]


def test_only_a_text_that_is_not_cut_short_is_whole():
    cut = item(HOME + "a", "A", "<content:encoded>It began [&#8230;]</content:encoded>")
    summary = item(HOME + "b", "B", "<description>It began.</description>")
    assert feed(entry("Wren"), cut, summary).leads.whole == ["birds.example/wren"]


def test_wordpress_offers_its_api_and_then_its_paged_feed():
    maker = "<generator>https://wordpress.org/?v=6.1</generator>"
    main = feed(maker, entry("Wren"), url=HOME + "feed/")
    api, paged = main.leads.older
    assert paged == HOME + "feed/?paged=2"
    second = feed(maker, entry("Robin"), url=paged)
    assert (second.leads.is_archive, second.leads.older) == (True, [HOME + "feed/?paged=3"])

    terms = [
        [{"taxonomy": "category", "name": "Waders"}],
        [{"taxonomy": "post_tag", "name": "mud &amp; reeds"}],
    ]
    heron = {
        "link": HOME + "heron/",
        "title": {"rendered": "The &lt;heron&gt;"},
        "content": {"rendered": prose("Heron")},
        "date_gmt": "2020-01-02T03:04:05",
        "_embedded": {"author": [{"name": "Ann"}], "wp:term": terms},
    }
    batch = read(api, json.dumps([heron]), "application/json", x_wp_totalpages="2")
    assert (batch.leads.home, batch.leads.is_archive, batch.leads.older) == (HOME, True, [api + "&page=2"])
    assert read(api + "&page=2", json.dumps([heron]), x_wp_totalpages="2").leads.older == []
    post = posts(batch)["birds.example/heron"]
    assert (post.title, post.author, post.tags, post.categories) == (
        "The <heron>",
        "Ann",
        ["mud & reeds"],
        ["Waders"],
    )
    assert (post.published, post.text) == ("2020-01-02T03:04:05+00:00", text("Heron"))
    assert assemble(HOME, [batch, second]).feed_url is None


@pytest.mark.parametrize(
    ("head", "older"),
    [
        ('<link rel="next" href="two.xml"/>', [HOME + "two.xml"]),
        ('<link rel="prev-archive" href="2023.xml"/>', [HOME + "2023.xml"]),
        ('<link rel="next" href="https://other.example/feed"/>', []),
        (
            '<generator>Blogger</generator><link rel="next" href="https://www.blogger.com/feeds/1"/>',
            [HOME + "feeds/posts/default?start-index=2&max-results=150"],
        ),
    ],
)
def test_atom_leads_to_older_entries(head, older):
    assert read(FEED, f'<feed>{head}<entry><link href="wren/"/></entry></feed>').leads.older == older


@pytest.mark.parametrize(
    ("home", "url", "link", "guid", "post"),
    [
        (
            "https://medium.com/@ann",
            "https://medium.com/feed/@ann",
            "https://medium.com/pub/a-0123456789ab",
            "",
            "",
        ),
        (
            "https://medium.com/@ann",
            "https://medium.com/feed/@ann",
            "https://ann.medium.com/a-0123456789ab",
            "",
            "",
        ),
        (
            "https://medium.com/@ann",
            "https://medium.com/feed/@ann",
            "https://firm.example/a-0123456789ab",
            '<guid isPermaLink="false">https://medium.com/p/0123456789ab</guid>',
            "https://medium.com/p/0123456789ab",
        ),
        (
            "https://brunch.co.kr/@@a1",
            "https://brunch.co.kr/rss/@@a1",
            "https://brunch.co.kr/@@a1/78",
            "",
            "",
        ),
        (
            "https://ann.substack.com/",
            "https://ann.substack.com/feed",
            "https://open.substack.com/pub/ann/p/a?r=1",
            "",
            "https://ann.substack.com/p/a",
        ),
        (
            "https://blog.naver.com/ann",
            "https://rss.blog.naver.com/ann.xml",
            "https://m.blog.naver.com/ann/7",
            "",
            "",
        ),
    ],
)
def test_a_platforms_feed_is_enough(home, url, link, guid, post):
    page = feed(entry("Wren", link, guid), url=url, link=home)
    assert (usual_feeds(home), page.leads.home) == ([url], home)
    assert is_feed_of(url, home)
    assert not is_feed_of(url, home.replace("ann", "bob").replace("a1", "b2"))
    assert [found.url for found in posts(page, home=home).values()] == [post or link]


def test_brunch_lists_posts_under_an_internal_id():
    home = "https://brunch.co.kr/@ann"
    listed = feed(
        entry("Wren", "https://brunch.co.kr/@@a1/78"), url="https://brunch.co.kr/rss/@@a1", link=home
    )
    assert list(posts(listed, home=home)) == ["brunch.co.kr/@@a1/78"]
    assert list(posts(listed, read(home + "/78", article("Wren")), home=home)) == ["brunch.co.kr/@ann/78"]


def test_another_hosts_feed_cannot_claim_a_platforms_posts():
    home = "https://medium.com/@ann"
    assert not posts(feed(entry("Wren", "https://medium.com/@bob/a-0123456789ab"), link=home), home=home)


def test_explain_gives_the_post_or_the_reason():
    pages = [feed(entry("Robin")), read(WREN, article("Wren")), read(HOME + "about/", article("About"))]
    assert explain(HOME, pages, "birds.example/robin").sources["text"] == "the feed"
    assert explain(HOME, pages, "birds.example/wren").post.title == "Wren"
    assert "standing page" in explain(HOME, pages, "birds.example/about").why_not
    assert "No page was read" in explain(HOME, pages, "birds.example/invented").why_not
    assert "taken down" in explain(HOME, pages, "birds.example/wren", {"birds.example/wren"}).why_not


FIELDS = st.sampled_from(
    ["link", "url", "id", "title", "content", "rendered", "_embedded", "wp:term", "author", "name", "tags"]
)
VALUES = (
    st.none() | st.integers() | st.text(max_size=5) | st.sampled_from([WREN, WREN + "#a", "http://[", "<p>x"])
)


@given(
    st.lists(st.recursive(VALUES, lambda x: st.lists(x, max_size=3) | st.dictionaries(FIELDS, x)), max_size=3)
)
def test_json_of_any_shape_gives_posts_with_distinct_keys(items):
    pages = [
        read(HOME + "wp-json/wp/v2/posts", json.dumps(items)),
        read(FEED, json.dumps({"version": "https://jsonfeed.org/version/1", "items": items})),
    ]
    assert [page.kind for page in pages] == ["feed", "feed"]
    assert len(posts(*pages)) == len(assemble(HOME, pages).posts)


@pytest.mark.parametrize(("dated", "posts"), [(1, 6), (4, 4)])
def test_a_bare_undated_title_is_a_post_unless_the_feed_dates_most_of_its_entries(dated, posts):
    items = "".join(
        f"<item><title>Wren number {n}</title><link>{HOME}wren-{n}/</link>"
        + "<pubDate>01 Jan 2021 09:00:00 GMT</pubDate>" * (n < dated)
        + "</item>"
        for n in range(6)
    )
    feed = f'<?xml version="1.0"?><rss><channel><link>{HOME}</link>{items}</channel></rss>'
    assert len(blog_of({HOME + "feed.xml": feed}).posts) == posts
