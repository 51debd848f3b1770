"""The encoders' vectors of topic labels. A table is one document, so that nobody sees half of a new one."""

import base64
from typing import Literal

import msgspec

from blogspider.index.bulk import doc_id, put
from blogspider.index.store import Store

# "leading" finds the topics nearest to any text. "english" gives the collection's topics their meanings.
TableName = Literal["leading", "english"]


class Label(msgspec.Struct, array_like=True, frozen=True):
    label: str
    term: str = ""
    languages: list[str] = []
    prominence: float = 0


class LabelTable(msgspec.Struct):
    labels: list[Label]
    vectors: bytes  # A row for each label, as `blogspider.model.vectors` packs one.


def digest_of(labels: list[Label]) -> str:
    return doc_id(msgspec.json.encode(labels).decode())


def stored_digest(store: Store, name: TableName, model: str) -> str | None:
    """Of the labels that `model` has encoded. It tells a reader cheaply whether its copy still holds."""
    query = {"bool": {"filter": [{"ids": {"values": [name]}}, {"term": {"model": model}}]}}
    body = {"query": query, "stored_fields": "_none_", "docvalue_fields": ["digest"]}
    hits = store.search("labels", body)["hits"]["hits"]
    return str(hits[0]["fields"]["digest"][0]) if hits else None


def read_table(store: Store, name: TableName, model: str) -> LabelTable | None:
    saved = store.get("labels", name)
    if not saved or saved["model"] != model:
        return None
    return msgspec.msgpack.decode(base64.b64decode(saved["table"]), type=LabelTable)


def write_table(store: Store, name: TableName, model: str, table: LabelTable) -> None:
    packed = base64.b64encode(msgspec.msgpack.encode(table)).decode()
    store.write([put("labels", name, {"model": model, "digest": digest_of(table.labels), "table": packed})])
    store.refresh("labels")
