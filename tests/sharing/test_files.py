import bz2
import csv
import gzip
import io
import json
import lzma
from contextlib import closing

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from blogspider.errors import BadInput
from blogspider.sharing import files
from blogspider.sharing.batch import Batch

HOME = "https://a.example/"
ROWS = [
    {
        "url": HOME + "bread",
        "blog_url": HOME,
        "blog_title": "빵집",
        "title": "#1: 통밀빵, 그리고 “발효”",
        "published": "2024-03-10T09:00:00+09:00",
        "tags": ["빵", "whole wheat"],
        "text": '밀가루를 반죽한다; "천천히".\n# 굽는다, 오래.',
    },
    {"url": HOME + "div", "blog_url": HOME, "title": "Centering a <div>", "text": "Use <div> &amp; more."},
]
JSON_LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
PACK = {"format": "blogspider-pack", "version": 1}


def as_csv(rows=ROWS, separator=",", tags=", ".join):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["title", *sorted(ROWS[0].keys() - {"title"})], delimiter=separator)
    writer.writeheader()
    writer.writerows(row | {"tags": tags(row.get("tags", []))} for row in rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "posts"

    def read(content, **options):
        if isinstance(content, list):
            content = "\n".join(row if isinstance(row, str) else json.dumps(row) for row in content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with closing(Batch(path, "F", **options)) as batch:
            return [batch.blog(key) for key in batch.blogs], batch.remarks()

    return read


def test_rows_become_a_blog_with_its_posts(read):
    (blog,), remarks = read(JSON_LINES)
    bread, div = blog.posts
    assert (blog.url, blog.title, remarks) == (HOME, "빵집", [])
    assert {name: getattr(bread, name) for name in ("title", "published", "tags", "text")}.items() <= ROWS[
        0
    ].items()
    assert (bread.language, div.language, div.published) == ("ko", "en", None)
    assert (div.title, div.text) == ("Centering a <div>", "Use <div> &amp; more.")


@pytest.mark.parametrize(
    "content",
    [
        *(
            pack(JSON_LINES.encode())
            for pack in (gzip.compress, bz2.compress, lzma.compress, zstandard.compress)
        ),
        *(JSON_LINES.replace("\n", "\r\n\r\n").encode(encoding) for encoding in ("utf-8-sig", "utf-16")),
        *(as_csv(separator=separator) for separator in ",;\t"),
        *(as_csv(tags=tags) for tags in (json.dumps, repr, "|".join)),
        *(as_csv().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp949")),
        gzip.compress(as_csv().encode()),
        "My posts\n\n" + as_csv().replace("blog_url", "Blog URL") + ",,,\n",
    ],
    ids=lambda content: "",
)
def test_every_way_to_save_them_reads_the_same(read, content):
    assert read(content) == read(JSON_LINES)


@pytest.mark.parametrize(
    ("row", "why"),
    [
        (b'{"url": ', "not a JSON object"),
        (b"[" * 100_000, "not a JSON object"),
        (b'{"title": "caf\xe9"}', "not valid UTF-8"),
        (ROWS[1] | {"url": None}, "it has no url"),
        (ROWS[1] | {"url": "javascript:alert(1)"}, "its url is not an http or https address"),
        (ROWS[1] | {"blog_url": "file:///etc"}, "its blog_url is not an http or https address"),
        (ROWS[1] | {"title": " ", "text": ""}, "it has neither a title nor a text"),
        (ROWS[1] | {"title": ["a"]}, "its title is not text"),
        (ROWS[1] | {"tags": {"a": 1}}, "its tags are not a list of names"),
    ],
    ids=lambda value: "",
)
def test_a_bad_row_is_named_and_costs_only_itself(read, row, why):
    first, last = JSON_LINES.encode().splitlines(keepends=True)
    blogs, remarks = read(
        first + (row if isinstance(row, bytes) else json.dumps(row).encode()) + b"\n" + last
    )
    assert (blogs, remarks) == (read(JSON_LINES)[0], [f"F, line 2: {why}.", "Skipped 1 bad row."])


def test_so_does_an_open_quotation_mark_and_a_row_that_is_too_long(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_ROW_LENGTH", 200)
    titles = ['"open', "two", '"th\nree"', "a,b", "x" * 500, "six"]
    rows = [f"{HOME}{number},{HOME},{title}" for number, title in enumerate(titles)]
    (blog,), remarks = read(["url,blog_url,title", *rows])
    assert [post.title for post in blog.posts] == ["two", "th ree", "six"]
    assert [remark.partition(":")[0] for remark in remarks[:-1]] == ["F, line 2", "F, line 6", "F, line 7"]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "is empty"),
        ("<opml><body/></opml>", "names the columns url and blog_url"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "names the columns|not a text file"),
        (b"PK\x03\x04....", "zip archive"),
        (json.dumps(ROWS, indent=1), "one post a line"),
        ([{"name": "x"}] * 5000, "no usable post in F.\nF, line 1: it has no blog_url"),
        (lzma.compress(JSON_LINES.encode())[:-20], "damaged or cut short"),
        (zstandard.compress(JSON_LINES.encode())[:-20], "damaged or cut short"),
        (zstandard.compress(JSON_LINES.encode() + b" " * 60_000_000), "unpacks to over 200 times"),
        ([PACK | {"version": 2}, *ROWS], "Upgrade blogspider"),
    ],
    ids=lambda value: "",
)
def test_a_wrong_file_is_refused(read, content, why):
    with pytest.raises(BadInput, match=why):
        read(content)


@pytest.mark.parametrize(
    ("written", "published", "is_remarked"),
    [
        ("2024-03-10 09:00:00", "2024-03-10T09:00:00+00:00", False),
        ("2024. 3. 10.", "2024-03-10", False),
        ("25/03/2024", "2024-03-25", False),
        ("NULL", None, False),
        ("03/04/2024", None, True),
        ("0001-01-01T00:00:00Z", None, True),
        ("yesterday", None, True),
    ],
)
def test_a_date_is_never_guessed(read, written, published, is_remarked):
    (blog,), remarks = read([ROWS[1] | {"published": written}])
    assert (blog.posts[0].published, bool(remarks)) == (published, is_remarked)


def test_html_is_read_as_a_reader_sees_it_and_a_later_row_wins(read):
    html = "<p>One &amp; <b>two</b>.</p><script>x()</script><p>Three.</p>"
    later = {"url": "http://user:pw@www.a.example/div/?utm_source=x", "blog_url": "a.example", "text": html}
    (blog,), remarks = read([ROWS[1], later | {"tags": ["Q&amp;A"]}])
    assert blog.posts[0].tags == ["Q&A"]
    assert [(post.url, post.title, post.text) for post in blog.posts] == [
        ("http://www.a.example/div/", "One & two.", "One & two.\nThree.")
    ]
    assert remarks == ["1 row gave way to a later one with the same address."]


def test_a_pack_speaks_only_for_public_blogs_and_their_own_addresses(read):
    post, homes = (
        ROWS[1] | {"type": "post"},
        ["http://127.1/", "http://[::1]:9/", "http://nas/", "http://10.0.0.1/"],
    )
    (blog,), remarks = read(
        [
            PACK,
            {"type": "blog", "blog_url": HOME, "feed_url": "https://b.example/feed", "verdict": "allow"},
            post | {"language": "ko", "key": "a.example/other", "aliases": ["b.example/x", "a.example/7"]},
            post | {"url": "https://b.example/x"},
            {"type": "link", "blog_url": HOME, "url": "http://192.168.0.1/"},
            {"type": "verdict", "blog_url": HOME},
            *(post | {"url": home + "x", "blog_url": home} for home in homes),
        ]
    )
    assert (blog.feed_url, blog.links, remarks[-1]) == (None, [], "Skipped 7 bad rows.")
    assert [(p.key, p.aliases, p.language) for p in blog.posts] == [("a.example/div", ["a.example/7"], "ko")]


TEXT = st.text(st.characters(), max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | TEXT | TEXT.map(HOME.__add__), st.lists, max_leaves=3
)
NAMES = [*ROWS[0], "author", "language", "key", "aliases", "feed_url", "anchors", "pages", "posts"]


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=4), st.sampled_from(["post", "blog", "link"]))
def test_no_row_costs_another(read, fields, kind):
    blogs, _ = read([PACK, ROWS[1] | fields | {"type": kind}, ROWS[0] | {"type": "post"}])
    assert ROWS[0]["text"] in [post.text for blog in blogs for post in blog.posts]
