"""An empty collection for one measurement, in the engine that your settings name."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from blogspider.config import Config
from blogspider.engine import attach
from blogspider.engine.node import LocalNode
from blogspider.index import schema
from blogspider.index.store import Store


@contextmanager
def scratch_collection() -> Iterator[tuple[Store, dict[str, str]]]:
    """Its store, and the variables for commands that use it. The engine is up, and has no indices for it."""
    config = Config.from_env()
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {
            "BLOGSPIDER_HOME": home,
            "BLOGSPIDER_INDEX_PREFIX": f"benchmark-{secrets.token_hex(4)}",
            "ELASTICSEARCH_URL": config.cluster.url or LocalNode(config.home).start(),
        }
        store = attach(Config.from_env(env))
        try:
            yield store, env
        finally:
            schema.drop(store)
