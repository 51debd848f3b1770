"""Whether a running node can be used."""

import time
from contextlib import suppress

from blogspider.errors import DiskFull, EngineError
from blogspider.index.clients import Client
from blogspider.model.records import Json

RECOVERY_SECONDS = 20


def is_ready(client: Client, cluster_name: str) -> bool:
    """The node has opened every shard that it can. A damaged one must not keep `reindex` out."""
    try:
        # Unlike the health report, this fails until the node has read its list of indices.
        client.request("GET", "/_alias", None, {})
        health = _health(client)
    except DiskFull:
        raise
    except EngineError:
        return False
    return health["cluster_name"] == cluster_name and not _is_opening_shards(health)


def recover(client: Client) -> None:
    """Have the node open any shards that a full disk has closed. By itself it tries only five times."""
    deadline = time.monotonic() + RECOVERY_SECONDS
    while not _has_all_shards(client) and time.monotonic() < deadline:
        with suppress(EngineError):
            client.request("POST", "/_cluster/reroute", None, {"retry_failed": "true"})
            time.sleep(1)
            health = _health(client)
            if health["status"] == "red" and not _is_opening_shards(health):
                return  # One is damaged, and fails the requests that need it.


def _has_all_shards(client: Client) -> bool:
    """The health report may be out of date, since the node cannot store its state on a full disk."""
    try:
        reply = client.request("POST", "/_search", {"query": {"match_none": {}}}, {})
    except EngineError as error:
        if error.status is None:  # No answer at all.
            raise
        return False
    return bool(reply["_shards"]["successful"] == reply["_shards"]["total"])


def _health(client: Client) -> Json:
    health: Json = client.request("GET", "/_cluster/health", None, {"wait_for_events": "languid"})
    return health


def _is_opening_shards(health: Json) -> bool:
    return bool(health["initializing_shards"] or health["number_of_in_flight_fetch"])
