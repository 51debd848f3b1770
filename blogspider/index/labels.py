"""The encoded topic labels. They are one document, so that a search never sees half of a new table."""

import base64

import msgspec

from blogspider.index.bulk import doc_id, put
from blogspider.index.store import Store

_ID = "labels"


class Label(msgspec.Struct, array_like=True, frozen=True):
    term: str
    label: str
    languages: list[str]
    prominence: float


class LabelTable(msgspec.Struct):
    labels: list[Label]
    vectors: bytes  # A row of 16-bit floats for each label.


def digest_of(labels: list[Label]) -> str:
    return doc_id(msgspec.json.encode(labels).decode())


def stored_digest(store: Store, model: str) -> str | None:
    """Of the labels that `model` has encoded. It tells a reader cheaply whether its copy still holds."""
    body = {"query": {"term": {"model": model}}, "stored_fields": "_none_", "docvalue_fields": ["digest"]}
    hits = store.search("labels", body)["hits"]["hits"]
    return str(hits[0]["fields"]["digest"][0]) if hits else None


def read_table(store: Store, model: str) -> LabelTable | None:
    saved = store.get("labels", _ID)
    if not saved or saved["model"] != model:
        return None
    return msgspec.msgpack.decode(base64.b64decode(saved["table"]), type=LabelTable)


def write_table(store: Store, model: str, table: LabelTable) -> None:
    packed = base64.b64encode(msgspec.msgpack.encode(table)).decode()
    store.write([put("labels", _ID, {"model": model, "digest": digest_of(table.labels), "table": packed})])
    store.refresh("labels")
