"""Every screen under axe-core, which `make test` fetches if npm is installed."""

import os
from pathlib import Path

import pytest

from tests.ui.corpus import COPY, CRUMB
from tests.ui.serving import KEY

AXE = Path(os.environ.get("BLOGSPIDER_TEST_AXE") or Path(__file__).parents[2] / ".venv" / "axe.min.js")
SCREENS = [
    "",
    "?q=knitting&mentions=true",
    "?q=knitting&tab=posts",
    "?q=sourdough&tab=map",
    "?q=zeppelin",
    "?q=sourdough&since=soon",
    f"?blog={CRUMB}",
    f"?blog={COPY}",
    "?view=links&host=farm0.example",
    "?view=follow&tab=news",
    "?view=follow&tab=recommend",
    "?view=follow&tab=ticked",
    "?view=manage&group=suspects",
]
UNREAD = {"kind": "unread", "url": "http://a.example/", "problem": "It is gone.", "problem_kind": "not_found"}
JOBS = [
    {
        "id": n,
        "command": "run",
        "subjects": ["http://a.example/"],
        "count": 1,
        "state": state,
        "events": [UNREAD],
    }
    for n, state in enumerate(["failed", "stopped", "done"])
]
GO = "(address) => import('./static/js/state.js').then((state) => state.go(`./${address}`))"
CHECK = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target).slice(0, 3).join(" | ")}`)"""


# A theme changes only colours, and a language only words.
@pytest.mark.parametrize(("locale", "theme"), [("en-US", "light"), ("ko-KR", "dark")])
def test_no_screen_breaks_a_rule(visit, locale, theme):
    if not AXE.exists():
        give_up = pytest.fail if os.environ.get("BLOGSPIDER_TEST_BROWSER") == "required" else pytest.skip
        give_up("No axe-core: install npm and run `make test`, or name axe.min.js in BLOGSPIDER_TEST_AXE.")
    page = visit(f"?q=knitting#key={KEY}", locale=locale, color_scheme=theme, reduced_motion="reduce")
    page.route("**/api/manage/jobs", lambda route: route.fulfill(json={"jobs": JOBS}))
    page.evaluate("import('./static/js/activity.js').then((activity) => activity.checkActivity())")
    page.evaluate(AXE.read_text())
    page.locator("#save").check()
    page.locator(".tick").first.check()
    faults = {}
    for address in SCREENS:
        page.evaluate(GO, address)
        page.wait_for_selector("main[aria-busy=false]")
        faults[address] = page.evaluate(CHECK)
    page.locator("#choose-all").check()
    page.locator("#verdict-remove").click()
    faults["a question"] = page.evaluate(CHECK)
    assert {screen: found for screen, found in faults.items() if found} == {}
