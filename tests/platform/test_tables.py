import csv
import io
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from blogspider.errors import BadInput
from blogspider.tables import LINE_LIMIT, open_text, read_rows, split_rows

TABLE = "영화 리뷰,films.example,2\nbread,bread.example,1\n"
ROWS = [["영화 리뷰", "films.example", "2"], ["bread", "bread.example", "1"]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path))

    return read


SAVED = {
    "plain": TABLE,
    "tabs": TABLE.replace(",", "\t"),
    "semicolons": TABLE.replace(",", ";"),
    "spaces after commas": TABLE.replace(",", ", "),
    "windows": TABLE.replace("\n", "\r\n"),
    "old mac": TABLE.replace("\n", "\r"),
    "no last line end": TABLE.strip(),
    "bom": TABLE.encode("utf-8-sig"),
    "utf-16": TABLE.replace(",", "\t").encode("utf-16"),
    "cp949": TABLE.encode("cp949"),
    "decomposed": unicodedata.normalize("NFD", TABLE),
    "no-break space": TABLE.replace(" ", "\xa0"),
    "excel hint": "sep=|\n" + TABLE.replace(",", "|"),
    "empty column and rows": TABLE.replace("\n", ",\n") + ",,,\n \n",
    "fenced": f"```csv\n{TABLE}```\n",
    "comment": f"# grades; 0, 1 or 2\n{TABLE}",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert [cells for _, cells in read(content)] == ROWS


@pytest.mark.parametrize("word", ["시", "야구", "파이썬", "똠방각하", "여행 사진", "café", "Größe", "it’s"])
def test_one_short_word_is_enough_to_tell_the_encoding(read, word):
    for encoding in ("utf-8", "cp1252" if word[0].isascii() else "cp949"):
        assert read(f"{word}\ta.example\t2\n".encode(encoding)) == [(1, [word, "a.example", "2"])]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
@example("Soë Gönä\nSoë Gönä\n")
@example("MZ,a.example\n")
def test_valid_utf_8_is_never_misread(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.encode())
    with open_text(path) as file:
        assert file.read() == text


def test_rows_carry_the_line_they_start_on(read):
    rows = read('# note\n\n"two\nlines",a\nb,c\n', "table.csv")
    assert rows == [(3, ["two\nlines", "a"]), (5, ["b", "c"])]


def test_the_odd_comma_in_a_plain_list_separates_nothing(read):
    assert read("a.example/?p=1,2\nb.example\n") == [(1, ["a.example/?p=1,2"]), (2, ["b.example"])]


def test_a_large_file_is_not_misjudged_by_where_its_sample_ends(read):
    assert read("가나다,라\n" * 80_000)[-1] == (80_000, ["가나다", "라"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('a,b\n"c,d\ne,f\n', "line 2: a quotation mark is never closed"),
        (b"PK\x03\x04\x14\x00\xa1\xff a spreadsheet", "not a text file"),
        ("a\n" + "x" * LINE_LIMIT, "line 2: a line may hold"),
        (b"a,b\n" * 300_000 + "가".encode("cp949"), "mixes text encodings"),
    ],
    ids=["open quote", "workbook", "endless line", "mixed"],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(BadInput, match=r"no file .*absent"):
        list(read_rows(tmp_path / "absent"))
    with pytest.raises(BadInput, match="Is a directory"):
        list(read_rows(tmp_path))


cell = st.text('ab가 ,;\t"', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.lists(cell, min_size=3, max_size=3), min_size=1), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_quotes_comes_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    assert [cells for _, cells in split_rows(text.getvalue().splitlines(True), "t.csv")] == rows
