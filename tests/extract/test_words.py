"""A post's words are those that a reader sees, on its page and in its feed."""

from html import escape

import pytest

from tests.extract.sites import HOME, html, item, prose, read, rss, sentences, text, themed

SONG = "The wren sings far louder than its size would suggest."
SEEN = {
    "A wren<sup><a href='#fn1'>1</a></sup> sang": "A wren 1 sang",
    "A wren<a href='#fn1'>12</a>, singing": "A wren 12, singing",
    "It sang.<sup>2</sup> Twice": "It sang. 2 Twice",
    "The wren's<sup>1</sup>": "The wren's 1",
    "그림 <a href='#fig'>1</a>과 2.<sup>7</sup>&frasl;<sub>3</sub>": "그림 1과 2.7⁄3",
    "A wren<sup>[3]</sup>": "A wren[3]",
    "굴뚝새<sup>1</sup>가 운다": "굴뚝새 1 가 운다",
    "The 21<sup>st</sup> in 4 km<sup>2</sup> of H<sub>2</sub>O": "The 21st in 4 km2 of H2O",
    "<span style='float:left'>W</span>rens are <b>un</b>believ<wbr>able": "Wrens are unbelievable",
    "A wren<label></label><span class='sidenote'>Very small.</span> sang.": "A wren sang. Very small.",
    "A wren<span style='float: right'>Small</span>, singing": "A wren, singing Small",
    "<ruby>鷦<rp>(</rp><rt>sa</rt><rp>)</rp>鷯<rt>zai</rt></ruby> sang": "鷦鷯 sang sa zai",
    "A <del>robin</del><ins>wren</ins><img src='a.png'>sang": "A robin wren sang",
    "A wr<img src='a.png' class='alignleft'>en": "A wren",
    "<span class='block'>Wren</span><span style='display:block'>song</span>": "Wren song",
    "So <math><mi>h</mi><mi>w</mi><annotation>\\frac{h}{w}</annotation></math>.": "So h w.",
    "A <span hidden>robin </span>wr<i style='DISPLAY: none'>x</i>en": "A wren",
    "A wren<span class='d-none'>robin<br>heron</span>": "A wren",
    "A wren <video src='a.mp4'>No video here.</video><dialog>Subscribe</dialog>": "A wren",
    "<span class='hidden md:inline'>Wren</span><span class='md:hidden'>W.</span>": "Wren",
    "<div class='d-none d-lg-block'>Wren</div><div class='d-lg-none'>W.</div>": "Wren",
    "<div class='mobile-only'>W.</div><div class='hidden-xs' aria-hidden='true'>Wren</div>": "Wren",
    "<details><summary>Who?</summary>Wren</details>": "Who?\nWren",
    "<div class='spoiler' style='display:none'>Wren</div><p hidden='until-found'>Song": "Wren\nSong",
    "<div class='wow fadeIn' style='visibility:hidden'>Wren</div>": "Wren",
    "<div class='tabcontent' style='display:none'>Wren</div>": "Wren",
    "<section id='blind'><h2 id='hide'>Hide</h2>Wren</section>": "Hide\nWren",
    "<div class='row gutter'>Wren</div>": "Wren",
    "<img src='1.png' alt='A wren on a post'>": "A wren on a post",
    "<a href='1.jpg'><img src='1.jpg' alt='Goldcrest'></a>": "Goldcrest",
    "<figure><img src='1.jpg' alt='At dawn'><figcaption>At dawn.</figcaption></figure>": "At dawn.",
}
UNREAD = [
    "alt='IMG_2041.JPG'",
    "alt='wren-on-post-300x200'",
    "alt='Screen Shot 2024-05-06 at 9.41.00 AM'",
    "alt='스크린샷 2024-05-06 오후 3.10.11'",
    "alt='enter image description here'",
    "alt='\\frac{h}{w} + a'",
    "alt='RSS'",
    "alt='Share on Mastodon'",
    "alt='Bird Club logo'",
    "alt='smiling face' class='wp-smiley'",
    "alt='new window' width='16'",
    "alt='A hidden wren' hidden",
]
SEEN |= {f"A wren <img src='1.png' {attributes}>": "A wren" for attributes in UNREAD}


def page(name, body):
    return html(
        f"<article><h1>{name}</h1><time datetime='2024-05-06'>May 6</time>{body}</article>", title=name
    )


def on_page(body, others=lambda name: f"<div class='post-content'>{prose(name)}</div>"):
    return themed(lambda name, _: page(name, body if name == "Wren" else others(name)))["Wren"].text


def in_feed(body):
    feed = read(HOME + "feed", rss(item("/wren", extra=f"<description>{escape(body)}</description>")))
    return feed.entries[0]


@pytest.mark.parametrize(("markup", "seen"), SEEN.items())
def test_words_end_and_show_as_in_a_browser(markup, seen):
    body = f"<div class='post-content'><p>{SONG}</p><div>{markup}</div></div>"
    assert on_page(body) == "\n".join(in_feed(body).lines) == f"{SONG}\n{seen}"


@pytest.mark.parametrize("names", [("wide", "narrow"), ("post-content a", "post-content b")])
def test_a_copy_that_only_a_style_sheet_hides_is_read_once(names):
    body = "".join(f"<div class='{name}'>{prose('Wren')}</div>" for name in names)
    assert on_page(body) == "\n".join(in_feed(body).lines) == text("Wren")


def test_a_long_byline_is_no_part_of_the_text():
    def body(name):
        return f"<div>Posted on May 6, 2024 by the {name} Society in News and Field Notes{prose(name)}</div>"

    assert on_page(body("Wren"), body) == text("Wren")


def test_a_refrain_stays():
    verses = [line for verse in sentences("Wren") for line in (verse, SONG)]
    assert in_feed("<br>".join(verses) + "<br/>").lines == verses


@pytest.mark.parametrize(
    "frame", ["<div hidden>{}</div>", "<div class='post-content'><div style='display:none'>{}</div></div>"]
)
def test_a_whole_post_that_waits_for_a_script_is_read(frame):
    assert on_page(frame.format(prose("Wren"))) == text("Wren")


def test_hidden_links_and_dates_still_count():
    hidden = "<div hidden><a href='https://pills.example/'>Pills</a></div>"
    entry = in_feed(f"{hidden}<p>{SONG}</p><p>See <a href='https://b.example/'>this</a>.</p>")
    assert [(anchor.text, anchor.line) for anchor in entry.anchors] == [("Pills", 0), ("this", 1)]
    dated = f"<h1>Wren</h1><span class='published' hidden>2024-05-06</span>{prose('Wren')}"
    assert [date.value for date in read(HOME + "wren", html(dated)).outline.dates] == ["2024-05-06"]


@pytest.mark.parametrize("boxes", [2, 3, 6])
def test_a_post_in_several_boxes_is_whole(boxes):
    def body(name):
        parts = (f"<div class='post-content'>{prose(f'{name} {n}')}</div>" for n in range(boxes))
        teaser = f"<h3><a href='/more/'>More</a></h3><div class='post-content'>Not about the {name}.</div>"
        return "<div class='promo'>Seed is half price</div>".join(parts) + teaser

    assert on_page(body("Wren"), body) == "\n".join(text(f"Wren {n}") for n in range(boxes))


def test_a_teaser_beside_the_text_does_not_end_the_post():
    def body(name):
        parts = (f"<div class='post-content'>{prose(f'{name} {n}')}</div>" for n in range(2))
        return "<aside><h3><a href='/more/'>Read this too</a></h3></aside>".join(parts)

    assert on_page(body("Wren"), body) == f"{text('Wren 0')}\n{text('Wren 1')}"


@pytest.mark.parametrize("frame", ["<p>{}</p>", "<div id='comic'><a href='/next/'>{}</a></div>"])
def test_a_comic_has_the_words_of_its_picture(frame):
    def strip(name):
        picture = frame.format(f"<img src='strip.png' alt='The {name} misses the bus.'>")
        return f"<img src='top.jpg' alt='Birds on a wire'>{picture}"

    assert on_page(strip("Wren"), strip) == "The Wren misses the bus."


def test_a_long_post_keeps_only_the_alt_texts_that_describe():
    story, described = sentences("Wren", 8), f"A chart of song against weight. {SONG}"
    pictures = f"<img src='1.png' alt='The second chart'><img src='2.png' alt='{described}'>"
    assert in_feed(f"<p>{'<br>'.join(story)}</p>{pictures}").lines == [*story, described]
