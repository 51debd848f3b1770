"""The way to the engine: the cluster that the user named, or else this home's local node."""

from blogspider.config import Config
from blogspider.engine import account
from blogspider.engine.node import LocalNode
from blogspider.engine.upgrade import upgrade
from blogspider.errors import NothingIndexed
from blogspider.index import schema
from blogspider.index.clients import TIMEOUT_SECONDS, connect
from blogspider.index.store import Store


def open_store(config: Config, *, write: bool, timeout: float = TIMEOUT_SECONDS) -> Store:
    """A store whose indices exist in the current format. Only a writer installs or creates anything."""
    if not (write or config.cluster.url or LocalNode(config.home).has_been_started()):
        raise NothingIndexed
    store = attach(config, timeout)
    upgrade(store, config)
    if write:
        account.make_folder(config.home, account.passage_mode())
        account.make_folder(config.home / "repository", 0o700)
        schema.prepare(store)
    else:
        schema.require(store)
    return store


def attach(config: Config, timeout: float = TIMEOUT_SECONDS) -> Store:
    """A store whose indices may be missing, or in another format. `timeout` is for each request."""
    # The home itself may be a folder with other uses, so its mode is left as the user set it.
    for name in ("repository", "whitelist.txt"):
        account.close_to_others(config.home / name)
    if config.cluster.url:
        return Store(connect(config.cluster, timeout), config.indexing)
    return Store(LocalNode(config.home).connect(timeout), config.indexing)
