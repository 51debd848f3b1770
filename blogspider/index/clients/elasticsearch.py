"""Elastic's client as a `Client`."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

from elasticsearch import ApiError, Elasticsearch, ElasticsearchWarning, TransportError, helpers

from blogspider.index.clients import base
from blogspider.index.clients.address import Address
from blogspider.model.records import Json


class _Elasticsearch(Elasticsearch):
    def scroll(self, **options: Any) -> Any:
        """`helpers.scan` would take an empty page for the end, even if a shard had failed."""
        return base.require_whole(super().scroll(**options))

    def clear_scroll(self, **options: Any) -> Any:
        with suppress(ApiError, TransportError):  # It expires by itself.
            return super().clear_scroll(**options)


class ElasticsearchClient(base.Client):
    def __init__(self, address: Address, product: base.Product, timeout: float) -> None:
        super().__init__(address, product, timeout)
        # The server's deprecation notes are for us, not for the user: version 9 no longer needs `local`.
        warnings.simplefilter("ignore", ElasticsearchWarning)
        secure = address.ca_file and all(node.startswith("https") for node in address.nodes)
        trust: Json = {"ca_certs": address.ca_file} if secure else {}
        self._client = _Elasticsearch(
            address.nodes,
            api_key=address.api_key or None,
            basic_auth=None if address.api_key else address.login,
            request_timeout=timeout,
            max_retries=len(address.nodes) - 1,
            retry_on_timeout=True,
            connections_per_node=base.CONNECTIONS,
            **trust,
        )

    def request(self, method: str, path: str, body: Json | bytes | None, params: base.Params) -> Any:
        headers = {"accept": "application/json"}
        if body is not None:
            headers["content-type"] = base.media_type(body)
        with self._our_errors():
            return self._client.perform_request(method, path, params=params, headers=headers, body=body).body

    def scan(self, index: str, body: Json, page: int) -> Iterator[Json]:
        with self._our_errors():
            yield from helpers.scan(
                self._client, body, index=index, size=page, request_timeout=self.timeout, **base.SCAN
            )

    def bulk(self, operations: Iterable[base.Operation], require_alias: bool) -> list[Json]:
        with self._our_errors():
            actions = cast(Any, operations)
            items = helpers.streaming_bulk(self._client, actions, require_alias=require_alias, **base.BULK)
            return [outcome for _, item in items for outcome in item.values()]

    @contextmanager
    def _our_errors(self) -> Iterator[None]:
        try:
            yield
        except helpers.ScanError:
            raise base.partial_answer() from None
        except ApiError as error:
            raise self.address.refusal(error.status_code, error.body) from None
        except TransportError as error:
            raise self.address.unreachable(f"{error} {error.errors}") from None
