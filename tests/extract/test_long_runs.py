"""Each run is long enough that a parser slower than linear would take from half a minute to days over it."""

import unicodedata
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blogspider.cli import console
from blogspider.errors import BadInput
from blogspider.extract import assemble, reading_digest
from blogspider.extract.dates import Calendar
from blogspider.model.unicode import normalized
from blogspider.seeds import seeds_in_text, web_address
from rank_jobs.link_farms.edge_list import read_hostmap
from search_ui.api.console import Upload
from search_ui.evaluation.judgments import read_judgments
from tests.extract.sites import HOME, NOW, html, item, read, rss

UNSORTED_MARKS = "\u0301\u0316"
LISTS = {
    "blank lines": lambda: (" " * 9 + "\n") * 50_000 + "a.example",
    "combining marks": lambda: "a.example\n" + f"#{UNSORTED_MARKS * 65_000}\n" * 4,
    "a long column name": lambda: "s" * 100_000 + ",url\n" + "a.example,\n" * 5000 + ",a.example\n" * 5001,
}


@pytest.mark.parametrize("make", LISTS.values(), ids=LISTS)
def test_a_list_is_read_past_a_long_run(make):
    assert seeds_in_text(make(), "list").urls == ["https://a.example/"]


@pytest.mark.parametrize(
    ("read_file", "row", "cause"),
    [
        (read_judgments, "tea\t" + "." * 130_000 + " a\t1", "line 2: expected"),
        (read_hostmap, "a.example\tb.example\t" + "1" * 130_000 + "x", "is not a number"),
    ],
    ids=["judgments", "edges"],
)
def test_a_long_cell_is_refused(tmp_path, read_file, row, cause):
    (tmp_path / "t.tsv").write_text(f"a.example\tb.example\t1\n{row}\n")
    with pytest.raises(BadInput, match=cause):
        read_file(tmp_path / "t.tsv")


def test_a_byline_of_digits_has_a_digest():
    one, other = (reading_digest(read(HOME + "a", html(f'<p class="byline">{x * 20_000}'))) for x in "12")
    assert one != other


def test_a_feed_of_combining_marks_is_read():
    feed = read(
        HOME + "feed", rss(item("/a", extra=f"<description>{UNSORTED_MARKS * 200_000}</description>"))
    )
    assert len(feed.entries[0].lines[0]) == 400_000


def runs_of(*tokens):
    run = st.tuples(st.sampled_from(tokens), st.sampled_from([1, 1, 1, 2, 40]))
    return st.lists(run, max_size=12).map(lambda runs: "".join(token * count for token, count in runs))


@given(runs_of("a", " ", "한", "\u1112\u1161\u11ab", "e\u0316\u0301", "か\u3099", "ｔ"), st.integers(1, 20))
def test_normalising_in_pieces_changes_nothing(text, times):
    for form in ("NFC", "NFKC"):
        assert normalized(form, text * times) == unicodedata.normalize(form, text * times)


@settings(max_examples=200)
@given(
    runs_of(
        *("a.example", "http://", "url", "sep=", "<outline xmlUrl=", "<!--", "- blog: ", "  rss: ", "&#1;"),
        *"\n\r\t ,;\"'#[{@:*&\0\ufeff\ufffe",
    )
)
def test_any_list_gives_addresses_or_a_clear_error(text):
    with suppress(BadInput):
        assert all(web_address(url) == url for url in seeds_in_text(text, "list").urls)


@settings(max_examples=200)
@given(runs_of("2024-05-06", "May", "2024", "0", "9", "٣", "²", "년", "오후", " ago", "day", *"-+:./T Z시"))
def test_any_date_is_unknown_or_within_the_calendar(text):
    value = Calendar(NOW).value(text)
    assert value is None or "1990" <= value < "2027"


FIELDS = ("title", "link", "guid", "pubDate", "author", "category", "description", "ttl", "updateFrequency")


@given(
    st.dictionaries(
        st.sampled_from(FIELDS),
        runs_of("/a", "http://", "<![CDATA[", "]]>", "&lt;p>", "&#xD800;", "2024-05-06", *"<>&#%[ \n19²가"),
    )
)
def test_a_broken_entry_does_not_cost_those_before_it(fields):
    broken = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    feed = read(HOME + "feed", rss(f"{item('/wren')}{broken}<item>{broken}</item>"))
    assert feed.problem == "too_deep" or "Wren" in [post.title for post in assemble(HOME, [feed]).posts]


def test_a_visitors_list_is_read_in_another_process_and_for_a_limited_time(monkeypatch, tmp_path):
    monkeypatch.setattr(console, "read_seeds", None)  # In this process alone.
    with closing(console.Subprocesses(tmp_path)) as server:
        with monkeypatch.context() as patch, pytest.raises(BadInput, match="Send a shorter one"):
            patch.setattr(console, "LIST_SECONDS", 0.01)
            server.read_list(Upload("list", b"no address\n" * 450_000))
        listed = server.read_list(Upload("list", b"a.example\n" + b"no address\n" * 100))
    assert (listed.urls, len(listed.problems)) == (["https://a.example/"], console.PROBLEMS_SHOWN)
