import pytest
from playwright.sync_api import expect

from tests.apps.finetunes.conftest import machine  # noqa: F401 - a fixture
from tests.support.browsing import assert_accessible
from tests.support.finetuning import colours

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("machine")]


def test_an_organiser_runs_a_transfer_study_and_reads_its_tables(admin_page, live_server, run_jobs):
    page = admin_page
    page.goto(live_server.url + colours().get_absolute_url())
    page.get_by_role("link", name="Run a transfer study").click()
    page.fill("#id_name", "first")
    page.fill("#id_models", "base")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".errorlist")).to_contain_text("needs a test")
    assert_accessible(page)
    page.fill("#id_hold_out_worlds", "2")
    page.fill("#id_checkpoint_steps", "3")
    page.get_by_role("button", name="Start").click()
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#work-status")).to_have_text("Queued")

    run_jobs()
    expect(page.locator("#transfer-worlds")).to_contain_text("100.0 ± 0.0", timeout=15_000)  # with no reload
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="transfer.tex").click()
    assert "tab:transfer-worlds" in download.value.path().read_text()
    page.get_by_role("link", name="first/1").click()
    expect(page.locator("#loss-curve .validation")).to_have_count(2)
    assert_accessible(page)
