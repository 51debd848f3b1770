"""Kinds of blog that are easily misread."""

from html import escape

import pytest

from blogspider.extract import assemble, explain, reading_digest
from tests.extract.sites import (
    BIRDS,
    HOME,
    article,
    blog_of,
    html,
    item,
    post_of,
    prose,
    read,
    rss,
    text,
    themed,
)

FEED = HOME + "feed.xml"


def entry_page(name, content, day=6, after="", head=""):
    inside = f'<h1>{name}</h1><time>2024-05-{day:02}</time><div class="entry-content">{content}</div>'
    return html(f"<article>{inside}</article>{after}", head, f"{name} | Bird Notes")


def test_a_root_that_forwards_to_one_language_keeps_both():
    root = html(head='<meta http-equiv=refresh content="0; url=/en/">')
    blog = blog_of(
        {"": root, "en/": html("Hello", title="Bird Notes"), "en/a": article("Wren"), "ko/b": article("새")}
    )
    assert (blog.title, len(blog.posts)) == ("Bird Notes", 2)


@pytest.mark.parametrize("later", ["wren/{}/", "wren/page/{}/", "wren/?page={}", "wren-{}/"])
def test_a_post_on_three_pages_is_one(later):
    pager = '<p>Pages: <a href="/wren/">1</a> <a href="/2">2</a></p>'
    cite = '<p>See <a href="https://other.example/">more</a> of it.</p>'
    pages = {
        later.format(n): entry_page("Wren", prose(f"page {n}") + cite * (n == 3) + pager) for n in (2, 3)
    }
    blog = blog_of({"wren/": entry_page("Wren", prose("Wren") + pager), **pages})
    (post,) = blog.posts
    assert post.text == "\n".join([text("Wren"), text("page 2"), text("page 3"), "See more of it."])
    assert (len(post.aliases), blog.links[0].posts) == (2, [HOME + "wren/"])


def test_a_numbered_series_stays_apart():
    pages = {
        "wren/": article("Wren"),
        "wren/2/": article("Robin"),
        "wren-2/": entry_page("Wren", prose("x"), 20),
    }
    assert len(blog_of(pages).posts) == 3


def test_posts_named_like_tools_are_posts():
    paths = ["go/profile/", "db/search/", "go/embed/", "search/", "?page=swift"]
    pages = {
        path: entry_page(name, prose(name), n + 1)
        for n, (path, name) in enumerate(zip(paths, BIRDS, strict=True))
    }
    standing = {
        "about/": article("About"),
        "?page=contact": article("Contact"),
        "?page_id=2": html(prose("me")),
    }
    assert {post.title for post in blog_of(pages | standing).posts} == set(BIRDS)


def test_a_view_of_a_post_is_that_post():
    assert (
        len(blog_of({"wren/": article("Wren"), "wren/print/": entry_page("Wren", prose("paper"))}).posts) == 1
    )


@pytest.mark.parametrize(
    "title", ["Centering a <div>", "The <img> element", "When a < b and b > c", "R&D&notes"]
)
def test_a_title_is_decoded_once(title):
    assert post_of(html(f"<time>2024-05-06</time>{prose('Wren')}", title=escape(title))).title == title
    assert read(FEED, rss(item(HOME + "a", escape(title)))).entries[0].title == title


@pytest.mark.parametrize("title", ["Why <b>this</b> is bold", "What &amp; means"])
def test_the_page_shows_whether_markup_in_a_title_is_meant(title):
    pages = {"a": entry_page(escape(title), prose("Wren")), FEED: rss(item(HOME + "a", escape(title)))}
    assert blog_of(pages).posts[0].title == title


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ('<content type="xhtml"><div><p>green</p><p>tea</p></div></content>', ["green", "tea"]),
        (
            '<content type="xhtml" xmlns:h="h"><h:p>green</h:p><h:p>tea &lt;b&gt;</h:p></content>',
            ["green", "tea <b>"],
        ),
        ('<content type="text">Use &lt;b&gt;x&lt;/b&gt;</content>', ["Use <b>x</b>"]),
        ("<summary>A Vec&lt;String&gt; is slow</summary>", ["A Vec<String> is slow"]),
    ],
)
def test_an_entrys_words_are_kept(content, lines):
    assert read(FEED, f'<feed><entry><link href="/a"/>{content}</entry></feed>').entries[0].lines == lines


@pytest.mark.parametrize(
    "unseen", ["&shy;", "&#x200b;", "&zwj;", "&zwnj;", "&#x2060;", "&lrm;", "&#x34f;", "<wbr>"]
)
def test_what_cannot_be_seen_splits_no_word(unseen):
    post = post_of(article("Wren").replace("reeds", f"re{unseen}eds").replace("<h1>Wr", f"<h1>Wr{unseen}"))
    assert (post.title, post.text) == ("Wren", text("Wren"))


@pytest.mark.parametrize(
    "wall",
    [
        '<aside class="post-upgrade-cta"><h2>Like it so far?</h2><a href="/pay">Chip in</a></aside>',
        '<div><p>This post is for paid subscribers</p><p><a href="/pay">Go on</a></p></div>',
        '<p>Please <a href="/in">log in</a> to keep reading.</p>',
        '<div><p>멤버십 전용 글입니다.</p><a href="/pay">가입하기</a></div>',
    ],
)
def test_a_paywalls_invitation_is_no_text_even_on_one_post(wall):
    posts = themed(lambda name, day: entry_page(name, prose(name) + wall * (name == "Wren"), day))
    assert posts["Wren"].text == text("Wren")


def test_paid_text_that_is_served_is_kept():
    paid = prose("Robin") * 4
    assert (
        text("Robin") in post_of(entry_page("Wren", f'{prose("Wren")}<div class="paywall">{paid}</div>')).text
    )


@pytest.mark.parametrize("count", ["", " (1)"])
def test_a_sidebars_few_categories_are_no_posts(count):
    side = "".join(f'<li><a href="/categories/{x}">{x}{count}</a>' for x in ("travel", "plants"))
    posts = themed(lambda name, day: entry_page(name, prose(name), day, f"<div><ul>{side}</ul></div>"))
    assert [post.categories for post in posts.values()] == [[]] * len(BIRDS)


def test_a_post_has_the_tags_whose_pages_list_it():
    def tag_page(title, *names):
        return html(
            "".join(f'<li><a href="/{x}/">{x}</a>' for x in (*names, "Swift")), title=f"{title} | Notes"
        )

    pages = {f"{name}/": article(name) for name in BIRDS}
    pages |= {
        "tags/bird-song/": tag_page("Bird Song", "Wren", "Swift"),
        "tags/mud/": tag_page("Mud", "Heron"),
    }
    tags = {post.title: post.tags for post in blog_of(pages).posts if post.tags}
    assert tags == {"Wren": ["Bird Song"], "Swift": ["Bird Song"], "Heron": ["Mud"]}


@pytest.mark.parametrize("block", ["<pre>{}</pre>", "<p>{}</p>"])
def test_code_does_not_choose_the_language(block):
    code = block.format("context.registerBean(HadoopTemplate.class);") * 40
    assert post_of(entry_page("Hadoop", "<p>설정은 다음과 같다.</p>" + code)).language == "ko"


def test_the_digest_changes_only_with_what_was_read():
    def digest(n, words="Wren"):
        head = f'<script nonce="{n}"></script><link rel=alternate href="/feed.xml?v=17000000{n}"><!-- {n} -->'
        comments = (
            f'<div id="comments">{"<p>Lovely</p>" * n}<a href="https://reader{n}.example/">Me</a></div>'
        )
        body = (
            f'<h1>Wren</h1><div class="date">{n} hours ago</div><div>조회 {n}</div>{prose(words)}{comments}'
        )
        return reading_digest(read(HOME + "wren/", html(f'<a href="/a?_wpnonce={n}">a</a>{body}', head)))

    assert digest(2) == digest(3) != digest(3, "Robin")


def test_explain_names_the_markup_of_each_field():
    page = entry_page(
        "Wren",
        prose("Wren"),
        head='<meta name="author" content="Ann"><meta property="article:tag" content="song">',
    )
    pages = [read(HOME + "wren/", page)]
    found = explain(HOME, pages, "birds.example/wren")
    assert found.post == assemble(HOME, pages).posts[0]
    assert found.sources.keys() == {"title", "published", "text", "author", "tags"}
    assert (found.sources["text"], found.sources["tags"]) == (
        "article>div.entry-content",
        "metadata (article:tag)",
    )
