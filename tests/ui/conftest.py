import os
import secrets
import shutil

import httpx
import pytest

from blogspider.config import Config, Indexing
from blogspider.index import schema
from blogspider.index.store import Store
from tests.ui import corpus
from tests.ui.serving import serving

# The first has no windows to build, which halves the cost of a page.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 120_000  # Only a failing test waits this long. A passing one may share its machine.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def ranked_corpus(client, make_env):
    """A store that holds corpus.py's blogs. Tests only read it."""
    store = Store(client, Indexing(prefix=f"blogspider-test-{secrets.token_hex(4)}"))
    try:
        schema.prepare(store)
        corpus.build(store, Config.from_env(make_env(store)))
        yield store
    finally:
        schema.drop(store)


@pytest.fixture(scope="session")
def site(ranked_corpus, make_env):
    """The address of a server over the corpus."""
    with serving(make_env(ranked_corpus)) as url:
        yield url


@pytest.fixture(scope="session")
def api(site):
    with httpx.Client(base_url=site, timeout=60) as client:
        yield client


# Playwright keeps an event loop running in the test's thread, so it must not outlast a module.
@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("BLOGSPIDER_TEST_CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        give_up = pytest.fail if os.environ.get("BLOGSPIDER_TEST_BROWSER") == "required" else pytest.skip
        give_up("No browser: put chromium on PATH, or name it in BLOGSPIDER_TEST_CHROMIUM.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser, site):
    """visit(address, **context options) opens a page. It must run cleanly and ask no other host."""
    contexts, faults = [], []

    def open_page(address="", base=site, **options):
        def only_ours(route):
            if route.request.url.startswith(base):
                route.continue_()
            else:
                faults.append(route.request.url)
                route.abort()

        contexts.append(context := browser.new_context(**{"locale": "en-US", **options}))
        context.set_default_timeout(PATIENCE_MS)
        context.route("**/*", only_ours)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(base + address)
        page.wait_for_selector("main[aria-busy=false]")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
