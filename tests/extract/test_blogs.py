"""Which pages are posts, which are one post, and what is said of the blog as a whole."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blogspider.extract import Page, assemble
from tests.extract.sites import BIRDS, HOME, article, blog_of, html, prose, read

POSTS = {f"2024/{name}/": article(name, day=f"2024-05-{day}") for day, name in enumerate(BIRDS, 11)}
LIST = "".join(f'<h2><a href="/2024/{name}/">{name}</a></h2>May 6, 2024{prose(name)}' for name in BIRDS)


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def paths(blog):
    return {post.url.removeprefix(HOME) for post in blog.posts}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("", article("Home")),
        ("latest/", html(LIST)),
        ("2024/", article("All of 2024")),
        ("page/2/", article("Older")),
        ("tag/song/", article("Song")),
        ("2024/05/owl.jpg.html", html("Not here", title="404 — File not found.")),
        ("about/", article("About")),
        ("kit/", html(prose("kit"))),
        ("kit/", article("Kit", attributes='class="page page-id-4"')),
        ("2024/Wren/photo/", article("Photo", attributes='class="attachment single"')),
        ("2024/old/", html("May 6, 2024: moved", '<meta http-equiv="refresh" content="0;url=/2024/Wren/">')),
        ("2024/draft/", article("Draft", head='<meta name="robots" content="noindex">')),
    ],
)
def test_other_pages_are_no_posts(path, body):
    assert paths(blog_of(POSTS | {path: body})) == set(POSTS)


LIST_LIKE = [
    "posts/2019-10/",
    "archives/2019",
    "2019/10/",
    "2019/10/03/",
    "category/garden/owl/",
    "git/tag/",
    "posts/series/",
]


@pytest.mark.parametrize("path", [*LIST_LIKE, "2019-review/", "page-3-of-my-life/", "tag-systems/"])
def test_a_post_overrules_an_address_that_looks_like_a_list(path):
    assert paths(blog_of(POSTS | {path: article("Owl")})) == {*POSTS, path}


@pytest.mark.parametrize("path", LIST_LIKE)
@pytest.mark.parametrize(
    "body",
    [
        html(LIST),
        article("Archive").replace(prose("Archive"), prose("Wren")),
        article("Archive").replace(prose("Archive"), "<p>Nothing was written in this month.</p>"),
        article("Archive").replace("</p>", "</p><p>May {}, 2023</p>").format(1, 2, 3),
        html(
            f'<h1>Archive</h1>May 6, 2024<section class="intro">{prose("Archive")}</section>', title="Archive"
        ),
    ],
    ids=["headings", "one post again", "a caption", "dated excerpts", "another layout"],
)
def test_a_list_at_such_an_address_is_no_post(path, body):
    assert paths(blog_of(POSTS | {path: body})) == set(POSTS)


def test_every_post_may_have_such_an_address():
    pages = {f"2024/05/{day}/": article(name, day=f"2024-05-{day}") for day, name in enumerate(BIRDS, 11)}
    assert paths(blog_of(pages)) == set(pages)


def test_a_tags_address_is_overruled_only_by_metadata():
    head = '<meta property="og:type" content="article"><meta name="date" content="2024-05-06">'
    assert "tag/owl/" in paths(blog_of(POSTS | {"tag/owl/": article("Owl", head=head)}))


def test_a_page_in_every_menu_is_no_post():
    pages = {
        path: body.replace("<article>", '<a href="/kit/">Kit</a><article>') for path, body in POSTS.items()
    }
    assert paths(blog_of(pages | {"kit/": article("Kit")})) == set(POSTS)


def test_related_posts_do_not_make_a_post_a_list():
    related = "".join(f'<h3><a href="/2024/{name}/">{name}</a></h3><p>Read on</p>' for name in BIRDS)
    assert "2024/owl/" in paths(blog_of(POSTS | {"2024/owl/": article("Owl", extra=related)}))


def test_a_blog_without_dates_has_posts():
    assert len(blog_of({f"{name}/": html(prose(name), title=name) for name in BIRDS}).posts) == len(BIRDS)


def test_a_post_at_several_addresses_is_one_post():
    page = article("Wren", head=canonical(HOME + "entry/wren"))
    pages = {
        "12": page,
        "entry/wren": page,
        "m/12": page.replace("dawn", "dusk"),
        "12?category=3": article("Wren"),
    }
    (post,) = blog_of(pages).posts
    assert post.url == HOME + "entry/wren"
    assert post.aliases == ["birds.example/12", "birds.example/12?category=3", "birds.example/m/12"]


def test_a_permalink_is_preferred_to_a_canonical_query():
    page = article("Wren", head=canonical(HOME + "?p=12"))
    assert paths(blog_of({"?p=12": page, "2024/wren/": page})) == {"2024/wren/"}


@pytest.mark.parametrize("named", [HOME + "gone/", HOME, "http://localhost:4000/gone/"])
def test_a_wrong_canonical_link_neither_drops_nor_merges_posts(named):
    blog = blog_of({f"{name}/": article(name, head=canonical(named)) for name in BIRDS})
    assert paths(blog) == {f"{name}/" for name in BIRDS}
    assert {post.canonical for post in blog.posts} == {None}


def test_naming_another_blogs_post_is_only_noted():
    (post,) = blog_of({"wren/": article("Wren", head=canonical("https://other.example/a"))}).posts
    assert (post.url, post.aliases, post.canonical) == (HOME + "wren/", [], "https://other.example/a")


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        ('<meta property="og:type" content="product">', "shop"),
        ('<meta name="generator" content="mkdocs-1.6">', "manual"),
        ('<meta name="robots" content="none">', "noindex"),
    ],
)
def test_why_a_site_is_no_blog(head, reason):
    blog = blog_of({f"{name}/": html(f"Last updated May 6, 2024{prose(name)}", head, name) for name in BIRDS})
    assert reason in blog.not_a_blog
    assert blog.posts == []


def test_a_blog_with_a_small_shop_is_a_blog():
    form = '<form><input name="item_name" value="{}"><button>Add to cart</button></form>'
    prints = {f"2024/p{n}/": article(f"Print {n}", extra=form.format(f"Print {n}")) for n in range(4)}
    blog = blog_of(POSTS | prints)
    assert (blog.not_a_blog, paths(blog)) == (None, set(POSTS))


FEED = '<link rel="alternate" type="application/rss+xml" href="/feed/">'
DECLARED_POSTS = {
    path: body.replace("<body ", '<body class="single single-post postid-1"') for path, body in POSTS.items()
}


def items(count, *, dated=False):
    """Pages of a type that a WordPress site has defined for itself."""
    attributes = 'class="single single-hide postid-2"'
    head = '<meta property="article:published_time" content="2024-04-{:02}">'
    day = "2024-04-{:02}" if dated else ""
    return {
        f"hides/{n}/": article(f"Hide {n}", head=head.format(n), day=day.format(n), attributes=attributes)
        for n in range(1, count + 1)
    }


def front(linked, head=FEED, attributes='class="home page page-id-3"'):
    return {"": html("".join(f'<a href="/{path}">See</a>' for path in linked), head, attributes=attributes)}


@pytest.mark.parametrize(
    "pages",
    [front(items(8)) | items(8) | DECLARED_POSTS, front([], "", "") | items(8, dated=True)],
    ids=["a business with some news", "a directory without a feed"],
)
def test_a_catalogue_is_no_blog(pages):
    blog = blog_of(pages)
    assert "catalogue: 8 of its pages" in blog.not_a_blog
    assert blog.posts == []


@pytest.mark.parametrize(
    "pages",
    [front(items(3)) | items(3), front(POSTS) | items(8), front(items(8), attributes="") | items(8)],
    ids=["few items", "the home page presents posts", "the home page is the blog's"],
)
def test_a_blog_with_a_catalogue_keeps_its_posts_and_only_those(pages):
    assert paths(blog_of(pages | DECLARED_POSTS)) == set(POSTS)


def test_a_blog_may_publish_in_a_type_of_its_own():
    assert len(blog_of(front([]) | items(8, dated=True) | DECLARED_POSTS).posts) == 8 + len(POSTS)
    assert len(blog_of(front([]) | items(8)).posts) == 8


def test_the_blog_is_described():
    head = '<meta name="description" content="Birds of the marsh"><meta name="generator" content="Hugo">'
    blog = blog_of(POSTS | {"": html("<p>Welcome</p>", head, "Home")})
    assert (blog.title, blog.description, blog.language) == ("Bird Notes", "Birds of the marsh", "en")
    assert (blog.generator, blog.home_text) == ("Hugo", "Welcome")


def test_outside_links():
    def page(name, day):
        cited = f'<p>On {name}: <a href="https://cited.example/a?utm_source={day}">the {name} survey</a></p>'
        return article(name, day=f"2024-05-{day}").replace("</div>", cited + "</div>") + (
            '<div id="comments"><a href="https://reader.example/">cheap pills</a></div>'
            '<div><a rel="sponsored" href="https://shop.example/">Binoculars</a></div>'
            '<aside><h3>Friends</h3><p><a href="https://friend.example/">Marsh diary</a></p></aside>'
        )

    cited, friend, reader, shop = blog_of({"a/": page("Wren", 11), "b/": page("Robin", 12)}).links
    assert (cited.url, cited.anchors) == ("https://cited.example/a", ["the Wren survey", "the Robin survey"])
    assert (cited.posts, cited.followed, cited.blogroll) == ([HOME + "a/", HOME + "b/"], True, False)
    assert (friend.pages, friend.posts, friend.followed, friend.blogroll) == (2, [], True, True)
    assert (reader.followed, reader.anchors) == (False, [])
    assert (shop.followed, shop.sponsored) == (False, True)


PAGES = [
    read(HOME + path, body) for path, body in (POSTS | {"": html(LIST), "a": POSTS["2024/Wren/"]}).items()
]


@settings(max_examples=20)
@given(st.permutations(PAGES))
def test_neither_the_order_of_pages_nor_storing_them_changes_the_blog(pages):
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(pages), type=list[Page])
    assert assemble(HOME, stored) == assemble(HOME, PAGES)
    assert stored == pages
