"""The check against Elastic's specification has to notice what Elasticsearch would refuse."""

import json
import os
from pathlib import Path

import pytest

from tests.support.specification import Mismatch, Specification

FOLDER = os.environ.get("BLOGSPIDER_TEST_SPECIFICATIONS")
pytestmark = pytest.mark.skipif(not FOLDER, reason="`make test-specification` fetches the specifications")


@pytest.fixture(scope="module", params=["8", "9"])
def specification(request):
    return Specification(next(Path(FOLDER).glob(f"{request.param}.*")))


@pytest.mark.parametrize(
    ("call", "body", "problem"),
    [
        ("GET /_cat/cluster_manager", None, "no such endpoint"),
        ("GET /posts?cluster_manager_timeout=1s", None, "no parameter cluster_manager_timeout"),
        ("POST /posts/_search", {"query": {"bool": {"fitler": []}}}, "search.query.bool.fitler: no such"),
        ("POST /posts/_search", {"query": {"match": {"a": {"query": "x", "operator": "xor"}}}}, "xor"),
        ("POST /posts/_search", {"size": "ten"}, "expected a number"),
        ("POST /posts/_search", {"query": {"exists": {}}}, "field is missing"),
        ("POST /_msearch", {"aggs": {"a": {"terms": {"feild": "a"}}}}, "feild"),
        ("POST /_bulk", {"index": {"_type": "post"}}, "_type"),
        ("PUT /posts", {"mappings": {"properties": {"a": {"type": "flat_object"}}}}, "flat_object"),
    ],
)
def test_a_departure_is_found_and_named(specification, call, body, problem):
    with pytest.raises(Mismatch, match=problem):
        specification.check(*call.split(), body and json.dumps(body).encode() + b"\n")
