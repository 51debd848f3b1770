"""The fields of a post."""

import json

import pytest

from blogspider.extract.language import language_of
from tests.extract.sites import BIRDS, article, blog_of, html, post_of, prose, sentences, text, themed


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    "names",
    [
        ("hentry", "entry-title", "published", "fn", "entry-content"),
        ("h-entry", "p-name", "dt-published", "p-author", "e-content"),
    ],
)
def test_microformats_come_first(names):
    entry, title, published, author, content = names
    body = f"""<div class="{entry}"><h2 class="{title}">The wren</h2>
        <abbr class="{published}" title="2024-05-06T07:00:00+01:00">Monday</abbr>
        <span class="{author}">Ann</span>
        <div class="{content}">{prose("Wren")}<h3>Song</h3><p>Loud.</p></div></div>
        <p><a rel="tag" href="/t/small-birds">Small birds</a>
        <a rel="category tag" href="/c/1">Garden</a></p>"""
    head = '<meta property="og:title" content="10 facts"><meta name="date" content="2025-01-01">'
    post = post_of(html(body, head))
    assert (post.title, post.published, post.author) == ("The wren", "2024-05-06T07:00:00+01:00", "Ann")
    assert (post.tags, post.categories) == (["Small birds"], ["Garden"])
    assert post.text == text("Wren") + "\nSong\nLoud."


def test_json_ld_is_read_past_a_broken_block():
    posting = {
        "@type": ["BlogPosting"],
        "headline": "Wren &amp; robin",
        "datePublished": "2024-05-06",
        "author": [{"name": "Ann"}],
        "keywords": "song, nests",
    }
    head = '<script type="application/ld+json">{"a": </script>' + json_ld({"@graph": [7, posting]})
    post = post_of(html(prose("Wren"), head))
    assert (post.title, post.published, post.author) == ("Wren & robin", "2024-05-06", "Ann")
    assert post.tags == ["song", "nests"]


def test_open_graph():
    properties = {"og:title": "Wren", "article:published_time": "2024-05-06", "article:tag": "song"}
    head = "".join(f'<meta property="{name}" content="{value}">' for name, value in properties.items())
    post = post_of(html(prose("Wren"), head))
    assert (post.title, post.published, post.tags) == ("Wren", "2024-05-06", ["song"])


def test_a_theme_without_any_hints_is_learned_from_its_pages():
    cloud = "".join(f'<a rel="tag" href="/tag/{name}">{name}</a> ' for name in BIRDS)

    def theme(name, day):
        body = f"""<table><tr><td>{prose("author")}{prose("editor")}<p>Today is June 1, 2025</p>{cloud}</td>
            <td><b>{name}</b><br>May {day}, 2024<div>{prose(name)}<p>Thanks for reading!</p></div>
            <p><a rel="tag" href="/tag/{day}">day {day}</a></p></td></tr></table>"""
        return html(body, title=f"Bird Notes » {name}")

    wren = themed(theme)["Wren"]
    assert (wren.text, wren.published, wren.tags) == (text("Wren"), "2024-05-11", ["day 11"])


def test_one_page_is_enough_where_the_furniture_has_names():
    body = f"""<nav>Home</nav><div class="content-sidebar-wrap"><h1>Wren</h1><p class="meta">May 6, 2024</p>
        <div>{prose("Wren")}<div class="share-buttons">Share this</div></div>
        <div id="comments">{prose("reader") * 3}<time datetime="2024-06-01"></time></div></div>
        <aside><a rel="tag" href="/tag/a">cloud</a></aside>"""
    post = post_of(html(body, title="Wren - Bird Notes"))
    assert (post.title, post.text, post.published, post.tags) == ("Wren", text("Wren"), "2024-05-06", [])


def test_a_long_quotation_does_not_displace_the_post_around_it():
    def theme(name, day):
        quoted = f'<div class="quote">{prose("dodo") * 9}</div>' if name == "Wren" else ""
        return html(f'<h1>{name}</h1>May {day}, 2024<div class="x">{prose(name)}{quoted}</div>', title=name)

    assert themed(theme)["Wren"].text.startswith(text("Wren"))


def test_page_builder_widgets_are_text():
    widgets = "".join(f'<div class="so-widget">{line}</div>' for line in sentences("Wren"))
    assert post_of(html(f'<h1>Wren</h1><div class="entry-content">{widgets}</div>')).text == text("Wren")


def test_a_note_inside_the_text_is_text_and_a_sidebar_is_not():
    body = f"""<h1>Wren</h1><div class="entry-content">{prose("Wren")}<aside>Mind the nest.</aside>
        <h2 class="headingWithStickyNavbar">Song</h2><p>Loud.</p></div><aside>{prose("editor")}</aside>"""
    assert post_of(html(body)).text == text("Wren") + "\nMind the nest.\nSong\nLoud."


def test_a_notice_of_the_licence_is_no_text():
    notice = '<p>Wren is under <a rel="license" href="https://licences.example/by">CC BY</a>.</p></div>'
    assert post_of(article("Wren").replace("</div>", notice)).text == text("Wren")


def test_the_second_box_of_a_long_entry_is_text():
    body = f'<h1>Wren</h1><div class="entry-body">{prose("Wren") * 3}</div><div class="entry-more">Fin.</div>'
    assert post_of(html(body)).text.endswith("\nFin.")


def test_a_post_that_is_quoted_beside_all_others_keeps_its_text():
    related = f'<div class="related">{prose("Wren")}</div>'
    posts = themed(lambda name, _: article(name, extra=related * (name != "Wren")))
    assert (posts["Wren"].text, posts["Robin"].text) == (text("Wren"), text("Robin"))


def test_a_subheading_that_repeats_the_title_cuts_nothing_off():
    body = f"""<h1>Wren</h1><p class="meta">May 6, 2024</p><p class="meta">Ann</p>
        <div class="entry-content"><p>A preface.</p><h2>Wren</h2>{prose("Wren")}</div>"""
    assert post_of(html(body, title="Wren")).text == "A preface.\nWren\n" + text("Wren")


@pytest.mark.parametrize(
    "byline",
    [
        '<span class="meta-prep-author">Posted on</span> <span class="author">Annabel Lee</span>',
        '<span class="author">View all posts by Annabel Lee</span>',
        '<a href="/author/ann/">Annabel Lee</a>',
    ],
)
def test_the_author_is_a_name_without_its_caption(byline):
    assert post_of(article("Wren", extra=f"<p>{byline}</p>")).author == "Annabel Lee"


@pytest.mark.parametrize(
    ("beside", "published"),
    [
        ("May {day}, 2024", "2024-05-11"),
        ("May 1, 2024", None),
        ('<a href="/other/">Notes of May {day}, 2024</a>', None),
    ],
)
def test_the_only_date_may_stand_in_a_side_column(beside, published):
    def theme(name, day):
        column = f"<aside><p>{beside.format(day=day)}</p></aside>"
        return html(f"<h1>{name}</h1><div>{prose(name)}</div>{column}", title=name)

    assert themed(theme)["Wren"].published == published


def test_the_active_entry_of_a_menu_makes_no_categories():
    def theme(name, day):
        entries = (
            f'<li class="{"active" * (n == day % 3)}"><a href="/category/c{n}">c{n}</a></li>'
            for n in range(3)
        )
        return article(name).replace("<article>", f"<nav><ul>{''.join(entries)}</ul></nav><article>")

    assert [post.categories for post in themed(theme).values()] == [[]] * len(BIRDS)


def test_code_keeps_its_lines_and_loses_its_line_numbers():
    code = """<table><tr><td class="gutter"><pre>1<br>2</pre></td>
        <td><pre><span class="comment"># count</span><br><span>n</span> += 1</pre></td></tr></table>"""
    page = html(f'<h1>Wren</h1><div class="entry-content">{prose("Wren")}{code}</div>')
    assert post_of(page).text == text("Wren") + "\n# count\nn += 1"


def test_the_page_goes_on_after_an_early_closing_tag():
    assert post_of(article("Wren").replace("</head>", "</head></html>")).text == text("Wren")


def test_a_legacy_korean_page_is_read_whole():
    page = article("똠방각하", head='<meta http-equiv="Content-Type" content="text/html; charset=euc-kr">')
    assert post_of(page.encode("cp949")).title == "똠방각하"


def test_a_title_keeps_its_own_separator():
    posts = themed(
        lambda name, day: html(f"May {day}, 2024{prose(name)}", title=f"{name} - day {day} - Notes")
    )
    assert "Wren - day 11" in posts


def test_the_heading_is_the_title_where_every_page_declares_the_same():
    def theme(name, day):
        return html(f"<h1>Bird Notes</h1><h2>{name}</h2>May {day}, 2024<div>{prose(name)}</div>")

    assert set(themed(theme)) == set(BIRDS)


def test_the_time_of_the_build_is_not_the_date():
    def theme(name, day):
        head = '<meta property="article:published_time" content="2025-12-01T10:00:00Z">'
        return article(name, head=head, day=f"2024-05-{day}")

    assert themed(theme)["Robin"].published == "2024-05-12"


def test_one_unambiguous_date_shows_the_order_of_day_and_month():
    assert themed(lambda name, day: article(name, day=f"{day}/05/2024"))["Wren"].published == "2024-05-11"


@pytest.mark.parametrize(
    "row",
    [
        '<li>May {day}, 2024 <a href="/{name}/">{name}</a></li>',
        '<p class="date">May {day}, 2024</p><h2><a href="/{name}/">{name}</a></h2><p>a</p><p>b</p>',
        '<p class="date">May {day}, 2024</p><p>a</p><p>b</p><h2><a href="/{name}/">{name}</a></h2><p>c</p>',
        '<h2><a href="/{name}/">{name}</a></h2><p>a</p><p>b</p><p class="date">May {day}, 2024</p>',
    ],
)
def test_a_post_that_shows_no_date_takes_it_from_the_list(row):
    pages = {f"{name}/": html(prose(name), title=name) for name in BIRDS}
    pages[""] = html("".join(row.format(name=name, day=day) for day, name in enumerate(BIRDS, 11)))
    dates = {post.title: post.published for post in blog_of(pages).posts}
    assert dates == {name: f"2024-05-{day}" for day, name in enumerate(BIRDS, 11)}


def test_the_permalink_dates_a_post_that_has_no_other_date():
    assert post_of(html(prose("Wren")), "2024/05/06/wren/").published == "2024-05-06"


def test_a_category_that_every_post_has_is_kept():
    posts = themed(lambda name, _: article(name, extra='<p><a href="/category/garden/">Garden</a></p>'))
    assert posts["Wren"].categories == ["Garden"]


def test_the_keywords_of_the_whole_site_are_no_tags():
    posts = themed(lambda name, _: article(name, head='<meta name="keywords" content="birds, blog">'))
    assert posts["Wren"].tags == []


def test_tags_are_read_from_classes_when_the_theme_shows_none():
    page = article("Wren").replace(
        "<article>", '<article class="hentry category-garden tag-small-birds tag-7">'
    )
    post = post_of(page)
    assert (post.tags, post.categories) == (["small birds"], ["garden"])


@pytest.mark.parametrize(
    ("sample", "declared", "language"),
    [
        ("useEffect cleanup function 사용하는 방법", "en", "ko"),
        ("The word 새 means bird, and this is the only word that I know.", "ko", "en"),
        ("Der Zaunkönig singt laut.", "de-DE", "de"),
        ("ミソサザイは小さい鳥です", "", "ja"),
        ("2024", "", None),
    ],
)
def test_the_text_decides_the_language(sample, declared, language):
    assert language_of(sample, declared) == language
