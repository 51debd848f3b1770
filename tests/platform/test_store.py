import json
from itertools import count

import msgspec
import pytest

from blogspider.config import Cluster
from blogspider.errors import DiskFull, EngineError, EngineUnavailable, NothingIndexed
from blogspider.index import bulk
from blogspider.index.bulk import delete, doc_id, patch, put
from blogspider.index.clients import connect
from blogspider.index.store import Store
from tests.support.relay import HANG_UP, AsElasticsearch, Relay, refusal


@pytest.fixture(scope="module")
def shared(make_store):
    return make_store()


@pytest.fixture
def store(shared):
    shared.delete_matching("blogs", {"match_all": {}})
    return shared


@pytest.fixture(params=[Relay, AsElasticsearch])
def relay(request, engine):
    with request.param(engine) as relay:
        yield relay


@pytest.fixture
def relayed(relay, store):
    return Store(connect(Cluster(relay.url)), msgspec.structs.replace(store.indexing, patience=2))


def blogs(number):
    return [put("blogs", str(n), {"post_count": n}) for n in range(number)]


def test_put_replaces_patch_merges_and_delete_removes(store):
    store.write(
        [put("blogs", "a", {"title": "A", "url": "u"}), put("blogs", "b", {"title": "B", "url": "u"})]
    )
    store.write(
        [
            put("blogs", "a", {"title": "가"}),
            patch("blogs", "b", {"title": "나"}),
            patch("blogs", "absent", {"title": "never"}),
            patch("blogs", "new", {"title": "다"}, create=True),
            delete("blogs", "never-there"),
        ]
    )
    assert store.get_many("blogs", ["a", "b", "absent", "new"]) == {
        "a": {"title": "가"},
        "b": {"title": "나", "url": "u"},
        "new": {"title": "다"},
    }
    store.write([delete("blogs", "a")])
    assert store.get("blogs", "a") is None
    assert store.get("blogs", "b", ["url"]) == {"url": "u"}


def test_any_key_makes_a_short_id():
    assert len({doc_id("x" * 10_000), doc_id("\ud800"), doc_id("a", "b"), doc_id("ab")}) == 4
    assert len(doc_id("x" * 10_000)) == 24


def test_a_rejected_document_does_not_take_its_batch_along(store):
    bad = put("blogs", "bad", {"unheard_of": 1})
    ((action, reason),) = store.try_write([put("blogs", "before", {}), bad, put("blogs", "after", {})])
    assert action == bad
    assert "unheard_of" in reason
    assert set(store.get_many("blogs", ["before", "bad", "after"])) == {"before", "after"}
    with pytest.raises(EngineError, match="unheard_of"):
        store.write([bad])


def test_large_writes_go_in_batches(relayed, relay, monkeypatch):
    monkeypatch.setattr(bulk, "BATCH_BYTES", 1000)
    relayed.write(iter(blogs(30)))
    assert sum(call.path.startswith("/_bulk") for call in relay.calls) == 4
    assert len(relayed.get_many("blogs", map(str, range(30)))) == 30


@pytest.mark.parametrize("fault", [refusal(429, "rejected_execution"), (503, b"<html>"), HANG_UP], ids=repr)
def test_a_write_waits_for_a_busy_or_restarting_engine(relayed, relay, fault):
    calls = count()
    relay.intercept = lambda call: fault if next(calls) < 3 else None
    relayed.write(blogs(2))
    assert relayed.get("blogs", "1") == {"post_count": 1}


@pytest.mark.parametrize("status", [429, 409])
def test_one_busy_item_is_sent_again_and_order_is_kept(relayed, relay, status):
    def refuse_the_second(call):
        relay.intercept = None
        lines = call.body.splitlines(keepends=True)
        call.body = b"".join(lines[:2] + lines[4:])
        items = json.loads(relay.forward(call)[1])["items"]
        items.insert(1, {"index": refusal(status, "busy")[1]})
        return 200, {"errors": True, "items": items}

    relay.intercept = refuse_the_second
    relayed.write(
        [put("blogs", "a", {}), put("blogs", "b", {"title": "old"}), put("blogs", "b", {"title": "new"})]
    )
    assert relayed.get_many("blogs", "ab") == {"a": {}, "b": {"title": "new"}}


def test_a_full_disk_is_named_once_patience_runs_out(relayed, store):
    settings = f"/{store.name('links')}/_settings"
    store.request("PUT", settings, {"index.blocks.read_only_allow_delete": True})  # What a full disk sets.
    impatient = Store(store.client, msgspec.structs.replace(store.indexing, patience=0))
    with pytest.raises(EngineUnavailable, match="out of disk space"):
        impatient.write([put("links", "a", {})])
    store.request("PUT", settings, {"index.blocks.read_only_allow_delete": None})


def test_a_disk_that_fills_suddenly_is_named_at_once_and_blamed_on_no_document(relayed, relay):
    cause = {"type": "i_o_exception", "reason": "No space left on device"}
    relay.calls.clear()
    relay.intercept = lambda call: (200, {"items": [{"index": {"status": 500, "error": cause}}]})
    with pytest.raises(DiskFull, match="out of disk space"):
        relayed.try_write(blogs(1))
    failure = {"type": "refresh_failed_engine_exception", "reason": "Refresh failed", "caused_by": cause}
    relay.intercept = lambda call: (500, {"_shards": {"failed": 1, "failures": [{"reason": failure}]}})
    with pytest.raises(DiskFull, match="out of disk space"):
        relayed.refresh("blogs")
    assert len(relay.calls) == 2


def test_a_document_that_speaks_of_a_full_disk_is_only_rejected(store):
    assert len(store.try_write([put("blogs", "a", {"post_count": "No space left on device"})])) == 1


def test_scan_sees_every_document_as_of_its_start(store):
    store.write(blogs(25))
    store.refresh("blogs")
    hits = store.scan("blogs", fields=["post_count"], sort=["post_count"], page=5)
    first = next(hits)
    assert store.delete_matching("blogs", {"range": {"post_count": {"gte": 20}}}) == 5
    assert [hit["_source"]["post_count"] for hit in (first, *hits)] == list(range(25))
    assert store.count("blogs") == 20


def test_several_searches_share_a_round_trip_and_a_bad_one_raises(store):
    store.write(blogs(3))
    store.refresh("blogs")
    replies = store.search_many([("blogs", {}), ("blogs", {"query": {"term": {"post_count": 1}}})])
    assert [reply["hits"]["total"]["value"] for reply in replies] == [3, 1]
    with pytest.raises(EngineError, match="400"):
        store.search_many([("blogs", {}), ("blogs", {"sort": ["unheard_of"]})])


def test_an_answer_from_part_of_the_index_is_no_answer(relayed, relay):
    partial = {"timed_out": False, "_shards": {"failed": 1}, "hits": {"hits": []}}
    relay.intercept = lambda call: (200, {"responses": [partial]})
    with pytest.raises(EngineUnavailable, match="Part of the index"):
        relayed.search_many([("blogs", {})])


def test_a_scan_that_loses_a_shard_does_not_pass_for_complete(relayed, relay):
    relayed.write(blogs(3))
    relayed.refresh("blogs")
    empty = {"_scroll_id": "x", "timed_out": False, "_shards": {"failed": 1}, "hits": {"hits": []}}
    relay.intercept = lambda call: (200, empty) if call.path.startswith("/_search/scroll") else None
    with pytest.raises(EngineUnavailable, match="Part of the index"):
        list(relayed.scan("blogs", page=2))


def test_missing_indices_are_reported_and_never_created_by_a_write(bare_store):
    with pytest.raises(EngineError, match="deleted while in use"):
        bare_store.write(blogs(1))
    for read in (
        lambda: bare_store.count("blogs"),
        lambda: list(bare_store.scan("blogs")),
        lambda: bare_store.get("blogs", "a"),
        lambda: bare_store.search_many([("blogs", {})]),
    ):
        with pytest.raises(NothingIndexed):
            read()
