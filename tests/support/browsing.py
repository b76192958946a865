"""Fixtures that drive the system's Chromium."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


def chromium_path():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="module")
def browser():
    if not (path := chromium_path()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop running, which Django takes for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab that fails the test on a script error or a breach of the content security policy."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(30_000)
    problems = []
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    yield context.new_page()
    context.close()
    assert problems == []


@pytest.fixture
def admin_page(page, live_server, admin_user):
    """A tab that is logged in to the admin of `live_server`."""
    log_in(page, live_server.url, admin_user.username, "password")
    return page


def log_in(page, url, name, password):
    page.goto(f"{url}/admin/")
    page.fill("#id_username", name)
    page.fill("#id_password", password)
    page.click("[type=submit]")
    page.wait_for_url("**/admin/")


ECHO_MILLISECONDS = 550  # For a little less than this, a review page takes a repeated key or tap as a slip.


def at_step(page, step):
    """Waits for a step of the review page, with its images."""
    page.wait_for_selector(f".work:not(.busy) #panel.{step}")
    page.wait_for_function(
        "() => [...document.querySelectorAll('#viewer img')].every((each) => each.complete)"
    )


def press(page, *keys, then):
    for key in keys:
        page.keyboard.press(key)
    at_step(page, then)


def pause(page):
    """As long as a person takes before they mean the same key again."""
    page.wait_for_timeout(ECHO_MILLISECONDS)


def spot(page, x, y, image=0):
    box = page.locator("#viewer .sheet img").nth(image).bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def assert_accessible(page):
    """Links fade when the colour scheme changes, so it first waits for their final colours."""
    page.wait_for_function("() => !document.getAnimations().some((each) => each instanceof CSSTransition)")
    violations = Axe().run(page).response["violations"]
    assert [(found["id"], [node["html"] for node in found["nodes"]]) for found in violations] == []
