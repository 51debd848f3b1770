"""Spam, mirrors and anchor text, through the engine. The cases share one collection, as in life."""

import msgspec
import pytest

from blogspider.config import Config
from blogspider.model.records import Link
from rank_jobs import trust
from tests.trust.made import blog, document, excerpt_blog, index, post, prose, stamped_blog


def copies(host, author, numbers, **fields):
    return [post(host, n, author=author, **fields) for n in numbers]


def rehoused(host, author, numbers, delay=0):
    return [post(host, n, author=author, path=f"p/{author}/{n}", day=n + delay) for n in numbers]


def selling(host, posts):
    return [Link(url=f"https://amzn.to/{host}{n}", posts=[p.url]) for n, p in enumerate(posts)]


def says(url, *anchors, **fields):
    return Link(url=url, anchors=list(anchors), **fields)


def mirrors():
    yield blog("large.example", 1000)
    yield blog("ten.example", copies("ten.example", "large.example", range(0, 1000, 100)))
    for host in ("first.example", "second.example"):
        yield blog(host, [post(host, n, path=str(n + 1)) for n in range(20)])
    yield blog("old.example", 10)
    edited = [post("new.example", n, text=prose(("old.example", n)) + prose(n, 12)) for n in range(9)]
    yield blog("new.example", edited)
    # The copy is larger, older by its own dates, and has a shorter name. But others link to the source.
    yield blog("the-source.example", [post("the-source.example", n, day=n + 90) for n in range(8)])
    yield blog("copy.example", copies("copy.example", "the-source.example", range(10)))
    yield from (blog(f"reader{n}.example", links=["the-source.example"]) for n in range(3))
    yield blog("home.example", 5)
    yield blog("staging.example", 30, author="home.example", canonical="https://home.example/")
    yield blog("whole.example", 14)
    yield blog(
        "half.example", copies("half.example", "whole.example", range(6)) + blog("half.example", 4).posts
    )
    for host in ("pictures.example", "pictures-again.example"):
        yield blog(host, copies(host, "pictures.example", range(6), text=""))
    for host in ("fresh1.example", "fresh2.example"):
        yield blog(host, copies(host, "their software", range(2)))
    yield blog("origin.example", 9)
    for n in range(12):
        yield blog(f"clone{n}.example", 8, author="origin.example", links=["cited.example"])


def spam():
    victims = [f"victim{n}.example" for n in range(3)]
    yield from map(blog, victims)
    taken = [p for v in victims for p in rehoused("scraper.example", v, range(8), 9)]
    credits = [Link(url=post(victim, n).url) for victim in victims for n in range(8)]
    yield blog("scraper.example", taken, links=credits)
    yield stamped_blog("stamped.example", 150, a_day=50, links=[says("https://cited.example/", "casino")])
    yield stamped_blog("reports.example")
    yield excerpt_blog("snippets.example", tagged=True)
    credits = [says(f"https://source{n}.example/1", "Original") for n in range(10)]
    yield blog("credits.example", excerpt_blog("credits.example", tagged=True).posts, links=credits)
    yield excerpt_blog("linklog.example", tagged=False)
    yield blog("diary.example", excerpt_blog("diary.example", tagged=True).posts)
    pages = [post("games.example", n, text=prose(("game", n), 20)) for n in range(60)]
    yield blog("games.example", [msgspec.structs.replace(page, published=None) for page in pages])
    titles = ["Online casino free spins", "Free spins, no deposit", "Betting sites with no deposit"] * 3
    yield blog("touts.example", [post("touts.example", n, title=title) for n, title in enumerate(titles)])
    footer = prose("footer", 30)
    yield blog(
        "footer.example", [post("footer.example", n, text=prose(("f", n)) + footer) for n in range(20)]
    )
    posts = [post("deals.example", n, day=n // 40) for n in range(120)]
    yield blog("deals.example", posts, links=selling("deals", posts))
    posts = blog("reviews.example", 20).posts
    yield blog("reviews.example", posts, links=selling("reviews", posts))
    yield blog("imported.example", [post("imported.example", n, day=1) for n in range(40)])
    yield blog("pusher.example", 10, links=[Link(url="https://shop.example/", posts=list("abcdefghij"))])
    yield blog("parked.example", home_text="parked.example. This domain is for sale! Related searches")
    yield blog("hijacked.example", 0, home_text="먹튀검증 완료, 안전놀이터와 카지노 사이트 추천")
    title = "Why this domain is for sale"
    posts = [post("writer.example", 0, title=title)]
    yield blog("writer.example", posts, home_text=f"{title}: on online casino ads, free spins and free porn")
    yield blog("en.wikipedia.org", stamped_blog("en.wikipedia.org").posts)


def circles():
    for make, name in ((blog, "friend"), (stamped_blog, "farm")):
        hosts = [f"{name}{n}.example" for n in range(6)]
        for host in hosts:
            others = [to for to in hosts if to != host] + ["framed.example"] * (name == "farm")
            yield make(host, links=[Link(url=f"https://{to}/", pages=400) for to in others])
    yield blog("framed.example")


def citing():
    yield blog("cited.example")
    yield blog("fan.example", links=[says("https://cited.example/a-post", "sourdough")])
    yield blog("shy.example", links=[says("https://cited.example/", "advert", followed=False)])
    yield blog(
        "loud.example", links=[says(f"https://cited.example/{n}", f"loans Loans {n}") for n in range(50)]
    )


@pytest.fixture(scope="module")
def judged(make_store, tmp_path_factory):
    store = make_store()
    index(store, *mirrors(), *spam(), *circles(), *citing())
    return store, trust.run(store, Config(tmp_path_factory.mktemp("home")))


@pytest.fixture
def about(judged):
    return lambda name: document(judged[0], name if "." in name else f"{name}.example")


@pytest.mark.parametrize(
    ("mirror", "original", "grade", "why"),
    [
        ("ten", "large", "identical", "it has 1,000 posts, and the copy 10"),
        ("new", "old", "near", "it has 10 posts"),
        ("copy", "the-source", "identical", "it is linked from 3 sites, and the copy from 0"),
        ("staging", "home", "identical", "names it as canonical on 1 page"),
        ("half", "whole", "partial", "it has 14 posts"),
        ("pictures-again", "pictures", "identical", "nothing tells the two apart"),
        *((f"clone{n}", "origin", "identical", "it has 9 posts") for n in (0, 11)),
    ],
)
def test_mirrors(about, mirror, original, grade, why):
    found = about(mirror)
    assert (found["mirror_of"], found["mirror_grade"]) == (f"https://{original}.example/", grade)
    assert why in found["mirror_reasons"][1]
    assert found["weight"] < 1
    assert found["hidden"] == (mirror not in ("half", "ten"))  # Their originals could be padded copies.
    assert not found["is_spam"]


@pytest.mark.parametrize(
    "name",
    "large first second old the-source home whole fresh1 fresh2 origin victim0 victim1 victim2 footer "  # noqa: SIM905
    "writer diary framed imported friend0 friend5 en.wikipedia.org".split(),
)
def test_honest_blogs_are_left_alone(about, name):
    found = about(name)
    assert (found["weight"], found["hidden"], found["mirror_of"], found["spam_reasons"]) == (
        1,
        False,
        None,
        [],
    )


@pytest.mark.parametrize(
    ("name", "signals", "reason"),
    [
        ("stamped", ["stamped", "dump"], "150 of its 150 posts are mostly wording that its other posts"),
        ("deals", ["affiliate", "dump"], "120 of its 120 posts carry affiliate"),
        ("snippets", ["machine_tags", "excerpts"], "10 of its 10 posts are short excerpts"),
        ("credits", ["machine_tags", "excerpts"], "10 of its 10 posts are short excerpts"),
        ("touts", ["doorway"], "9 of its 9 post titles"),
        ("parked", ["parked"], '"this domain is for sale"'),
        ("hijacked", ["doorway"], '"먹튀검증"'),
        (
            "farm3",
            ["stamped", "family", "link_farm"],
            "one of 6 hosts that get 30 of their 30 incoming links from each other",
        ),
    ],
)
def test_spam_is_hidden_with_its_reasons(about, name, signals, reason):
    found = about(name)
    assert (found["is_spam"], found["hidden"], found["spam_signals"]) == (True, True, signals)
    assert reason in " ".join(found["spam_reasons"])


@pytest.mark.parametrize(
    ("name", "signal"),
    [
        ("reviews", "affiliate"),
        ("pusher", "single_target"),
        ("reports", "stamped"),
        ("linklog", "excerpts"),
        ("games", "thin"),
    ],
)
def test_what_an_honest_blog_may_do_only_demotes(about, name, signal):
    found = about(name)
    assert (found["is_spam"], found["hidden"], found["spam_signals"]) == (False, False, [signal])
    assert 0 < found["weight"] < 1
    assert found["spam_reasons"][-1] == "An honest blog can look the same, so it is only demoted."


def test_a_blog_that_is_made_of_others_is_an_aggregator(about):
    found = about("scraper")
    assert (found["spam_score"], found["mirror_of"], found["weight"]) == (0, None, 0.4)
    assert "24 of its 24 posts come from 3 other blogs" in found["mirror_reasons"][0]


def test_anchor_text_passes_once_from_each_honest_site(judged, about):
    store, summary = judged
    citations = trust.citations(store)
    assert trust.anchors_by_blog(citations) == summary.anchors
    said = [(c.source, c.anchors) for c in citations if c.target == "cited.example"]
    assert said == [("fan.example", ("sourdough",)), ("loud.example", ("Loans 0",))]
    assert about("cited")["cited_by"] == 2
    assert (about("friend0")["cited_by"], about("farm0")["cited_by"]) == (5, 0)


def test_links_of_mirrors_and_spam_and_unfollowed_links_give_no_rank(about):
    unlinked = about("fan")["host_rank"]
    assert about("cited")["host_rank"] == pytest.approx(unlinked * (1 + 2 * 0.85), rel=0.05)


def test_the_drawn_hosts_show_the_farm_and_are_complete(judged):
    hosts = {hit["_source"]["host"]: hit["_source"] for hit in judged[0].scan("hosts")}
    assert {name for name, host in hosts.items() if host["is_spam"]} == {f"farm{n}.example" for n in range(6)}
    assert hosts["farm1.example"]["link_counts"] == [400] * 6
    assert {target for host in hosts.values() for target in host["links_to"]} <= hosts.keys()
