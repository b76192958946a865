import shlex
import threading

import pytest
from django.db import connection
from playwright.sync_api import expect

from tests.support.browsing import assert_accessible
from tests.support.campaigning import few_scenes, no_library  # noqa: F401
from tests.support.scripted import agent_table

pytestmark = [pytest.mark.browser, pytest.mark.slow, pytest.mark.usefixtures("few_scenes")]


def test_an_organiser_previews_starts_watches_stops_and_resumes_a_campaign_then_has_it_reviewed(
    admin_page, run_jobs
):
    page = admin_page

    def follow(name):
        page.get_by_role("link", name=name).first.click()

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def in_state(state):
        expect(page.locator("#campaign-state")).to_have_text(state, timeout=60_000)

    def work():
        run_jobs()
        connection.close()

    follow("Run a campaign")
    page.get_by_label("Name", exact=True).fill("First try")
    page.get_by_label("Profile", exact=True).select_option("tracing")
    page.get_by_label("Program").select_option("command")
    page.get_by_label("Command").fill(shlex.join(agent_table("fail", "hang", "succeed")["command"]))
    page.get_by_label("Most episodes").fill("2")
    press("Preview")
    expect(page.locator("#preview")).to_contain_text("This is episode 1")
    assert_accessible(page)
    press("Start as previewed")
    in_state("running")

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    expect(page.locator("#rejections")).to_contain_text("Failed the agreement check", timeout=60_000)
    follow("Episode 2")  # neither needed a reload
    expect(page.locator("#transcript")).to_contain_text("hanging", timeout=30_000)
    assert_accessible(page)
    follow("First try")
    press("Stop now")
    in_state("stopped")
    worker.join()

    press("Resume")
    in_state("running")
    run_jobs()
    in_state("finished")
    expect(page.locator(".timeline tbody .badge")).to_have_text(
        ["accepted", "interrupted", "failed its checks"]
    )
    expect(page.locator(".gallery img")).to_have_count(1)
    assert_accessible(page)
    follow("Tables and charts")
    expect(page.locator("svg.chart").first).to_contain_text("1 / 0 / 0")
    expect(page.get_by_role("columnheader", name="Share that is hard")).to_be_visible()
    assert_accessible(page)

    page.go_back()
    follow("Review in a study")
    page.get_by_label("Name").fill("pilot")
    page.get_by_label("Reviewers").fill("A, B")
    assert_accessible(page)
    press("Open the study")
    page.wait_for_selector("#cancel-job")
    run_jobs()
    follow("See the result")
    expect(page.locator("h1").last).to_contain_text("pilot")
