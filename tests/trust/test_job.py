"""What changes from one run to the next, and what the user decides."""

import json

from blogspider.core.bulk import doc_id, patch
from rank_jobs import trust
from tests.trust.made import blog, document, index, post, stamped_blog


def writes(store):
    names = ",".join(map(store.name, ("blogs", "hosts", "evidence")))
    return store.request("GET", f"/{names}/_stats/indexing")["_all"]["primaries"]["indexing"]["index_total"]


def test_verdicts_follow_the_evidence(store, config):
    index(store, blog("a.example"), blog("b.example", 6, author="a.example"), stamped_blog("c.example"))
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
