"""Honest sites that look like spam or like copies, from one crawl to the results."""

import json
from datetime import date, timedelta

import pytest

from blogspider.model.weights import LEAST_FIT_WEIGHT
from tests.support.web import Web
from tests.trust.made import prose

MEMBERS = ("ann", "bob", "cho")


def entry(seed, day, *, text=None, title=None, head=""):
    return {
        "path": prose(seed, 2).replace(" ", "-"),
        "title": title or f"Sourdough {prose(seed, 2)}",
        "text": text or prose(seed),
        "date": date(2020, 1, 1) + timedelta(day),
        "head": head,
    }


def writings(author, posts=8):
    return [entry((author, n), 7 * n) for n in range(posts)]


def site(name, entries, sidebar=""):
    def page(title, body, head=""):
        return f"<html><head><title>{title}</title>{head}</head><body>{body}<aside>{sidebar}</aside></html>"

    home = f"http://{name}.example/"
    listed = "".join(f'<li><a href="/posts/{e["path"]}/">{e["title"]}</a> {e["date"]}</li>' for e in entries)
    pages = {home: page(name, f"<ul>{listed}</ul>")}
    for e in entries:
        article = (
            f'<article class="h-entry"><h1 class="p-name">{e["title"]}</h1>'
            f'<time class="dt-published" datetime="{e["date"]}">{e["date"]}</time>'
            f'<div class="e-content"><p>{e["text"]}</p></div></article>'
        )
        pages[f"{home}posts/{e['path']}/"] = page(e["title"], article, e["head"])
    return pages


def reposted(markup):
    """`markup` gives the fields that name a post's source."""
    for member in MEMBERS:
        for one in writings(member):
            source = f"http://{member}.example/posts/{one['path']}/"
            yield one | {"path": f"{member}{len(one['text'])}{one['path'][:4]}"} | markup(one, source)


def announcement(n):
    product = prose(("product", n), 1)
    text = f'{product} {prose("notice", 40)} {product} <a href="http://maker.example/{product}">more</a>'
    return entry(("notice", n), n, title=f"Sourdough {product}", text=text)


def log_entry(n):
    return entry(("log", n), n // 6, text=f"{prose('form', 60)} {prose(('log', n), 8)}")


def sites():
    yield from (site(member, writings(member)) for member in MEMBERS)
    credit = reposted(lambda one, url: {"text": f'{one["text"]} <a href="{url}">Original</a>'})
    yield site("planet", list(credit))
    canonical = reposted(lambda _, url: {"head": f'<link rel="canonical" href="{url}">'})
    yield site("syndicate", list(canonical))
    yield site("log", [log_entry(n) for n in range(102)])
    yield site("announcements", [announcement(n) for n in range(15)])
    yield site("source", writings("source"))
    yield site("padded", writings("source", 14))
    blogroll = "".join(f'<a href="http://friend{n}.example/">Friend {n}</a> ' for n in range(15))
    days = [f"{prose(('diary', n), 20)}...</p><p>{prose(('night', n), 20)}" for n in range(20)]
    yield site("diary", [entry(("diary", n), 2 * n, text=text) for n, text in enumerate(days)], blogroll)
    yield site("imported", [entry(("imported", n), max(0, 30 * (n - 100))) for n in range(106)])
    yield site("dump", [entry(("dump", n), n // 4) for n in range(100)])


@pytest.fixture(scope="module")
def crawled(make_store, make_env, run_cli):
    """The blogs that a search finds, and each blog's document."""
    store = make_store()
    env, every = make_env(store), list(sites())
    with Web({url: page for pages in every for url, page in pages.items()}) as web:
        homes = [next(iter(pages)) for pages in every]
        run_cli(env | web.env, "run", *homes, "--depth", 0, "--delay", 0, check=True)
    results = json.loads(run_cli(env, "search", "sourdough", "--size", 50, "--json", check=True).stdout)
    rows = (hit["_source"] for hit in store.scan("blogs"))
    return {blog["url"] for blog in results["blogs"]}, {row["url"]: row for row in rows}


@pytest.mark.parametrize("name", [*MEMBERS, "diary", "imported", "padded"])
def test_left_alone(crawled, name):
    found, rows = crawled
    url = f"http://{name}.example/"
    assert url in found
    assert (rows[url]["spam_score"], rows[url]["weight"]) == (0, 1)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("planet", "It is an aggregator"),
        ("syndicate", "It is an aggregator"),
        ("log", "only demoted"),
        ("announcements", "only demoted"),
        ("source", "only demoted"),
        ("dump", "and then it fell silent"),
    ],
)
def test_shown_and_told_why_it_is_demoted(crawled, name, reason):
    found, rows = crawled
    url = f"http://{name}.example/"
    assert url in found
    assert not rows[url]["is_spam"]
    assert 0 < rows[url]["weight"] < LEAST_FIT_WEIGHT
    assert reason in " ".join(rows[url]["spam_reasons"] + rows[url]["mirror_reasons"])
