"""Whatever has become of a site, every screen says the same of it."""

import pytest
from playwright.sync_api import expect

from blogspider.crawl import conclusion
from blogspider.model.problems import LASTING, PASSING
from search_ui.sites import site_from
from tests.ui.corpus import COPY, CRUMB, FARM, LIBRARY, THIS_YEAR
from tests.ui.serving import KEY

# A host, what is said of it in each language, its group under Manage, and its shape in the link graph.
SITES = [
    ("allowed.example", "Allowed.", "허용됨.", "verdicts", "crawled"),
    ("blocked.example", "Blocked.", "차단됨.", "verdicts", "out"),
    ("unseen.example", "Blocked.", "차단됨.", "verdicts", None),
    ("removed.example", "Removed.", "삭제됨.", "verdicts", None),
    ("crumb-copy.example", "This is a mirror of crumb.example", "미러 사이트입니다", "mirrors", "out"),
    (FARM[0], "one of 8 hosts", "호스트 8곳 가운데", None, "farm"),
    (
        "gone.example",
        "was not found. 4 checks in a row",
        "찾을 수 없습니다. 4번",
        "failing",
        "crawled",
    ),
    ("closed.example", "Closed to crawlers.", "robots.txt로 수집을 막아", "failing", None),
    ("old-crumb.example", "It is now at crumb.example", "새 주소: crumb.example", None, None),
]


def go(page, address):
    """Within the page, which is quicker than loading it again."""
    page.evaluate("(address) => import('./static/js/state.js').then(({ go }) => go(address))", address)
    page.wait_for_selector("main[aria-busy=false]")


@pytest.mark.parametrize("locale", ["en-US", "ko-KR"])
def test_each_standing_shows_on_each_screen(visit, locale):
    page = visit(f"?view=follow#key={KEY}", locale=locale)
    for host, english, korean, group, shape in SITES:
        said = english if locale == "en-US" else korean
        go(page, f"./?blog={host}")
        expect(page.locator(".profile")).to_contain_text(said)
        go(page, f"./?q=https://WWW.{host}/")
        expect(page.locator(".named-site")).to_contain_text(said)
        if group:
            go(page, f"./?view=manage&group={group}")
            expect(page.locator(".site", has=page.locator(f'[id="choose-{host}"]'))).to_contain_text(said)
        if shape:
            go(page, f"./?view=links&host={host}")
            expect(page.locator(".host")).to_contain_text(said)
            expect(page.locator(f'.node[href$="={host}"] .shape')).to_have_class(f"shape {shape}")


def test_results_mark_a_failing_blog_and_its_silence_shows(visit):
    page = visit("?q=pottery")
    expect(page.locator(".blog h2")).to_have_count(2)
    expect(page.locator(".blog", has_text="Allowed").locator(".badge").last).to_have_text("Allowed")
    gone = page.locator(".blog", has_text="Gone")
    expect(gone.locator(".verdicts")).to_contain_text("FailingPartly read")
    expect(gone.locator("figcaption span").last).to_have_text(str(THIS_YEAR))
    gone.get_by_role("link", name="About this blog").click()
    expect(page.locator(".section figcaption span").last).to_contain_text(str(THIS_YEAR))
    go(page, "./?blog=skein.example")
    expect(page.locator("main")).to_contain_text("1 post with no date")


def test_a_site_known_only_by_links_has_a_page_that_accounts_for_each(visit):
    page = visit(f"?blog={LIBRARY}")
    expect(page.locator(".profile")).to_contain_text("Not crawled")
    expect(page.locator("aside .entries li")).to_have_count(2)
    expect(page.locator("aside")).to_contain_text("Links from 1 site do not count")


def test_a_visitor_is_offered_no_change(visit):
    page = visit(f"?blog={COPY}#key=a-guess")
    expect(page.locator(".profile")).to_be_visible()
    expect(page.get_by_role("button", name="Block")).to_have_count(0)
    page.get_by_role("link", name="Manage").click()
    expect(page.locator(".notice")).to_contain_text("Only the owner")


def test_korean_problems_are_the_crawlers(visit):
    korean = visit().evaluate("import('./static/js/text/ko-problems.js').then((text) => text.default)")
    others = ["not_a_list", "no_posts", "posts_barred", "home_fails", "feed_fails", "posts_in_doubt"]
    assert korean.keys() == {*PASSING, *LASTING, *conclusion._NOT_BLOGS, *others}


@pytest.mark.parametrize(
    ("fields", "standing"),
    [
        ({"state": "done", "is_spam": True, "hidden": True}, "spam"),
        ({"state": "done", "post_count": 0, "weight": None}, "empty"),
        ({"state": "closed", "post_count": 3, "hidden": True}, "hidden"),
        ({"state": "done", "post_count": 3, "mirror_of": CRUMB, "weight": 0.5}, "demoted"),
        ({"state": "removed", "post_count": 0}, "uncrawled"),  # Its removal was undone.
        ({"verdict": "allow"}, "uncrawled"),
    ],
)
def test_standings_that_the_corpus_lacks(fields, standing):
    assert site_from({"key": "a", "url": "a", "site": "a", **fields}).standing == standing
