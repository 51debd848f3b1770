"""The page in a real browser. `visit` fails a test on any script error or request to another host."""

import re
from urllib.parse import parse_qsl, quote, urlsplit

import pytest
from lxml import etree
from playwright.sync_api import expect

from rank_jobs.reasons import SENTENCES
from tests.support.relay import HANG_UP, Relay
from tests.ui import corpus
from tests.ui.corpus import COPY, CRUMB, EVIL, FARM, FILMS, HOSTILE, THIS_YEAR
from tests.ui.serving import serving

VIEWS = [
    "",
    "?q=sourdough",
    "?q=sourdough&tab=posts",
    "?q=sourdough&tab=map",
    f"?blog={CRUMB}",
    "?view=links",
]


def state(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def names(page):
    return page.locator(".blog h2")


def box(page):
    return page.get_by_role("combobox", name="Topic")


def first_suggestion(page):
    """Once the answer to the last keystroke is in."""
    return page.locator("[role=listbox][aria-busy=false]").get_by_role("option").first


def test_from_a_topic_to_its_blogs_and_back(visit):
    page = visit()
    page.get_by_role("link", name="sourdough", exact=True).click()
    best = page.locator(".blog").first
    expect(best.get_by_role("link", name="Crumb and Crust")).to_have_attribute("href", CRUMB)
    expect(best.get_by_role("link", name="Feed")).to_have_attribute("href", f"{CRUMB}feed.xml")
    expect(best.locator(".why")).to_have_text("15 of 20 posts · tagged 15 times · cited by 2 blogs")
    expect(best.locator(".history rect")).to_have_count(3)
    expect(best.locator("mark").first).to_have_text("sourdough")
    assert state(page) == {"q": "sourdough"}
    page.go_back()
    expect(page.locator(".home")).to_be_visible()
    expect(box(page)).to_have_value("")


def test_crawled_blogs_are_found_from_the_search_field(visit, sample):
    with serving(sample.env) as url:
        page = visit(base=url, locale="ko-KR")
        page.keyboard.insert_text("커피")
        page.keyboard.press("Enter")
        expect(page.locator(".blog").first.locator("mark").first).to_contain_text("커피")
        page.get_by_role("link", name="블로그 정보").first.click()
        expect(page.locator(".cloud")).to_contain_text("커피")


def test_tabs_filters_and_pages_live_in_the_address(visit):
    page = visit("?q=sourdough")
    page.get_by_role("link", name="Next").click()
    expect(names(page)).to_have_count(3)
    assert state(page) == {"q": "sourdough", "page": "2"}
    page.get_by_label("Ranking").select_option("trank")
    expect(names(page)).to_have_count(10)
    page.get_by_label("Still active").check()
    expect(names(page)).to_have_text(["Crumb and Crust"])
    expect(page.get_by_label("Still active")).to_be_focused()
    page.get_by_role("link", name="Posts", exact=True).click()
    expect(page.locator(".tally")).to_contain_text("15 posts")
    assert state(page) == {"q": "sourdough", "ranker": "trank", "active": "true", "tab": "posts"}
    page.reload()
    expect(page.locator(".tally")).to_contain_text("15 posts")
    expect(page.get_by_label("Still active")).to_be_checked()


def test_a_date_range_and_a_language_narrow_the_results(visit):
    page = visit("?q=sourdough")
    page.locator("summary").click()
    page.get_by_label("From").fill(f"{THIS_YEAR}-01-01")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".why")).to_have_text([re.compile("^5 of")])
    page.get_by_label("Language", exact=True).select_option("ko")
    page.get_by_role("link", name="Clear the filters").click()
    expect(names(page)).to_have_count(10)


def test_back_returns_to_the_same_place(visit):
    page = visit("?q=sourdough")
    link = page.get_by_role("link", name="About this blog").nth(6)
    link.scroll_into_view_if_needed()
    before = page.evaluate("scrollY")
    link.click()
    expect(page.locator(".profile")).to_be_visible()
    page.go_back()
    expect(names(page)).to_have_count(10)
    assert page.evaluate("scrollY") == before > 0


def test_a_suggestion_is_chosen_by_keyboard(visit):
    page = visit("?view=links")
    page.keyboard.press("/")
    page.keyboard.type("sourd")
    expect(first_suggestion(page)).to_contain_text("sourdough")
    page.keyboard.press("ArrowDown")
    expect(box(page)).to_have_attribute("aria-activedescendant", "suggestion-0")
    page.keyboard.press("Enter")
    expect(names(page).first).to_have_text("Crumb and Crust")
    assert state(page) == {"q": "sourdough"}


def test_a_late_answer_keeps_the_chosen_suggestion(visit):
    page, held = visit(), []
    page.keyboard.insert_text("sour")
    expect(first_suggestion(page)).to_contain_text("sourdough")
    page.route("**/api/suggest*", lambda route: held.append(route))
    with page.expect_request("**/api/suggest*"):
        page.keyboard.insert_text("d")
    page.keyboard.press("ArrowDown")
    while not held:
        page.evaluate("0")  # Lets Playwright run the handler.
    held[0].continue_()
    expect(first_suggestion(page)).to_have_attribute("aria-selected", "true")


def test_suggestions_leave_a_korean_composition_alone(visit):
    page = visit()
    input_method = page.context.new_cdp_session(page)
    input_method.send("Input.insertText", {"text": "영"})
    input_method.send("Input.imeSetComposition", {"text": "호", "selectionStart": 1, "selectionEnd": 1})
    suggestion = first_suggestion(page)
    expect(suggestion).to_contain_text("영화")
    box(page).dispatch_event("keydown", {"key": "ArrowDown", "isComposing": True})
    expect(suggestion).to_have_attribute("aria-selected", "false")
    expect(box(page)).to_have_value("영호")
    suggestion.click()
    expect(names(page)).to_have_count(2)
    expect(box(page)).to_have_value("영화")
    expect(page.get_by_role("listbox")).to_be_hidden()


def test_results_download_as_opml_and_offer_a_feed(visit, api):
    page = visit("?q=sourdough&active=true")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as OPML").click()
    assert download.value.suggested_filename == "blogspider-sourdough.opml"
    assert [outline.get("htmlUrl") for outline in etree.parse(download.value.path()).iter("outline")] == [
        CRUMB
    ]
    feed = api.get(page.locator("link[rel=alternate]").get_attribute("href"))
    assert feed.text.count("<entry>") == 15


def test_a_blogs_page(visit):
    page = visit(f"?blog={CRUMB}")
    expect(page.get_by_role("heading", level=1)).to_have_text("Crumb and Crust")
    expect(page.locator(".history rect").first).to_be_visible()
    expect(page.locator("aside")).to_contain_text("her rye method")
    page.get_by_role("textbox", name="Search this blog").fill("compost")
    page.keyboard.press("Enter")
    expect(page.locator(".post")).to_have_count(5)
    page.get_by_role("link", name="crumb-copy.example").click()
    expect(page.locator(".warning")).to_contain_text("This is a mirror of crumb.example")
    assert state(page) == {"blog": COPY}


def test_the_topic_map_leads_to_other_topics(visit):
    page = visit("?q=sourdough&tab=map")
    expect(page.locator(".map-blogs li")).to_have_count(12)
    topic = page.locator(".map-topics").get_by_role("link", name="cycling")
    topic.focus()
    assert 0 < page.locator(".map-blogs .lit").count() < 12
    topic.click()
    expect(page.locator(".map-topics .asked")).to_have_text("cycling")


def test_the_link_graph_shows_a_farm_in_red_with_its_reasons(visit):
    page = visit("?view=links")
    members = page.locator(".web .shape.farm")
    expect(members).to_have_count(len(FARM))
    expect(members.first).to_have_css("fill", "rgb(179, 38, 30)")
    labels = [label.bounding_box() for label in page.locator(".web text:visible").all()]
    assert len(labels) > 10
    assert not any(overlap(a, b) for n, a in enumerate(labels) for b in labels[:n])
    members.first.click()
    expect(page.locator(".host .warning")).to_contain_text("one of 8 hosts")


def overlap(a, b):
    """By more than the blank margin that a text's box has."""
    across = min(a["x"] + a["width"], b["x"] + b["width"]) - max(a["x"], b["x"])
    down = min(a["y"] + a["height"], b["y"] + b["height"]) - max(a["y"], b["y"])
    return across > 6 and down > 8


@pytest.mark.parametrize(
    "address",
    [
        "?q=kimchi",
        "?q=kimchi&tab=posts",
        "?q=kimchi&tab=map",
        f"?blog={EVIL}",
        f"?blog={FILMS}",
        "?view=links&host=evil.example",
        f"?q={quote(HOSTILE)}&tab=__proto__&language={quote(HOSTILE)}&since={quote(HOSTILE)}",
    ],
)
def test_hostile_text_stays_text(visit, address):
    page = visit(address)
    expect(page.locator("main")).to_contain_text(HOSTILE)
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("window.attacked") is None
    targets = page.evaluate(
        "[...document.querySelectorAll('a')].map((a) => new URL(a.getAttribute('href'), location))"
    )
    assert {target.scheme for target in targets} <= {"http", "https"}


def test_highlights_are_placed_right_after_emoji(visit):
    assert set(visit("?q=kimchi&tab=posts").locator("mark").all_inner_texts()) == {"kimchi"}


def test_the_policy_refuses_markup_even_from_our_own_scripts(visit):
    with pytest.raises(Exception, match="TrustedHTML"):
        visit().evaluate("document.body.innerHTML = '<b>'")


def test_korean_follows_the_browser_and_a_choice_is_remembered(visit):
    page = visit("?q=영화", locale="ko-KR")
    expect(page.locator("html")).to_have_attribute("lang", "ko")
    expect(page.locator(".why").first).to_contain_text("글 8편 중 8편")
    page.get_by_role("button", name="English").click()
    page.reload()
    expect(page.locator(".why").first).to_contain_text("8 of 8 posts")


def test_both_languages_have_the_same_texts(visit):
    def shape(text):
        return {name: shape(value) for name, value in text.items()} if isinstance(text, dict) else type(text)

    page = visit()
    load = "(code) => import(`./static/js/text/${code}.js`).then((text) => text.default)"
    english, korean = (shape(page.evaluate(load, code)) for code in ("en", "ko"))
    assert english == korean and len(english) > 50


def test_every_ground_has_a_korean_sentence_with_the_same_values(visit):
    def values(sentences):
        return {kind: set(re.findall(r"\{(\w+)", sentence)) for kind, sentence in sentences.items()}

    korean = visit().evaluate("import('./static/js/text/ko-grounds.js').then((text) => text.default)")
    assert values(korean) == values(SENTENCES)


@pytest.mark.parametrize(
    ("address", "place", "text"),
    [
        (f"?blog={COPY}", ".warning", f"글 20편 중 20편이 {CRUMB}에도 있습니다"),
        (f"?blog={CRUMB}", "aside", "페이지 20개가 원본을 대표 주소"),
        (f"?view=links&host={FARM[0]}", ".warning", "호스트 8곳 가운데 하나"),
        ("?q=sourdough&since=soon", ".notice", "시작일을 2024-05-31처럼"),
        ("?q=sourdough+lang:elvish", ".notice", "lang:ko"),
    ],
)
def test_reasons_and_errors_are_in_korean(visit, address, place, text):
    shown = visit(address, locale="ko-KR").locator(place).inner_text()
    assert text in shown
    assert not re.search(r"\b(is|of|as)\b", shown)


def contrast(first, second):
    """As WCAG 2 defines it, for two CSS rgb() colours."""

    def luminance(colour):
        channels = (int(value) / 255 for value in re.findall(r"\d+", colour))
        linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def test_both_themes_have_enough_contrast(visit):
    page = visit(color_scheme="dark")
    read = "(name) => (document.body.style.color = `var(--${name})`, getComputedStyle(document.body).color)"
    papers = []
    for _ in range(2):
        papers.append(page.evaluate(read, "paper"))
        for text in ("ink", "soft", "accent", "alarm"):
            for ground in ("paper", "raised", "wash"):
                assert contrast(page.evaluate(read, text), page.evaluate(read, ground)) >= 4.5, (text, ground)
        assert contrast(page.evaluate(read, "edge"), papers[-1]) >= 3
        page.get_by_role("button", name="Dark theme").click()
    assert contrast(*papers) > 10


@pytest.mark.parametrize("address", [*VIEWS, f"?blog={EVIL}"])
def test_a_phone_needs_no_sideways_scrolling_and_controls_have_names(visit, address):
    page = visit(address, viewport={"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    tree = page.locator("body").aria_snapshot()
    assert page.get_by_role("heading", level=1).count() == 1
    assert not re.findall(r"- (?:link|button|combobox|textbox|checkbox)(?! \")", tree)


@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("?q=zeppelin", "Try fewer"),
        ("?q=sourdough&page=9", "Go to the first page"),
        ("?q=sourdough&since=soon", "Write the start date as"),
        ("?blog=nowhere.example", "crawl the blog first"),
        ("?view=links&host=nowhere.example", "not in the graph"),
    ],
)
def test_a_dead_end_says_what_to_do(visit, address, advice):
    page = visit(address)
    expect(page.locator(".notice")).to_contain_text(advice)
    expect(page.get_by_role("heading", level=1)).to_have_count(1)


def test_an_empty_index_says_what_to_do(visit, env):
    with serving(env) as url:
        expect(visit(base=url).locator(".notice")).to_contain_text("blogspider run SEED")


def test_posts_that_are_not_ranked_yet_say_what_to_do(visit, env, store):
    corpus.write(store, [corpus.hostile()])
    with serving(env) as url:
        for address in ("", "?q=kimchi"):
            expect(visit(address, base=url).locator(".notice")).to_contain_text("blogspider rank")
        expect(visit(f"?blog={EVIL}", base=url).locator(".post")).to_have_count(4)


def test_an_engine_that_is_down_says_what_to_do_and_recovers(visit, ranked_corpus, make_env, cluster):
    with (
        Relay(cluster, lambda _: HANG_UP) as relay,
        serving(make_env(ranked_corpus) | {"ELASTICSEARCH_URL": relay.url}) as url,
    ):
        page = visit("?q=sourdough", base=url)
        expect(page.locator(".notice")).to_contain_text("blogspider engine start")
        relay.intercept = None
        page.get_by_role("link", name="Try again").click()
        expect(names(page)).to_have_count(10)
