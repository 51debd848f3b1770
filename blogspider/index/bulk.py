"""Bulk actions, encoded once so that worker processes can prepare them."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import msgspec

from blogspider.model.records import Json

BATCH_BYTES = 4_000_000


class Action(NamedTuple):
    verb: Literal["index", "update", "delete"]
    target: str  # The index, by its short name.
    id: str
    body: bytes


class Rejection(NamedTuple):
    action: Action
    reason: str


def doc_id(*parts: str) -> str:
    """A short id for a key of any length. The engine refuses ids over 512 bytes."""
    return hashlib.blake2b("\n".join(parts).encode(errors="replace"), digest_size=12).hexdigest()


def digest(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=12).hexdigest()


def put(target: str, id: str, document: Json) -> Action:
    """Create the document, or replace all of it."""
    return Action("index", target, id, msgspec.json.encode(document))


def patch(target: str, id: str, fields: Json, *, create: bool = False, initial: Json | None = None) -> Action:
    """Set some fields and keep the rest. Only `create` or `initial` fields make a missing document."""
    if_missing = {"upsert": initial | fields} if initial else {"doc_as_upsert": create}
    return Action("update", target, id, msgspec.json.encode({"doc": fields} | if_missing))


def delete(target: str, id: str) -> Action:
    return Action("delete", target, id, b"")


def batches(actions: Iterable[Action], limit: int) -> Iterator[list[Action]]:
    batch: list[Action] = []
    size = 0
    for action in actions:
        batch.append(action)
        size += len(action.body) + 100
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def operation(action: Action, index_name: str) -> tuple[Json, bytes | None]:
    target: Json = {"_index": index_name, "_id": action.id}
    if action.verb == "update":
        target["retry_on_conflict"] = 10  # The crawler and the jobs patch the same blog documents.
    return {action.verb: target}, action.body or None
