import pytest
from playwright.sync_api import expect

from pixelproof.engine.sandbox import confine
from tests.support.browsing import assert_accessible
from tests.support.samples import ALWAYS_LEFT, catalogue

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(
        not confine.available(), reason="Jobs run only bundled worlds where there is no sandbox."
    ),
]


def test_an_organiser_goes_from_a_campaign_to_a_failed_scene_and_an_instances_heat_map(admin_page, run_jobs):
    page = admin_page
    catalogue("careless", oracle=ALWAYS_LEFT)
    catalogue("sound")

    def follow(name):
        page.get_by_role("link", name=name).first.click()

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def finish(status):
        page.wait_for_selector("#cancel-job")
        run_jobs()
        expect(page.locator("#job-status")).to_have_text(status, timeout=30_000)  # with no reload

    page.click("#content a[href='/admin/catalog/campaign/']")
    follow("Trials")
    campaign_url = page.url
    press("Replay on 200 fresh scenes")
    finish("Failed")
    follow("Replay careless")
    failure = page.locator(".failure").first
    expect(failure).to_contain_text("The forward program says 'right', and the inverse program says 'left'.")
    expect(failure.locator("img")).to_have_js_property("naturalWidth", 64)
    assert_accessible(page)

    page.goto(campaign_url)
    assert_accessible(page)
    follow("sound")
    world_url = page.url
    press("Measure the pattern")
    finish("Done")
    follow("See the result")
    expect(page.locator(".heat-map")).to_have_count(6)
    press("Generate a dataset")
    page.get_by_label("Dataset", exact=True).fill("pilot")
    page.get_by_label("Scenes per world").fill("3")
    press("Generate")
    finish("Done")

    page.goto(world_url)
    assert_accessible(page)
    follow("3 in pilot")
    expect(page.locator(".tile img")).to_have_count(3)
    page.locator(".tile a").first.click()
    follow("All its details")
    press("Show where the inverse program looks")
    page.wait_for_selector("progress")
    run_jobs()
    expect(page.locator(".heat-map .cell").first).to_be_visible(timeout=30_000)
    assert_accessible(page)
