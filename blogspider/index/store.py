"""The one index client. Indices go by their short names: "posts", "blogs" and so on."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

import msgspec

from blogspider.config import Indexing
from blogspider.errors import BlogspiderError, DiskFull, EngineError, EngineUnavailable, NothingIndexed
from blogspider.index import bulk
from blogspider.index.bulk import Action, Rejection
from blogspider.index.clients import Client, engine_error, require_whole
from blogspider.model.records import Json

T = TypeVar("T")
_PARTIAL = "allow_partial_search_results"


class Store:
    def __init__(self, client: Client, indexing: Indexing, staged: Mapping[str, str] | None = None) -> None:
        """`staged` sends some short names to indices that are not yet behind their aliases."""
        self.client = client
        self.indexing = indexing
        self.staged = staged or {}
        self.fences: list[Callable[[Store], None]] = []  # One a lease. It raises if that has been lost.

    def name(self, index: str) -> str:
        return self.staged.get(index) or f"{self.indexing.prefix}-{index}"

    def request(self, method: str, path: str, body: Json | bytes | None = None, **params: str) -> Any:
        with _indices_needed():
            return self.client.request(method, path, body, params)

    def confirm_leases(self) -> None:
        for fence in list(self.fences):
            try:
                fence(self)
            except BlogspiderError:
                if fence in self.fences:  # Else another thread has just given that lease up.
                    raise

    def patiently(self, attempt: Callable[[], T]) -> T:
        """Repeat `attempt` while the engine is down or busy, until the configured patience runs out."""
        deadline = time.monotonic() + self.indexing.patience
        pause = 0.1
        while True:
            try:
                return attempt()
            except EngineUnavailable as error:
                if isinstance(error, DiskFull) or time.monotonic() + pause > deadline:
                    raise
                time.sleep(pause)
                pause = min(pause * 2, 3)

    def search(self, index: str, body: Json) -> Json:
        reply: Json = self.request("POST", f"/{self.name(index)}/_search", body, **{_PARTIAL: "false"})
        return reply

    def search_many(self, searches: Sequence[tuple[str, Json]]) -> list[Json]:
        """Several searches in one round trip."""
        if not searches:
            return []
        lines = [
            line for index, body in searches for line in ({"index": self.name(index), _PARTIAL: False}, body)
        ]
        replies: list[Json] = self.request("POST", "/_msearch", _ENCODER.encode_lines(lines))["responses"]
        for reply in replies:
            if "error" in reply:
                with _indices_needed():
                    raise engine_error(reply["status"], reply["error"])
            require_whole(reply)
        return replies

    def count(self, index: str, query: Json | None = None) -> int:
        body = {"size": 0, "track_total_hits": True, "query": query or {"match_all": {}}}
        return int(self.search(index, body)["hits"]["total"]["value"])

    def scan(
        self,
        index: str,
        query: Json | None = None,
        fields: Sequence[str] | None = None,
        *,
        sort: Sequence[str] = ("_doc",),
        page: int = 1000,
        **extra: Any,
    ) -> Iterator[Json]:
        """Every matching hit, as of one moment. `fields` picks from `_source`; `extra` joins the body."""
        source = True if fields is None else list(fields) or False
        body = {"query": query or {"match_all": {}}, "_source": source, "sort": list(sort)}
        with _indices_needed():
            yield from self.client.scan(self.name(index), body | extra, page)

    def get(self, index: str, id: str, fields: Sequence[str] | None = None) -> Json | None:
        return self.get_many(index, [id], fields).get(id)

    def get_many(
        self, index: str, ids: Iterable[str], fields: Sequence[str] | None = None
    ) -> dict[str, Json]:
        """The documents that exist, by id. Unlike a search, this sees writes at once."""
        params = {"_source_includes": ",".join(fields)} if fields else {}
        found = {}
        pending = iter(ids)
        while some := list(islice(pending, 1000)):
            for doc in self.request("POST", f"/{self.name(index)}/_mget", {"ids": some}, **params)["docs"]:
                if "error" in doc:
                    missing = doc["error"]["type"] == "index_not_found_exception"
                    raise NothingIndexed if missing else engine_error(503, doc["error"])
                if doc["found"]:
                    found[doc["_id"]] = doc["_source"]
        return found

    def write(self, actions: Iterable[Action]) -> None:
        """Apply every action, or raise."""
        if rejections := self.try_write(actions):
            action, reason = rejections[0]
            raise EngineError(f"{len(rejections)} documents were rejected, one in {action.target}. {reason}")

    def try_write(self, actions: Iterable[Action]) -> list[Rejection]:
        """Apply the actions in batches, waiting for a busy engine. Return those that it will never take."""
        rejections: list[Rejection] = []
        for batch in bulk.batches(actions, bulk.BATCH_BYTES):
            self.patiently(lambda: self._send(batch, rejections))  # noqa: B023 (called at once)
        return rejections

    def _send(self, batch: list[Action], rejections: list[Rejection]) -> None:
        """Leave in `batch` what has to be sent again."""
        self.confirm_leases()
        operations = (bulk.operation(action, self.name(action.target)) for action in batch)
        # Without require_alias, writing to a deleted index would create one with guessed mappings.
        for position, outcome in enumerate(self.client.bulk(operations, require_alias=not self.staged)):
            if "error" not in outcome or outcome["error"]["type"] == "document_missing_exception":
                continue
            error = engine_error(outcome["status"], outcome["error"])
            if isinstance(error, DiskFull):
                raise error
            if isinstance(error, EngineUnavailable) or outcome["status"] == 409:
                del batch[:position]  # Actions can be repeated, and resending the rest keeps their order.
                raise EngineUnavailable(str(error), error.status, error.kind)
            if error.kind == "index_not_found_exception":
                raise EngineError(f"The index {self.name(batch[position].target)} was deleted while in use.")
            if outcome["status"] in (401, 403, 404):  # The index is at fault, not the document.
                raise error
            rejections.append(Rejection(batch[position], str(error)))

    def delete_matching(self, index: str, query: Json) -> int:
        """Delete the documents that match, also those just written. Return how many there were."""
        self.refresh(index)
        path = f"/{self.name(index)}/_delete_by_query"

        def delete() -> int:
            self.confirm_leases()
            reply = self.request("POST", path, {"query": query}, conflicts="proceed", refresh="true")
            return int(reply["deleted"])

        return self.patiently(delete)

    def refresh(self, *indices: str) -> None:
        """Make what was written visible to searches."""
        self.patiently(lambda: self.request("POST", f"/{','.join(map(self.name, indices))}/_refresh"))

    def merge_segments(self, *indices: str) -> None:
        """Rewrite each shard as one segment, since a search looks up every term in each."""
        names = ",".join(map(self.name, indices))
        with suppress(EngineError):  # Only speed depends on it, and Elastic Serverless has no such request.
            self.request("POST", f"/{names}/_flush")  # A merge purges only what was deleted before one.
            self.request("POST", f"/{names}/_forcemerge", max_num_segments="1")
        self.refresh(*indices)


_ENCODER = msgspec.json.Encoder()


@contextmanager
def _indices_needed() -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        raise NothingIndexed if error.kind == "index_not_found_exception" else error from None
