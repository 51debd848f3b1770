"""One current state, true headings, and a focus that stays. Each test keeps to one tab, for speed."""

import re
from typing import get_args

from playwright.sync_api import expect

from blogspider import events
from search_ui.api.console import JobState
from tests.ui.corpus import CRUMB
from tests.ui.serving import KEY
from tests.ui.test_accessibility import GO
from tests.ui.test_browser import box, names, state
from tests.ui.test_jobs import drop


def show(page, address):
    page.evaluate(GO, address)
    settle(page)


def settle(page):
    page.wait_for_selector("main[aria-busy=false]")


def test_every_control_changes_the_current_state(visit):
    page, held = visit("?q=sourdough+since:2015"), []
    page.route("**/api/search?*", lambda route: held.append(route))
    page.get_by_label("Language", exact=True).select_option("en")
    page.get_by_label("Still active").check()
    page.get_by_role("link", name="Posts", exact=True).click()
    limits = {"since": "2015-01-01", "language": "en", "active": "true"}
    assert state(page) == {"q": "sourdough", "tab": "posts", **limits}
    page.unroute_all(behavior="ignoreErrors")

    show(page, "?q=lang:ko")
    page.get_by_label("Still active").check()
    assert state(page) == {"q": "lang:ko", "active": "true"}
    settle(page)
    page.get_by_label("Language", exact=True).select_option("en")
    expect(box(page)).to_have_value("lang:en")
    settle(page)
    page.locator("#filter-dates").press("Enter")
    page.get_by_role("link", name="Past year").press("Enter")
    expect(page.locator("#filter-dates")).to_contain_text("Since")
    expect(page.locator("#filter-dates")).to_be_focused()

    show(page, "?q=sourdough+lang:en")
    page.locator("aside .chips a").first.click()
    assert state(page)["language"] == "en"

    show(page, "?q=knitting&mentions=true&page=2")
    page.get_by_role("link", name="Go to the first page").click()
    expect(names(page)).to_have_count(3)
    for address in ("?q=knitting&page=2", "?q=sourdough&page=900", f"?blog={CRUMB}&page=5"):
        show(page, address)
        assert page.get_by_role("link", name="Go to the first page").count() == 1, address


def test_headings_and_offers_are_true(visit, api):
    page = visit("?q=knitting&ranker=trank", viewport={"width": 360, "height": 700})
    expect(page.locator(".tally")).to_have_text("2 blogs on “knitting”, among the 3 listed")
    expect(page.locator(".blog", has_text="No feed").locator("h2")).to_have_text(["Diary"])
    expect(page.get_by_label("Save this topic")).to_be_in_viewport()
    show(page, "?q=knitting+since:1y&mentions=true")
    expect(page.locator(".why").last).to_contain_text(re.compile("^1 of 1 post.*its other posts count too"))

    show(page, f"?blog={CRUMB}&q=lang:ko")
    expect(page.locator(".post")).to_have_count(0)
    show(page, f"?blog={CRUMB}&q=lang:en")
    assert "20 posts" in page.locator("main h2").all_text_contents()

    for q, offers in {"node.js": ["Discover"], "asp.net": ["Add", "Discover"], "x.org/blog": ["Add"]}.items():
        show(page, f"?q={q}")
        assert [text.split()[0] for text in page.locator(".notice .button").all_inner_texts()] == offers

    asked = {"q": "sourdough", "active": "true"}
    for topic in api.get("api/graph/topics", params=asked).json()["topics"]:
        assert api.get("api/search", params=asked | {"q": topic}).json()["fits"], topic

    page.route("**/*format=opml*", lambda route: route.abort())
    show(page, "?q=knitting")
    page.get_by_role("link", name="Download as OPML").click()
    expect(page.locator("#toast")).to_contain_text("not answering")
    page.get_by_role("link", name="Posts", exact=True).click()
    assert not page.locator("#toast").inner_text()


def test_manage_finds_a_blog_takes_a_list_and_keeps_the_focus(visit):
    page, jobs = visit(f"?view=manage&page=3#key={KEY}"), []
    expect(page.get_by_role("link", name="Go to the first page")).to_be_visible()
    for typed, found in {"극장": ["밤의 극장"], "https://WWW.Purl.example/": ["Purl"], "*": []}.items():
        page.locator("#find").fill(typed)
        page.keyboard.press("Enter")
        settle(page)
        assert page.locator(".site h3").all_inner_texts() == found

    def start(route):
        jobs.append({"id": len(jobs), "command": "block", "subjects": [], "count": 0, "events": []})
        route.fulfill(json=jobs[-1] | {"state": "done"})

    page.route(re.compile("api/manage/(crawl|verdict)"), start)
    page.route(
        "**/manage/jobs", lambda route: route.fulfill(json={"jobs": [j | {"state": "done"} for j in jobs]})
    )
    show(page, "?view=manage&group=all")
    page.locator(".site input").first.check()
    with page.expect_response("**/api/manage/sites*"):
        page.locator("#verdict-block").press("Enter")
    expect(page.locator(".site input:checked")).to_have_count(0)
    expect(page.locator("#verdict-block")).to_be_focused()

    link = page.locator(".site a").nth(3)
    link.focus()
    drawn = link.element_handle()
    with page.expect_request("**/api/manage/crawl?name=a.opml"):
        drop(page, "#addresses", "blog.example")
    drawn.wait_for_element_state("hidden")
    expect(link).to_be_focused()

    # As after a restart, when the server has a new key.
    refusal = {"status": 401, "json": {"error": "not_owner"}}
    page.route(re.compile("api/manage/(jobs|key)"), lambda route: route.fulfill(**refusal))
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator(".notice")).to_contain_text("open the secret link")


def test_the_page_has_words_for_all_that_a_job_reports(visit):
    page = visit("?view=follow")

    def keys(module, name=None):
        load = "([m, n]) => import(`./static/js/${m}.js`).then((m) => Object.keys(m.default[n] ?? m.default))"
        return set(page.evaluate(load, [module, name]))

    assert (
        keys("text/en", "stages")
        == set(events._STAGES)
        == set(get_args(events.Stage.__annotations__["name"]))
    )
    assert keys("text/en", "causes") | keys("text/en", "errors") >= set(events._CAUSES.values())
    assert keys("text/en", "jobStates") >= set(get_args(JobState))
