"""The client of a node on this machine, whose port and disk can be looked at."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from opensearchpy import Urllib3HttpConnection
from urllib3.connection import HTTPConnection

from blogspider.config import Cluster
from blogspider.errors import EngineError
from blogspider.index.clients.address import Address
from blogspider.index.clients.base import Product
from blogspider.index.clients.opensearch import OpenSearchClient


class NodeChecks(Protocol):
    def listens_on(self, port: int) -> bool: ...

    def require_room(self) -> None: ...


class LocalClient(OpenSearchClient):
    def __init__(self, node: NodeChecks, url: str, timeout: float) -> None:
        self._node, self._url = node, url
        address = Address(Cluster(url))
        super().__init__(address, Product("OpenSearch"), timeout, connection_class=_connection_to(node))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._node, self._url, self.timeout)

    @contextmanager
    def _our_errors(self) -> Iterator[None]:
        """On a full disk the node keeps a request waiting for a minute, and then names some other cause."""
        self._node.require_room()
        try:
            with super()._our_errors():
                yield
        except EngineError:
            self._node.require_room()
            raise


def _connection_to(node: NodeChecks) -> type[Urllib3HttpConnection]:
    """Any account may take the port of a node that has ended, and must not be sent its password."""

    class CheckedSocket(HTTPConnection):
        def connect(self) -> None:
            super().connect()
            if not node.listens_on(self.port):
                self.close()
                raise ConnectionRefusedError

    class CheckedConnection(Urllib3HttpConnection):
        def _create_urllib3_pool(self) -> None:
            super()._create_urllib3_pool()
            self.pool.ConnectionCls = CheckedSocket

    return CheckedConnection
