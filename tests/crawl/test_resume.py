"""Crawls that are interrupted, and engines that fail under them."""

import json
import signal
import threading
import time
from collections import Counter

import psutil
import pytest

from tests.crawl.sites import Site, crawl, exported, post_urls, refresh, start
from tests.support.homes import disposable_node
from tests.support.relay import HANG_UP, Relay, refusal


def wait_for_requests(web, process, count):
    while len(web.log) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_crawl_is_finished_by_the_same_command(
    how, cli, env, web, run_cli, make_env, make_store
):
    friend = Site(web, "http://friend.example/", posts=60)
    quick = Site(web, "http://quick.example/", posts=2)
    slow = Site(web, "http://slow.example/", posts=120, links={friend.home: "a friend"})
    command = ["run", quick.home, slow.home, "--delay", 0.05]
    for requests in (50, 110, 175):
        with start(env, *command) as process:
            wait_for_requests(web, process, requests)
            workers = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(how)
            assert "Traceback" not in process.stderr.read()
        assert process.returncode == (130 if how == signal.SIGINT else -how)
        assert workers
        alive = psutil.wait_procs(workers, timeout=5)[1]
        assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    assert "This continued the run begun" in cli(*command, check=True).stderr
    fetches = Counter(web.requested())
    assert sum(fetches[url] for url in slow.urls + friend.urls) < 180 * 1.5

    clean_env = make_env(make_store()) | web.env

    def clean(*args, **options):
        return run_cli(clean_env, *args, **options)

    crawl(clean, quick.home, slow.home, depth=1)
    assert len(exported(clean)) == 182
    assert exported(cli) == exported(clean)
    cli("reindex", check=True)
    assert exported(cli) == exported(clean)


def test_a_refresh_that_is_killed_after_reading_the_feed_misses_nothing(cli, env, web):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    site.entries[0].title, site.entries[0].edits = "Edited", 1
    site.add("fresh")
    reached, released = threading.Event(), threading.Event()
    web.pages[site.home + "sitemap.xml"] = lambda request: (reached.set(), released.wait(30), "")[2]
    with start(env, "refresh", "--all", "--delay", 0) as process:
        assert reached.wait(60)
        time.sleep(2)  # Long enough for the feed's new ETag to be stored.
        process.kill()
    released.set()
    cli("refresh", "--delay", 0, check=True)
    assert post_urls(cli) == site.urls
    assert "Edited" in [post["title"] for post in exported(cli)]


def test_ctrl_c_ends_a_crawl_that_has_an_item_in_the_pipeline(cli, env, web, cluster):
    site = Site(web, "http://a.example/")
    reached, released = threading.Event(), threading.Event()

    def intercept(call):
        if web.log and "-posts/_search" in call.path:
            reached.set()
            released.wait(60)

    with Relay(cluster, intercept) as relay:
        env["ELASTICSEARCH_URL"] = relay.url
        with start(env, "run", site.home, "--delay", 0) as process:
            try:
                assert reached.wait(60)
                process.send_signal(signal.SIGINT)
                time.sleep(1)  # For Scrapy to start closing.
                released.set()
                assert "Traceback" not in process.communicate(timeout=60)[1]
            finally:
                process.kill()
        assert process.returncode == 130
        assert post_urls(cli) == site.urls


def test_a_busy_or_absent_engine_is_waited_for(cli, env, web, cluster):
    site = Site(web, "http://a.example/", posts=30)
    faults = [
        HANG_UP,
        None,
        refusal(429, "es_rejected_execution_exception"),
        refusal(503, "unavailable"),
        None,
    ] * 3

    def intercept(call):
        return faults.pop() if faults and web.log and "leases" not in call.path else None

    with Relay(cluster, intercept) as relay:
        env["ELASTICSEARCH_URL"] = relay.url
        crawl(cli, site.home)
        assert faults == []
        assert post_urls(cli) == site.urls


def test_a_full_disk_stops_the_crawl_with_the_cause_and_nothing_is_lost(cli, env, web, cluster):
    site = Site(web, "http://a.example/", posts=30)
    env["BLOGSPIDER_INDEX_PATIENCE"] = "1"

    def intercept(call):
        full = refusal(429, "cluster_block_exception", "disk usage exceeded flood-stage watermark")
        return full if "_bulk" in call.path and b'-posts"' in call.body else None

    with Relay(cluster, intercept) as relay:
        env["ELASTICSEARCH_URL"] = relay.url
        done = crawl(cli, site.home, check=False)
        assert done.returncode == 1
        assert "out of disk space" in done.stderr
        relay.intercept = None
        crawl(cli, site.home)
        assert post_urls(cli) == site.urls


def test_a_rejected_post_is_reported_and_spares_its_batch(cli, env, web, cluster):
    site = Site(web, "http://a.example/", posts=5)
    spoiled = json.dumps(site.entries[2].title).encode()

    def intercept(call):
        call.body = call.body.replace(b'"title":' + spoiled, b'"unmapped":' + spoiled)

    with Relay(cluster, intercept) as relay:
        env["ELASTICSEARCH_URL"] = relay.url
        assert "The engine rejected 1 document" in crawl(cli, site.home).stderr
        assert len(post_urls(cli)) == 4
        relay.intercept = None
        crawl(cli, site.home)
        assert post_urls(cli) == site.urls


def test_a_crawl_outlasts_a_restart_of_the_local_engine(cli, env, web, installation, config):
    env["ELASTICSEARCH_URL"] = ""
    site = Site(web, "http://a.example/", posts=100)
    with disposable_node(config.home) as node, start(env, "run", site.home, "--delay", 0.05) as process:
        wait_for_requests(web, process, 40)
        node.stop()
        node.start()
        errors = process.stderr.read()
        assert process.wait() == 0, errors
        assert post_urls(cli) == site.urls
        site.add("fresh")
        assert "1 new post" in refresh(cli).stderr
