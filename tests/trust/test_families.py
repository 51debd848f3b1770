"""What a feed shows at once, and what sites of one operator or one template share."""

import pytest

from blogspider.model.records import Link
from tests.trust.made import blog, excerpt_blog, judged, post, stamped_blog
from tests.trust.test_genres import kind


def reviews(host, posts=60, a_day=6, banner=None, author=None):
    written = [post(host, n, day=n // a_day, author=author) for n in range(posts)]
    links = [Link(url=f"https://amzn.to/{host}{n}", posts=[one.url]) for n, one in enumerate(written)]
    return blog(host, written, links=links + [Link(url=f"https://{banner}/", pages=posts)] * bool(banner))


def weights(*blogs, **options):
    return [one["weight"] for one in judged(*blogs, **options).values()]


@pytest.mark.parametrize(("sites", "weight"), [(1, 0.25), (2, 0.25), (3, 0)])
def test_bulk_reviews_are_hidden_only_as_one_of_several_sites(sites, weight):
    assert weights(*(reviews(f"s{n}.operator.example") for n in range(sites))) == [weight] * sites
    assert (
        weights(*(reviews(f"s{n}.example", banner="shop.example") for n in range(sites))) == [weight] * sites
    )


def test_a_platform_and_a_common_theme_make_no_family():
    assert weights(*(reviews(f"s{n}.tistory.com") for n in range(3))) == [0.25] * 3
    honest = [blog(f"h{n}.example", links=[Link(url="https://theme.example/", pages=9)]) for n in range(2)]
    dumps = [reviews(f"s{n}.example", banner="theme.example") for n in range(3)]
    assert weights(*honest, *dumps) == [1, 1, 0.25, 0.25, 0.25]


def test_sites_that_are_kept_up_are_not_hidden_as_a_family():
    comics = [kind(f"c{n}.network", range(0, 300, 5), own=0, form=40) for n in range(3)]
    assert weights(*comics) == [0.25] * 3


def test_copies_cannot_make_a_family_of_their_source():
    clones = [reviews(f"s{n}.example", banner="shop.example", author="one") for n in range(3)]
    assert not any(one["is_spam"] for one in judged(*clones).values())


def test_an_operators_new_site_is_no_fit_once_its_others_are_blocked_as_spam():
    sites = [blog(f"s{n}.operator.example") for n in range(3)]
    for ruling, weight in (("block", 1), ("spam", 0.4)):
        assert weights(*sites, verdicts={one.title: ruling for one in sites[:2]}) == [0, 0, weight]


@pytest.mark.parametrize(
    ("newest", "weight"),
    [
        (reviews("a.example", 10, a_day=10), 0.4),
        (excerpt_blog("a.example", tagged=True), 0.4),
        (stamped_blog("a.example", 10, a_day=10), 0.4),
        (reviews("a.example", 10, a_day=1), 1),
        (excerpt_blog("a.example", tagged=False), 1),
        (stamped_blog("a.example", 10), 1),
        (blog("a.example", [post("a.example", n, day=0) for n in range(10)]), 1),
    ],
)
def test_two_signs_in_the_newest_posts_make_a_blog_no_fit(newest, weight):
    assert weights(newest, partly_read=True) == [weight]
