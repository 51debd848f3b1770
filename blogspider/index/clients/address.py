"""Where a cluster is, and what to tell the user when it fails."""

import re
import ssl
from urllib.parse import unquote, urlsplit

from blogspider.config import Cluster
from blogspider.errors import BadInput, DiskFull, EngineError, EngineUnavailable

PASSING_STATUSES = frozenset({429, 502, 503, 504})
PRIVILEGES = (
    "It needs all privileges on its indices. On the cluster it needs monitor for Elasticsearch, and "
    "cluster_monitor, cluster_composite_ops and indices:data/read/scroll* for OpenSearch."
)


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
        if parts.hostname.endswith(".aoss.amazonaws.com"):
            raise BadInput("Amazon OpenSearch Serverless needs AWS SigV4 and cannot refresh. Use a domain.")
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
        if status == 403 and "not authorized to perform: es:" in str(reply):
            return EngineError(
                f"The access policy of {self} wants requests signed with AWS SigV4, which blogspider does "
                "not do. Sign in as a user of its fine-grained access control, or use a signing proxy.",
                status,
            )
        if not isinstance(reply, dict):
            return engine_error(status, None)
        failures = reply.get("_shards", {}).get("failures") or [{}]  # Of a refresh or a merge.
        return engine_error(status, reply.get("error") or failures[0].get("reason"))


def engine_error(status: int, error: object) -> EngineError:
    """Our exception for the `error` object of a reply, or of one item in a reply."""
    detail = (error.get("root_cause") or [error])[0] if isinstance(error, dict) else {}
    kind = detail.get("type", "")
    reason = detail.get("reason") or kind or error or "no reason given"
    if status >= 500 and re.search("No space left on device|Disk quota exceeded", str(error)):
        return DiskFull("The engine is out of disk space. Free some, then try again.", status, kind)
    if kind == "cluster_block_exception" and status == 429:
        return EngineUnavailable(
            f"The engine is out of disk space; free some. It says: {reason}", status, kind
        )
    if kind == "security_exception" and status == 403:
        return EngineError(f"The account lacks a privilege: {reason}. {PRIVILEGES}", status, kind)
    is_passing = status in PASSING_STATUSES or kind == "shard_not_found_exception"
    exception = EngineUnavailable if is_passing else EngineError
    return exception(f"The engine answered {status}: {reason}", status, kind)
