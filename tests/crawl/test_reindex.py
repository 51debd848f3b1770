"""The repository, and rebuilding from it."""

import asyncio
import gzip
import json
import random
import shutil
import subprocess
import uuid
from collections import Counter
from functools import partial
from unittest import mock
from urllib.parse import quote, unquote

import pytest
from warcio.archiveiterator import ArchiveIterator

from blogspider import repository
from blogspider.errors import BadInput
from blogspider.index import schema, verdicts
from blogspider.model.records import Fetched
from blogspider.model.verdicts import Verdict
from blogspider.rebuild.noted_verdicts import noted_verdicts, reconcile
from blogspider.repository.catalogue import catalogue
from blogspider.repository.reader import archives, record_at, records
from blogspider.repository.writer import RepositoryWriter, packed, response_record
from tests.crawl.in_memory import World
from tests.crawl.sites import Site, blog_document, crawl, exported, post_urls, prose, refresh
from tests.support.web import Answer


def archived_urls(config):
    urls = []
    for path in archives(repository.folder(config)):
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                record.content_stream().read()
                urls += [record.rec_headers["WARC-Target-URI"]] if record.rec_type == "response" else []
    return sorted(urls)


def test_a_rebuild_needs_no_network_and_keeps_verdicts_and_etags(cli, web, config):
    kept, blocked, removed = (Site(web, f"http://{name}.example/") for name in ("kept", "blocked", "removed"))
    for _ in range(2):
        crawl(cli, kept.home, blocked.home, removed.home)
    assert archived_urls(config) == sorted(
        u for s in (kept, blocked, removed) for u in [s.home, s.feed, *s.urls]
    )
    cli("block", blocked.home, check=True)
    cli("remove", removed.home, check=True)
    counts = json.loads(cli("status", "--json").stdout)["counts"]
    assert (counts["blocked_blogs"], counts["spam_blogs"]) == (1, 0)
    before = exported(cli), exported(cli, "blogs"), cli("search", "walking", "--json").stdout
    web.log.clear()
    assert "Rebuilt 6 posts from 2 blogs" in cli("reindex", check=True).stdout
    assert web.log == []
    assert (exported(cli), exported(cli, "blogs"), cli("search", "walking", "--json").stdout) == before
    refresh(cli)
    assert sorted(url for url in web.requested() if "robots" not in url) == sorted(web.requested(304))
    assert "Skipped 1 blog that you removed" in crawl(cli, removed.home, kept.urls[0]).stderr
    assert exported(cli) == before[0]


def test_verdicts_outlast_the_loss_of_the_engines_data(
    cli, web, store, config, run_cli, make_env, make_store
):
    names = ("blocked", "pardoned", "removed", "블로그")
    homes = [Site(web, f"http://a.example/{quote(name)}/").home for name in names]
    crawl(cli, *homes)
    for verdict, home in zip(["block", "block", "remove", "allow"], homes, strict=True):
        cli(verdict, unquote(home), check=True)
    cli("block", "--undo", homes[1], check=True)
    before = exported(cli, "blogs")
    assert [blog["verdict"] for blog in before] == ["block", None, "allow"]

    schema.drop(store)
    assert "Restored 3 verdicts" in cli("reindex", check=True).stderr
    assert exported(cli, "blogs") == before
    elsewhere = partial(run_cli, make_env(make_store()))
    elsewhere("reindex", repository.folder(config), check=True)
    assert exported(elsewhere, "blogs") == before

    cli("remove", "--undo", homes[2], check=True)
    refresh(cli)
    assert len(exported(cli, "blogs")) == 4


def test_an_import_applies_a_workers_verdicts_and_lists_a_friends(
    cli, env, web, store, run_cli, make_env, make_store
):
    mine, theirs = Site(web, "http://mine.example/"), Site(web, "http://theirs.example/")
    friend, worker = make_env(make_store()) | web.env, make_env(store)
    crawl(cli, mine.home)
    crawl(partial(run_cli, friend), mine.home, theirs.home)
    run_cli(friend, "remove", mine.home, check=True)
    run_cli(friend, "remove", "--post", theirs.urls[0], check=True)
    told = cli("reindex", friend["BLOGSPIDER_HOME"], check=True).stdout.splitlines()
    assert told[2:] == [f"  blogspider remove --post {theirs.urls[0]}", f"  blogspider remove {mine.home}"]
    run_cli(worker, "block", theirs.home, check=True)
    before = exported(cli), exported(cli, "blogs")
    assert post_urls(cli) == mine.urls + theirs.urls[1:]

    schema.drop(store)
    restored = cli("reindex", worker["BLOGSPIDER_HOME"], check=True)
    assert "Restored 1 verdict " in restored.stderr
    assert (exported(cli), exported(cli, "blogs")) == before


def test_a_restore_asks_whose_the_verdicts_of_an_earlier_release_are(cli, web, store, tmp_path):
    kept, removed = Site(web, "http://kept.example/"), Site(web, "http://removed.example/")
    crawl(cli, kept.home, removed.home)
    verdict = Verdict("removed.example", removed.home, "remove", "2024-01-01T00:00:00.000+00:00")
    RepositoryWriter(workers := tmp_path / "worker").add_note(verdict.url, repository.verdict_note(verdict))
    schema.drop(store)
    asked = cli("reindex", workers)
    assert asked.returncode and "--same-collection" in asked.stderr
    cli("reindex", "--same-collection", workers, check=True)
    assert post_urls(cli) == kept.urls


def test_a_rebuild_brings_the_notes_into_line_with_the_engine(store, tmp_path):
    """An earlier release copied a friend's removal into the repository, and a worker gave a verdict."""
    writer, now = RepositoryWriter(tmp_path), "2024-01-01T00:00:00.000+00:00"
    foreign, lost, workers = (
        Verdict(f"{name}.example", f"http://{name}.example/", "remove", now) for name in "abc"
    )
    for each in (foreign, lost):
        writer.add_note(each.url, repository.verdict_note(each), now)
    verdicts.record(store, [workers])

    def listings():
        return asyncio.run(catalogue(World(tmp_path), archives(tmp_path))).listings

    assert reconcile(store, writer, listings(), known={foreign.key}) == 1
    assert verdicts.all_verdicts(store) == [lost, workers]
    assert sorted(each.key for each in noted_verdicts(listings())) == [lost.key, workers.key]


def test_an_index_of_a_later_version_is_refused_until_it_is_rebuilt(cli, web, store):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    before = exported(cli)
    store.request("PUT", f"/{store.name('posts')}/_mapping", {"_meta": {"version": 99}})
    for command in (["search", "walking"], ["export", "posts"], ["run", site.home]):
        done = cli(*command)
        assert (done.returncode, done.stdout) == (1, "")
        assert "Upgrade blogspider" in done.stderr

    schema.drop(store)  # The engine's data is lost altogether.
    cli("reindex", check=True)
    assert exported(cli) == before


def test_a_torn_record_costs_only_itself_and_only_with_consent(cli, env, web, config):
    env["BLOGSPIDER_CRAWL_PROCESSES"] = "1"
    site = Site(web, "http://a.example/", posts=5, feed=False)
    crawl(cli, site.home)
    (path,) = (p for p in archives(repository.folder(config)) if any(each.answer for each in records(p)))
    last = list(records(path))[-1]
    path.write_bytes(path.read_bytes()[: last.offset + 200])
    done = cli("reindex")
    assert done.returncode == 1
    assert f"lose 1 indexed post that {path.parent} does not hold, such as {last.answer.url}" in done.stderr
    assert post_urls(cli) == site.urls
    assert "Skipped 1 damaged record" in cli("reindex", "--allow-loss", check=True).stderr
    assert post_urls(cli) == [url for url in site.urls if url != last.answer.url]


@pytest.mark.skipif(not shutil.which("wget"), reason="wget is not installed")
def test_an_archive_made_by_wget_is_imported_once(cli, env, web, config, tmp_path):
    site = Site(web, "http://a.example/journal/", posts=25)
    subprocess.run(["wget", "-q", "-r", "--warc-file=site", site.home], env=env, cwd=tmp_path, check=False)
    for _ in range(2):
        cli("reindex", tmp_path / "site.warc.gz", check=True)
        assert post_urls(cli) == site.urls
        assert len(set(archived_urls(config))) == len(archived_urls(config))
    (tmp_path / "site.warc").write_bytes(gzip.decompress((tmp_path / "site.warc.gz").read_bytes()))
    assert "Imported 0 of" in cli("reindex", tmp_path / "site.warc", check=True).stderr
    assert [blog["url"] for blog in exported(cli, "blogs")] == [site.home]
    site.add("fresh")
    cli("refresh", "--delay", 0, check=True)
    assert post_urls(cli) == site.urls


@pytest.mark.parametrize("content", [None, b"", b"just words", gzip.compress(b"just words", mtime=0)])
def test_a_file_that_is_no_archive_is_refused(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "x.warc.gz").write_bytes(content)
    done = cli("reindex", tmp_path / "x.warc.gz")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


@pytest.mark.parametrize("pack", [packed, bytes], ids=["gzip", "plain"])
@pytest.mark.parametrize("seed", range(4))
def test_a_record_that_is_torn_anywhere_costs_only_itself(tmp_path, pack, seed):
    dice = random.Random(seed)
    bodies = [
        dice.choice([dice.randbytes(size), prose(seed, size // 6).encode()]) for size in (600, 0, 60, 2000)
    ]
    dice.shuffle(bodies)
    answers = [
        Fetched(f"http://a.example/{n}", 200, {"etag": '"x"'}, body, "2024-01-01T00:00:00.000+00:00")
        for n, body in enumerate(bodies)
    ]
    with mock.patch("uuid.uuid4", lambda: uuid.UUID(int=dice.getrandbits(128))):
        parts = [pack(response_record("http://a.example/", answer)) for answer in answers]
    whole, torn, path = {answer.url: answer.body for answer in answers}, seed, tmp_path / "torn.warc"
    for cut in range(0 if torn else len("WARC/1."), len(parts[torn])):
        path.write_bytes(b"".join([*parts[:torn], parts[torn][:cut], *parts[torn + 1 :]]))
        found = {r.answer.url: record_at(path, r.offset).answer.body for r in records(path) if r}
        assert found.items() <= whole.items(), cut
        assert whole.keys() - found.keys() <= {answers[torn].url}, cut


def foreign_record(number, version="1.1"):
    """As other tools write them: the address first, and a digest that warcio cannot read."""
    block = f"HTTP/1.1 200 OK\r\n\r\npage {number}"
    return (
        f"WARC/{version}\r\nWARC-Target-URI: http://a.example/{number}\r\nWARC-Date: 2024-01-01T00:00:00Z\r\n"
        f"WARC-Type: response\r\nWARC-Payload-Digest: md5:{'A' * 26}\r\n"
        f"Content-Length: {len(block)}\r\n\r\n{block}\r\n\r\n"
    ).encode()


@pytest.mark.parametrize("damage", [b"", bytes(4096), b"WA", foreign_record(9)[:47]])
def test_damage_in_a_plain_archive_spares_the_records_on_both_sides(tmp_path, damage):
    (path := tmp_path / "plain.warc").write_bytes(foreign_record(0) + damage + foreign_record(1) + damage)
    found = [(record.answer.url, record.answer.body) for record in records(path) if record]
    assert found == [("http://a.example/0", b"page 0"), ("http://a.example/1", b"page 1")]


def test_a_garbled_format_number_is_damage_and_no_newer_format(tmp_path):
    answer = Fetched("http://a.example/", 200, {}, bytes(100_000), "2024-01-01T00:00:00.000+00:00")
    stored = gzip.compress(response_record(answer.url, answer), 0)
    field = f"{repository.FORMAT_FIELD}: ".encode()
    garbled = stored.replace(field + b"%d" % repository.FORMAT, field + b"9")
    (path := tmp_path / "a.warc.gz").write_bytes(garbled + stored)
    assert [record and record.answer.body for record in records(path)] == [None, answer.body]


@pytest.mark.parametrize("version", ["0.18", "1.1"])
def test_an_archive_that_is_gzipped_as_a_whole_is_refused(tmp_path, version):
    (path := tmp_path / "whole.warc.gz").write_bytes(packed(foreign_record(0, version) * 2))
    with pytest.raises(BadInput, match="gunzip"):
        list(records(path))


def test_a_restore_from_the_repository_alone_keeps_seeds_apart_from_other_sites(cli, web, store):
    Site(web, "http://friend.example/")
    web.pages["http://firm.example/"] = "<html><title>Firm</title><p>We sell hinges.</p></html>"
    links = {"http://friend.example/": "a friend", "http://firm.example/": "a firm"}
    seed = Site(web, "http://seed.example/", posts=8, feed_length=2, links=links)
    crawl(cli, seed.home, depth=1)
    crawl(cli, seed.home, options=["--max-posts", 500])
    schema.drop(store)
    cli("reindex", check=True)
    found = {name: blog_document(store, f"{name}.example") for name in ("seed", "friend", "firm")}
    assert {name: (blog["depth"], bool(blog["next_check"])) for name, blog in found.items()} == {
        "seed": (0, True),
        "friend": (1, True),
        "firm": (1, False),
    }
    assert found["seed"]["max_posts"] == 500


def test_a_page_that_differs_only_in_a_nonce_is_archived_once(cli, web, config):
    site = Site(web, "http://a.example/")
    for url, page in list(web.pages.items()):
        web.pages[url] = lambda request, page=page: page.replace(
            "<title>", f"<!-- {uuid.uuid4()} --><title>", 1
        )
    crawl(cli, site.home)
    once = archived_urls(config)
    crawl(cli, site.home)
    refresh(cli)
    assert archived_urls(config) == once == sorted([site.home, site.feed, *site.urls])


def test_compacting_drops_old_versions_and_changes_no_rebuild(cli, web, config):
    site = Site(web, "http://a.example/", posts=4, feed_length=3, whole=True)
    for number in range(4):
        site.entries = site.entries[number == 3 :]
        site.entries[-1].text += " Edited."
        walled = site.add(f"walled-{number}")
        web.pages |= {url: Answer(status=403) for url in site.urls if "walled" in url}
        crawl(cli, site.home)
    before, size = exported(cli), json.loads(cli("status", "--json").stdout)["repository_bytes"]
    assert site.url(walled) in [post["url"] for post in before]
    assert "Dropped" in cli("compact", check=True).stdout
    status = json.loads(cli("status", "--json").stdout)
    assert (status["counts"]["posts"], status["repository_bytes"] < size, status["index_bytes"] > 0) == (
        7,
        True,
        True,
    )
    # The second of the four has no entry, as last edited, that its neighbours lack.
    assert Counter(archived_urls(config)).most_common(1) == [(site.feed, 3)]
    cli("reindex", check=True)
    assert exported(cli) == before
