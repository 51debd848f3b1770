"""Honest blogs that look like spam or like copies, and copies that pose as their source."""

import random

import msgspec
import pytest

from blogspider.model.records import Link
from rank_jobs import trust
from rank_jobs.mirrors.originals import owner_of
from rank_jobs.spam.habits import is_chopped
from search_ui.citations import citations
from search_ui.sites import site_from
from tests.trust.made import blog, document, index, judged, post, prose, stamped_blog


def series(name, count, text, title="{}", tags=(), links=None, dated=True):
    host = f"{name}.example"
    posts = [
        post(host, n, title=title.format(n), text=text(n), tags=[tag.format(n) for tag in tags])
        for n in range(count)
    ]
    posts = posts if dated else [msgspec.structs.replace(one, published=None) for one in posts]
    return blog(host, posts, links=[Link(url=links.format(p.title), posts=[p.url]) for p in posts if links])


def habits():
    words = ("Rust", "Go", "part{}")
    title = "Rust, Go, part{}"
    yield series("books", 20, lambda n: prose(("b", n), 900), title, words, "https://amzn.to/{}")
    yield series("algo", 30, lambda n: prose(("a", n), 50) + prose("template", 90), title, words)
    yield series("birds", 50, lambda n: prose(("p", n), 25), title, words, dated=False)
    yield series(
        "quotes", 20, lambda n: prose(("q", n)) + " […]", title, words[1:], "https://news.example/{}"
    )
    yield series("runs", 120, lambda n: prose("form", 30) + prose(("r", n), 4))


def solver(name, problems, delay=0, path=None):
    host = f"{name}.example"
    texts = [prose((name[:-1], n), 150) + "\n" + prose((name, n), 90) for n in range(problems)]
    posts = [post(host, n, text=t, day=n + delay, path=path and f"{path}{n}") for n, t in enumerate(texts)]
    return blog(host, posts)


def strangers():
    for host, days in (("photos1.example", 30), ("photos2.example", 20)):
        yield blog(host, [post(host, n, text="", title=f"Day {n}", path=f"day-{n}") for n in range(days)])
    yield from (solver("solver1", 60), solver("solver2", 20, delay=400))
    yield from (solver("course1", 20), solver("course2", 20, delay=400))
    yield from (solver("class1", 30), solver("class2", 20))
    yield from (solver("slugs1", 30, path="task-"), solver("slugs2", 20, delay=400, path="task-"))
    yield from (solver("edited1", 30, path="note-"), solver("edited2", 20, path="note-"))


def source(name, posts=30):
    return blog(f"{name}.example", [post(f"{name}.example", n, day=500 + n) for n in range(posts)])


def copy(name, of, numbers, delay, rehoused=True):
    host, author = f"{name}.example", f"{of}.example"
    return blog(
        host,
        [post(host, n, author=author, day=500 + n + delay, path=rehoused and f"p{n}") for n in numbers],
    )


def fans(name, count):
    return (blog(f"fan{n}-{name}.example", 1, links=[f"{name}.example"]) for n in range(count))


def disputes():
    yield from (source("a", 20), copy("padded", "a", range(21), 900))
    yield from (source("b"), copy("self-cited", "b", range(16), 900, rehoused=False))
    yield from (blog(f"x{n}.self-cited.example", 1, links=["self-cited.example"]) for n in range(4))
    yield from (source("c"), copy("early1", "c", range(14), -400), copy("early2", "c", range(14, 28), -400))
    yield from (source("d"), copy("backdated", "d", range(12), -400), *fans("d", 4))
    yield from (source("e"), copy("twin", "e", range(30), -400))
    yield from (source("f"), copy("linked", "f", range(28), 900, rehoused=False), *fans("linked", 1))
    yield from (source("g"), copy("popular", "g", range(16), 900, rehoused=False), *fans("popular", 4))
    yield from (source("h", 40), copy("set-back", "h", range(10), -400))
    for name, days in (("soon", range(503, 513)), ("at-once", [900] * 10)):
        host = f"{name}-scraper.example"
        taken = [post(host, n, author=f"{name}.example", day=d, path=f"p{n}") for n, d in enumerate(days)]
        yield from (source(name, 10), blog(host, taken + blog(host, 30).posts))
    texts = [f"{prose(('i.example', n), 96)} {prose(('trimmed', n), 24)}" for n in range(15)]
    trimmed = [post("trimmed.example", n, text=text, day=505 + n) for n, text in enumerate(texts)]
    yield from (source("i", 15), blog("trimmed.example", trimmed), *fans("i", 2))


@pytest.fixture(scope="module")
def about():
    found = judged(*habits(), *strangers(), *disputes())
    return lambda name: found[f"{name}.example"]


@pytest.mark.parametrize(
    ("name", "signal"),
    [
        ("books", "affiliate"),
        ("algo", "stamped"),
        ("birds", "thin"),
        ("quotes", "excerpts"),
        ("runs", "stamped"),
    ],
)
def test_one_habit_hides_no_blog_however_it_tags(about, name, signal):
    assert (about(name)["hidden"], about(name)["spam_signals"]) == (False, [signal])


def test_chopped_titles():
    assert is_chopped("반려동물 외출 기본 에티켓", ["기본", "반려동물", "에티켓", "외출"])
    assert not is_chopped("Heron at Windermere", ["heron", "windermere"])
    assert not is_chopped("Why I moved from Go to Rust and then to Zig", ["go", "rust", "zig"])


@pytest.mark.parametrize(
    "name", ["photos1", "photos2", "solver1", "solver2", "course1", "course2", "soon", "at-once", *"abdhi"]
)
def test_left_alone(about, name):
    assert (about(name)["weight"], about(name)["mirror_of"]) == (1, None)


@pytest.mark.parametrize("name", ["class2", "slugs2", "c", "e", "f", "g"])
def test_disputed_blogs_stay_in_the_results(about, name):
    assert not about(name)["hidden"]
    assert about(name)["weight"] >= 0.4


@pytest.mark.parametrize(
    ("name", "original", "hidden"),
    [
        ("padded", "a", False),
        ("self-cited", "b", False),
        ("set-back", "h", False),
        ("trimmed", "i", False),
        ("backdated", "d", True),
        ("edited2", "edited1", False),
    ],
)
def test_copies_are_hidden_when_the_evidence_agrees(about, name, original, hidden):
    assert (about(name)["mirror_of"], about(name)["hidden"]) == (f"https://{original}.example/", hidden)


def test_subdomains_have_one_owner_and_tenants_their_own():
    assert owner_of("https://a.blog.co.uk/") == owner_of("https://blog.co.uk/")
    tenants = ["a.github.io", "b.github.io", "a.tistory.com", "b.tistory.com", "velog.io/@a", "velog.io/@b"]
    assert [owner_of(f"https://{tenant}/") for tenant in tenants] == tenants


@pytest.mark.parametrize(("outside", "hidden"), [("{}-hobby.example", False), ("shop.example", True)])
def test_a_closed_group_with_interests_of_its_own_is_not_hidden(outside, hidden):
    sample = random.Random(1).sample
    web, group = ([f"{name}{n}.example" for n in range(size)] for name, size in (("web", 30), ("group", 12)))
    honest = [blog(host, 1, links=sample(web, 6)) for host in web]
    closed = [blog(host, 1, links=[*sample(group, 6), outside.format(n)]) for n, host in enumerate(group)]
    found = judged(*honest, *closed, whitelist=web[:1])
    assert {found[host]["hidden"] for host in group} == {hidden}


def book_blog(number, links):
    one = blog(f"books{number}.example", 20, links=links)
    one.links += [Link(url=f"https://amzn.to/{number}-{n}", posts=[p.url]) for n, p in enumerate(one.posts)]
    return one


@pytest.mark.parametrize("shared", [[], ["library.example"], ["books5.example"]])
def test_strangers_who_link_to_one_site_are_no_farm(store, config, shared):
    index(store, *(book_blog(n, shared) for n in range(5)), book_blog(5, ["books0.example"]))
    assert trust.run(store, config).farms == 0
    assert {document(store, f"books{n}.example")["weight"] for n in range(6)} == {0.7}
    assert "amzn.to" not in {hit["_source"]["host"] for hit in store.scan("hosts")}


def test_friends_with_affiliate_links_are_not_hidden():
    found = judged(*(book_blog(n, [f"books{m}.example" for m in range(6) if m != n]) for n in range(6)))
    assert not any(one["is_spam"] for one in found.values())


def test_the_blog_page_lists_the_citers_that_are_counted(store, config):
    links = ["a.example"]
    index(store, blog("a.example"), blog("b.example", links=links), stamped_blog("c.example", links=links))
    trust.run(store, config)
    cited = document(store, "a.example")
    citing, uncounted = citations(store, site_from(cited))
    assert (cited["cited_by"], [one.url for one in citing], uncounted) == (1, ["https://b.example/"], 1)
