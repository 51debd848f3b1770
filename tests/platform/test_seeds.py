from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.errors import BadInput
from blogspider.seeds import read_seeds, web_address

BOTH = ["https://a.example/", "https://b.example/blog"]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, name="list.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_seeds([name])

    return read


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("a.example", "https://a.example/"),
        (" HTTP://A.Example/Post#comments ", "http://a.example/Post"),
        ("velog.example/@name", "https://velog.example/@name"),
        ("a.example/feed.xml", "https://a.example/feed.xml"),
        ("a.example/out?to=http://b.example", "https://a.example/out?to=http://b.example"),
        ("블로그.한국/글", "https://블로그.한국/글"),
        ("localhost:8000", "https://localhost:8000/"),
        ("http://[::1]:8000", "http://[::1]:8000/"),
        ("http://intranet/blog", "http://intranet/blog"),
        ("feed://a.example/rss", "http://a.example/rss"),
        ("feed:https://a.example/rss", "https://a.example/rss"),
        ("https%3A%2F%2Fa.example%2Ffeed", "https://a.example/feed"),
    ],
)
def test_addresses_as_people_type_them(typed, url):
    assert read_seeds([typed]).urls == [url]


@pytest.mark.parametrize(
    "text", ["", "3.14", "me@a.example", "mailto:me@a.example", "file:///x", "http://", "http://a.example:x"]
)
def test_what_is_no_address(text):
    assert web_address(text) is None


@pytest.mark.parametrize("name", ["seeds.txt", "Subs.OPML", "blogs.md", "seeds", "lists/a.csv", "~/none.txt"])
def test_a_missing_file_is_not_taken_for_a_host(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match=f"no seed file {name}"):
        read_seeds(["a.example", name])


def test_only_a_seed_typed_without_a_scheme_may_fall_back_to_http():
    assert read_seeds(["a.example", "https://b.example"]).schemeless == {"https://a.example/"}


LISTS = {
    "lines": "https://a.example/\n\n# a comment\nb.example/blog\nhttps://a.example\n",
    "header": "URL\na.example\nb.example/blog\n",
    "one line": "a.example, b.example/blog",
    "several a line": "a.example, a.example/\na.example, b.example/blog\n",
    "notes": "a.example  # bread\nStars: https://b.example/blog (weekly)\n",
    "markdown": "- [Bread](https://a.example/)\n- <https://b.example/blog>\n",
    "names like hosts": "Node.js,https://a.example/\nVue.js,https://b.example/blog\n",
    "title and header": "My list\n\nname;address\nA;a.example\nB;b.example/blog\n",
    "other addresses": "avatar,blog\nhttps://i.example/1,a.example/\nhttps://i.example/2,https://b.example/blog\n",
    "feed or else site": "feed,site\nhttps://a.example/,\n,https://b.example/blog\n",
    "korean excel": "이름,주소\r\n빵,a.example\r\n별,b.example/blog\r\n".encode("cp949"),
}


@pytest.mark.parametrize("content", LISTS.values(), ids=LISTS)
def test_lists_as_people_save_them(read, content):
    seeds = read(content)
    assert (seeds.urls, seeds.problems) == (BOTH, [])


def test_a_bad_line_is_reported_by_number_and_the_rest_go_on(read):
    seeds = read("what is this\na.example\n\nftp://c.example/\x1b[2J\nb.example/blog\n")
    assert seeds.urls == BOTH
    assert seeds.problems == [
        "list.txt, line 1: not an http or https address: what is this",
        "list.txt, line 4: not an http or https address: ftp://c.example/ [2J",
    ]


def test_opml_that_breaks_off_says_so(read):
    seeds = read('<opml><body><outline xmlUrl="http://a.example/feed"/><outline text="B" xmlU')
    assert seeds.urls == ["http://a.example/feed"]
    assert seeds.problems == ["list.txt breaks off before its end, so blogs may be missing."]


def test_opml_that_is_not_well_formed_loads_whole(read):
    seeds = read(
        """<?xml version="1.0"?><opml><body><outline text="Folder">
        <outline text="R&D <a href="x">here</a>" xmlUrl="http://a.example/?a=1&amp;b=2&copy=3"
                 htmlUrl="http://a.example"/>
        <!-- <outline xmlUrl="http://dropped.example/feed"/> -->
        <outline xmlurl='http://b.example/rss' htmlUrl=""></outline>
        <outline xmlUrl="nonsense"/>
        <outline type="link" url="http://c.example/"/>
        </outline></body></opml>"""
    )
    feed = "http://a.example/?a=1&b=2&copy=3"
    assert seeds.urls == [feed, "http://b.example/rss", "http://c.example/"]
    assert seeds.sites == {feed: "http://a.example/"}
    assert seeds.problems == ["list.txt, line 6: not an http or https address: nonsense"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "no usable address"), ("name,url\n", "no usable address"), ("<html><a href=x>", "not a seed list")],
)
def test_a_file_with_no_seeds_is_an_error(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


@pytest.mark.parametrize(
    "seed",
    [
        "https://me:hunter2@a.example/",
        "me:hunter2@a.example",
        "ftp://me:hunter2@a.example/",
        "https://me:hunter2/x@a.example/",
        "https://me:1/hunter2@a.example/",
        "https://me:hunter2 x@a.example/",
        "https://hunter2@a.example:port/",
    ],
)
def test_credentials_go_nowhere(read, seed):
    assert "hunter2" not in repr(read(f"{seed}\nb.example\n"))
    try:
        outcome = repr(read_seeds([seed]))
    except BadInput as error:
        outcome = str(error)
    assert "hunter2" not in outcome


@given(
    st.lists(st.sampled_from(["http", "://", "a.example", *"/@:[]#?%. \0\ud800가", "80", "%3A"])).map("".join)
)
def test_any_argument_is_read_or_refused_and_reading_twice_changes_nothing(text):
    with suppress(BadInput):
        for url in read_seeds([text]).urls:
            assert web_address(url) == url
