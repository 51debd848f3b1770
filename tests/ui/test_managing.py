"""The owner's changes, from the page through the real command line, and who is kept from making them."""

import httpx
import pytest
from playwright.sync_api import expect

from blogspider.index import schema
from blogspider.model.urls import url_key
from blogspider.sample import proxy
from blogspider.sample.content import honest_blogs
from blogspider.sample.render import render
from rank_jobs.run import run_all
from tests.ui import corpus
from tests.ui.serving import KEY, OWNER, serving

CHANGES = [
    "key",
    "crawl",
    "discover",
    "verdict",
    "takedown",
    "repair",
    "refresh",
    "jobs/1/stop",
    "jobs/1/again",
]


@pytest.mark.parametrize("key", [None, "Bearer ", "Bearer wrong", f"Bearer {KEY}x", "Bearer 열쇠"])
def test_nothing_is_changed_or_listed_without_the_key(api, key):
    headers = {"authorization": key.strip().encode()} if key else {}
    replies = [api.post(f"api/manage/{path}", json={}, headers=headers) for path in CHANGES]
    replies += [api.get(f"api/manage/{path}", headers=headers) for path in ("jobs", "sites")]
    assert {(reply.status_code, reply.json()["error"]) for reply in replies} == {(401, "not_owner")}


def test_another_site_is_refused_even_with_the_key(api):
    assert api.post("api/manage/key", headers=OWNER | {"sec-fetch-site": "same-site"}).status_code == 403
    asking = {"origin": "https://other.example", "access-control-request-method": "POST"}
    assert "access-control-allow-origin" not in api.options("api/manage/key", headers=asking).headers


def test_typed_text_is_never_a_path_or_an_option(api, tmp_path):
    (seeds := tmp_path / "seeds.txt").write_text("https://blog.example/\n")
    for text in (str(seeds), "--help", ""):
        replies = [
            api.post("api/manage/crawl", params={"name": "../../mine.txt"}, content=text, headers=OWNER),
            api.post("api/manage/verdict", json={"verdict": "block", "urls": [text]}, headers=OWNER),
            api.post("api/manage/takedown", json={"url": text}, headers=OWNER),
            api.post("api/manage/repair", json={"command": text}, headers=OWNER),
            api.post("api/manage/discover", json={"topics": [], "language": text}, headers=OWNER),
        ]
        assert [reply.status_code for reply in replies] == [400] * 5
        assert "no usable address in _.._mine.txt" in replies[0].json()["message"]
    assert api.get("api/manage/jobs", headers=OWNER).json() == {"jobs": []}


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"\xff\xfe\x00", b'{"urls": ["\\ud800", "http://[", "\\u0000"]}']
)
def test_an_odd_body_is_no_server_error(api, body):
    for path in ("sites", "recommend", "manage/verdict", "manage/takedown"):
        reply = api.post(f"api/{path}", content=body, headers=OWNER | {"content-type": "application/json"})
        assert reply.status_code in (200, 400), (path, reply.text)


def test_an_oversized_list_is_refused(site):
    for content in (b"a" * (5 * 2**20 + 1), iter([b"blog.example"])):
        assert httpx.post(f"{site}api/manage/crawl", content=content, headers=OWNER).status_code == 413


def test_from_an_empty_collection_to_verdicts_without_a_terminal(visit, env, bare_store):
    blogs = ["http://low-gear.example/", "http://sutja.example/"]  # The smallest, since the crawl is polite.

    def group(name):
        page.get_by_role("navigation", name="Sites").get_by_role("link", name=name).click()
        expect(page.locator(".tabs [aria-current=page]")).to_contain_text(name)

    def finished(title):
        expect(page.locator(".jobs summary").first).to_contain_text(f"Done {title}")

    with proxy.serve(render(honest_blogs()).get) as sample_web, serving(env | sample_web) as url:
        page = visit(f"#key={KEY}", base=url)
        assert page.url == url
        expect(page.get_by_role("heading", level=1)).to_have_text("Start your collection")
        page.get_by_label("Addresses").fill("no address")
        page.get_by_role("button", name="Add").click()
        expect(page.locator("#toast")).to_contain_text("not an http or https address")
        table = "블로그,주소\n" + "".join(f"이름,{blog}\n" for blog in blogs)
        upload = {"name": "목록.csv", "mimeType": "text/csv", "buffer": table.encode("cp949")}
        page.locator("#list").set_input_files(upload)
        finished("Add: low-gear.example, sutja.example")
        expect(page.get_by_role("heading", level=1)).not_to_have_text("Start your collection")

        group("All blogs")
        page.get_by_label("Select all").check()
        page.get_by_role("button", name="Block").click()
        finished("Block")
        group("Your verdicts")
        expect(page.locator(".site strong")).to_have_text(["Blocked."] * 2)
        page.get_by_label("Select sutja.example").check()
        page.get_by_role("button", name="Undo").click()
        finished("Undo")
        expect(page.locator(".site")).to_have_count(1)

        page.locator(".site a").click()
        page.get_by_role("button", name="Remove").click()
        page.keyboard.press("Enter")  # The safe answer has the focus.
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert len(httpx.get(f"{url}api/manage/jobs", headers=OWNER).json()["jobs"]) == 3
        page.get_by_role("button", name="Remove").click()
        page.get_by_role("button", name="Erase").click()
        expect(page.locator(".profile")).to_contain_text("Removed.")
        expect(page.locator("#toast")).to_contain_text("Done")
        assert bare_store.count("posts") == 5

        page.goto(f"{url}?blog=sutja.example")
        page.get_by_role("button", name="Take down").first.click()
        page.get_by_role("button", name="Erase").click()
        expect(page.locator(".post")).to_have_count(4)
        page.get_by_role("link", name="Manage").click()
        group("Your verdicts")
        expect(page.locator(".site strong")).to_have_text(["Taken down.", "Removed."])
        expect(page.locator(".site h3 a")).to_have_count(1)  # The post must not lead to its blog's Remove.
        page.get_by_label("Addresses").fill("http://sutja.example/")
        page.get_by_role("button", name="Add").click()
        page.get_by_role("button", name="Stop").click()
        expect(page.locator(".jobs summary").first).to_contain_text("Stopped Add")

        # No directory is in this language, so nothing is fetched. As an option, the topic would print help.
        httpx.post(f"{url}api/manage/discover", json={"topics": ["--help"], "language": "zz"}, headers=OWNER)
        page.reload()
        expect(page.locator(".jobs summary").first).to_contain_text("Failed Discover: --help")
        expect(page.locator(".jobs .report").first).to_contain_text("No built-in directory is in zz")


def test_a_collection_of_hidden_blogs_is_not_called_empty(visit, env, config, bare_store):
    schema.prepare(bare_store)
    corpus.write(bare_store, [corpus.hostile()])
    bare_store.write([corpus.verdict(url_key(corpus.EVIL), "block")])
    bare_store.refresh("verdicts")
    run_all(bare_store, config)
    with serving(env) as url:
        assert httpx.get(f"{url}api/collection").json()["command"].endswith("blogspider status")
        page = visit(f"#key={KEY}", base=url)
        expect(page.locator(".notice h2")).to_have_text("Every blog here is hidden")
        expect(page.get_by_role("button", name="Run it now")).to_have_count(0)
        page.get_by_role("link", name="See why").click()
        expect(page.locator(".site strong")).to_have_text(["Blocked."])


@pytest.fixture
def commands(visit):
    """Manage, where a verdict starts no command: the test moves its job along."""
    page, jobs = visit(f"?view=manage&group=all#key={KEY}"), []

    def start(route):
        asked = route.request.post_data_json
        job = {"id": len(jobs) + 1, "command": asked["verdict"], "subjects": asked["urls"], "events": []}
        jobs.insert(0, job | {"count": len(asked["urls"]), "state": "running"})
        route.fulfill(json=jobs[0])

    page.route("**/api/manage/verdict", start)
    page.route("**/api/manage/jobs", lambda route: route.fulfill(json={"jobs": jobs}))
    return page, jobs


def test_ticks_end_with_their_verdict_and_the_last_toast_names_the_last_one(commands):
    page, jobs = commands
    boxes = page.locator(".site input")
    for box, verdict in ((0, "Block"), (1, "Allow")):
        boxes.nth(box).check()
        expect(page.locator("#chosen")).to_have_text("1 selected")
        page.get_by_role("button", name=verdict).dblclick()
        expect(page.locator(".site input:checked")).to_have_count(0)
    assert [(job["command"], job["count"]) for job in jobs] == [("allow", 1), ("block", 1)]
    assert jobs[0]["subjects"] != jobs[1]["subjects"]
    for job in jobs:
        job["state"] = "done"
    expect(page.locator("#toast")).to_contain_text("Done")
    assert "Allow" in page.locator("#toast").inner_text()


@pytest.mark.parametrize(("tab", "request_path"), [("", "search"), ("map", "graph/topics")])
def test_results_are_fetched_again_once_a_verdict_is_in_force(commands, site, tab, request_path):
    page, jobs = commands
    page.goto(f"{site}?q=sourdough&tab={tab}")
    page.locator("main a[href*='blog=']").first.click()
    page.get_by_role("button", name="Block").dblclick()
    expect(page.locator("#toast")).to_contain_text("Block")
    with page.expect_response(f"**/api/{request_path}?*"):
        page.go_back()
    page.wait_for_selector("main[aria-busy=false]")
    with page.expect_request(f"**/api/{request_path}?*"):
        jobs[0]["events"] = [{"kind": "decided"}]
    assert len(jobs) == 1


def test_a_discovery_leads_to_its_blogs(visit):
    job = {"id": 1, "command": "discover", "subjects": ["sourdough", "knitting"], "count": 2, "events": []}
    page = visit(f"?view=manage#key={KEY}")
    page.route("**/api/manage/jobs", lambda route: route.fulfill(json={"jobs": [job | {"state": "done"}]}))
    page.reload()
    page.get_by_role("link", name="See the blogs").click()
    expect(page.locator(".tally")).to_contain_text("on “sourdough OR knitting”")


def test_one_click_answers_a_suspicion(commands):
    page, jobs = commands
    page.get_by_role("navigation", name="Sites").get_by_role("link", name="Suspects").click()
    suspect = page.locator(".site", has=page.locator(".review")).first
    expect(suspect).to_contain_text("incoming links from each other")
    expect(suspect.locator(".review a.alarm").first).to_be_visible()
    for label in ("Mark as spam", "Not spam"):
        with page.expect_response("**/api/manage/verdict"):
            suspect.get_by_role("button", name=label).click()
    assert [(job["command"], job["count"]) for job in jobs] == [("allow", 1), ("spam", 1)]
