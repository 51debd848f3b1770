"""Getting deleted documents out of the local node's files. On another cluster that is the operator's job."""

import time
from collections.abc import Callable

from blogspider.index import schema
from blogspider.index.clients.local import LocalClient
from blogspider.index.store import Store
from blogspider.model.records import Json

LONGEST_WAIT_SECONDS = 90


def expunge(store: Store, on_start: Callable[[], None]) -> None:
    if not isinstance(store.client, LocalClient):
        return
    on_start()
    indices = [index for index in schema.definitions() if index not in schema.KEPT]
    path = "/" + ",".join(map(store.name, indices))
    # A merge keeps what a replica might ask for. The node works that out every 30 s, and cannot be hurried.
    written = {place: shard["seq_no"]["max_seq_no"] for place, shard in _shards(store, path).items()}
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline and any(
        lease["retaining_seq_no"] <= written.get(place, -1)
        for place, shard in _shards(store, path).items()
        for lease in shard["retention_leases"]["leases"]
    ):
        time.sleep(1)
    store.request("PUT", f"{path}/_settings", {"index.merge.policy.expunge_deletes_allowed": 0})
    store.refresh(*indices)
    store.request("POST", f"{path}/_flush", force="true")
    store.patiently(lambda: store.request("POST", f"{path}/_forcemerge", only_expunge_deletes="true"))
    store.refresh(*indices)  # The old segments go once neither a search nor a commit needs them.
    store.request("POST", f"{path}/_flush", force="true")


def _shards(store: Store, path: str) -> dict[tuple[str, str], Json]:
    indices = store.request("GET", f"{path}/_stats/docs", level="shards")["indices"]
    return {(name, n): copies[0] for name, index in indices.items() for n, copies in index["shards"].items()}
