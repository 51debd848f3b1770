import pytest

from blogspider.extract import is_listing, may_discover, usual_feeds
from tests.extract.sites import HOME, article, html, read


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a>' for href in hrefs)


def teasers(*hrefs):
    return "".join(f'<h2><a href="{href}">Title</a></h2><p>The opening of it.</p>' for href in hrefs)


def test_links_become_addresses_that_can_be_fetched():
    hrefs = [
        "a b#top",
        "/새",
        "https://ann:secret@birds.example/c?utm_medium=x&p=2",
        "http://localhost:4000/d",
    ]
    page = read(HOME + "notes/", html(links(*hrefs, "/Next.js")))
    assert list(page.leads.pages.values()) == [
        HOME + path for path in ("notes/a%20b", "%EC%83%88", "c?p=2", "d", "Next.js")
    ]


def test_links_are_relative_to_base():
    assert list(read(HOME, html(links("a"), '<base href="/notes/">')).leads.pages) == [
        "birds.example/notes/a"
    ]


@pytest.mark.parametrize(
    "href",
    [
        *("https://other.example/", "mailto:a@birds.example", "javascript:go()", "file:///a", "http://[bad/"),
        *("/a.JPG", "/a.pdf?x=1", "/wren/feed/", "/wp-login.php", "/wren/comment-page-2/", "/?s=wren"),
        *("/admin/", "/login", "/a/login?next=/b", "/wp-admin/", "/2024/05/wren/amp/", "/wren/trackback/"),
        *("/events/2031-04/", "/calendar/2031/04", "/?month=4&yr=2031", "/a/b/a/b/a/b", "/?attachment_id=4"),
    ],
)
def test_other_sites_assets_and_traps_are_no_leads(href):
    assert read(HOME, html(links(href))).leads.pages == {}


@pytest.mark.parametrize(
    "href",
    [
        "/admin-tips/",
        "/manage-your-time/",
        "/wp-admin-tricks/",
        "/spring/login/",
        "/posts/print/",
        "/2024/05/amp/",
    ],
)
def test_a_post_that_is_named_like_a_trap_is_a_lead(href):
    assert list(read(HOME, html(links(href))).leads.pages.values()) == [HOME + href[1:]]


def test_reply_share_and_session_links_lead_to_the_post_itself():
    page = read(HOME, html(links("/a?replytocom=1", "/a?share=email&nb=1", "/a?PHPSESSID=abc")))
    assert page.leads.pages == {"birds.example/a": HOME + "a"}


def test_nofollow_in_all_its_forms():
    body = links("/a")
    assert not read(HOME, html('<a rel="external NoFollow" href="/a">a</a>')).leads.pages
    assert not read(HOME, html(body, '<meta name="ROBOTS" content="index,nofollow">')).leads.pages
    assert not read(HOME, html(body), x_robots_tag="max-snippet: 5, nofollow").leads.pages
    assert not read(HOME, html(body), x_robots_tag="blogspider: none").leads.pages
    assert read(HOME, html(body), x_robots_tag="otherbot: noindex, nofollow").leads.pages


def test_the_main_feed_is_chosen_over_comment_and_tag_feeds():
    offered = [
        ("/wren/feed/", "Notes » Wren Comments Feed"),
        ("/tag/song/feed/", "Song"),
        ("/feed/", "Notes"),
    ]
    head = "".join(
        f'<link rel=alternate type="application/rss+xml" href="{h}" title="{t}">' for h, t in offered
    )
    assert read(HOME + "wren/", html(head=head)).leads.feeds == [HOME + "feed/"]


def test_a_feed_that_is_only_linked_is_found():
    assert read(HOME, html(links("/atom.xml"))).leads.feeds == [HOME + "atom.xml"]


def test_only_a_prompt_refresh_is_a_redirect():
    def redirect(head):
        return read(HOME + "old/", html(head=head)).leads.redirect

    assert redirect("<meta http-equiv=refresh content=\"0; URL='/new/'\">") == HOME + "new/"
    assert redirect('<meta http-equiv=refresh content="600; url=/new/">') is None
    assert redirect('<noscript><meta http-equiv=refresh content="0; url=/sorry/"></noscript>') is None


@pytest.mark.parametrize(
    ("path", "body", "home"),
    [
        ("", html(teasers("/a", "/b")), ""),
        ("blog/", html(links("/") + teasers("/blog/a", "/blog/b")), "blog/"),
        ("blog/", html(links("/blog/", "/blog/page/2") + teasers("/2024/a", "/2024/b")), ""),
        ("notes/2024/wren/", article("Wren", extra=links("/notes/", "/")), "notes/"),
        ("notes/wren/", article("Wren", head='<link rel=alternate href="/notes/feed.xml">'), "notes/"),
        ("notes/wren/", article("Wren"), ""),
        ("notes/tag/song/", html(), "notes/"),
        ("~ann/wren/", article("Wren", extra=links("/")), "~ann/"),
    ],
)
def test_the_home_of_a_page(path, body, home):
    assert read(HOME + path, body).leads.home == HOME + home


def test_a_post_is_likely_and_a_list_is_not():
    assert read(HOME + "wren/", article("Wren")).leads.likely_post
    assert not read(HOME + "latest/", html(teasers("/a", "/b", "/c") + "May 6, 2024")).leads.likely_post


def test_a_bot_challenge_is_named_and_a_post_of_that_title_is_not():
    assert (
        read(HOME, html("Enable JavaScript to continue", title="Just a moment...")).problem == "bot_challenge"
    )
    post = article("Wren").replace("Wren | Bird Notes", "Just a moment")
    assert read(HOME + "wren/", post).problem is None


@pytest.mark.parametrize(
    "path", ["/tag/a", "/categories/a/page/2", "/author/ann", "/2024/05", "/2140/01", "?cat=3"]
)
def test_listings(path):
    assert is_listing("birds.example" + path)


@pytest.mark.parametrize(
    "path", ["", "/page/2", "/archives", "/2024/05/wren", "/2024", "/tagging-birds", "?p=3"]
)
def test_not_listings(path):
    assert not is_listing("birds.example" + path)


def test_usual_feeds():
    assert HOME + "notes/index.xml" in usual_feeds(HOME + "notes")
    assert usual_feeds("https://wren.tistory.com/") == ["https://wren.tistory.com/rss"]
    assert usual_feeds("https://velog.io/@wren") == ["https://v2.velog.io/rss/@wren"]


@pytest.mark.parametrize(
    ("url", "home"),
    [
        ("http://other.example/2024/a?x=1", "http://other.example/"),
        ("https://wren.github.io/a/", "https://wren.github.io/"),
        ("https://medium.com/@wren/a-0123456789ab", "https://medium.com/@wren"),
        ("https://medium.com/tag/birds", None),
        ("https://www.tistory.com/", None),
        ("https://m.blog.naver.com/wren/1", None),
        ("https://github.com/wren", None),
        ("https://www.amazon.co.uk/dp/1", None),
        ("https://other.example/a.png", None),
        ("ftp://other.example/", None),
    ],
)
def test_where_discovery_may_go(url, home):
    assert may_discover(url) == home


@pytest.mark.parametrize(
    "href", ["/go/embed/", "/posts/rss/", "/admin/", "/?q=node/12", "/?action=view&id=3"]
)
def test_a_link_with_a_title_is_followed_whatever_its_address(href):
    assert read(HOME, html(f'<li><a href="{href}">Files in the binary</a>')).leads.pages
    assert not read(HOME, html(f'<li><a href="{href}">Subscribe by RSS</a>')).leads.pages


@pytest.mark.parametrize("path", ["en/", "en/posts/wren/"])
def test_a_language_folder_belongs_to_the_whole_site(path):
    head = '<link rel=alternate hreflang=ko href="/ko/"><link rel=alternate href="/en/feed.xml">'
    leads = read(HOME + path, article("Wren", head=head, extra=links("/en/"))).leads
    assert (leads.home, "birds.example/ko" in leads.pages) == (HOME, True)


@pytest.mark.parametrize("host", ["blog.aladin.co.kr", "tech.kakao.com", "namu.dev", "apple.example", "x.io"])
def test_a_brand_bars_only_its_own_pages(host):
    assert may_discover(f"https://{host}/a") == f"https://{host}/"
    assert not any(map(may_discover, ["https://namu.wiki/w/a", "https://pf.kakao.com/a", "https://t.co/a"]))


def test_a_sitemap_in_plain_text():
    page = read("https://cdn.example/map.txt", f"\ufeff{HOME}a\r\n\r\n{HOME}go/embed/\r\n", "text/plain")
    assert page.kind == "sitemap"
    assert {"birds.example/a", "birds.example/go/embed"} <= page.leads.pages.keys()


def test_a_host_is_spelt_as_browsers_spell_it():
    assert may_discover("http://Straße.de/a") == "http://xn--strae-oqa.de/"
