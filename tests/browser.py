"""Headless Chromium, for the tests of pages."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


# Playwright holds the thread's event loop, so it must not outlive the module that uses it.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a file or an address. A console error or an outside request fails the test."""
    contexts, faults = {}, []

    def open_page(where, expected_error=None, locale="en-US"):
        if locale not in contexts:
            size = {"width": 1200, "height": 900}
            contexts[locale] = browser.new_context(viewport=size, locale=locale)
            contexts[locale].set_default_timeout(15_000)
        address = where.resolve().as_uri() if isinstance(where, Path) else where
        home = address.partition("?")[0]

        def admit(route):
            if route.request.url.startswith(home):
                route.continue_()
            else:
                faults.append(route.request.url)
                route.abort()

        def listen(message):
            if message.type == "error" and not (expected_error and expected_error in message.text):
                faults.append(message.text)

        page = contexts[locale].new_page()
        page.route("**/*", admit)
        page.on("console", listen)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        return page

    yield open_page
    for context in contexts.values():
        context.close()
    assert not faults
