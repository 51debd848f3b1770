"""The official Elasticsearch client, against the real engine behind a relay that passes for Elasticsearch."""

import base64
import json
import ssl

import pytest
import trustme

from blogspider.config import Cluster, Config
from blogspider.engine import open_store
from blogspider.errors import BadInput, EngineError, EngineUnavailable
from blogspider.index import schema
from blogspider.index.bulk import put
from blogspider.index.clients import Address, connect
from blogspider.index.store import Store
from tests.support.relay import AsElasticsearch, Relay, refusal
from tests.support.web import Web

BASIC = "Basic " + base64.b64encode(b"me:p@ss/hunter2").decode()


@pytest.fixture
def closed_url():
    with Web() as gone:
        return gone.url


def test_every_kind_of_request_works_through_the_official_client(engine, bare_store):
    with AsElasticsearch(engine, "ApiKey a2V5") as relay:
        store = Store(connect(Cluster(relay.url, api_key="a2V5")), bare_store.indexing)
        assert store.client.product.name == "Elasticsearch"
        schema.prepare(store)
        store.write([put("blogs", "a", {"title": "빵"}), put("blogs", "b", {})])
        assert len(store.try_write([put("blogs", "c", {"unheard_of": 1})])) == 1
        store.refresh("blogs")
        assert store.get("blogs", "a") == {"title": "빵"}
        assert {hit["_id"] for hit in store.scan("blogs", page=1)} == {"a", "b"}
        assert [
            hit["_id"]
            for hit in store.scan("blogs", {"term": {"title": "빵"}}, [], docvalue_fields=["title"])
        ] == ["a"]
        assert store.search_many([("blogs", {})])[0]["hits"]["total"]["value"] == 2
        assert store.delete_matching("blogs", {"match_all": {}}) == 2
        with pytest.raises(EngineError, match="400"):
            store.search("blogs", {"sort": ["unheard_of"]})
    assert all(call.headers["user-agent"].startswith("elasticsearch-py/") for call in relay.calls[1:])
    with pytest.raises(EngineUnavailable, match="Cannot reach"):
        store.count("blogs")


def test_basic_auth_comes_from_variables_or_from_the_url(engine):
    with AsElasticsearch(engine, BASIC) as relay:
        in_url = Cluster(relay.url.replace("//", "//me:p%40ss%2Fhunter2@"))
        for cluster in (in_url, Cluster(relay.url, username="me", password="p@ss/hunter2")):
            assert "status" in connect(cluster).request("GET", "/_cluster/health", None, {})


def test_a_private_authority_is_trusted_only_when_named(engine, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with AsElasticsearch(engine, tls=tls) as relay:
        with pytest.raises(EngineUnavailable, match="ELASTICSEARCH_CA_FILE"):
            connect(Cluster(relay.url))
        assert not relay.calls
        client = connect(Cluster(relay.url, ca_file=str(tmp_path / "ca.pem")))
        assert "status" in client.request("GET", "/_cluster/health", None, {})


@pytest.mark.parametrize("as_elasticsearch", [False, True])
def test_a_node_that_is_down_is_passed_over(engine, closed_url, as_elasticsearch):
    with AsElasticsearch(engine) as relay:
        url = relay.url if as_elasticsearch else engine.url
        client = connect(Cluster(f"{closed_url}, {url}", api_key=engine.api_key, ca_file=engine.ca_file))
        for _ in range(4):
            assert "status" in client.request("GET", "/_cluster/health", None, {})


def test_version_7_is_refused(engine):
    with AsElasticsearch(engine, version="7.17.0") as relay, pytest.raises(EngineError, match="8 or 9"):
        connect(Cluster(relay.url))


def creations(relay):
    return [json.loads(call.body) for call in relay.calls if call.method == "PUT"]


@pytest.mark.parametrize(
    ("version", "flavor", "settings"),
    [("8.11.0", "serverless", set()), ("8.15.0", "default", {"number_of_shards", "auto_expand_replicas"})],
)
def test_elasticsearch_gets_only_the_settings_that_it_handles(engine, env, version, flavor, settings):
    with AsElasticsearch(engine, version=version, flavor=flavor) as relay:
        open_store(Config.from_env(env | {"ELASTICSEARCH_URL": relay.url}), write=True)
    sent = {name for body in creations(relay) for name in body["settings"]}
    assert sent - {"refresh_interval", "codec"} == settings  # Serverless takes these two.
    assert not any("_source" in body["mappings"] for body in creations(relay))


def test_amazons_compatibility_mode_is_known_for_opensearch(engine, env, cli):
    with AsElasticsearch(engine, version="7.10.2", tagline="The OpenSearch Project") as relay:
        env["ELASTICSEARCH_URL"] = relay.url
        assert cli("engine", "status", check=True).stdout.startswith("OpenSearch")


def test_a_cluster_over_three_zones_gets_a_copy_in_each(engine, env):
    def want_three_copies(call):
        if call.method == "PUT" and b'"0-2"' not in call.body:
            reason = "expected max cap on auto expand to be a multiple of total awareness attributes [3];"
            return refusal(400, "illegal_argument_exception", f"Validation Failed: 1: {reason}")
        return None

    with Relay(engine, want_three_copies) as relay:
        env["ELASTICSEARCH_URL"] = relay.url
        with pytest.raises(EngineError, match="BLOGSPIDER_INDEX_REPLICAS, or set it to 2"):
            open_store(Config.from_env(env | {"BLOGSPIDER_INDEX_REPLICAS": "1"}), write=True)
        assert open_store(Config.from_env(env), write=True).count("posts") == 0


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((403, {"Message": "User: anonymous is not authorized to perform: es:ESHttpGet"}), "SigV4"),
        (
            refusal(403, "security_exception", "no permissions for [cluster:monitor/main]"),
            "cluster_composite_ops",
        ),
    ],
)
def test_a_secured_cluster_that_refuses_us_gets_a_remedy(engine, answer, cause):
    with Relay(engine, lambda call: answer) as relay, pytest.raises(EngineError, match=cause):
        connect(Cluster(relay.url))


def test_amazons_serverless_product_is_refused_by_name():
    with pytest.raises(BadInput, match="Serverless"):
        Address(Cluster("https://abc.us-east-1.aoss.amazonaws.com"))


@pytest.mark.parametrize("home_page", ["<html>", "{}", "{broken", None])
def test_some_other_server_is_not_taken_for_an_engine(home_page):
    with Web() as web, pytest.raises(EngineError, match="does not answer like a search engine"):
        web.pages[web.url + "/"] = home_page
        connect(Cluster(web.url))


@pytest.mark.parametrize(
    "cluster",
    [
        Cluster("localhost:9200"),
        Cluster("https://me:1/hunter2@127.0.0.1"),
        Cluster("https://me:hunter2,x@127.0.0.1"),
        Cluster("https://127.0.0.1", api_key="hunter2\nx"),
        Cluster("https://127.0.0.1", ca_file=__file__),
    ],
)
def test_unusable_settings_are_named_without_their_secrets(cluster):
    with pytest.raises(BadInput, match="ELASTICSEARCH_") as refused:
        connect(cluster)
    assert "hunter2" not in str(refused.value)


def test_wrong_credentials_and_an_unreachable_cluster_each_give_one_line(engine, closed_url, cli, env):
    with AsElasticsearch(engine, BASIC) as relay:
        for url, message in [(relay.url, "rejected the credentials"), (closed_url, "Cannot reach")]:
            env["ELASTICSEARCH_URL"] = url.replace("//", "//me:hunter2@")
            done = cli("engine", "status")
            (line,) = done.stderr.splitlines()
            assert (done.returncode, done.stdout) == (1, "")
            assert message in line
            assert "hunter2" not in line
