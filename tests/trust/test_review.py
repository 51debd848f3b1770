"""Injected posts and the queue of suspects, from one crawl to the owner's verdicts."""

import json

import pytest

from blogspider.model.records import Link
from tests.trust.made import blog, judged, post, prose
from tests.trust.test_honest_sites import entry, site, writings

PITCH = "Claim your welcome bonus at the online casino with the fastest payouts. Play now!"


def hacked(title, text, links=lambda posts: [], **fields):
    foreign = [post("a.example", 99 + n, title=f"{title} {n}", text=f"{text} {prose(n)}") for n in range(15)]
    return blog("a.example", blog("a.example", 25).posts + foreign, links=links(foreign), **fields)


def linking(anchor, count=15):
    return lambda posts: [
        Link(url="https://b.example/", anchors=[anchor], posts=[p.url for p in posts[:count]])
    ]


@pytest.mark.parametrize(
    ("one", "injected"),
    [
        (hacked("Casino guide", PITCH), 15),
        (hacked("카지노사이트 먹튀검증 순위", ""), 15),
        (hacked("How to win at roulette", "", linking("best roulette")), 15),
        (hacked("Casino guide", "A list of free spins.", linking("casino")), 15),
        (hacked("Scoped slots in Vue", "", linking("named slots")), 0),
        (hacked("Casino Royale, again", "", linking("Casino Royale")), 0),
        (hacked("이웃집 토토로 감상", "", linking("이웃집 토토로")), 0),
        (hacked("Why payday loans hurt", "", linking("payday loans", 3)), 0),
        (hacked("Free download: a sock pattern", "Download now.", linking("free download")), 0),
        (hacked("Why I left the casino", "An online casino took ten years of my life."), 0),
        (hacked("Casino guide", PITCH, description="Notes of a casino dealer"), 0),
    ],
)
def test_only_foreign_sales_talk_is_injected(one, injected):
    found = judged(one)["a.example"]
    assert (found["injected_posts"], found["weight"]) == (injected, 1)


def test_the_owner_reviews_the_suspects(cli, web):
    casino = [
        entry(("casino", n), n, title=f"Casino guide {n}", text=f"{PITCH} {prose(n)}") for n in range(5)
    ]
    ring = [f"ring{n}" for n in range(3)]
    blogroll = "".join(f'<a href="http://{name}.example/">{name}</a> ' for name in ring)
    sites = [site("hacked", writings("hacked") + casino), *(site(n, writings(n, 3), blogroll) for n in ring)]
    for pages in sites:
        web.pages.update(pages)
    cli("run", *(next(iter(pages)) for pages in sites), "--depth", 0, "--delay", 0, check=True)

    def answer(*words):
        return json.loads(cli(*words, "--json", check=True).stdout)

    def queue():
        return [suspect["url"].removeprefix("http://") for suspect in answer("status")["suspects"]]

    assert not answer("search", "casino")["blogs"] and not answer("search", "casino", "--posts")["posts"]
    assert "http://hacked.example/" in {one["url"] for one in answer("search", "sourdough")["blogs"]}
    assert "5 of its 13 posts are sales talk" in cli("status", "hacked.example").stdout
    assert queue() == ["hacked.example/"]

    cli("block", "--spam", "ring0.example", check=True)
    cli("reindex", check=True)
    assert queue() == ["hacked.example/", "ring1.example/", "ring2.example/"]
    assert "Links to: ring0.example (suspect), ring2.example (suspect)" in cli("status").stdout
    assert answer("status", "ring0.example")["verdict"] == "block"

    cli("allow", "hacked.example", check=True)
    assert len(answer("search", "casino", "--posts")["posts"]) == 5
    assert answer("search", "casino")["blogs"]
    cli("block", "--undo", "ring0.example", check=True)
    assert queue() == []
