"""The directory's rules, with no engine."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blogspider.errors import BadInput
from search_ui.directory import sorting
from search_ui.directory.edits import Addition, Edits
from search_ui.directory.names import Name, best_spelling
from search_ui.directory.records import Directory, Group, Placement, Topic, slug
from search_ui.directory.sorting import Candidate, Interest
from search_ui.site.folder import MANIFEST, write_site


def candidate(text, strengths, sense=(), taggers=3, tag_rate=0.2):
    interests = [Interest(key, "recurring", strength) for key, strength in strengths.items()]
    return Candidate(Name(text.lower(), text, taggers, tag_rate), list(sense), interests)


def lists(placed):
    return {each.name.text: [blog.key for blog in blogs] for each, blogs in placed}


def test_a_blog_is_in_its_strong_topics_or_else_in_its_strongest():
    bread = candidate("Bread", {"a": 2, "b": 0.9, "c": 0.4})
    cake = candidate("Cake", {"a": 1.1, "c": 0.5, "b": 0.8})
    assert lists(sorting.placed([bread, cake], 2)) == {"Bread": ["a", "b"], "Cake": ["a", "c"]}


def test_a_topic_with_too_few_blogs_hands_them_on():
    bread, rye = candidate("Bread", {"a": 2, "b": 2, "c": 0.4}), candidate("Rye", {"c": 0.9, "a": 0.5})
    assert lists(sorting.placed([bread, rye], 2)) == {"Bread": ["a", "b", "c"]}


@given(st.lists(st.dictionaries(st.sampled_from("abcdef"), st.floats(0.1, 2)), max_size=8), st.integers(1, 3))
def test_placing_lists_only_fits_and_loses_no_blog_of_a_kept_topic(strengths, least):
    placed = sorting.placed([candidate(str(n), each) for n, each in enumerate(strengths)], least)
    listed = lists(placed)
    assert all(len(keys) >= least and set(keys) <= strengths[int(n)].keys() for n, keys in listed.items())
    assert set().union(*listed.values()) == set().union(*(strengths[int(n)] for n in listed))


def test_a_word_that_few_of_its_users_tag_with_needs_blogs_that_are_alike():
    rest = [0] * sorting.LEAST_DIMENSIONS
    alike, unlike = ({"a": [1, 0, *rest], "b": [*other, *rest]} for other in ([0.9, 0.4], [0.2, 0.9]))
    seldom, often = (candidate("Word", {"a": 1, "b": 1}, tag_rate=rate) for rate in (0.02, 0.2))
    assert sorting.is_a_subject(seldom, alike) and sorting.is_a_subject(often, unlike)
    assert not sorting.is_a_subject(seldom, unlike)


def test_another_name_for_a_topic_is_kept_as_one():
    films, movies = candidate("Films", {"a": 1, "b": 1}, [1, 0]), candidate("Movies", {"b": 1}, [0.98, 0.2])
    tea, oolong = candidate("Tea", {"c": 1}, [0, 1]), candidate("Oolong", {"c": 2})
    kept = sorting.distinct([films, tea, movies, oolong])
    assert len(sorting.distinct([films, candidate("Opera", {"d": 1}, [1, 0])])) == 2  # Near, by chance.
    assert [(each.name.text, each.also) for each in kept] == [("Films", ("Movies",)), ("Tea", ("Oolong",))]


def test_topics_group_by_meaning_under_the_most_widely_used_name():
    topics = [
        candidate("Rye", {}, [1, 0, 0]),
        candidate("Rust", {}, [0, 1, 0]),
        candidate("Baking", {}, [0.96, 0, 0.28], taggers=30),
        candidate("Programming", {}, [0, 0.96, 0.28], taggers=30),
    ]
    assert sorted(sorting.grouped(topics)) == [[2, 0], [3, 1]]
    assert sorting.grouped([]) == []


def test_a_group_is_not_named_after_a_topic_that_has_lost_its_blogs():
    topics = [Topic(name, name, [Placement(name.lower(), "main")]) for name in ("Gone", "Tea", "Cake")]
    assert Group(topics).name == "Gone · Tea"
    assert [group.name for group in Directory([Group(topics)]).keeping({"tea", "cake"}).groups] == [
        "Tea · Cake"
    ]


@pytest.mark.parametrize(
    ("spellings", "best"),
    [
        ({"openaccess": 5, "open access": 2}, "Open access"),
        ({"ios": 5, "iOS": 2}, "iOS"),
        ({"books": 4, "book": 1}, "Books"),
        ({"여행": 2}, "여행"),
    ],
)
def test_a_name_is_spelled_with_care(spellings, best):
    assert best_spelling(Counter(spellings)) == best


def test_slugs_keep_languages_apart():
    assert list(map(slug, ["C", "C++", "C#", "딥 러닝", "../A/b"])) == [
        "c",
        "c-plus-plus",
        "c-sharp",
        "딥-러닝",
        "a-b",
    ]


@settings(max_examples=30)
@given(st.text(max_size=200))
def test_a_page_of_any_name_stays_in_its_folder_and_is_deleted_later(tmp_path_factory, name):
    folder, path = tmp_path_factory.mktemp("site"), f"topics/{slug(name) or 'topic'}.html"
    write_site(folder, [(path, b"x")])
    assert len(list((folder / "topics").iterdir())) == 1
    write_site(folder, [])
    assert not list((folder / "topics").iterdir())


def test_an_export_touches_only_its_own_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    (folder := tmp_path / "site").mkdir()
    (folder / "index.html").write_text("mine")
    (folder / MANIFEST).write_text("../notes.txt\n")
    with pytest.raises(BadInput, match="not from an earlier export"):
        write_site(folder, [("index.html", b"ours")])
    write_site(folder, [])
    assert (folder / "index.html").read_text() == (tmp_path / "notes.txt").read_text() == "mine"


def test_what_an_interrupted_export_wrote_is_deleted_by_the_next(tmp_path):
    def interrupted():
        yield "blogs/a.html", b"a"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_site(tmp_path, interrupted())
    write_site(tmp_path, [("blogs/b.html", b"b")])
    assert [path.name for path in (tmp_path / "blogs").iterdir()] == ["b.html"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_the_owners_file_reads_however_it_was_saved(tmp_path, encoding):
    text = 'hide = ["podcast"]\r\n[rename]\r\n"여행" = "국내 여행 이야기"\r\n[[add]]\r\nname = "Rye"\r\n'
    (tmp_path / "directory.toml").write_bytes(text.encode(encoding))
    edits = Edits.read(tmp_path)
    assert edits == Edits(["podcast"], {"여행": "국내 여행 이야기"}, [Addition("Rye")])
    assert edits.hides("Podcast")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hide = [AI]", "line 1"),
        ('hid = ["AI"]', "hid"),
        ('[[add]]\nquery = "x"', "name"),
        ('hide = "AI"', "array"),
    ],
)
def test_a_fault_in_the_owners_file_is_named(tmp_path, text, cause):
    (tmp_path / "directory.toml").write_text(text)
    with pytest.raises(BadInput, match=f"directory.toml: .*{cause}"):
        Edits.read(tmp_path)
