"""The two official clients behind one class. Their errors become ours here."""

import logging

from blogspider.config import Cluster
from blogspider.errors import EngineError
from blogspider.index.clients.address import Address, engine_error
from blogspider.index.clients.base import Client, Product, require_whole

__all__ = ["Address", "Client", "connect", "engine_error", "require_whole"]

TIMEOUT_SECONDS = 120
PROBE_SECONDS = 10

# Failures are raised with their cause. The clients would also log each, and every surplus connection.
for _name in ("opensearch", "opensearchpy", "elastic_transport", "elasticsearch", "urllib3.connectionpool"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


def connect(cluster: Cluster, timeout: float = TIMEOUT_SECONDS) -> Client:
    """Ask the cluster what it is, and return the client made for it. Each is slow to import."""
    from blogspider.index.clients.opensearch import OpenSearchClient

    address = Address(cluster)
    # The OpenSearch client talks to either engine, while the Elasticsearch one refuses OpenSearch.
    probe = OpenSearchClient(address, Product("OpenSearch"), min(timeout, PROBE_SECONDS))
    try:
        product = _product(probe.request("GET", "/", None, {}), address)
    except EngineError as error:
        raise address.not_an_engine() if error.status == 404 else error from None
    if product.name == "OpenSearch":
        return OpenSearchClient(address, product, timeout)
    if int(product.version.partition(".")[0]) < 8:
        raise EngineError(f"{address} runs Elasticsearch {product.version}; version 8 or 9 is needed.")
    from blogspider.index.clients.elasticsearch import ElasticsearchClient

    return ElasticsearchClient(address, product, timeout)


def _product(greeting: object, address: Address) -> Product:
    if not (isinstance(greeting, dict) and isinstance(version := greeting.get("version"), dict)):
        raise address.not_an_engine()
    # In its compatibility mode, Amazon's service names no distribution and claims to be 7.10.2.
    if version.get("distribution") == "opensearch" or "OpenSearch" in greeting.get("tagline", ""):
        return Product("OpenSearch", version["number"])
    serverless = version.get("build_flavor") == "serverless"
    return Product("Elasticsearch Serverless" if serverless else "Elasticsearch", version["number"])
