"""Fixtures for the whole suite. CONTRIBUTING.md lists the BLOGSPIDER_TEST_* variables that they read."""

import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import settings

from blogspider.config import Cluster, Config
from blogspider.engine.install import install
from blogspider.engine.node import LocalNode
from blogspider.index import schema
from blogspider.index.clients import connect
from blogspider.sample.crawl import crawl_sample
from tests.support import commands
from tests.support.homes import QUICK_START, disposable_node, folder_in_memory
from tests.support.relay import AsElasticsearch
from tests.support.specification import Checker
from tests.support.stores import Recycler, new_store
from tests.support.web import Web

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The user's own cluster, data and proxy are taken away before any test module is imported.
PROXIES = {name: os.environ.pop(name) for name in list(os.environ) if name.lower().endswith("_proxy")}
for name in list(os.environ):
    if name.startswith(("ELASTICSEARCH_", "BLOGSPIDER_", "SCRAPY_")) and "_TEST_" not in name:
        del os.environ[name]
os.environ["BLOGSPIDER_MODEL"] = "none"  # No test downloads the encoder unless it asks for it.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each of thousands of processes compiles the source anew.
os.environ["OPENSEARCH_JAVA_OPTS"] = QUICK_START
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The tests already use every core.
ENGINE_HOME = "BLOGSPIDER_TEST_ENGINE_HOME"  # How xdist's workers learn of the node that they share.


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        home, cleanup = folder_in_memory(), ExitStack()
        os.environ[ENGINE_HOME] = str(home)
        cleanup.callback(shutil.rmtree, home)
        cleanup.enter_context(disposable_node(home))
        config.add_cleanup(cleanup.close)


def pytest_xdist_auto_num_workers():
    return min((os.cpu_count() or 1) + 1, 8)  # Tests also wait, for pauses between requests and for timeouts.


def pytest_itemcollected(item):
    if {"_server", "installation", "real_model"} & set(item.fixturenames):
        item.add_marker("engine")


@pytest.fixture(scope="session", autouse=True)
def _no_default_home(tmp_path_factory):
    os.environ["BLOGSPIDER_HOME"] = str(tmp_path_factory.mktemp("default-home"))


@pytest.fixture(scope="session", autouse=True)
def _fork_server(_no_default_home):
    commands.start_fork_server()


@pytest.fixture(scope="session")
def installation():
    with mock.patch.dict(os.environ, PROXIES):  # The one download may need them.
        return install()


@pytest.fixture(scope="session")
def _server(request):
    """The cluster that BLOGSPIDER_TEST_CLUSTER names, or else a node that lasts for the whole run."""
    if url := os.environ.get("BLOGSPIDER_TEST_CLUSTER"):
        api_key, ca_file = (os.environ.get(f"BLOGSPIDER_TEST_{name}", "") for name in ("API_KEY", "CA_FILE"))
        return Cluster(url, api_key=api_key, ca_file=ca_file)
    request.getfixturevalue("installation")
    return Cluster(LocalNode(Path(os.environ[ENGINE_HOME])).start())


@pytest.fixture(scope="session")
def engine(_server):
    """That server. With BLOGSPIDER_TEST_SPECIFICATIONS, each request is checked on its way there."""
    if not (folder := os.environ.get("BLOGSPIDER_TEST_SPECIFICATIONS")):
        yield _server
        return
    with Checker(_server, Path(folder)) as checker:
        yield Cluster(checker.url)
    if problems := [f"{problem}\n    first sent in {test}" for problem, test in checker.problems.items()]:
        heading = f"Among the {checker.checked:,} requests of the whole run, Elastic's specification rejects:"
        pytest.fail("\n".join([heading, *problems]), pytrace=False)


@pytest.fixture(scope="session")
def cluster(engine):
    """What tests connect to: the engine, or the engine passed off as Elasticsearch."""
    if os.environ.get("BLOGSPIDER_TEST_CLIENT") != "elasticsearch":
        yield engine
        return
    with AsElasticsearch(engine) as relay:
        yield Cluster(relay.url)


@pytest.fixture(scope="session")
def client(cluster):
    return connect(cluster)


def _stores(client):
    def make(prepared=True):
        store = new_store(client)
        made.callback(schema.drop, store)
        if prepared:
            schema.prepare(store)
        return store

    with ExitStack() as made:
        yield make


@pytest.fixture(scope="module")
def make_store(client):
    """make_store(prepared=True) gives a store under a fresh prefix, dropped after the module."""
    yield from _stores(client)


@pytest.fixture(scope="session")
def _recycler(client):
    with closing(Recycler(client)) as recycler:
        yield recycler


@pytest.fixture
def _own_store(request, client, _recycler):
    """Creating indices takes a second, so a test that is going to have some gets emptied ones."""
    if {"store", "web"} & set(request.fixturenames) and "bare_store" not in request.fixturenames:
        with _recycler.lend() as store:
            yield store
    else:
        for make in _stores(client):
            yield make(prepared=False)


@pytest.fixture
def bare_store(_own_store):
    """A store under a fresh prefix, with no indices yet."""
    return _own_store


@pytest.fixture
def store(_own_store):
    """A store with empty indices."""
    schema.prepare(_own_store)
    return _own_store


@pytest.fixture(scope="session")
def make_env(cluster, tmp_path_factory):
    """make_env(store) gives the variables for a command that uses that store and a fresh home."""
    return lambda store: {
        **os.environ,
        "BLOGSPIDER_HOME": str(tmp_path_factory.mktemp("home")),
        "BLOGSPIDER_INDEX_PREFIX": store.indexing.prefix,
        "ELASTICSEARCH_URL": cluster.url,
        "ELASTICSEARCH_API_KEY": cluster.api_key,
        "ELASTICSEARCH_CA_FILE": cluster.ca_file,
    }


@pytest.fixture
def env(make_env, _own_store):
    """The prefix is that of `store`. It has no indices unless the test asks for `store` or `web`."""
    return make_env(_own_store)


@pytest.fixture
def config(env):
    return Config.from_env(env)


@pytest.fixture(scope="session")
def run_cli():
    """run_cli(env, *args, check=False) runs blogspider, in this process where it can."""
    return commands.run


@pytest.fixture(scope="session")
def run_process():
    """As run_cli, in a process of its own. Other options go to subprocess.run."""
    return commands.run_process


@pytest.fixture
def cli(run_cli, env):
    """cli(*args, check=False) is run_cli with `env`, as it stands at the call."""
    return lambda *args, **options: run_cli(env, *args, **options)


@pytest.fixture
def web(env):
    """An empty web, which `env` and `cli` use as their proxy."""
    with Web() as web:
        env.update(web.env)
        yield web


@pytest.fixture(scope="session")
def sample(client, make_env):
    """The demo's blogs, crawled and ranked once: `.store` and `.env`. Tests must leave them as they are."""
    for make in _stores(client):
        store = make()
        env = make_env(store)
        crawl_sample(env)
        store.refresh(*schema.definitions())
        yield SimpleNamespace(store=store, env=env)
