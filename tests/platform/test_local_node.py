"""Real nodes. A start takes seconds, so the tests share one, and each leaves it running."""

import json
import os
import shutil
import socket
import stat
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import urllib3

from blogspider.config import Cluster, Config
from blogspider.engine import account, install, open_store, process
from blogspider.engine.node import Record
from blogspider.errors import BlogspiderError, DiskFull, EngineUnavailable, NothingIndexed
from blogspider.index.bulk import delete, put
from blogspider.index.clients import connect
from blogspider.index.expunging import expunge
from tests.support.homes import disposable_node
from tests.support.serving import Server

SECRET = "hunter2"


def environment(home):
    secrets = {"ELASTICSEARCH_PASSWORD": SECRET, "AWS_SECRET_ACCESS_KEY": SECRET}
    return {**os.environ, **secrets, "BLOGSPIDER_HOME": str(home), "BLOGSPIDER_ENGINE_HEAP": "256m"}


@pytest.fixture(scope="module")
def node(installation, tmp_path_factory, run_cli):
    """Started by two commands at once, in a private home with an awkward name."""
    home = tmp_path_factory.mktemp("private") / "내 blogs: #1"
    home.mkdir(mode=0o700)
    with disposable_node(home) as node, ThreadPoolExecutor() as pool:
        starts = [pool.submit(run_cli, environment(home), "engine", "start", check=True) for _ in range(2)]
        node.starts = [start.result() for start in starts]
        node.store = open_store(Config(node.home), write=True)
        node.store.write([put("blogs", "mine", {"title": "kept"})])
        yield node


def test_two_commands_started_together_share_one_node(node):
    first, second = node.starts
    assert first.stdout == second.stdout
    assert (first.stderr + second.stderr).count("Starting") == 1
    assert len(process.started_for(node.home)) == 1


def test_status_says_where_the_node_and_its_data_are(node, run_cli):
    record = node.record()
    shown = run_cli(environment(node.home), "engine", "status", check=True).stdout
    assert f"running at {record.url}, process {record.pid}" in shown
    assert f"Data: {node.folder(record) / 'data'}" in shown


def test_the_node_is_unprivileged_on_loopback_and_holds_no_credentials(node):
    java = node.running(node.record())
    assert java.uids().effective != 0
    assert stat.S_IMODE(node.home.stat().st_mode) == 0o700
    assert SECRET not in str(java.cmdline()) + node.log.read_text()
    assert node.record().password not in str(java.cmdline()) + node.log.read_text() + node.starts[0].stdout
    (info,) = node.store.request("GET", "/_nodes/http,transport")["nodes"].values()
    assert info["http"]["bound_address"] == [node.record().url.removeprefix("http://")]
    host, _, transport_port = info["transport"]["publish_address"].rpartition(":")
    with socket.socket() as listener:  # The port is free, so the node does not listen on it.
        listener.bind((host, int(transport_port)))
    if os.geteuid():  # Root in a container may not read another user's environment.
        assert SECRET not in str(java.environ())


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"origin": "https://page.example"},
        {"host": "rebound.example"},
        urllib3.make_headers(basic_auth="blogspider:"),
    ],
    ids=str,
)
def test_a_caller_without_the_password_can_neither_read_nor_delete(node, headers):
    node.store.refresh("blogs")
    for method, path in [("GET", "_search"), ("POST", "_delete_by_query?q=*"), ("DELETE", "_doc/mine")]:
        reply = urllib3.request(method, f"{node.record().url}/blogspider-blogs/{path}", headers=headers)
        assert (reply.status, reply.headers.get("www-authenticate")) == (401, None)
    assert node.store.get("blogs", "mine") == {"title": "kept"}


def test_engine_url_lets_another_program_in(node, run_cli, tmp_path):
    url = run_cli(environment(node.home), "engine", "url", check=True).stdout.strip()
    elsewhere = environment(tmp_path)
    assert "OpenSearch" in run_cli(elsewhere | {"ELASTICSEARCH_URL": url}, "engine", "status").stdout
    refused = run_cli(elsewhere | {"ELASTICSEARCH_URL": node.record().url}, "engine", "status")
    assert "blogspider engine url" in refused.stderr


def test_what_is_deleted_leaves_the_nodes_files(node):
    def is_on_disk(word):
        files = (path for path in (node.folder(node.record()) / "data").rglob("*") if path.is_file())
        return any(word.encode() in path.read_bytes() for path in files)

    gone, kept = "qZ7xw3KpV9mbT2", "Hn5jR8cyL4dsF6"  # With nothing in them for compression to fold.
    node.store.write(put("posts", str(n), {"text": text}) for n, text in enumerate([gone, *[kept] * 50]))
    node.store.refresh("posts")
    node.store.write([delete("posts", "0")])
    assert is_on_disk(gone)
    expunge(node.store, on_start=lambda: None)
    assert (is_on_disk(gone), is_on_disk(kept)) == (False, True)


def readable_by_others(folder):
    for path in folder.iterdir():
        mode = path.lstat().st_mode
        if mode & (stat.S_IRGRP | stat.S_IROTH):
            yield path
        if stat.S_ISDIR(mode) and mode & (stat.S_IXGRP | stat.S_IXOTH):
            yield from readable_by_others(path)


def start_as_version_0_1_did(home, installation):
    """With no password, an open port between nodes, and files that anyone can read."""
    folder = account.make_public(home / "engine" / "node")
    (account.make_public(home / "repository") / "a.warc.gz").touch(0o644)
    port, log = process.free_port(), home / "engine" / "engine.log"
    settings = {"cluster.name": "blogspider-01", "discovery.type": "single-node", "http.port": port}
    java = process.launch(installation, folder, settings | {"transport.port": process.free_port()}, log, home)
    record = {
        "version": 1,
        "id": "01",
        "pid": java.pid,
        "http_port": port,
        "transport_port": 1,
        "ready": True,
    }
    (home / "engine" / "node.json").write_text(json.dumps(record))
    log.chmod(0o644)
    url = f"http://127.0.0.1:{port}"
    waiting = urllib3.Retry(600, backoff_factor=0.1, backoff_max=0.2, status_forcelist=[503])
    assert urllib3.request("PUT", f"{url}/old/_doc/1", json={}, retries=waiting, timeout=60).status == 201
    return java, url


def test_an_open_node_is_replaced_and_a_moved_home_keeps_its_node(installation, run_cli, monkeypatch):
    monkeypatch.setenv("BLOGSPIDER_ENGINE_HEAP", "256m")
    # Unlike in pytest's folders, the node can keep its files in this home even when the tests run as root.
    with tempfile.TemporaryDirectory() as place:
        Path(place).chmod(0o755)
        home, moved = Path(place, "home").resolve(), Path(place, "private", "moved")
        linked = moved.with_name("linked")
        with disposable_node(home), disposable_node(moved), disposable_node(linked):
            java, url = start_as_version_0_1_did(home, installation)
            assert "asks for no password" in run_cli(environment(home), "search", "bread").stderr
            java.wait(10)
            assert urllib3.request("GET", f"{url}/old/_doc/1").status == 401
            assert not list(readable_by_others(home))

            moved.parent.mkdir(0o700)
            home.rename(moved)
            assert "Stopped" in run_cli(environment(moved), "engine", "stop").stdout
            assert not process.started_for(home)
            assert not home.exists()
            url = run_cli(environment(moved), "engine", "url", check=True).stdout.strip()
            assert connect(Cluster(url)).request("GET", "/old/_doc/1", None, {})["found"]

            moved.rename(linked)
            moved.symlink_to(linked)
            assert "has moved" in run_cli(environment(moved), "engine", "start", check=True).stderr
            assert connect(Cluster(url)).request("GET", "/old/_doc/1", None, {})["found"]


class Squatter(Server):
    heard = ()

    def answer(self, handler):
        self.heard += (handler.headers,)
        handler.reply(503, {})


def test_a_killed_node_comes_back_at_its_address_and_no_squatter_gets_its_password(node, run_cli):
    before = node.record()
    java = node.running(before)
    java.kill()
    process.stop(java)
    with Squatter(port=before.http_port) as squatter:
        with pytest.raises(EngineUnavailable, match="Cannot reach"):
            node.store.get("blogs", "mine")
        assert not squatter.heard
    assert "not running" in run_cli(environment(node.home), "engine", "status").stdout
    run_cli(environment(node.home), "engine", "start", check=True)
    assert node.record().pid != before.pid
    assert node.store.get("blogs", "mine") == {"title": "kept"}


@pytest.mark.parametrize("sees_processes", [True, False])
def test_only_the_nodes_own_port_passes_for_it(node, monkeypatch, sees_processes):
    def denied(*_):
        raise psutil.AccessDenied

    if not sees_processes:
        if not (account.is_root() and sys.platform == "linux"):
            pytest.skip("Only root in a container cannot see the node's sockets.")
        monkeypatch.setattr(psutil.Process, "net_connections", denied)
    record = node.record()
    assert process.listens(record.pid, record.http_port)
    with Squatter() as other:
        assert not process.listens(record.pid, other.server_port)
        assert not process.listens(os.getpid(), other.server_port)


def test_a_full_disk_is_named_at_once_and_nothing_is_started_on_it(node, run_cli, monkeypatch, tmp_path):
    with monkeypatch.context() as patch, disposable_node(tmp_path) as stopped:
        patch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=4096))
        with pytest.raises(DiskFull):
            node.store.write([put("blogs", "mine", {"title": "lost"})])
        done = run_cli(environment(node.home), "search", "bread", timeout=30)
        assert done.returncode == 1
        assert f"out of disk space in {node.folder(node.record())}. Free at least" in done.stderr
        assert "out of disk space" in run_cli(environment(tmp_path), "engine", "start").stderr
        assert not process.started_for(stopped.home)
    assert node.store.get("blogs", "mine") == {"title": "kept"}


def test_a_process_id_that_went_to_another_program_is_not_the_node(node):
    assert node.running(Record(pid=os.getpid())) is None


def test_a_copied_home_shares_no_data_and_a_deleted_one_leaves_no_node(node, tmp_path, run_cli):
    home = tmp_path / "copy"
    (home / "engine").mkdir(parents=True)
    shutil.copy(node.home / "engine" / "node.json", home / "engine")
    with disposable_node(home) as copy:
        assert "not running" in run_cli(environment(home), "engine", "stop").stdout
        assert "blogspider reindex" in run_cli(environment(home), "engine", "start", check=True).stderr
        with pytest.raises(NothingIndexed):
            open_store(Config(copy.home), write=False)

        record = copy.record()
        (home / "engine" / "node.json").unlink()
        assert "Stopped" in run_cli(environment(home), "engine", "stop").stdout
        assert not copy.running(record)
        shutil.rmtree(copy.folder(record))
    assert node.store.get("blogs", "mine") == {"title": "kept"}


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("OPENSEARCH_JAVA_OPTS", "-XX:+NoSuchOption", "NoSuchOption"),
        ("BLOGSPIDER_ENGINE_HEAP", "4m", "OutOfMemoryError"),
    ],
)
def test_a_node_that_cannot_start_gives_the_cause_and_the_log(
    installation, tmp_path, run_cli, variable, value, cause
):
    with disposable_node(tmp_path) as node:
        done = run_cli(environment(tmp_path) | {variable: value}, "engine", "start")
        assert done.returncode == 1
        assert cause in done.stderr
        assert str(node.log) in done.stderr


@pytest.mark.parametrize(
    "variable", ["BLOGSPIDER_ENGINE_HEAP", "OPENSEARCH_JAVA_HOME", "OPENSEARCH_JAVA_OPTS"]
)
def test_a_bad_setting_is_named(installation, tmp_path, run_cli, variable):
    with disposable_node(tmp_path):
        done = run_cli(environment(tmp_path) | {variable: "'plenty"}, "engine", "start")
    assert (done.returncode, variable in done.stderr) == (1, True)


def test_reading_before_any_crawl_starts_nothing(tmp_path):
    with pytest.raises(NothingIndexed):
        open_store(Config(tmp_path), write=False)
    assert not list(tmp_path.iterdir())


def test_a_failed_download_says_why_and_leaves_nothing_half_done(tmp_path, web, monkeypatch):
    monkeypatch.setattr(install, "shared_folder", lambda: tmp_path)
    for name, value in web.env.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(BlogspiderError, match="Cannot download OpenSearch"):
        install.install()
    assert web.log
    assert not [*tmp_path.glob("opensearch*"), *tmp_path.glob("scratch")]


@pytest.mark.parametrize("source", ["{file}", "{mirror}", "{mirror}/noarch/{package}"])
def test_a_file_or_a_mirror_can_supply_the_package_but_not_another(tmp_path, web, monkeypatch, source):
    monkeypatch.setattr(install, "shared_folder", lambda: tmp_path)
    monkeypatch.setattr(install, "_java_home", lambda: tmp_path)
    file, mirror = tmp_path / "other.conda", f"{web.url}/channel"
    file.write_text("something else")
    web.pages[f"{mirror}/noarch/{install.PACKAGE}"] = "something else"
    source = source.format(file=file, mirror=mirror, package=install.PACKAGE)
    monkeypatch.setenv("BLOGSPIDER_ENGINE_SOURCE", source)
    with pytest.raises(BlogspiderError, match="SHA-256"):
        install.install()
