"""What a store needs of either client."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from blogspider.errors import EngineUnavailable
from blogspider.index.clients.address import Address
from blogspider.model.records import Json

Params = Mapping[str, str]
Operation = tuple[Json, bytes | None]  # The two lines of a bulk action. A deletion has no second.
CONNECTIONS = 32
SCAN: Json = {"scroll": "10m", "preserve_order": True, "allow_partial_search_results": False}
BULK: Json = {
    "expand_action_callback": lambda operation: operation,
    "chunk_size": 1_000_000,  # The store cuts the batches: it needs to know what to send again.
    "max_retries": 0,  # The helpers would resend a busy item after later ones, which may overwrite it.
    "raise_on_error": False,
    "filter_path": "items.*.status,items.*.error",
}


class Product(NamedTuple):
    name: Literal["OpenSearch", "Elasticsearch", "Elasticsearch Serverless"]
    version: str = ""


class Client(ABC):
    def __init__(self, address: Address, product: Product, timeout: float) -> None:
        self.address = address
        self.product = product
        self.timeout = timeout

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process gets a client with connections of its own."""
        return type(self), (self.address, self.product, self.timeout)

    @abstractmethod
    def request(self, method: str, path: str, body: Json | bytes | None, params: Params) -> Any:
        """Send a JSON body, or newline-delimited JSON as bytes, and return the decoded reply."""

    @abstractmethod
    def scan(self, index: str, body: Json, page: int) -> Iterator[Json]:
        """Every hit, or else an error."""

    @abstractmethod
    def bulk(self, operations: Iterable[Operation], require_alias: bool) -> list[Json]:
        """Each operation's `status` and, if it failed, its `error`."""


def media_type(body: Json | bytes | None) -> str:
    return "application/x-ndjson" if isinstance(body, bytes) else "application/json"


def require_whole(reply: Any) -> Any:
    if reply["_shards"]["failed"] or reply["timed_out"]:
        raise partial_answer()
    return reply


def partial_answer() -> EngineUnavailable:
    return EngineUnavailable("Part of the index did not answer. Check that every node is running.")
