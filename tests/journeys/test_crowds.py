"""Participants come by the open link, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import assert_accessible, at_step, press
from tests.support.reviewing import an_hour_passes, crowd

pytestmark = pytest.mark.browser


@pytest.fixture
def join(page, live_server):
    """As a new person each time."""

    def run(study):
        page.context.clear_cookies()
        page.goto(live_server.url + study.join_path)
        page.get_by_role("button", name="Take part").click()
        page.get_by_role("button", name="Start reviewing").click()
        at_step(page, "question")

    return run


def review(page, *, then):
    press(page, "1", then="verdict")
    press(page, "Enter", then=then)


def test_skips_earn_the_second_code_and_reviews_the_first_and_a_reload_keeps_either(page, join):
    study = crowd(size=1, max_participants=1, max_items_per_reviewer=1)
    join(study)
    page.keyboard.press("s")
    page.fill("#reason", "no time")
    press(page, "Enter", then="rest")
    page.reload()
    expect(page.locator(".code")).to_have_text("SH0RT")
    expect(page.locator("#shortfall")).to_have_text("Completing this study takes 1 review, and you gave 0.")
    assert_accessible(page)

    join(study)
    review(page, then="rest")
    page.reload()
    expect(page.locator(".code")).to_have_text("C0DE")
    expect(page.locator("#shortfall")).to_have_count(0)


def test_a_leavers_place_goes_to_a_replacement_and_the_leaver_is_told(page, join, live_server):
    study = crowd(size=3, max_participants=1, max_items_per_reviewer=3, completion_percent=60)
    join(study)
    review(page, then="question")
    leavers_link = page.url
    page.context.clear_cookies()
    page.goto(live_server.url + study.join_path)
    expect(page.locator("main")).to_contain_text("all the participants that it needs")

    an_hour_passes()
    join(study)
    review(page, then="question")
    review(page, then="rest")
    expect(page.locator(".code")).to_have_text("C0DE")
    page.goto(leavers_link)
    expect(page.locator("#heading")).to_have_text("Your place has gone to someone else")
    expect(page.locator(".code")).to_have_text("SH0RT")
