"""opensearch-py as a `Client`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from opensearchpy import OpenSearch, exceptions, helpers

from blogspider.index.clients import base
from blogspider.index.clients.address import Address
from blogspider.model.records import Json


class _FastJson:
    mimetype = "application/json"

    def loads(self, data: str | bytes) -> Any:
        return msgspec.json.decode(data)

    def dumps(self, data: Json | str | bytes) -> str:
        if isinstance(data, str):
            return data
        return (data if isinstance(data, bytes) else msgspec.json.encode(data)).decode()


class _OpenSearch(OpenSearch):
    def scroll(self, **options: Any) -> Any:
        """`helpers.scan` would take an empty page for the end, even if a shard had failed."""
        return base.require_whole(super().scroll(**options))

    def clear_scroll(self, **options: Any) -> Any:
        with suppress(exceptions.TransportError):  # It expires by itself.
            return super().clear_scroll(**options)


class OpenSearchClient(base.Client):
    def __init__(self, address: Address, product: base.Product, timeout: float, **options: Any) -> None:
        super().__init__(address, product, timeout)
        self._client = _OpenSearch(
            address.nodes,
            http_auth=None if address.api_key else address.login,
            headers={"authorization": f"ApiKey {address.api_key}"} if address.api_key else None,
            ca_certs=address.ca_file,
            timeout=timeout,
            max_retries=len(address.nodes) - 1,
            retry_on_timeout=True,  # On the next node: a machine that has lost power refuses nothing.
            pool_maxsize=base.CONNECTIONS,
            serializer=_FastJson(),
            **options,
        )

    def request(self, method: str, path: str, body: Json | bytes | None, params: base.Params) -> Any:
        headers = {"content-type": base.media_type(body)}
        with self._our_errors():
            return self._client.transport.perform_request(method, path, dict(params), body, headers=headers)

    def scan(self, index: str, body: Json, page: int) -> Iterator[Json]:
        with self._our_errors():
            yield from helpers.scan(self._client, body, index=index, size=page, **base.SCAN)

    def bulk(self, operations: Iterable[base.Operation], require_alias: bool) -> list[Json]:
        with self._our_errors():
            items = helpers.streaming_bulk(self._client, operations, require_alias=require_alias, **base.BULK)
            return [outcome for _, item in items for outcome in item.values()]

    @contextmanager
    def _our_errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.ConnectionError as error:
            raise self.address.unreachable(error) from None
        except helpers.ScanError:
            raise base.partial_answer() from None
        except exceptions.TransportError as error:
            raise self.address.refusal(int(error.status_code), error.info) from None
        except (exceptions.SerializationError, msgspec.DecodeError):
            raise self.address.not_an_engine() from None
