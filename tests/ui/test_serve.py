import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

import httpx
import msgspec
import psutil
import pytest

from blogspider.cli import serve
from blogspider.config import Cluster, Config
from blogspider.engine.node import LocalNode, Record
from blogspider.errors import EngineUnavailable, OtherIndexVersion
from blogspider.index import bulk, schema
from blogspider.model import clock
from rank_jobs.run import run_all
from search_ui.api import connection
from search_ui.api.server import listen
from tests.crawl.sites import Site, crawl
from tests.support.relay import HANG_UP, Relay
from tests.ui import corpus
from tests.ui.serving import KEY, serving


def ask(url, **options):
    reply = httpx.get(f"{url}api/search?q=kimchi", timeout=60, **options)
    return reply.status_code, reply.json().get("error")


def test_it_listens_on_loopback_by_default(site):
    assert urlsplit(site).hostname == "127.0.0.1"


@pytest.mark.parametrize("path", ["", "static/js/main.js", "api/collection", "api/search", "nowhere"])
def test_every_answer_has_the_strict_policy(api, path):
    headers = api.get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"
    assert "access-control-allow-origin" not in headers


@pytest.mark.parametrize(
    "path", ["docs", "redoc", "static/%2e%2e/opml.py", "static/%00", "static/" + "a" * 300]
)
def test_only_the_page_and_the_api_are_served(api, path):
    assert api.get(path).status_code == 404


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST.", "blogs.localhost", "127.0.0.1", "[::1]:80"])
def test_local_names_are_welcome(api, host):
    assert api.get("api/collection", headers={"host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["rebound.example", "localhost.rebound.example", "127.0.0.1.example", "[", ""]
)
def test_a_strangers_name_is_refused(api, host):
    reply = api.get("api/collection", headers={"host": host})
    assert (reply.status_code, reply.json()["parameter"]) == (400, "Host")


def test_korean_may_be_typed_straight_into_curl(site):
    with socket.create_connection(("127.0.0.1", urlsplit(site).port)) as raw:
        raw.sendall("GET /api/search?q=영화+%EA%B0%90%EB%8F%85 HTTP/1.0\r\n\r\n".encode())
        with raw.makefile(encoding="utf-8") as reply:
            assert '"query":"영화 감독"' in reply.read()


def test_a_port_in_use_is_a_clear_error(cli, site):
    done = cli("serve", "--port", urlsplit(site).port)
    assert done.returncode == 1
    assert f"Port {urlsplit(site).port} is in use" in done.stderr


def test_ctrl_c_straight_after_the_start_ends_it_cleanly(env):
    with serving(env) as url:  # On leaving, this sends the signal and checks the exit status.
        assert url.startswith("http://127.0.0.1:")


def test_connections_do_not_delay_small_writes():
    with (
        listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_it_serves_before_anything_is_indexed_and_notices_a_crawl(env, config, bare_store):
    with serving(env, "--allow-host", "Blogs.example") as url:
        assert httpx.get(url).status_code == 200
        assert ask(url) == (503, "nothing_indexed")
        assert httpx.get(f"{url}health").json() == {"status": "ok"}
        assert httpx.get(f"{url}api/collection").json()["command"] == "blogspider discover"
        schema.prepare(bare_store)
        assert ask(url) == (503, "nothing_indexed")
        corpus.write(bare_store, [corpus.hostile()])
        run_all(bare_store, config)
        assert ask(url) == ask(url, headers={"host": "blogs.example"}) == (200, None)


def test_it_outlasts_an_engine_that_is_down_at_first_and_again_later(ranked_corpus, make_env, cluster):
    def hang_up(_):
        return HANG_UP

    with Relay(cluster, hang_up) as relay:
        secret_url = relay.url.replace("://", "://reader:hunter2@")
        with serving(make_env(ranked_corpus) | {"ELASTICSEARCH_URL": secret_url}) as url:
            for _ in range(2):
                relay.intercept = hang_up
                assert ask(url) == (503, "engine_unavailable")
                assert "hunter2" not in httpx.get(f"{url}api/collection").text
                assert (httpx.get(url).status_code, httpx.get(f"{url}health").status_code) == (200, 503)
                relay.intercept = None
                assert ask(url) == (200, None)


def test_a_hung_engine_is_given_up_on(config, cluster, monkeypatch):
    monkeypatch.setattr(serve, "ENGINE_SECONDS", 1)
    released = threading.Event()
    with Relay(cluster, lambda request: request.path != "/" and released.wait(60) and HANG_UP) as relay:
        with pytest.raises(EngineUnavailable, match="no answer in time"):
            serve.reopen(Config(config.home, Cluster(relay.url), config.indexing))
        released.set()


def test_the_service_restarts_its_refresh_and_ends_it_on_sigterm(env, store):
    def refresher(besides=None):
        while True:
            for child in psutil.Process(server.pid).children():
                with suppress(psutil.Error):
                    if child != besides and "--watch" in child.cmdline():
                        return child
            time.sleep(0.05)

    command = [sys.executable, "-m", "blogspider", "serve", "--refresh", "--port", "0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[2]
            (first := refresher()).kill()
            second = refresher(besides=first)
            assert httpx.get(f"{url}health").status_code == 200
        finally:
            server.terminate()
    assert server.returncode == 0 and not second.is_running()


def test_the_service_finds_a_new_post_when_its_blog_falls_due(cli, env, web, store):
    site = Site(web, "http://a.example/", posts=1, whole=True)
    crawl(cli, site.home)
    fresh = site.url(site.add("fresh"))
    due = clock.now() + timedelta(seconds=6)
    store.write([bulk.patch("blogs", bulk.doc_id("a.example"), {"next_check": clock.iso(due)})])
    store.refresh("blogs")
    asked, feed = [], web.pages[site.feed]
    web.pages[site.feed] = lambda request: asked.append(clock.now()) or feed
    with serving(env, "--refresh") as url:
        for _ in range(240):
            if found := httpx.get(f"{url}api/posts?q=fresh").json().get("posts"):
                break
            time.sleep(0.5)
    assert [post["url"] for post in found] == [fresh]
    assert min(asked) >= due


def test_a_fresh_home_is_served_without_installing_an_engine(env, config):
    with serving(env | {"ELASTICSEARCH_URL": ""}) as url:
        assert ask(url) == (503, "nothing_indexed")
    assert not any(config.home.iterdir())


def test_a_request_does_not_start_a_stopped_local_engine(config):
    node = LocalNode(config.home)
    node.log.parent.mkdir()
    (node.log.parent / "node.json").write_bytes(msgspec.json.encode(Record()))
    with pytest.raises(EngineUnavailable, match="not running"):
        serve.reopen(Config(config.home))


def test_open_shows_the_query_in_the_users_browser(env, tmp_path):
    browser, seen = tmp_path / "browser", tmp_path / "seen"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > "{seen}"\n')
    browser.chmod(0o700)
    seen.touch()
    with serving(env | {"BROWSER": str(browser)}, "--open", "C++ & 영화") as url:
        deadline = time.monotonic() + 60
        while not seen.read_text() and time.monotonic() < deadline:
            time.sleep(0.05)
        address, _, ticket = seen.read_text().partition("#key=")
        assert address == f"{url}?q=C%2B%2B%20%26%20%EC%98%81%ED%99%94"
        # Other accounts can read a browser's command line, so what stood there works only once.
        once, twice = (
            httpx.post(f"{url}api/manage/key", headers={"authorization": f"Bearer {ticket}"})
            for _ in range(2)
        )
        assert (once.json(), twice.status_code) == ({"key": KEY}, 401)


def test_a_running_server_notices_an_index_of_another_version(store, monkeypatch):
    held = connection.EngineConnection(lambda: store)
    held.store()
    store.request("PUT", f"/{store.name('posts')}/_mapping", {"_meta": {"version": 99}})
    monkeypatch.setattr(connection, "RECHECK_SECONDS", 0)
    with pytest.raises(OtherIndexVersion):
        held.store()
