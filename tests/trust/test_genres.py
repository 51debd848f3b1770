"""Kinds of honest blog that share habits with spam, each beside the spam that it resembles."""

from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.model.records import Link
from rank_jobs.spam.templates import template_of
from rank_jobs.spam.timing import dump, flood, quiet_months
from tests.trust.made import blog, judged, post, prose

POSTS = 60
WEEKLY = [7 * n for n in range(POSTS)]
FORTNIGHTLY = [14 * n for n in range(POSTS)]
SIX_A_DAY = [n // 6 for n in range(POSTS)]
BURST = [n // 3 for n in range(105)]
IMPORTED = [n // 12 if n < 48 else 30 * (n - 46) for n in range(POSTS)]  # Then one a month.


def kind(name, days, *, own=120, form=0, ending="", each=None, every=None, titles=(), home="", **fields):
    """Posts of `own` words and `form` shared ones, with a link under `each` and one to `every`."""
    host = f"{name}.example"
    posts = [
        post(host, n, day=day, text=f"{prose(host, form)} {prose((host, n), own)}{ending}", **fields)
        for n, day in enumerate(days)
    ]
    for one, title in zip(posts, titles, strict=False):
        one.title = title
    links = [Link(url=f"https://{each}/{n}", posts=[one.url]) for n, one in enumerate(posts) if each]
    links += [Link(url=f"https://{every}", posts=[one.url for one in posts])] if every else []
    return blog(host, posts, links=links, home_text=home)


PITCH = (
    "Looking for the best {0}? Our team has tried every {0} on the market so that you do not have to. Click "
    "below to get the lowest price on {0} today, with free shipping and a money back guarantee. Stock is "
    "running out fast, and prices will go up tomorrow."
)
CASINO = (
    "Best online casino. Slots, poker and roulette for real money, on any phone or tablet. Claim your no "
    "deposit bonus and 100 free spins. Sports, jackpots and fast payouts with our trusted partners. Join now."
)


def pitches(name, link=None, days=range(30), title="Best {} deals"):
    host = f"{name}.example"
    words = [prose((host, n), 1) for n in days]
    posts = [
        post(host, n, title=title.format(word), text=PITCH.format(word))
        for n, word in zip(days, words, strict=True)
    ]
    urls = defaultdict(list)
    for n, one in enumerate(posts if link else []):
        urls[link.format(n)].append(one.url)
    return blog(host, posts, links=[Link(url=url, posts=linking) for url, linking in urls.items()])


def honest():
    yield kind("comic", range(POSTS), own=0, form=40, every="fans.example/comic")
    yield kind("unsigned", SIX_A_DAY, own=300)
    yield kind("first-post", [0], titles=["Why free spins at an online casino beat betting sites"])
    yield kind("solutions", SIX_A_DAY, own=30, form=90, each="judge.example")
    yield kind("til", range(POSTS), own=30, form=90, every="code.example/notes")
    yield kind("podcast", WEEKLY, own=30, form=90, every="shop.example/?aff=show")
    yield kind("releases", FORTNIGHTLY, own=20, form=90, every="app.example/download")
    yield kind("recipes", FORTNIGHTLY, own=60, form=90, each="amzn.to")
    yield kind("books", IMPORTED, own=300, each="amzn.to")
    yield kind("linkblog", WEEKLY, own=40, ending=" […]", each="news.example", every="fans.example/join")
    yield kind("newsroom", SIX_A_DAY, own=300, each="source.example")
    yield kind("essays", WEEKLY, own=300)
    yield kind("notebook", SIX_A_DAY, own=300, categories=["Anatomy"])
    yield kind("poems", SIX_A_DAY, own=40)
    yield kind(
        "recovery",
        WEEKLY,
        titles=["Why free spins hook us", "Barred from an online casino", "Blocking betting sites"] * 4,
        home=f"I lost ten years to online casino games, betting sites and free spins. {prose('welcome', 60)}",
    )
    yield kind(
        "copyright",
        WEEKLY,
        titles=['Is a "free download" ever free?', "The keygen case", "Who hosts a full movie is liable"] * 4,
        home=f"Notes on the law of the torrent download, keygen and mod apk. {prose('law', 60)}",
    )
    yield pitches("launches", "https://maker.example/buy?item={}")
    yield kind("slow-reviews", BURST, each="amzn.to")
    yield kind("bulk-reviews", SIX_A_DAY, own=300, each="amzn.to")
    yield kind("old-log", [0] * 120, own=10, form=90)
    yield kind("old-reviews", [0] * 120, each="amzn.to")
    yield kind("digest", SIX_A_DAY, own=40, ending=" […]", each="news.example")


def spam():
    yield kind("timetables", [n // 50 for n in range(150)], own=10, form=90)
    yield kind("fast-shopping", [n // 50 for n in range(150)], each="amzn.to")
    yield kind("form-shopping", SIX_A_DAY, own=10, form=90, each="amzn.to")
    yield pitches("deals", "https://amzn.to/deal{}")
    yield pitches("monthly-deals", "https://amzn.to/monthly{}", days=range(0, 900, 30))
    yield pitches("spins", days=range(12), title="{} online casino bonus free spins")
    yield kind("taken-over", WEEKLY, home=CASINO)
    yield kind("casino", WEEKLY, home="Best casino bonus and free spins in our online casino. Play now! " * 4)


@pytest.fixture(scope="module")
def about():
    found = judged(*honest()) | judged(*spam())  # Apart, since they share wording.
    return lambda name: found[f"{name}.example"]


@pytest.mark.parametrize(
    ("name", "least_weight"),
    [
        *((name, 1) for name in ("newsroom", "essays", "recovery", "copyright")),
        ("first-post", 1),
        *((name, 0.7) for name in ("releases", "recipes", "podcast", "books", "solutions", "til")),
        *((name, 0.7) for name in ("unsigned", "notebook", "poems")),
        *((name, 0.3) for name in ("comic", "linkblog")),
        *(
            (name, 0.25)
            for name in ("launches", "old-log", "old-reviews", "digest", "slow-reviews", "bulk-reviews")
        ),
    ],
)
def test_honest_blogs_stay_in_the_results(about, name, least_weight):
    assert not about(name)["hidden"]
    assert about(name)["weight"] >= least_weight


@pytest.mark.parametrize(
    ("name", "signals"),
    [
        ("timetables", ["stamped", "dump"]),
        ("fast-shopping", ["affiliate", "dump"]),
        ("form-shopping", ["stamped", "flood"]),
        ("deals", ["filled_in", "affiliate", "family"]),
        ("monthly-deals", ["filled_in", "affiliate", "family"]),
        ("spins", ["doorway", "stamped", "family"]),
        ("taken-over", ["doorway"]),
        ("casino", ["doorway"]),
    ],
)
def test_mass_production_is_hidden(about, name, signals):
    assert (about(name)["hidden"], about(name)["spam_signals"]) == (True, signals)


def test_words_of_the_title_are_not_a_posts_own():
    products = ["이어폰", "청소기", "가습기", "선풍기", "노트북"]
    form = prose("form", 30)
    assert template_of([(f"{p} 추천", f"{p}을 {form} {p}은") for p in products]) == (0, 5, 5)
    assert template_of([(p, f"{p} {form} {p[::-1]} a{p} b{p} c{p}") for p in products]) == (4, 0, 5)
    assert template_of([(p, form) for p in products]) == (0, 0, 5)
    assert template_of([(p, f"A photo of {p}") for p in products]) == (0, 0, 5)


def test_an_import_is_no_flood_in_a_blog_that_is_kept_up():
    burst = [30] * 20 + [31] * 20 + [32] * 20
    kept_up = [*burst, 60, 90, 120, 150, 180, 210]
    assert (quiet_months(burst), flood(burst, suspect=True).strength) == (0, 0.5)
    assert (quiet_months(kept_up), flood(kept_up, suspect=True).strength) == (6, 0)


@pytest.mark.parametrize(
    ("days", "strength"),
    [
        ([1000 + day for day in BURST], 0.6),
        ([1, *(1000 + day for day in BURST)], 0.6),  # After a test post.
        ([1000] * 150 + [1100, 1130, 1160, 1190], 0),  # An archive, and the blog went on.
        ([1000 + n // 2 for n in range(200)], 0),  # A hundred days of study notes.
        (range(1000, 1300), 0),
        ([0] * 200, 0),
    ],
)
def test_a_dump_is_a_hundred_posts_within_weeks_and_little_else(days, strength):
    assert dump(days).strength == strength


@given(st.lists(st.integers(0, 400), min_size=1, max_size=300), st.randoms())
def test_the_order_of_the_posts_is_no_evidence(days, rng):
    assert dump(days) == dump(rng.sample(days, len(days)))
