"""What changes from one run to the next, and what the user decides."""

import json
from collections import defaultdict
from urllib.parse import urlsplit

from blogspider.index.bulk import doc_id, patch
from blogspider.sample.content import all_sites
from blogspider.sample.render import render
from rank_jobs import trust
from tests.trust.made import blog, document, index, post, stamped_blog
from tests.trust.test_farms import clique, community


def writes(store):
    names = ",".join(map(store.name, ("blogs", "hosts", "evidence")))
    return store.request("GET", f"/{names}/_stats/indexing")["_all"]["primaries"]["indexing"]["index_total"]


def test_verdicts_follow_the_evidence(store, config):
    index(
        store,
        blog("a.example"),
        blog("b.example", 6, author="a.example"),
        stamped_blog("c.example", 99, a_day=50),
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


def test_links_alone_hide_a_large_farm_only_when_the_user_chose_whom_to_trust(store, config):
    targets = defaultdict(list)
    for source, target, *_ in community("web", 300) + clique("farm", 15):
        targets[f"{source}.example"].append(f"{target}.example")
    index(store, *(blog(host, 1, links=links) for host, links in targets.items()))
    guessed = trust.run(store, config)
    assert (guessed.farms, guessed.demoted, guessed.spam) == (1, 15, 0)
    assert document(store, "web0.example")["cited_by"] > 100
    assert document(store, "farm0.example")["cited_by"] == 0
    (config.home / "whitelist.txt").write_text("web0.example\nweb1.example")
    chosen = trust.run(store, config)
    assert (chosen.farms, chosen.demoted, chosen.spam) == (1, 0, 15)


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
    assert found(cli) == {"https://copy.example/"}
    assert document(store, "a.example")["spam_reasons"] == ["You blocked it."]
    cli("block", "--undo", "a.example", check=True)
    assert found(cli) == {"https://a.example/"}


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
