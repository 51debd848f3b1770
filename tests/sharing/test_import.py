"""`import` and `export pack`, with the engine and a crawl on loopback."""

import json
from functools import partial

import zstandard

from blogspider.index import schema
from blogspider.items import PostItem
from tests.crawl.sites import Site, archived_bytes, blog_document, crawl, exported, refresh
from tests.support.web import Web, redirect


def row(url, home, title="Kombucha", **fields):
    return {"url": url, "blog_url": home, "title": title, "text": f"Brewing kombucha at {url}", **fields}


def written(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_a_wrong_file_is_refused_before_an_engine_starts(run_cli, tmp_path):
    home = tmp_path / "home"
    done = run_cli({"BLOGSPIDER_HOME": home}, "import", written(tmp_path / "f", [{"a": 1}]))
    assert (done.returncode, home.exists()) == (1, False)
    assert "line 1: it has no blog_url" in done.stderr


class Shouting:
    def process_item(self, item):
        if isinstance(item, PostItem):
            item.title = item.title.replace("Kombucha", "KOMBUCHA")
        return item


def test_imported_posts_give_way_to_fetched_and_removed_ones(cli, env, web, store, tmp_path, monkeypatch):
    monkeypatch.setattr("blogspider.settings.ITEM_PIPELINES", {Shouting: 100})
    site, own, gone = Site(web, "http://a.example/"), "http://own.example/", "http://gone.example/"
    crawl(cli, site.home)
    cli("remove", gone, check=True)
    cli("remove", "--post", site.urls[2], check=True)
    fetched, web.log = exported(cli), []
    rows = [
        row(own + "1", own, blog_title="My Brews", tags=["kombucha"]),
        row(site.urls[0], site.home, blog_title="Another name"),
        row(site.urls[0] + "#more", site.home),
        row(site.urls[1], site.home + "2020/"),
        row(site.urls[2], site.home),
        row(site.home + "old", site.home),
        row(gone + "1", gone),
        row(gone + "2", own),
        {"url": own + "bad"},
        row(own + "2", own),
    ]
    done = cli("import", path := written(tmp_path / "posts.jsonl", rows), check=True)
    assert "Read 9 posts of 4 blogs: 3 new, 0 edited." in done.stdout
    for told in ("line 9: it has no blog_url", "3 posts already crawled here", "3 posts removed by you"):
        assert told in done.stderr
    state = exported(cli), exported(cli, "blogs")
    assert [post for post in state[0] if post["title"] != "KOMBUCHA"] == fetched
    assert [p["url"] for p in state[0] if p not in fetched] == [site.home + "old", own + "1", own + "2"]
    assert [(blog["title"], blog["post_count"]) for blog in state[1]] == [("Field Notes", 3), ("My Brews", 2)]
    assert json.loads(cli("search", "kombucha", "--json").stdout)["blogs"][0]["url"] == own

    archived = archived_bytes(env)
    assert archived.count(b"Brewing kombucha") == 3
    assert "0 new, 0 edited" in cli("import", path, check=True).stdout
    assert (archived_bytes(env), exported(cli), exported(cli, "blogs")) == (archived, *state)
    cli("reindex", check=True)
    assert (exported(cli), exported(cli, "blogs")) == state
    assert (web.log, blog_document(store, "own.example")["next_check"]) == ([], None)


def test_a_pack_hands_on_what_is_shown_and_refresh_goes_on(cli, web, run_cli, make_store, make_env, tmp_path):
    site = Site(web, "http://a.example/", feed_length=1, links={"http://cited.example/": "a friend"})
    feedless, blocked = Site(web, "http://b.example/", feed=False), Site(web, "http://c.example/")
    for number, entry in enumerate(site.entries):
        entry.title = f"Kombucha, batch {number}"
    site.publish()
    with Web() as intranet:
        private = Site(web, intranet.url + "/")
        crawl(cli, site.home, feedless.home, blocked.home, private.home)
    cli("block", blocked.home, check=True)
    done = cli("export", "pack", pack := tmp_path / "blogs.pack", check=True)
    assert "2 blogs, 6 posts, 1 link" in done.stdout
    assert "Left out 1 blog on a private network" in done.stderr
    with zstandard.open(pack, "rt") as lines:
        assert not any(word in line for line in lines for word in ("127.0.0.1", "c.example", "verdict"))
    assert "1 blog, 3 posts" in cli("export", "pack", tmp_path / "few", "--query", "kombucha").stdout
    assert cli("export", "pack", pack, "--query", "astronomy").returncode == 1

    theirs = make_store()
    other = partial(run_cli, make_env(theirs) | web.env)
    web.pages["http://host.example/blogs.pack"] = pack.read_bytes()
    assert "was not found (HTTP 404)" in other("import", "http://host.example/none").stderr
    web.log.clear()
    other("import", "http://host.example/blogs.pack", check=True)
    assert web.requested() == ["http://host.example/blogs.pack"]
    shown = [post for post in exported(cli) if post["blog_url"] in (site.home, feedless.home)]
    assert (exported(other), exported(other, "links")) == (shown, exported(cli, "links"))
    assert exported(other, "blogs") == [
        b for b in exported(cli, "blogs") if b["url"] in (site.home, feedless.home)
    ]

    schema.drop(theirs)
    other("reindex", check=True)
    site.entries[2].title = "Edited since"
    site.feed_length = 2
    site.add("fresh")
    feedless.add("fresh")
    web.log.clear()
    assert "2 new posts" in other("refresh", "--delay", 0, check=True).stderr
    assert [url for url in web.requested() if "a.example" in url] == [site.home + "robots.txt", site.feed]
    refresh(other)
    posts = exported(other)
    assert sorted(post["url"] for post in posts) == site.urls + feedless.urls
    assert "Edited since" in [post["title"] for post in posts]
    assert exported(other, "links") == exported(cli, "links")
    other("import", pack, check=True)
    assert exported(other) == posts

    web.pages[feedless.home + "robots.txt"] = "User-agent: blogspider\nDisallow: /"
    web.pages[site.feed] = web.pages[site.home] = redirect(private.feed, 302)
    refresh(other)
    assert private.feed not in web.requested()
    assert "3 posts on a blog that robots.txt closes" in other("import", pack).stderr
    assert exported(other) == [post | {"hidden": post["blog_url"] == feedless.home} for post in posts]


def test_a_strangers_seed_cannot_be_private(cli, web):
    site = Site(web, web.url + "/")
    crawl(cli, site.home, options=["--public-only"], check=False)
    assert web.log == []
