"""One Chromium, and one build of the examples, for all the tests in this folder."""

from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from reportlib.publishing.build import build_site
from tests.support import ROOT, program


@pytest.fixture(scope="session")
def browser():
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="session")
def examples(browser, tmp_path_factory):
    """The folder of a site of the examples."""
    folder = tmp_path_factory.mktemp("site")
    build_site(ROOT / "config", folder, ["html"])
    return folder


@pytest.fixture
def visit(browser):
    """Open the page in a folder. It must make no request and log no error."""
    trouble, pages = [], []

    def visit(folder, width=1280, height=800, **options):
        page = browser.new_page(viewport={"width": width, "height": height}, **options)
        address = Path(folder, "index.html").resolve().as_uri()
        page.on("request", lambda request: request.url.startswith((address, "data:")) or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(address)
        if options.get("java_script_enabled", True):
            page.evaluate("async () => { if (typeof pageData !== 'undefined') await pageData }")
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not trouble
