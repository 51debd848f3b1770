"""The indices: creating them from `es_mappings/`, checking their version, and replacing them."""

import json
import re
import secrets
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.resources import files

from blogspider.errors import EngineError, EngineUnavailable, NothingIndexed, OtherIndexVersion
from blogspider.index.store import Store
from blogspider.model.records import Json

# The user's verdicts and the leases cannot be derived from the repository, so a rebuild leaves them.
KEPT = ("verdicts", "leases")
SHARDED = ("posts", "pages", "links", "topics")


@cache
def definitions() -> dict[str, Json]:
    """Each index's settings and mappings, by its short name."""
    paths = sorted((p for p in files("es_mappings").iterdir() if p.name.endswith(".json")), key=str)
    return {path.name.removesuffix(".json"): json.loads(path.read_text("utf-8")) for path in paths}


def version(index: str) -> int:
    return int(definitions()[index]["mappings"]["_meta"]["version"])


def live_indices(store: Store) -> dict[str, tuple[str, int | None]]:
    """For each alias that exists, the index behind it and that index's format version."""
    aliases = {store.name(index): index for index in definitions()}
    reply = store.request(
        "GET",
        "/" + ",".join(aliases),
        ignore_unavailable="true",
        filter_path="*.aliases,*.mappings._meta",
        local="true",  # So that searches go on while the cluster has no master.
    )
    return {
        aliases[alias]: (name, about.get("mappings", {}).get("_meta", {}).get("version"))
        for name, about in (reply or {}).items()
        for alias in about.get("aliases", {})
        if alias in aliases
    }


def require(store: Store) -> None:
    """For readers: the indices exist, in the format that this code reads."""
    if _missing(store):
        raise NothingIndexed


def prepare(store: Store) -> None:
    """For writers: create the indices that are missing."""
    _create_live(store, _missing(store))


def prepare_kept(store: Store) -> None:
    """For a rebuild: create the indices that it keeps, whatever format the others have."""
    _create_live(store, set(KEPT) - set(live_indices(store)))


def stage(store: Store) -> Store:
    """Create empty indices beside the live ones, and return a store that uses them."""
    token = secrets.token_hex(4)
    staged = {i: f"{store.name(i)}-v{version(i)}-{token}" for i in definitions() if i not in KEPT}
    _create_all(store, staged, aliased=False)
    staging = Store(store.client, store.indexing, staged)
    staging.fences = store.fences
    return staging


def switch(store: Store, staging: Store) -> None:
    """Point every alias at its staged index, and drop the old indices, in one atomic step."""
    old = [name for index, (name, _) in live_indices(store).items() if index in staging.staged]
    adds = [{"add": {"index": name, "alias": store.name(index)}} for index, name in staging.staged.items()]
    store.confirm_leases()
    store.request(
        "POST", "/_aliases", {"actions": adds + [{"remove_index": {"index": name}} for name in old]}
    )


def drop_staged(store: Store) -> None:
    """Delete staged indices that never went live."""
    patterns = ",".join(f"{store.name(index)}-v*-*" for index in definitions())
    ours = {store.name(index) for index in definitions()}
    for name, about in store.request("GET", f"/{patterns}/_alias").items():
        if not about["aliases"] and name.rsplit("-", 2)[0] in ours:
            store.confirm_leases()
            store.request("DELETE", f"/{name}")


def drop(store: Store) -> None:
    """Delete every index under this store's prefix."""
    drop_staged(store)
    if names := [name for name, _ in live_indices(store).values()]:
        store.request("DELETE", "/" + ",".join(names))


def _missing(store: Store) -> list[str]:
    live = live_indices(store)
    for index, (name, found) in live.items():
        if found != version(index):
            newer = found is not None and found > version(index)
            remedy = "Upgrade blogspider." if newer else "Rebuild it with: blogspider reindex"
            raise OtherIndexVersion(
                f"The index {name} has format {found}, and this blogspider reads {version(index)}. {remedy}"
            )
    return [index for index in definitions() if index not in live]


def _create_live(store: Store, indices: Iterable[str]) -> None:
    _create_all(store, {index: f"{store.name(index)}-v{version(index)}" for index in indices}, aliased=True)


def _create_all(store: Store, names: Mapping[str, str], *, aliased: bool) -> None:
    with ThreadPoolExecutor(len(definitions())) as pool:  # Most of the time goes on waiting for shards.
        for creation in [pool.submit(_create, store, index, name, aliased) for index, name in names.items()]:
            creation.result()


def _body(store: Store, index: str, zones: int) -> Json:
    """The index's definition, as far as this cluster takes it."""
    definition, layout, product = definitions()[index], store.indexing, store.client.product.name
    settings, mappings = dict(definition.get("settings", {})), dict(definition["mappings"])
    if product != "Elasticsearch Serverless":  # That one lays out its indices by itself.
        settings["number_of_shards"] = layout.shards if index in SHARDED else 1
        if layout.replicas is None:
            settings["auto_expand_replicas"] = f"0-{zones - 1}"
        else:
            settings["number_of_replicas"] = layout.replicas
    # Leaving fields out of the source only saves disk. Serverless refuses it, and with it Elasticsearch
    # before 8.16 drops empty lists.
    if product != "OpenSearch":
        mappings.pop("_source", None)
    return {"settings": settings, "mappings": mappings}


def _create(store: Store, index: str, name: str, aliased: bool, zones: int = 2) -> None:
    body: Json = _body(store, index, zones) | {"aliases": {store.name(index): {}} if aliased else {}}
    try:
        started = store.request("PUT", f"/{name}", body)["shards_acknowledged"]
    except EngineError as error:
        # A cluster that is balanced over zones, as on Amazon's service, wants a copy in each.
        if (found := re.search(r"awareness attributes \[(\d+)]", str(error))) and int(found[1]) != zones:
            _create(store, index, name, aliased, int(found[1]))
            return
        if found:
            raise EngineError(
                f"The cluster keeps a copy of each index in each of its {zones} zones. "
                f"Unset BLOGSPIDER_INDEX_REPLICAS, or set it to {zones - 1}."
            ) from None
        if error.kind != "resource_already_exists_exception":
            raise
        # Another command was faster, and may still be waiting for the shards.
        started = store.patiently(lambda: store.request("GET", f"/{name}/_count"))
    if not started:
        raise EngineUnavailable(f"The engine found no room for the index {name}. Check its free disk space.")
