"""What changes from one run to the next, and what the user decides."""

import json
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import pytest

import rank_jobs
from blogspider.index.bulk import doc_id, patch
from blogspider.index.lookup import SHOWN
from blogspider.sample.content import all_sites
from blogspider.sample.render import render
from rank_jobs import trust
from rank_jobs.run import run_all
from search_ui.search import Search, Searcher
from tests.trust.made import blog, document, excerpt_blog, index, judged, post, stamped_blog
from tests.trust.test_farms import clique, community


def writes(store):
    names = ",".join(map(store.name, ("blogs", "hosts", "evidence")))
    return store.request("GET", f"/{names}/_stats/indexing")["_all"]["primaries"]["indexing"]["index_total"]


def test_verdicts_follow_the_evidence(store, config):
    index(
        store,
        blog("a.example"),
        blog("b.example", 6, author="a.example"),
        stamped_blog("c.example", 150, a_day=50),
    )
    first = trust.run(store, config)
    assert (first.mirrors, first.spam, first.changed) == (1, 1, 3)
    before = writes(store)
    assert trust.run(store, config).changed == 0
    assert writes(store) == before
    assert trust.run(store, config, full=True).changed == 0

    (config.home / "whitelist.txt").write_text("c.example")
    assert trust.run(store, config).spam == 0
    (config.home / "whitelist.txt").unlink()
    index(store, blog("b.example"), blog("c.example"))
    trust.run(store, config)
    for host in ("b.example", "c.example"):
        now = document(store, host)
        assert (now["hidden"], now["weight"], now["mirror_of"], now["spam_reasons"]) == (False, 1, None, [])


def test_links_to_an_address_that_redirects_count_for_the_blog(store, config):
    index(store, blog("new.example"), blog("a.example", 9, author="new.example"))
    index(store, blog("reader.example", links=["old.example"]))
    moved = {"key": "old.example", "state": "moved", "moved_to": "https://new.example/"}
    store.write([patch("blogs", doc_id("old.example"), moved, create=True)])
    trust.run(store, config)
    assert document(store, "new.example")["cited_by"] == 1
    assert document(store, "a.example")["mirror_of"] == "https://new.example/"


def test_links_alone_hide_a_large_farm_only_when_the_user_chose_whom_to_trust():
    targets = defaultdict(list)
    for source, target, *_ in community("web", 300) + clique("farm", 15):
        targets[f"{source}.example"].append(f"{target}.example")
    blogs = [blog(host, 1, links=links) for host, links in targets.items()]
    for whitelist, weight in (([], 0.3), (["web0.example", "web1.example"], 0)):
        found = judged(*blogs, whitelist=whitelist)
        assert {key: one["weight"] for key, one in found.items() if one["weight"] < 1} == {
            f"farm{n}.example": weight for n in range(15)
        }
    monthly = lambda host: [post(host, n, day=25 * n) for n in range(8)]  # noqa: E731
    friends = [blog(b.title, monthly(b.title), links=b.links) if "farm" in b.url else b for b in blogs]
    assert judged(*friends, whitelist=whitelist)["farm0.example"]["weight"] == 0.3


def baking(host, posts=6, author=None):
    seed = author or host
    return blog(host, [post(host, n, author=seed, title=f"Sourdough {n}") for n in range(posts)])


def found(cli):
    return {
        one["url"] for one in json.loads(cli("search", "sourdough", "--json", check=True).stdout)["blogs"]
    }


def test_verdicts_act_at_once_and_can_be_undone(store, cli):
    index(store, baking("a.example", 7), baking("copy.example", author="a.example"))
    cli("rank", check=True)
    assert found(cli) == {"https://a.example/"}
    cli("allow", "copy.example", check=True)
    assert found(cli) == {"https://a.example/", "https://copy.example/"}
    cli("allow", "--undo", "copy.example", check=True)
    cli("block", post("a.example", 1).url, check=True)
    assert found(cli) == set()
    assert document(store, "a.example")["spam_reasons"] == ["You blocked it."]
    cli("block", "--undo", "a.example", check=True)
    assert found(cli) == {"https://a.example/"}
    index(store, baking("b.example"))
    cli("remove", "a.example", check=True)
    assert found(cli) == {"https://b.example/"}


KILLED = """
import os, sys
from blogspider.cli import main, verdict
verdict.show_verdicts = lambda *arguments: os._exit(9)
main.main(sys.argv[1:])
"""


def test_a_verdict_holds_with_no_rank_run_and_after_a_kill(store, config, env, cli):
    def give(*words):
        with mock.patch("blogspider.cli.verdict.run_all"):
            cli(*words, check=True)

    def kill_after_recording(*words):
        assert subprocess.run([sys.executable, "-c", KILLED, *words], env=env).returncode == 9

    def shown():
        in_results = {one.key for one in Searcher(store).blogs(Search("sourdough")).blogs}
        assert in_results == {hit["_source"]["key"] for hit in store.scan("blogs", SHOWN)}
        return {key.removesuffix(".example") for key in in_results}

    parked = baking("parked.example")
    parked.home_text = "This domain is for sale!"
    index(
        store, baking("a.example", 7), baking("copy.example", author="a.example"), baking("b.example"), parked
    )
    run_all(store, config)
    give("block", "parked.example", "copy.example")
    give("block", "--undo", "parked.example", "copy.example")
    assert shown() == {"a", "b"}
    kill_after_recording("block", "b.example")
    assert shown() == {"a"}
    kill_after_recording("allow", "b.example")
    give("status")
    assert shown() == {"a", "b"}

    for words in (["remove"], ["block"], ["remove", "--undo"]):
        give(*words, "a.example")
        run_all(store, config)
        assert shown() == {"b"}
        assert document(store, "a.example")["verdict"] == (None if "--undo" in words else "remove")


@pytest.mark.parametrize("ruling", ["allow", "block", "spam"])
def test_a_verdict_on_one_site_of_a_farm_makes_no_mirrors_of_the_rest(ruling):
    hosts = [f"farm{n}.example" for n in range(3)]
    farm = (blog(host, author="one", home_text="This domain is for sale!") for host in hosts)
    found = judged(*farm, verdicts={hosts[0]: ruling})
    assert [found[host]["hidden"] for host in hosts] == [ruling != "allow", True, True]
    assert [found[host]["mirror_of"] for host in hosts] == [None] * 3


def test_a_block_ends_a_dispute_and_passes_no_host_rank(store, config, cli):
    padded = blog("padded.example", 20, author="source.example", links=["shop.example"])
    index(store, blog("source.example"), padded, blog("shop.example"))
    trust.run(store, config)
    assert document(store, "source.example")["weight"] == 0.4
    assert document(store, "shop.example")["host_rank"] > document(store, "source.example")["host_rank"]
    cli("block", "padded.example", check=True)
    assert document(store, "source.example")["weight"] == 1
    assert document(store, "shop.example")["host_rank"] == document(store, "source.example")["host_rank"]


def test_an_upgrade_judges_afresh(store, env, run_cli, run_process, tmp_path):
    index(store, stamped_blog("log.example"))
    run_cli(env, "rank", check=True)
    assert document(store, "log.example")["spam_signals"] == ["stamped"]
    rules = shutil.copytree(Path(rank_jobs.__file__).parent, tmp_path / "rank_jobs") / "spam/parameters.py"
    rules.write_text(rules.read_text().replace("fewest_posts: int = 5", "fewest_posts: int = 500"))
    run_process(env | {"PYTHONSAFEPATH": ""}, "rank", check=True, cwd=tmp_path)  # Any pool here sets it.
    assert document(store, "log.example")["spam_signals"] == []


def crawl_state(store, host, **fields):
    store.write([patch("blogs", doc_id(host), fields)])


def test_a_burst_is_a_dump_only_after_a_silence(store, config):
    index(store, blog("a.example", [post("a.example", n, day=n // 4) for n in range(100)]))
    for checked_at, weight in (("2001-02-01T00:00:00+00:00", 1), ("2001-04-01T00:00:00+00:00", 0.4)):
        crawl_state(store, "a.example", checked_at=checked_at)
        trust.run(store, config)
        assert document(store, "a.example")["weight"] == weight


def test_a_partly_read_blog_is_accused_only_on_evidence_that_needs_no_more_pages(store, config):
    thin = [
        excerpt_blog("summaries.example", tagged=False),
        blog("burst.example", [post("burst.example", n, day=n // 4) for n in range(100)]),
        blog("first.example", 10, author="larger.example"),
    ]
    plain = [
        blog("parked.example", home_text="This domain is for sale!"),
        blog("staging.example", 10, author="home.example", canonical="https://home.example/"),
    ]
    index(store, *thin, *plain, blog("larger.example", 40), blog("home.example", 40))
    for partly_read in (True, False):
        for one in thin + plain:
            crawl_state(store, one.title, partly_read=partly_read)
        trust.run(store, config)
        assert {document(store, one.title)["weight"] == 1 for one in thin} == {partly_read}
        assert all(document(store, one.title)["hidden"] for one in plain)


def test_the_citations_of_one_blog_are_found_without_the_rest(store, config):
    index(store, *(blog(f"{n}.example", 1, links=[f"{m}.example" for m in range(n)]) for n in range(4)))
    trust.run(store, config)
    every = trust.citations(store)
    assert trust.citations(store, {"1.example"}) == [c for c in every if c.target == "1.example"] != []


def test_a_verdict_waits_for_its_blog(store, config, cli):
    cli("block", "https://a.example/2024/a-post", check=True)
    index(store, blog("a.example"))
    trust.run(store, config)
    assert document(store, "a.example")["hidden"]
    cli("block", "--undo", "a.example", check=True)
    assert not document(store, "a.example")["hidden"]
    assert "no verdict" in cli("block", "--undo", "a.example").stderr
    assert "not the address" in cli("block", "two words").stderr


def test_remove_deletes_one_blog_and_only_when_it_is_surely_meant(store, cli):
    index(store, blog("a.example", links=["b.example"]), blog("b.example", 3))
    assert "no known page" in cli("remove", "a.example/another-blog").stderr
    assert store.count("posts") == 11
    cli("remove", "a.example", check=True)
    assert (store.count("posts"), store.count("links")) == (3, 0)
    gone = document(store, "a.example")
    assert (gone["state"], gone["post_count"], gone["verdict"]) == ("removed", 0, "remove")


def test_the_sample_farm_and_mirror_are_caught_and_nothing_else(sample):
    blogs = [hit["_source"] for hit in sample.store.scan("blogs", {"range": {"post_count": {"gt": 0}}})]
    farm = [one for one in blogs if "link_farm" in one["spam_signals"]]
    mirrors = [one for one in blogs if one["mirror_of"]]
    assert (len(farm), len(mirrors)) == (6, 1)
    assert all(one["hidden"] if one in farm + mirrors else one["weight"] == 1 for one in blogs)


def test_verdicts_outlast_crawls_and_a_reindex(cli, web):
    pages = render(all_sites())
    web.pages.update(pages)
    blocked, removed = [url for url in pages if urlsplit(url).path == "/"][:2]

    def crawl():
        cli("run", blocked, removed, "--depth", 0, "--delay", 0, check=True)

    def standing():
        rows = map(json.loads, cli("export", "blogs", check=True).stdout.splitlines())
        return {row["url"]: row["is_spam"] for row in rows if row["post_count"]}

    cli("block", blocked, check=True)
    crawl()
    assert standing() == {blocked: True, removed: False}
    cli("remove", removed, check=True)
    crawl()
    cli("reindex", check=True)
    assert standing() == {blocked: True}
    cli("allow", removed, check=True)
    crawl()
    assert standing() == {blocked: True, removed: False}
