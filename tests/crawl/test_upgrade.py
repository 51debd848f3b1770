"""A home in each released format opens whole.

Each folder holds the repository, the indices and `export posts` of a home made from the blogs of `sites.py`.
In `format-1/`, release 0.1 had taken a redirect from sold.example to casino.example for a move. In
`format-2/`, release 0.2 doubts the loss of doubted.example's posts, and only its index has custom.example.
"""

import gzip
import json
import re
import shutil
from datetime import timedelta
from pathlib import Path

from blogspider import repository
from blogspider.index import bulk, schema
from blogspider.model import clock
from blogspider.model.clock import parse_iso
from tests.crawl.sites import Site, archived_bytes, blog_document, exported, post_urls, prose, refresh

FIELDS = ("url", "blog_url", "title", "published", "author", "language", "tags", "categories", "text")


def load_home(version, config, store):
    """Returns the posts that the release exported."""
    folder = Path(__file__).with_name(f"format-{version}")
    shutil.copytree(folder / "repository", repository.folder(config))
    for index, saved in json.loads(gzip.decompress((folder / "indices.json.gz").read_bytes())).items():
        body = {"mappings": saved["mappings"], "aliases": {store.name(index): {}}}
        store.request("PUT", f"/{store.name(index)}-v{version}", body)
        store.write(bulk.put(index, id, document) for id, document in saved["documents"].items())
    return [json.loads(line) for line in (folder / "posts.jsonl").read_text().splitlines()]


def test_the_first_command_upgrades_it_and_undoes_a_false_move(cli, env, web, config, bare_store):
    released = load_home(1, config, bare_store)
    done = cli("search", "walking", check=True)
    assert "Restoring 1 blog that had not really moved" in done.stderr
    assert "http://kept.example/" in done.stdout

    for _ in range(2):
        posts = [{name: post[name] for name in FIELDS} for post in exported(cli)]
        assert [post for post in posts if "sold" not in post["url"]] == [
            p for p in released if "casino" not in p["url"]
        ]
        assert sum("sold" in post["url"] for post in posts) == 4
        verdicts = {blog["url"].split("/")[2]: blog["verdict"] for blog in exported(cli, "blogs")}
        assert verdicts == {
            "after.example": None,
            "blocked.example": "block",
            "friend.example": None,
            "kept.example": None,
            "sold.example": "allow",
        }
        assert "It has moved to http://after.example/" in cli("status", "before.example").stdout
        assert "You removed it" in cli("status", "removed.example").stdout
        assert "has not been crawled" in cli("status", "casino.example").stderr
        assert prose("http://removed.example/note-0").encode() not in archived_bytes(env)
        assert [
            blog_document(bare_store, f"{name}.example")["depth"] for name in ("kept", "friend", "firm")
        ] == [0, 1, 1]
        assert blog_document(bare_store, "kept.example")["private"] == []
        schema.drop(bare_store)
        cli("reindex", check=True)


def test_it_is_followed_as_before(cli, web, config, bare_store):
    load_home(1, config, bare_store)
    friend, late = Site(web, "http://friend.example/", feed=False), Site(web, "http://down.example/")
    friend.add("fresh")
    assert re.search(r"4 new posts, \d edited, 0 gone", refresh(cli).stderr)
    assert {*friend.urls, *late.urls} < set(post_urls(cli))
    assert not [url for url in web.requested() if "firm" in url or "removed" in url or "casino" in url]


def test_a_doubt_and_another_spiders_posts_outlast_the_upgrade(
    cli, env, web, config, bare_store, monkeypatch
):
    released = load_home(2, config, bare_store)
    doubted_since = blog_document(bare_store, "doubted.example")["losing_since"]
    monkeypatch.setattr(clock, "source", lambda: parse_iso(doubted_since) + timedelta(days=1))
    assert "Moved 3 posts that only the index held" in cli("reindex", check=True).stderr
    assert [{name: post[name] for name in released[0]} for post in exported(cli)] == released
    assert blog_document(bare_store, "doubted.example")["losing_since"] == doubted_since
    assert b"honey and the yeast" in archived_bytes(env)
    blogs = {blog["url"].split("/")[2]: blog for blog in exported(cli, "blogs")}
    assert (blogs["custom.example"]["title"], blogs["custom.example"]["language"]) == ("custom.example", "en")
    assert blogs["blocked.example"]["verdict"] == "block"
    assert "You removed it" in cli("status", "removed.example").stdout
