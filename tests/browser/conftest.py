"""`make test-browser`: reports as Chromium shows them."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.replay.conftest import chase, kickabout, replay, tumbles  # noqa: F401

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="session")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.fail("these tests need Chromium on the PATH; on Debian, `apt-get install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def show(browser, replay, tmp_path):  # noqa: F811
    """Open a log's report, offline. The test fails if the page asks for anything, complains, or runs a script."""
    pages, troubles = [], []

    def open_report(*logs, width=1100, **context):
        output = replay(*logs, "--json", "--report", path := tmp_path / "my report.html")[1]
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **context)
        pages.append(page)
        page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.goto(path.as_uri())
        return page, output

    yield open_report
    for page in pages:
        page.close()
    assert not troubles
