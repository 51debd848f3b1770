"""Copies that outdo their source in size and dates, when nobody links to either."""

import pytest

from blogspider.model.records import Link
from rank_jobs.mirrors.provenance import is_backdated
from tests.trust.made import blog, judged, post

YEAR = 300  # In the calendar of `post`.


def writings(host, author, numbers, delay=0, folder=""):
    return [
        post(host, n, author=author, day=5 * YEAR + n + delay, path=f"{folder}{author}-{n}") for n in numbers
    ]


def pair(name, *, delay=-2 * YEAR, folder="", later=(), source=None, copy=None):
    """A source of 15 posts and any `later` ones, and a copy of the 15 with five older ones added."""
    home, other = f"{name}.github.io", f"{name[:2]}.github.io"
    yield blog(home, writings(home, name, [*range(15), *later], folder=folder), **source or {})
    posts = writings(other, name, range(15), delay, folder) + writings(
        other, other, range(-5, 0), delay, folder
    )
    yield blog(other, posts, **copy or {})


def pairs():
    yield from pair("silent")
    own = writings("linked.github.io", "linked", range(3))
    yield from pair("linked", copy={"links": [Link(url=p.url, posts=["a"], followed=False) for p in own]})
    feed = {"feed_url": "https://feeding.github.io/feed.xml"}
    yield from pair("feeding", source=feed, copy=feed)
    profile = {"links": [Link(url="https://github.com/Named", pages=20)]}
    yield from pair("named", source=profile, copy=profile)
    yield from pair("dated", folder="2006/01/")
    yield from pair("alive", delay=0, later=range(15, 18))
    # Anyone can leave links in comments.
    planted = [Link(url=f"https://co.github.io/{n}", followed=False) for n in range(9)]
    feed = {"feed_url": "https://commented.github.io/feed.xml"}
    yield from pair("commented", source={"links": planted, **feed}, copy=feed)
    # The copy takes the name of a profile that its source links to.
    profile = {"links": [Link(url="https://social.example/sq", pages=20)]}
    yield from pair("squatted", source=profile, copy=profile)
    # A move: the new name keeps a profile in the old one, and the old address stops.
    profile = {"links": [Link(url="https://github.com/before", pages=20)]}
    yield blog("before.github.io", writings("before.github.io", "mover", range(15)), **profile)
    yield blog("after.example", writings("after.example", "mover", range(25)), **profile)


@pytest.fixture(scope="module")
def about():
    return judged(*pairs()).get


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("linked", "credited"),
        ("feeding", "feed"),
        ("named", "profile"),
        ("dated", "backdated"),
        ("alive", "continued"),
        ("commented", "feed"),
    ],
)
def test_a_trace_gives_the_copy_away(about, name, kind):
    source, copy = about(f"{name}.github.io"), about(f"{name[:2]}.github.io")
    assert (source["weight"], source["mirror_of"]) == (1, None)
    assert (copy["mirror_of"], copy["weight"]) == (source["url"], 0.4)
    assert copy["grounds"][1]["kind"] == kind


@pytest.mark.parametrize("source", ["silent.github.io", "squatted.github.io"])
def test_with_no_trace_a_backdated_copy_cannot_hide_its_source(about, source):
    assert (about(source)["hidden"], about(source)["weight"]) == (False, 0.4)


def test_an_address_that_was_left_behind_looks_like_the_source_of_a_padded_copy(about):
    old = about("before.github.io")
    assert (old["mirror_of"], old["weight"]) == ("https://after.example/", 0.4)


def test_backdating():
    new_year_2020 = 18_262
    assert is_backdated("/2020/05/hello", new_year_2020 - 10)
    assert not is_backdated("/2020/01/hello", new_year_2020 - 1)
    assert not is_backdated("/2019/05/hello", new_year_2020)
    assert not is_backdated("/plans-for/2020/", new_year_2020 - 10)
    assert not is_backdated("/2020/05/hello", 0)
