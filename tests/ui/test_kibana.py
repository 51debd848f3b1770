"""No Kibana runs here. The panels are checked against the real engine, and the import against a mock."""

import email
import json
import re
from base64 import b64encode

import pytest

from blogspider.config import Cluster
from blogspider.errors import BlogspiderError
from blogspider.index import schema
from search_ui.kibana import Kibana, saved_objects
from tests.support.serving import Server

OBJECTS = saved_objects("blogspider")
PANELS = [saved for saved in OBJECTS if saved["type"] == "visualization"]
each_panel = pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["id"])


def parts(panel):
    """A panel's index, query and aggregations."""
    attributes = panel["attributes"]
    query = attributes["kibanaSavedObjectMeta"]["searchSourceJSON"]["query"]["query"]
    return panel["references"][0]["id"].removeprefix("blogspider-"), query, attributes["visState"]["aggs"]


def as_engine_aggregations(aggs):
    """What Kibana makes of them: buckets nested in order, with the metrics at each level."""
    metrics = {
        agg["id"]: {agg["type"]: {"field": agg["params"]["field"]}}
        for agg in aggs
        if agg["schema"] == "metric" and agg["type"] != "count"
    }
    nested = metrics
    for agg in reversed([agg for agg in aggs if agg["schema"] != "metric"]):
        params = agg["params"]
        options = {"field": params["field"], "min_doc_count": 1}
        if agg["type"] == "terms":
            by = params["orderBy"] if params["orderBy"] in metrics else "_count"
            options |= {"size": params["size"], "order": {by: params["order"]}}
        elif agg["type"] == "date_histogram":
            options["calendar_interval"] = f"1{params['interval']}"
        else:
            options["interval"] = params["interval"]
        nested = {"rows": {agg["type"]: options, "aggs": metrics | nested}}
    return nested


@each_panel
def test_every_field_is_mapped_and_aggregatable(panel):
    index, query, aggs = parts(panel)
    mapped = schema.definitions()[index]["mappings"]["properties"]
    fields = [agg["params"]["field"] for agg in aggs if agg["type"] != "count"] + re.findall(r"(\w+):", query)
    assert fields
    for field in fields:
        assert mapped[field]["type"] in ("keyword", "integer", "long", "float", "boolean", "date")
        assert mapped[field].get("index", True) and mapped[field].get("doc_values", True)


def test_every_pie_asks_for_its_legend():
    charts = [panel["attributes"]["visState"] for panel in PANELS]
    assert {chart["params"].get("addLegend") for chart in charts if chart["type"] == "pie"} == {True}


@each_panel
def test_every_panel_gets_data_from_the_engine(ranked_corpus, panel):
    index, query, aggs = parts(panel)
    body = {
        "size": 0,
        "query": {"query_string": {"query": query or "*"}},
        "aggs": as_engine_aggregations(aggs),
    }
    level = ranked_corpus.search(index, body)["aggregations"]
    while "rows" in level:
        assert level["rows"]["buckets"]
        level = level["rows"]["buckets"][0]
    for agg in aggs:
        if agg["schema"] == "metric":
            assert (
                level.get("doc_count", 1) if agg["type"] == "count" else level[agg["id"]]["value"] is not None
            )


def test_every_reference_resolves_and_every_panel_is_on_a_dashboard():
    objects = saved_objects("mine")
    known = {(saved["type"], saved["id"]) for saved in objects}
    referred = {(each["type"], each["id"]) for saved in objects for each in saved["references"]}
    assert len(known) == len(objects)
    assert referred == {(kind, id) for kind, id in known if kind != "dashboard"}
    for saved in objects:
        if saved["type"] == "dashboard":
            placed = [panel["panelRefName"] for panel in saved["attributes"]["panelsJSON"]]
            assert placed == [each["name"] for each in saved["references"]]


class MockKibana(Server):
    def __init__(self, status=200, body=None, headers=()):
        self.outcome = status, dict(headers), json.dumps(body or {"success": True}).encode()
        self.calls = []
        super().__init__()

    def answer(self, handler):
        self.calls.append((handler.command, handler.path, handler.headers, handler.read_body()))
        handler.reply(*self.outcome)


def test_the_import_request(cli, env):
    with MockKibana() as kibana:
        typed = kibana.url.replace("://", "://admin:p%40ss@") + "/base/s/team/app/home#/"
        done = cli("kibana", typed, check=True)
    ((method, path, headers, body),) = kibana.calls
    assert (method, path) == ("POST", "/base/s/team/api/saved_objects/_import?overwrite=true")
    assert headers["kbn-xsrf"] and headers["osd-xsrf"]
    assert headers["authorization"] == "Basic " + b64encode(b"admin:p@ss").decode()
    assert not re.search("admin|p%40ss|p@ss", done.stdout + done.stderr)

    form = email.message_from_bytes(f"content-type: {headers['content-type']}\n\n".encode() + body)
    (part,) = form.get_payload()
    assert part.get_param("name", header="content-disposition") == "file"
    assert part.get_filename().endswith(".ndjson")
    assert part.get_payload() == cli("kibana", "--print", check=True).stdout

    prefix = env["BLOGSPIDER_INDEX_PREFIX"]
    sent = {saved["id"]: saved["attributes"] for saved in map(json.loads, part.get_payload().splitlines())}
    assert len(sent) == len(OBJECTS) and all(id.startswith(prefix) for id in sent)
    assert sent[f"{prefix}-posts"]["title"] == f"{prefix}-posts"
    assert json.loads(sent[f"{prefix}-collection"]["visState"])["type"] == "metric"
    assert f"{kibana.url}/base/s/team/app/dashboards#/view/{prefix}-crawl-dashboard" in done.stdout


def test_an_api_key_signs_in():
    with MockKibana() as kibana:
        Kibana(Cluster(kibana.url, api_key="c2VjcmV0")).install(OBJECTS)
    assert kibana.calls[0][2]["authorization"] == "ApiKey c2VjcmV0"


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (
            (200, {"success": False, "errors": [{"id": "x", "error": {"type": "conflict"}}]}),
            r"x \(conflict\)",
        ),
        ((200, "<html>"), "not as a ready Kibana does"),
        ((401, {"message": "no"}), "KIBANA_API_KEY"),
        ((422, {"message": "Too new"}), "422: Too new"),
        ((307, None, {"location": "/login"}), "redirects"),
    ],
)
def test_a_failed_import_says_why(answer, said):
    with MockKibana(*answer) as kibana, pytest.raises(BlogspiderError, match=said):
        Kibana(Cluster(kibana.url)).install(OBJECTS)
    assert len(kibana.calls) == 1


@pytest.mark.parametrize(
    "url", ["a:hunter2@127.0.0.1", "http://a:hunter2/x@127.0.0.1", "http://a:1/hunter2@127.0.0.1"]
)
def test_an_address_that_cannot_be_read_is_not_repeated(url):
    with pytest.raises(BlogspiderError, match="must look like") as raised:
        Kibana(Cluster(url))
    assert "hunter2" not in str(raised.value)
