"""The page in a real browser. `visit` fails a test on any script error or request to another host."""

import re
import subprocess
import sys
from urllib.parse import parse_qsl, quote, urlsplit

import pytest
from lxml import etree
from playwright.sync_api import expect

from blogspider.index.progress import ending, reporting
from blogspider.model.progress import Progress
from blogspider.model.visibility import OWN_GROUNDS
from rank_jobs.reasons import SENTENCES
from tests.support.relay import HANG_UP, Relay
from tests.ui import corpus
from tests.ui.corpus import COPY, CRUMB, EVIL, FARM, FILMS, HOSTILE, LARGE_FARM, THIS_YEAR
from tests.ui.serving import KEY, serving

VIEWS = [
    "",
    "?q=sourdough",
    "?q=sourdough&tab=posts",
    "?q=sourdough&tab=map",
    f"?blog={CRUMB}",
    "?view=links",
    "?view=links&host=ring00.example",
    "?view=follow",
    f"?view=manage&group=mirrors#key={KEY}",
    f"?blog=gone.example#key={KEY}",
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
    page = visit("?q=sourdough&mentions=true")
    page.get_by_role("link", name="Next").click()
    expect(names(page)).to_have_count(3)
    assert state(page) == {"q": "sourdough", "mentions": "true", "page": "2"}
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
    expect(page.locator(".why").first).to_have_text(re.compile("^15 of"))


def test_a_typed_limit_shows_in_its_filter_and_gives_way_to_it(visit):
    page = visit("?q=knitting+lang:en+since:2019&language=ko")
    expect(page.get_by_label("Language", exact=True)).to_have_value("en")
    expect(page.locator("#filter-dates")).to_have_text("Since Jan 1, 2019")
    page.get_by_label("Language", exact=True).select_option("")
    expect(box(page)).to_have_value("knitting")
    assert state(page) == {"q": "knitting", "since": "2019-01-01"}


def test_mentions_are_folded_away_after_the_fits(visit):
    page = visit("?q=knitting")
    expect(page.locator(".tally")).to_have_text("2 blogs on “knitting”")
    expect(names(page)).to_have_text(["Purl", "Skein"])
    page.get_by_role("link", name="1 blog only mentions it").click()
    expect(names(page)).to_have_text(["Purl", "Skein", "Diary"])
    expect(page.locator(".blog .badge").last).to_have_text("Mention")
    expect(page.locator("#mentions")).to_be_focused()


def test_a_mended_query_says_so_and_can_be_searched_as_typed(visit):
    page = visit("?q=sourdogh&tab=posts")
    expect(page.locator(".reading")).to_contain_text("“sourdogh” read as “sourdough”")
    page.get_by_role("link", name="Search as typed").click()
    expect(page.locator(".notice")).to_contain_text("Nothing on “sourdogh”")


def test_with_no_fit_the_page_says_so_and_leads_to_discovery(visit):
    page = visit(f"?q=knitting+site:diary.example#key={KEY}")
    expect(page.locator(".notice")).to_contain_text("No blog here is about “knitting”")
    expect(names(page)).to_have_count(0)
    page.get_by_role("link", name="Discover blogs on").click()
    expect(page.get_by_role("textbox", name="Topics")).to_have_value("knitting")


def test_a_search_that_a_filter_empties_does_not_deny_the_topic(visit, ranked_corpus, make_env):
    page = visit("?q=sourdough&until=1999-12-31")
    expect(page.locator(".notice")).to_contain_text("Nothing on “sourdough” with these filters")
    command = [sys.executable, "-m", "blogspider", "search", "zymurgy", "--active", "--language", "ko"]
    printed = subprocess.check_output(command, env=make_env(ranked_corpus), text=True)
    assert printed.startswith("No active blog in ko is about zymurgy")


def test_a_list_of_blogs_claims_no_topic(visit):
    page = visit("?q=site:skein.example")
    expect(page.locator(".tally")).to_have_text("1 blog")
    expect(page.locator(".blog")).not_to_contain_text("Main subject")


def test_other_words_are_listed_once(visit):
    def with_other_words(route):
        found = route.fetch().json()
        found["also"] = ["yarn"]
        found["reading"]["changes"] = [
            {"kind": "meaning", "typed": "knitting", "read": word} for word in ("yarn", "crochet")
        ]
        route.fulfill(json=found)

    page = visit("?q=knitting")
    page.route("**/api/search?*", with_other_words)
    page.reload()
    expect(page.locator(".reading")).to_contain_text("Also searched: yarn, crochet")


def test_the_keyboard_sees_its_focus_and_escapes_the_date_popup(visit):
    page = visit("?q=sourdough")
    page.locator("#filter-dates").press("Enter")
    for _ in range(6):
        page.keyboard.press("Tab")
    expect(page.get_by_label("From")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".popup")).to_be_hidden()
    expect(page.locator("#filter-dates")).to_be_focused()
    page.locator(".post a").first.focus()
    expect(page.locator(".post .clamp").first).to_have_css("outline-style", "solid")


def test_a_filter_leaves_unsent_text_alone(visit):
    page = visit("?q=sourdough")
    box(page).fill("sourdough rye")
    box(page).blur()
    page.get_by_label("Still active").check()
    expect(names(page)).to_have_count(1)
    expect(box(page)).to_have_value("sourdough rye")


def test_back_returns_to_the_same_place(visit):
    page = visit("?q=sourdough&mentions=true")
    link = page.get_by_role("link", name="About this blog").nth(6)
    link.scroll_into_view_if_needed()
    before = page.evaluate("scrollY")
    link.click()
    expect(page.locator(".profile")).to_be_visible()
    page.go_back()
    expect(names(page)).to_have_count(10)
    assert page.evaluate("scrollY") == before > 0
    page.evaluate("scrollTo(0, 300)")
    page.go_forward()
    expect(page.locator(".profile")).to_be_visible()
    page.go_back()
    expect(names(page)).to_have_count(10)
    assert page.evaluate("scrollY") == 300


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
    assert feed.text.count("<entry>") == 10  # A fifth of the feed, the most for one blog.


def test_a_slow_answer_and_a_failed_download_are_explained(visit):
    page = visit("?q=sourdough")
    down = {"error": "engine_unavailable", "message": "No answer."}
    page.route("**/*format=opml*", lambda route: route.fulfill(status=503, json=down))
    page.get_by_role("link", name="Download as OPML").click()
    expect(page.locator("#toast")).to_contain_text("The search engine is not answering")
    assert state(page) == {"q": "sourdough"}
    page.route("**/api/posts*", lambda route: None)
    page.get_by_role("link", name="Posts", exact=True).click()
    expect(page.get_by_text("Still waiting")).to_be_visible()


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
    page = visit("?q=gardening&tab=map")
    blogs = page.locator(".map-blogs li").count()
    topic = page.locator(".map-topics").get_by_role("link", name="sourdough")
    topic.focus()
    assert 0 < page.locator(".map-blogs .lit").count() < blogs
    topic.click()
    expect(page.locator(".map-topics .asked")).to_have_text("sourdough")


def test_the_link_graph_shows_a_farm_in_red_with_its_reasons(visit):
    page = visit("?view=links")
    members = page.locator(".web .shape.farm")
    expect(members).to_have_count(len(FARM) + 9)  # And a few of the large farm.
    expect(members.first).to_have_css("fill", "rgb(179, 38, 30)")
    labels = [label.bounding_box() for label in page.locator(".web text:visible").all()]
    assert len(labels) > 10
    assert not any(overlap(a, b) for n, a in enumerate(labels) for b in labels[:n])
    members.first.click()
    expect(page.locator(".host .warning")).to_contain_text("one of 8 hosts")


def test_on_a_phone_a_large_farm_is_listed_and_names_can_be_tapped(visit):
    page = visit("?view=links&host=https://WWW.ring59.example/", viewport={"width": 360, "height": 700})
    expect(page.locator(".members li")).to_have_text(LARGE_FARM)
    name = page.locator(".web text:not(.centre):visible").last
    host = name.text_content()
    name.click()
    expect(page.locator(".host h2")).to_have_text(host)
    expect(page.locator(".host h2")).to_be_in_viewport()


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
        f"?view=manage&group=all#key={KEY}",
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
    assert values(korean) == values(SENTENCES | {why.kind: why.text for why in OWN_GROUNDS})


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


@pytest.mark.parametrize("address", [*VIEWS, f"?blog={EVIL}", "?view=browse&topic=sourdough"])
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
        ("?blog=nowhere.example", "Add this blog"),
        ("?view=links&host=nowhere.example", "not in the graph"),
    ],
)
def test_a_dead_end_says_what_to_do(visit, address, advice):
    page = visit(address)
    expect(page.locator(".notice")).to_contain_text(advice)
    expect(page.get_by_role("heading", level=1)).to_have_count(1)


def test_a_collection_with_no_results_yet_says_what_it_is_waiting_for(visit, env, store):
    with serving(env) as url:
        for address in ("", "?q=kimchi"):
            expect(visit(address, base=url).locator(".notice code")).to_contain_text("blogspider discover")

        corpus.write(store, [corpus.hostile()])
        store.write([reporting("crawl", Progress(blogs=5, blogs_searchable=1, posts=4))])
        store.refresh("progress")
        for address in ("", "?q=kimchi"):
            page = visit(address, base=url)
            expect(page.locator("#progress")).to_contain_text("1 of 5 blogs searchable · 4 posts")
            expect(page.locator(".notice")).to_contain_text(re.compile("being read|under way"))
            assert not re.search("Nothing is indexed|blogspider rank", page.locator("main").inner_text())

        store.write([ending("crawl")])
        store.refresh("progress")
        expect(page.locator(".notice")).to_contain_text("blogspider rank")
        expect(visit(f"?blog={EVIL}", base=url).locator(".post")).to_have_count(4)


def test_an_engine_that_is_down_says_what_to_do_and_recovers(visit, ranked_corpus, make_env, cluster):
    with (
        Relay(cluster, lambda _: HANG_UP) as relay,
        serving(make_env(ranked_corpus) | {"ELASTICSEARCH_URL": relay.url}) as url,
    ):
        page = visit("?q=sourdough", base=url)
        expect(page.locator(".notice")).to_contain_text("not answering")
        relay.intercept = None
        page.get_by_role("link", name="Try again").click()
        expect(names(page).first).to_have_text("Crumb and Crust")
