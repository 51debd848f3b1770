"""The two official clients behind one call. Their errors become ours here."""

import logging
import ssl
import warnings
from collections.abc import Mapping
from typing import Any, Protocol
from urllib.parse import unquote, urlsplit

import msgspec

from blogspider.config import Cluster
from blogspider.errors import BadInput, EngineError, EngineUnavailable
from blogspider.model.records import Json

Params = Mapping[str, str]
TIMEOUT_SECONDS = 120
PROBE_SECONDS = 10
CONNECTIONS = 32
PASSING_STATUSES = frozenset({429, 502, 503, 504})

# Failures are raised with their cause. The clients would also log each, and every surplus connection.
for _name in ("opensearch", "elastic_transport", "elasticsearch", "urllib3.connectionpool"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Client(Protocol):
    def request(self, method: str, path: str, body: Json | bytes | None, params: Params) -> Any:
        """Send a JSON body, or newline-delimited JSON as bytes, and return the decoded reply."""


class Address:
    """A cluster's nodes, with the credentials taken out of their URLs so that these can be shown."""

    def __init__(self, cluster: Cluster) -> None:
        self.api_key = cluster.api_key
        self.login = (cluster.username, cluster.password) if cluster.username else None
        self.ca_file = cluster.ca_file or None
        if self.ca_file:
            try:
                ssl.create_default_context(cafile=self.ca_file)
            except OSError:
                raise BadInput(f"ELASTICSEARCH_CA_FILE names no PEM certificate: {self.ca_file}") from None
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise BadInput("ELASTICSEARCH_API_KEY must be the encoded key, on one line.")
        self.nodes = [self._node(url.strip()) for url in cluster.url.strip(", ").split(",")]

    def _node(self, url: str) -> str:
        try:
            parts = urlsplit(url)
            port = parts.port or {"http": 80, "https": 443}[parts.scheme]
            # An @ past the host is a password with a / in it, and the "host" would show part of that.
            stray_login = "@" in parts.path + parts.query + parts.fragment
            if parts.scheme not in ("http", "https") or not parts.hostname or stray_login or " " in url:
                raise ValueError
        except (ValueError, KeyError):
            raise BadInput("ELASTICSEARCH_URL must look like https://host:9200.") from None
        if parts.username:
            self.login = (unquote(parts.username), unquote(parts.password or ""))
        host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
        return f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}"

    def __str__(self) -> str:
        return ", ".join(self.nodes)

    def unreachable(self, cause: object) -> EngineUnavailable:
        if "CERTIFICATE_VERIFY_FAILED" in str(cause):
            return EngineUnavailable(
                f"The certificate of {self} is not trusted for that host. "
                "Name its authority in ELASTICSEARCH_CA_FILE."
            )
        why = "no answer in time" if "timed out" in str(cause).lower() else "no connection"
        return EngineUnavailable(f"Cannot reach the engine at {self} ({why}). Check that it is running.")

    def not_an_engine(self) -> EngineError:
        return EngineError(f"{self} does not answer like a search engine.")

    def refusal(self, status: int, reply: object) -> EngineError:
        if status == 401 and "blogspider engine url" in str(reply):
            return EngineError(
                f"{self} is a local node. Its address is given by: blogspider engine url", status
            )
        if status == 401:
            return EngineError(
                f"The engine at {self} rejected the credentials. Check ELASTICSEARCH_API_KEY, "
                "or ELASTICSEARCH_USERNAME and ELASTICSEARCH_PASSWORD.",
                status,
            )
        return engine_error(status, reply.get("error") if isinstance(reply, dict) else None)


def engine_error(status: int, error: object) -> EngineError:
    """Our exception for the `error` object of a reply, or of one item in a reply."""
    detail = (error.get("root_cause") or [error])[0] if isinstance(error, dict) else {}
    kind, reason = detail.get("type", ""), detail.get("reason") or error or "no reason given"
    if kind == "cluster_block_exception" and status == 429:
        return EngineUnavailable(
            f"The engine is out of disk space; free some. It says: {reason}", status, kind
        )
    exception = EngineUnavailable if status in PASSING_STATUSES else EngineError
    return exception(f"The engine answered {status}: {reason}", status, kind)


def _media_type(body: Json | bytes | None) -> str:
    return "application/x-ndjson" if isinstance(body, bytes) else "application/json"


class _FastJson:
    mimetype = "application/json"

    def loads(self, data: str | bytes) -> Any:
        return msgspec.json.decode(data)

    def dumps(self, data: Json | bytes) -> bytes:
        return data if isinstance(data, bytes) else msgspec.json.encode(data)


class OpenSearchClient:
    def __init__(self, address: Address, timeout: float = TIMEOUT_SECONDS) -> None:
        from opensearchpy import OpenSearch

        self._address = address
        self._transport = OpenSearch(
            address.nodes,
            http_auth=None if address.api_key else address.login,
            headers={"authorization": f"ApiKey {address.api_key}"} if address.api_key else None,
            ca_certs=address.ca_file,
            timeout=timeout,
            max_retries=len(address.nodes) - 1,
            retry_on_timeout=True,  # On the next node: a machine that has lost power refuses nothing.
            pool_maxsize=CONNECTIONS,
            serializer=_FastJson(),
        ).transport

    def request(self, method: str, path: str, body: Json | bytes | None, params: Params) -> Any:
        from opensearchpy import exceptions

        headers = {"content-type": _media_type(body)}
        try:
            return self._transport.perform_request(method, path, dict(params), body, headers=headers)
        except exceptions.ConnectionError as error:
            raise self._address.unreachable(error) from None
        except exceptions.TransportError as error:
            raise self._address.refusal(int(error.status_code), error.info) from None
        except (exceptions.SerializationError, msgspec.DecodeError):
            raise self._address.not_an_engine() from None


class ElasticsearchClient:
    def __init__(self, address: Address) -> None:
        from elasticsearch import Elasticsearch, ElasticsearchWarning

        # The server's deprecation notes are for us, not for the user: version 9 no longer needs `local`.
        warnings.simplefilter("ignore", ElasticsearchWarning)
        secure = address.ca_file and all(node.startswith("https") for node in address.nodes)
        trust: Json = {"ca_certs": address.ca_file} if secure else {}
        self._address = address
        self._client = Elasticsearch(
            address.nodes,
            api_key=address.api_key or None,
            basic_auth=None if address.api_key else address.login,
            request_timeout=TIMEOUT_SECONDS,
            max_retries=len(address.nodes) - 1,
            retry_on_timeout=True,
            connections_per_node=CONNECTIONS,
            **trust,
        )

    def request(self, method: str, path: str, body: Json | bytes | None, params: Params) -> Any:
        from elasticsearch import ApiError, TransportError

        headers = {"accept": "application/json"}
        if body is not None:
            headers["content-type"] = _media_type(body)
        try:
            return self._client.perform_request(method, path, params=params, headers=headers, body=body).body
        except ApiError as error:
            raise self._address.refusal(error.status_code, error.body) from None
        except TransportError as error:
            raise self._address.unreachable(f"{error} {error.errors}") from None


def connect(cluster: Cluster) -> Client:
    """Ask the cluster what it is, and return the client made for it."""
    address = Address(cluster)
    # The OpenSearch client talks to either engine, while the Elasticsearch one refuses OpenSearch.
    try:
        greeting = OpenSearchClient(address, PROBE_SECONDS).request("GET", "/", None, {})
    except EngineError as error:
        raise address.not_an_engine() if error.status == 404 else error from None
    version = greeting.get("version") if isinstance(greeting, dict) else None
    if not isinstance(version, dict):
        raise address.not_an_engine()
    if version.get("distribution") == "opensearch":
        return OpenSearchClient(address)
    if int(version["number"].partition(".")[0]) < 8:
        raise EngineError(f"{address} runs Elasticsearch {version['number']}; version 8 or 9 is needed.")
    return ElasticsearchClient(address)
