import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("ODDSMITH_TEST_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH or in ODDSMITH_TEST_BROWSER")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=[*QUIET, "--host-resolver-rules=MAP lab.test 127.0.0.1"]
        )


@pytest.fixture
def visit(browser):
    """Opens an address in a browser profile of its own. Script errors and blocked content fail the test."""
    pages, faults = [], []

    def open_page(address, **options):
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 900}, **options})
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
