"""The digest of new posts, and its forms."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from math import exp, factorial

import feedparser
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html
from markdown_it import MarkdownIt

from blogspider.errors import BadInput
from blogspider.index.bulk import doc_id, patch
from blogspider.model.clock import iso
from blogspider.model.records import Link
from search_ui.news import gather
from search_ui.news.digest import Cited, Digest, Feeds, NamedBlog, NewPost, Rising, TopicNews
from search_ui.news.nearest import chosen
from search_ui.news.trends import chance_of
from search_ui.news.wording import MARKDOWN, TEXT, as_atom, worded
from search_ui.publisher import Publisher
from search_ui.search import Search
from tests.ranking.collection import blog, filler, load, post, rank

NOW = datetime.now(UTC)
ESSAY, SHARING, BLOCKED = (
    "https://mill.example/essay",
    "https://share.example/us",
    "https://blocked.example/1",
)


def written(days_ago, title, text="", tags=()):
    published = None if days_ago is None else (NOW - timedelta(days_ago)).isoformat()
    return post(title, f"{text} {filler(f'{title}{days_ago}', 20)}", tags=list(tags), published=published)


def writer(name, subject, *new, dated=True, citing=False):
    """Its new posts come first, so they are /1, /2 and so on."""
    old = [written(100 + n if dated else None, f"{subject} {n}", tags=subject.split()) for n in range(14)]
    first, tenth = (f"https://{name}.example/{n}" for n in (1, 10))
    links = [
        Link(url=url, anchors=["the miller"], posts=[first])
        for url in (ESSAY, BLOCKED, "https://mill.example/")
    ]
    return blog(name, [*new, *old], links=[*links, Link(url=SHARING, posts=[first, tenth])] * citing)


@pytest.fixture(scope="module")
def store(make_store):
    store, einkorn = make_store(), {"title": "Einkorn", "tags": ["einkorn"]}
    crumb = [
        written(0.1, "My taxes"),
        written(1, "Telescope"),
        written(2, "Flour prices"),
        written(3, "Rain"),
    ]
    blogs = [
        writer("crumb", "bread flour", *crumb),
        writer("oven", "bread flour", written(1, **einkorn), written(5, "Bread at dawn"), citing=True),
        writer("rye", "bread flour", written(1.1, **einkorn, text="A bread."), citing=True),
        writer("spelt", "bread flour", written(1.2, **einkorn), written(-300, "Bread of the future")),
        writer("wheat", "bread flour", written(1.3, **einkorn), written(1.4, "Einkorn casino")),
        writer("emmer", "bread flour", written(1.5, **einkorn)),
        *(writer(f"silent{n}", "bread flour") for n in range(16)),
        writer("dateless", "bread flour", dated=False),
        writer(
            "convert", "bicycle saddle", *(written(d, "Bread", tags=["bread"]) for d in (6, 9, 12, 15, 20))
        ),
        writer("blocked", "bread flour", written(1, "Bread for sale")),
        writer("sky", "telescope nebula", written(2, "Nebula")),
        writer("dome", "telescope nebula"),
        writer("quiet", "chess gambit"),
    ]
    load(store, blogs)
    read = {"checked_at": iso(NOW - timedelta(hours=2)), "next_check": iso(NOW + timedelta(1))}
    changes = {
        "crumb": read,
        "oven": {"checked_at": iso(NOW - timedelta(9)), "next_check": iso(NOW - timedelta(8))},
        "rye": read | {"state": "failing", "checked_at": iso(NOW)},
        "blocked": {"hidden": True},
    }
    store.write(patch("blogs", doc_id(f"{name}.example"), new) for name, new in changes.items())
    store.write([patch("posts", doc_id("wheat.example/2"), {"injected": True})])
    store.refresh("blogs", "posts")
    rank(store)
    return store


def news(store, *topics, days=7, size=20, followed=None):
    return gather(store, list(map(Search, topics)), days, size, followed)


@pytest.fixture(scope="module")
def bread(store):
    return news(store, "bread")


def titles(digest, of=""):
    return [each.title for each in digest.posts if of in each.blog_url]


def test_news_is_all_that_the_fitting_blogs_wrote_the_nearest_first(bread):
    assert titles(bread)[:3] == ["Bread", "Bread at dawn", "Einkorn"]
    assert bread.posts[2].blog_title == "By rye"
    assert titles(bread, "crumb")[0] == "Flour prices" and len(titles(bread, "crumb")) == 2
    assert (bread.topics[0].new_posts, len(bread.posts)) == (11, 9)


def test_hidden_injected_and_postdated_posts_are_no_news(bread):
    assert {"Bread for sale", "Einkorn casino", "Bread of the future"}.isdisjoint(titles(bread))


def test_limits_on_posts_hold(store):
    assert "Einkorn" not in titles(news(store, "bread -einkorn"))
    assert set(titles(news(store, "bread", days=1))) <= {"My taxes", "Telescope", "Einkorn"}


def test_it_says_when_feeds_were_read_and_a_failed_check_is_no_reading(bread):
    feeds = bread.feeds
    assert feeds.oldest_read[:16] == iso(NOW - timedelta(9))[:16]
    assert feeds.last_read[:16] == iso(NOW - timedelta(hours=2))[:16]
    assert (feeds.blogs, feeds.due, feeds.unread, feeds.undated) == (24, 1, 22, 1)


def test_newcomers_shared_links_and_rising_topics(bread):
    assert [each.title for each in bread.topics[0].newcomers] == ["By convert"]
    (page,) = bread.cited
    assert (page.url, page.title, [each.title for each in page.blogs]) == (
        ESSAY,
        "the miller",
        ["By oven", "By rye"],
    )
    assert [(each.label.lower(), each.blogs) for each in bread.rising] == [("einkorn", 5)]


def test_too_little_evidence_gives_no_finding(store):
    digest = news(store, "bread", followed={"oven.example", "spelt.example"})
    assert len(digest.posts) == 3
    assert digest.cited == digest.rising == digest.topics[0].newcomers == []


def test_no_blog_and_no_new_post_are_told_apart(store):
    text = worded(news(store, "chess", "zeppelin"), TEXT)
    assert "== chess\n\nNo new post from 1 blog.\n\n== zeppelin\n\nNo blog fits this topic.\n" in text


@pytest.mark.parametrize(("asked", "fault"), [({"days": 0}, "days"), ({"size": 51}, "size")])
def test_limits_are_named(store, asked, fault):
    with pytest.raises(BadInput, match=f"{fault} must be from 1"):
        news(store, "bread", **asked)


def test_the_command_groups_a_subscription_list_by_its_blogs_topics(store, make_env, run_cli, tmp_path):
    names = ("sky", "oven", "spelt", "blocked", "unknown")
    outlines = "".join(f'<outline xmlUrl="https://{name}.example/feed"/>' for name in names)
    (tmp_path / "mine.opml").write_text(f"<opml><body>{outlines}</body></opml>")
    command = (make_env(store), "news", "--from", "mine.opml", "--format")
    done = run_cli(*command, "json", check=True, cwd=tmp_path)
    posts = json.loads(done.stdout)["posts"]
    topics = {each["blog_title"]: each["topic"] and each["topic"].lower() for each in posts}
    assert topics == {"By sky": "nebula", "By oven": "einkorn", "By spelt": "einkorn"}
    assert "Unknown here: 1 blog" in done.stderr
    feed = feedparser.parse(run_cli(*command, "atom", check=True, cwd=tmp_path).stdout.encode())
    assert not feed.bozo and [entry.link for entry in feed.entries] == [each["url"] for each in posts]
    assert "Feeds were last read at" in feed.feed.subtitle
    assert "- [Nebula](https://sky.example/1)" in run_cli(*command, "markdown", cwd=tmp_path).stdout


def test_exports_take_a_query(store, make_env, run_cli):
    def export(*arguments):
        return run_cli(make_env(store), "export", *arguments, check=True).stdout

    posts = map(json.loads, export("posts", "--query", "nebula since:30d", "--query", "dawn").splitlines())
    assert [each["title"] for each in posts] == ["Bread at dawn", "Nebula"]
    folders = etree.fromstring(
        export("opml", "--query", "telescope", "--query", "nebula", "--query", "chess").encode()
    )
    assert {
        folder.get("text"): {each.get("title") for each in folder} for folder in folders.find("body")
    } == {
        "telescope": {"By sky", "By dome"},
        "nebula": set(),
        "chess": {"By quiet"},
    }


def new_post(url, title="", blog="b", topic="t", score=0):
    fields = {"published": NOW.isoformat(), "preview": "", "highlights": [], "author": None, "tags": []}
    return NewPost(url=url, title=title, blog_url=blog, blog_title=blog, topic=topic, score=score, **fields)


@given(st.lists(st.tuples(st.integers(0, 20), st.sampled_from("st"), st.integers(0, 3))), st.integers(1, 6))
def test_no_post_is_listed_twice_and_no_blog_or_topic_gets_more_than_its_places(offers, size):
    offered = [new_post(str(n), blog=str(n % 5), topic=topic, score=score) for n, topic, score in offers]
    listed = chosen(offered, size)
    blogs, topics = Counter(each.blog_url for each in listed), Counter(each.topic for each in listed)
    assert len({each.url for each in listed}) == len(listed)
    assert max(blogs.values(), default=0) <= 2 and max(topics.values(), default=0) <= size
    for each in offered:
        assert (
            each.url in {it.url for it in listed} or blogs[each.blog_url] == 2 or topics[each.topic] == size
        )


def test_the_chance_of_a_rise_is_just_above_poissons_tail():
    tail = 1 - sum(exp(-0.5) * 0.5**n / factorial(n) for n in range(4))
    assert tail <= chance_of(4, 0.5) <= 1.01 * tail


MARKUP = ["[a](b)", "<img>", "&lt;", "\n# ", "\x1b[2J", "www.a.com", "http://a.com", *"\\`*_~!|#()<>& \"'x가"]
CRAWLED = st.lists(st.sampled_from(MARKUP), max_size=6).map(lambda parts: f"x{''.join(parts)}x")


@given(CRAWLED)
def test_crawled_text_stays_text(text):
    url, shown = f"https://a.example/{text}", " ".join(text.replace("\x1b", " ").split())
    named = NamedBlog(url, text)
    digest = Digest(
        days=7,
        feeds=Feeds(blogs=1, oldest_read=None, last_read=None, due=0, unread=0, undated=0),
        topics=[TopicNews(topic=text, read_as=text, blogs=1, new_posts=1, newcomers=[named])],
        posts=[new_post(url, text, text, text), new_post(f"javascript:{text}", text, text, text)],
        cited=[Cited(url, text, [named])],
        rising=[Rising(text, 3)],
    )
    page = html.fromstring(MarkdownIt().enable(["strikethrough", "table"]).render(worded(digest, MARKDOWN)))
    assert Counter(each.tag for each in page.iterdescendants()) == {"p": 4, "h2": 3, "ul": 2, "li": 3, "a": 3}
    assert {" ".join(link.text.split()) for link in page.iter("a")} == {shown}
    assert all(link.get("href").startswith("https://a.example/x") for link in page.iter("a"))
    lines = worded(digest, TEXT).splitlines()
    assert len(lines) == 18 and all(map(str.isprintable, lines))
    feed = etree.fromstring(as_atom(digest, [text], Publisher(), None, None, "urn:x:y"))
    assert [" ".join(each.text.split()) for each in feed.iterfind("{*}entry/{*}title")] == [shown]
