from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from blogspider.errors import NothingIndexed, OtherIndexVersion
from blogspider.index import schema
from blogspider.index.bulk import put
from blogspider.index.store import Store


def indices(store):
    return set(store.request("GET", f"/{store.indexing.prefix}-*/_alias"))


def with_layout(store, **changes):
    return Store(store.client, msgspec.structs.replace(store.indexing, **changes))


@pytest.mark.parametrize("index", schema.definitions())
def test_every_mapping_is_strict_and_versioned(index):
    assert schema.definitions()[index]["mappings"]["dynamic"] == "strict"
    assert schema.version(index) >= 1


def test_commands_that_start_together_create_the_indices_once(bare_store):
    def prepare_and_count(_):
        schema.prepare(bare_store)
        return bare_store.patiently(lambda: bare_store.count("posts"))

    with pytest.raises(NothingIndexed):
        schema.require(bare_store)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(prepare_and_count, range(3))) == [0, 0, 0]
    assert len(indices(bare_store)) == len(schema.definitions())
    schema.require(bare_store)


def test_shards_and_replicas_are_settings(bare_store):
    schema.prepare(with_layout(bare_store, shards=2, replicas=0))
    (posts,) = bare_store.request("GET", f"/{bare_store.name('posts')}/_settings").values()
    assert posts["settings"]["index"]["number_of_shards"] == "2"
    assert posts["settings"]["index"]["number_of_replicas"] == "0"


def test_another_version_is_recognised_and_a_rebuild_replaces_it(store):
    for version, remedy in [(99, "Upgrade blogspider"), (0, "blogspider reindex")]:
        store.request("PUT", f"/{store.name('posts')}/_mapping", {"_meta": {"version": version}})
        for check in (schema.require, schema.prepare):
            with pytest.raises(OtherIndexVersion, match=remedy):
                check(store)
    schema.switch(store, schema.stage(store))
    schema.require(store)


def test_a_switch_shows_the_staged_documents_and_keeps_the_verdicts(store):
    store.write([put("blogs", "old", {}), put("verdicts", "mine", {"verdict": "block"})])
    staging = schema.stage(store)
    staging.write([put("blogs", "new", {})])
    assert set(store.get_many("blogs", ["old", "new"])) == {"old"}
    schema.switch(store, staging)
    assert set(store.get_many("blogs", ["old", "new"])) == {"new"}
    assert store.get("verdicts", "mine") == {"verdict": "block"}

    live = indices(store)
    assert len(live) == len(schema.definitions())
    schema.stage(store)  # A rebuild that is killed before its switch.
    schema.drop_staged(store)
    assert indices(store) == live


def test_dropping_one_prefix_spares_a_prefix_that_starts_with_it(store):
    neighbour = with_layout(store, prefix=store.name("posts-v1"))
    staged = schema.stage(neighbour).staged
    try:
        schema.drop(store)
        assert indices(store) == set(staged.values())
    finally:
        schema.drop(neighbour)


def test_a_rebuild_can_start_from_nothing(bare_store):
    schema.prepare_kept(bare_store)
    assert set(schema.live_indices(bare_store)) == set(schema.KEPT)
    schema.switch(bare_store, schema.stage(bare_store))
    schema.require(bare_store)
