"""Real nodes. A start takes seconds, so the tests share one, and each leaves it running."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from blogspider.config import Config
from blogspider.engine import download, install, open_store, process
from blogspider.errors import BlogspiderError, NothingIndexed
from blogspider.index.bulk import put
from tests.support.homes import disposable_node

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
    assert len(process.labelled(str(node.home))) == 1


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
    (info,) = node.store.request("GET", "/_nodes/http,transport")["nodes"].values()
    bound = info["http"]["bound_address"] + info["transport"]["bound_address"]
    assert [address.rpartition(":")[0] for address in bound] == ["127.0.0.1"] * 2
    if os.geteuid():  # Root in a container may not read another user's environment.
        assert SECRET not in str(java.environ())


def test_a_killed_node_comes_back_at_its_address_with_its_data(node, run_cli):
    before = node.record()
    java = node.running(before)
    java.kill()
    process.stop(java)
    assert "not running" in run_cli(environment(node.home), "engine", "status").stdout
    run_cli(environment(node.home), "engine", "start", check=True)
    assert node.record().pid != before.pid
    assert node.store.get("blogs", "mine") == {"title": "kept"}


def test_a_process_id_that_went_to_another_program_is_not_the_node(node):
    assert process.find(os.getpid(), node.folder(node.record())) is None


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


def test_a_package_with_another_hash_is_not_unpacked(tmp_path):
    (tmp_path / "other.conda").write_bytes(b"something else")
    with pytest.raises(ValueError, match="SHA-256"):
        download.unpack(tmp_path / "other.conda", tmp_path)
