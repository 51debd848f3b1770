"""Indices for tests."""

import secrets
from contextlib import contextmanager

from blogspider.config import Indexing
from blogspider.index import schema
from blogspider.index.store import Store


def new_store(client):
    return Store(client, Indexing(prefix=f"blogspider-test-{secrets.token_hex(4)}"))


class Recycler:
    """Lends one set of indices to test after test, and replaces it if more than its documents changed."""

    def __init__(self, client):
        self._client = client
        self._store = None

    @contextmanager
    def lend(self):
        if self._store is None:
            self._store = new_store(self._client)
            schema.prepare(self._store)
            self._as_created = self._layout()
        try:
            yield Store(self._client, self._store.indexing)
        finally:
            if self._layout() == self._as_created:
                self._empty()
            else:
                self.close()

    def close(self):
        store, self._store = self._store, None
        if store:
            schema.drop(store)

    def _layout(self):
        return self._store.request("GET", f"/{self._store.name('*')}")

    def _empty(self):
        self._store.delete_matching("*", {"match_all": {}})
