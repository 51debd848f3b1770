"""The user's verdicts: what `remove` erases, and verdicts that meet a crawl, a reindex or a Ctrl-C."""

import json
import signal
import threading
import time
import uuid
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from blogspider import repository
from blogspider.crawl import removal
from blogspider.crawl.pages.stored_page import read_pages
from blogspider.extract import read_page
from blogspider.extract.scrubbing import without_posts
from blogspider.index import schema, verdicts
from blogspider.model.records import Fetched, Link, Post, Supplied
from blogspider.model.urls import url_key
from blogspider.model.verdicts import Removals, Verdict, text_key
from blogspider.repository.reader import archives, records
from blogspider.repository.rewriting import rewrite
from blogspider.repository.to_do import Chore, ToDoList
from blogspider.repository.writer import RepositoryWriter
from rank_jobs.run import run_all
from search_ui.search import Search, Searcher
from tests.crawl.sites import (
    Site,
    archived_bytes,
    crawl,
    exported,
    post_urls,
    refresh,
    start,
    with_startup_code,
)
from tests.support.relay import Relay

NOW = "2024-01-01T00:00:00.000+00:00"


def holds(env, entry):
    return entry.text.encode() in archived_bytes(env)


def test_a_removed_blog_is_erased_from_the_repository(cli, env, web):
    gone, kept = Site(web, "http://a.example/", whole=True), Site(web, "http://b.example/")
    crawl(cli, gone.home, kept.home)
    refused = cli("remove", gone.urls[0])
    assert refused.returncode == 1
    assert f"remove --post {gone.urls[0]}" in refused.stderr
    assert f"remove {gone.home}" in refused.stderr
    assert "erased" not in cli("remove", "a.exmaple", check=True).stdout
    assert "3 posts erased" in cli("remove", gone.feed, check=True).stdout
    assert not any(holds(env, entry) for entry in gone.entries)
    assert "is removed, not blocked" in cli("block", "--undo", gone.home).stderr
    cli("reindex", check=True)
    assert post_urls(cli) == kept.urls


def test_a_post_that_is_taken_down_is_erased_everywhere_and_stays_out(cli, env, web, store):
    site = Site(web, "http://a.example/", posts=4, whole=True)
    unwanted = site.entries[2]
    url, others = site.url(unwanted), sorted(site.url(e) for e in site.entries if e is not unwanted)

    def show_it_on_the_home_page():
        teaser = f'<article><h2><a href="{url}">{unwanted.title}</a></h2><p>{unwanted.text}</p></article>'
        web.pages[site.home] = web.pages[site.home].replace("</main>", teaser + "</main>")

    show_it_on_the_home_page()
    crawl(cli, site.home)
    assert "not a post" in cli("remove", "--post", site.home).stderr
    assert "erased" not in cli("remove", "--post", site.home + "mistyped/", check=True).stdout
    cli("remove", "--post", url, check=True)
    assert (post_urls(cli), exported(cli, "blogs")[0]["post_count"]) == (others, 3)
    assert not holds(env, unwanted)
    assert "You took it down" in cli("inspect", url).stdout

    others = sorted([*others, site.url(site.add("fresh"))])
    show_it_on_the_home_page()
    web.log.clear()
    crawl(cli, site.home)
    assert url not in web.requested()
    assert not holds(env, unwanted)
    schema.drop(store)
    cli("reindex", check=True)
    refresh(cli)
    assert post_urls(cli) == others

    unwanted.slug = "renamed"
    site.publish()
    refresh(cli)
    assert (post_urls(cli), holds(env, unwanted)) == (others, False)

    cli("remove", "--post", "--undo", url, check=True)
    crawl(cli, site.url(unwanted))
    assert post_urls(cli) == site.urls


def test_an_erasure_that_is_killed_loses_nothing_else_and_the_next_command_ends_it(
    cli, env, web, run_cli, tmp_path
):
    gone, kept = Site(web, "http://a.example/"), Site(web, "http://b.example/")
    crawl(cli, gone.home, kept.home)
    crashing = dict(env)
    with_startup_code(crashing, tmp_path, "import os; os.fsync = lambda file: os._exit(9)")
    assert run_cli(crashing, "remove", gone.home).returncode == 9
    assert all(holds(env, entry) for entry in kept.entries)
    assert any(holds(env, entry) for entry in gone.entries)
    refresh(cli)
    assert not any(holds(env, entry) for entry in gone.entries)
    assert not list(Path(env["BLOGSPIDER_HOME"]).rglob("*.partial"))
    cli("reindex", check=True)
    assert post_urls(cli) == kept.urls


def test_verdicts_given_during_a_reindex_stand(cli, env, web, cluster):
    gone, blocked, kept = (Site(web, f"http://{name}.example/") for name in "abc")
    crawl(cli, gone.home, blocked.home, kept.home)
    reached, released = threading.Event(), threading.Event()

    def intercept(call):
        if "_bulk" in call.path and b"-posts-v" in call.body:
            reached.set()
            released.wait(120)

    with (
        Relay(cluster, intercept) as relay,
        start(env | {"ELASTICSEARCH_URL": relay.url}, "reindex") as process,
    ):
        try:
            assert reached.wait(60)
            cli("remove", gone.home, check=True)
            cli("remove", "--post", kept.urls[0], check=True)
            cli("block", blocked.home, check=True)
        finally:
            released.set()
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 0, errors
    assert post_urls(cli) == blocked.urls + kept.urls[1:]
    assert [blog["url"] for blog in json.loads(cli("search", "walking", "--json").stdout)["blogs"]] == [
        kept.home
    ]
    assert not any(holds(env, entry) for entry in [*gone.entries, kept.entries[0]])


def test_a_blog_that_is_removed_while_it_is_crawled_is_erased(cli, env, web, store):
    site = Site(web, "http://a.example/", posts=30)
    reached, released = threading.Event(), threading.Event()
    for url in site.urls[:15]:
        web.pages[url] = lambda request, page=web.pages[url]: (reached.set(), released.wait(19), page)[2]
    with start(env, "run", site.home, "--delay", 0) as process:
        assert reached.wait(60)
        cli("remove", site.home, check=True)
        assert not any(holds(env, entry) for entry in site.entries)
        cli("block", "b.example", check=True)
        web.log.clear()
        released.set()
        assert "Traceback" not in process.communicate(timeout=120)[1]
    assert len(web.log) <= 1  # One may have been waiting for its turn in the downloader.
    assert (post_urls(cli), store.count("pages")) == ([], 0)
    assert not any(holds(env, entry) for entry in site.entries)


def test_a_crawl_stops_at_the_step_at_which_it_hears_of_a_removal(world, monkeypatch):
    site = Site(world, "http://a.example/", posts=30)
    monkeypatch.setattr(Removals, "covers", lambda self, key: len(world.log) >= 10)
    assert [outcome.kind for outcome in world.crawl(site.home)] == ["removed"]
    assert len(world.log) <= 11


def test_a_takedown_follows_a_renamed_post_and_spares_its_lookalikes(world):
    site = Site(world, "http://a.example/", posts=5)
    old, unwanted, lookalike = site.urls[1], site.entries[1], site.entries[2]
    keys = url_key(old), text_key("a.example", unwanted.text, str(unwanted.day))
    verdicts.record(world.store, [Verdict(key, old, "remove_post", NOW) for key in keys])
    unwanted.slug, lookalike.text = "renamed", unwanted.text + " And more."
    site.publish()
    world.crawl(site.home)
    assert world.post_urls() == [url for url in site.urls if "renamed" not in url]
    assert verdicts.all_verdicts(world.store)[-1].key == url_key(site.url(unwanted))


def test_an_entry_of_the_to_do_list_is_its_owners_until_it_ends(tmp_path):
    with ToDoList(tmp_path) as crawling:
        crawling.add(Chore.ERASE, ["heeded"])
        with ToDoList(tmp_path) as other:
            assert not other.adopt(*Chore)
            other.add(Chore.ERASE)
            other.tick_off(Chore.ERASE)
    (tmp_path / "erase-0a1b2c3d.pending").touch()  # As earlier releases left them.
    with ToDoList(tmp_path) as later:
        assert later.adopt(*Chore)
        assert sorted(later.entries(Chore.ERASE)) == [set(), {"heeded"}]
        later.tick_off(Chore.ERASE)
    assert not list(tmp_path.iterdir())


def test_what_a_killed_crawl_stored_after_a_removal_is_erased_by_the_next_command(cli, env, store, config):
    answer = Fetched("http://a.example/late", 200, {}, b"stored too late", NOW)
    with ToDoList(repository.folder(config)) as crawling:
        removal.before_writing(store, crawling)
        cli("remove", "a.example", check=True)
        cli("block", "b.example", check=True)
        RepositoryWriter(crawling.folder).add("http://a.example/", answer)
    cli("status", check=True)
    assert answer.body not in archived_bytes(env)


def test_a_takedown_reaches_a_mirror_with_other_addresses_and_supplied_items(cli, env, web, store, config):
    site = Site(web, "http://a.example/", posts=8)
    mirror = Site(web, "http://copy-of-a.example/", posts=8, same_as=site.home)
    mirror.url = lambda entry: f"{mirror.home}archives/{entry.day:%j}"
    mirror.publish()
    crawl(cli, site.home, mirror.home)
    posts = [Post(url=f"http://host.example/{n}", title="Tea", text=f"Supplied text {n}.") for n in range(3)]
    links = [Link(url=f"http://{n}.example/", anchors=[f"anchor {n}"], posts=[posts[n].url]) for n in (0, 1)]
    own, writer = "http://own.example/", RepositoryWriter(repository.folder(config))
    for item in [Supplied(own, posts[0]), Supplied(own, posts[1]), Supplied(own, links=links)]:
        writer.add_item(item, NOW)
    writer.add_item(Supplied("http://gone.example/", posts[2]), NOW)
    cli("reindex", check=True)

    unwanted = site.entries[3]
    assert "also at 1 mirror page" in cli("remove", "--post", site.url(unwanted), posts[0].url).stdout
    cli("remove", "gone.example", check=True)
    others = [each.url(entry) for each in (site, mirror) for entry in each.entries if entry != unwanted]
    assert post_urls(cli) == sorted([*others, posts[1].url])
    pages = (each for key in ("own.example", "gone.example") for each in read_pages(store, key).values())
    for held in (archived_bytes(env).decode(), str([each.item() for each in pages])):
        found = [words in held for words in ("text 0", "anchor 0", "text 1", "anchor 1", "text 2")]
        assert found == [False, False, True, True, False]
    assert not holds(env, unwanted)

    cli("remove", site.home, check=True)
    cli("remove", "--undo", site.home, check=True)
    schema.drop(store)
    cli("reindex", check=True)
    assert [(blog["url"], blog["hidden"]) for blog in exported(cli, "blogs")] == [
        (mirror.home, True),
        (own, False),
    ]
    assert "the next refresh crawls it again" in cli("status", site.home).stdout


def test_a_block_holds_before_the_first_rank_and_from_the_moment_of_a_switch(cli, web, store, monkeypatch):
    early, late, gone, kept = (Site(web, f"http://{name}.example/") for name in "abcd")

    def found():
        store.refresh("posts", "blogs")
        return sorted(post.url for post in Searcher(store).posts(Search("walking", size=20)).posts)

    cli("block", early.urls[0], check=True)
    with monkeypatch.context() as patch:
        patch.setattr("rank_jobs.trust.job.publish", lambda *arguments: 0)
        crawl(cli, early.home, late.home, gone.home, kept.home)
    assert found() == late.urls + gone.urls + kept.urls

    def rank_then_decide(ranked, *arguments, **options):
        if not ranked.staged:
            seen.append(found())
        run_all(ranked, *arguments, **options)
        if ranked.staged:
            given = [("b.example", late.home, "block"), ("c.example", gone.home, "remove")]
            verdicts.record(store, [Verdict(*each, NOW) for each in given])

    seen = []
    monkeypatch.setattr("blogspider.cli.reindex.run_all", rank_then_decide)
    monkeypatch.setattr(removal, "carry_out", lambda store, to_do: True)
    cli("reindex", check=True)
    assert seen == [kept.urls]


def test_ctrl_c_during_an_undo_leaves_the_blog_shown(cli, env, web, cluster):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    cli("block", site.home, check=True)
    reached = threading.Event()

    def intercept(call):
        if "_bulk" in call.path and b'-verdicts"' in call.body:
            reached.set()
            time.sleep(1)

    with (
        Relay(cluster, intercept) as relay,
        start(env | {"ELASTICSEARCH_URL": relay.url}, "block", "--undo", site.home) as undo,
    ):
        assert reached.wait(60)
        undo.send_signal(signal.SIGINT)
        assert undo.wait(60) == 130
    assert site.home in cli("search", "walking").stdout


FEEDS = {
    "rss": lambda items: (
        "<rss><channel><link>http://a.example/</link>"
        + "".join(
            f"<item><title>T{n}</title><link>/p/{n}</link><description>글 {n}.</description></item>"
            for n in items
        )
        + "</channel></rss>"
    ),
    "json": lambda items: json.dumps(
        {
            "version": "https://jsonfeed.org/version/1.1",
            "items": [{"id": n, "url": f"http://a.example/p/{n}", "content_text": f"글 {n}."} for n in items],
        }
    ),
}


@pytest.mark.parametrize("feed", FEEDS.values(), ids=list(FEEDS))
@settings(max_examples=25)
@given(st.sets(st.integers(0, 9), min_size=1), st.sets(st.integers(0, 9)))
def test_a_feed_loses_exactly_the_posts_that_were_taken_down(feed, items, unwanted):
    headers = {"content-type": "text/xml; charset=euc-kr"}
    answer = Fetched("http://a.example/feed", 200, headers, feed(items).encode("euc-kr"), NOW)
    scrubbed = without_posts(answer, read_page(answer), {f"a.example/p/{n}" for n in unwanted})
    assert (scrubbed is None) == items.isdisjoint(unwanted)
    assert {entry.lines[0] for entry in read_page(scrubbed or answer).entries} == {
        f"글 {n}." for n in items - unwanted
    }


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.binary(max_size=500), st.booleans()), min_size=1, max_size=6))
def test_a_rewrite_keeps_the_other_records_and_those_that_follow(tmp_path, wanted):
    folder = tmp_path / uuid.uuid4().hex
    add = partial(RepositoryWriter(folder).add, "http://a.example/")
    for number, (body, _) in enumerate(wanted):
        add(Fetched(f"http://a.example/{number}", 200, {}, body, NOW))
    rewrite(archives(folder)[0], lambda record: wanted[int(record.answer.url[-1])][1])
    add(Fetched("http://a.example/last", 200, {}, b"last", NOW))
    left = [record.answer.body for path in archives(folder) for record in records(path)]
    assert left == [body for body, is_kept in wanted if is_kept] + [b"last"]


def test_remove_erases_no_more_than_was_named(cli, env, web):
    cli("remove", "http://outer.example/lab/", check=True)
    lab = Site(web, "http://outer.example/lab/")
    outer = Site(web, "http://outer.example/", links={lab.urls[0]: "my lab"})
    first, second = Site(web, "http://shared.example/x/"), Site(web, "http://shared.example/y/")
    notes = Site(web, "http://notes.example/", whole=True)
    notes.url = lambda entry: f"{notes.home}#{entry.slug}"
    notes.publish()
    parts = "".join(f'<h2 id="{entry.slug}">{entry.title}</h2><p>{entry.text}</p>' for entry in notes.entries)
    web.pages[notes.home] = web.pages[notes.home].replace("</main>", parts + "</main>")
    crawl(cli, outer.home, first.home, second.home, notes.home)
    assert "holds several blogs" in cli("remove", "shared.example").stderr
    assert "is a post of" in cli("remove", notes.urls[0]).stderr
    cli("remove", "--post", notes.home + "all/#mistyped", notes.urls[1], check=True)
    assert [holds(env, entry) for entry in notes.entries] == [True, False, True]
    cli("reindex", check=True)
    assert post_urls(cli) == [notes.urls[0], notes.urls[2], *outer.urls, *first.urls, *second.urls]


@pytest.mark.parametrize(
    "teaser",
    [
        '<article><h2><a href="/p/{0}">T</a></h2><p>text {0}</p></article>',
        '<div><div><h2><a href="/p/{0}">T</a></h2></div><p>text {0}</p></div>',
        '<h2><a href="/p/{0}">T</a></h2>text {0}<h3>Part</h3><p>text {0}</p>',
        '<li><a href="/p/{0}">T</a> text {0}</li>',
    ],
)
def test_a_list_loses_the_whole_teaser_of_a_post_that_was_taken_down(teaser):
    body = f"<html><body><main><div>{''.join(map(teaser.format, range(3)))}</div></main></body></html>"
    answer = Fetched("http://a.example/", 200, {"content-type": "text/html"}, body.encode(), NOW)
    left = without_posts(answer, read_page(answer), {"a.example/p/1"}).body.decode()
    assert [f"text {number}" in left for number in range(3)] == [True, False, True]
