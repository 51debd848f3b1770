"""A home in format 1 opens whole.

`format-1/` holds the repository, the indices and `export posts` of a home that release 0.1 made from
the blogs of `sites.py`. It had taken a redirect from sold.example to casino.example for a move.
"""

import gzip
import json
import re
import shutil
from pathlib import Path

from blogspider import repository
from blogspider.index import bulk, schema
from tests.crawl.sites import Site, archived_bytes, blog_document, exported, post_urls, prose, refresh

SAVED = Path(__file__).with_name("format-1")
FIELDS = ("url", "blog_url", "title", "published", "author", "language", "tags", "categories", "text")


def load_indices(store):
    for index, saved in json.loads(gzip.decompress((SAVED / "indices.json.gz").read_bytes())).items():
        body = {"mappings": saved["mappings"], "aliases": {store.name(index): {}}}
        store.request("PUT", f"/{store.name(index)}-v1", body)
        store.write(bulk.put(index, id, document) for id, document in saved["documents"].items())


def test_the_first_command_upgrades_it_and_undoes_a_false_move(cli, env, web, config, bare_store):
    shutil.copytree(SAVED / "repository", repository.folder(config))
    load_indices(bare_store)
    released = [json.loads(line) for line in (SAVED / "posts.jsonl").read_text().splitlines()]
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
    shutil.copytree(SAVED / "repository", repository.folder(config))
    load_indices(bare_store)
    friend, late = Site(web, "http://friend.example/", feed=False), Site(web, "http://down.example/")
    friend.add("fresh")
    assert re.search(r"4 new posts, \d edited, 0 gone", refresh(cli).stderr)
    assert {*friend.urls, *late.urls} < set(post_urls(cli))
    assert not [url for url in web.requested() if "firm" in url or "removed" in url or "casino" in url]
