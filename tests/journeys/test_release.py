from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from pixelproof.apps.catalog.models import Instance
from tests.support.browsing import assert_accessible
from tests.support.factories import make_dataset
from tests.support.releasing import edited

pytestmark = pytest.mark.browser


def test_an_organiser_restyles_a_dataset_and_releases_it(admin_page, live_server, run_jobs, model_server):
    page, dataset = admin_page, make_dataset("mazes", 2, task="maze")
    model_server.script = lambda seen: edited()
    page.goto(live_server.url + dataset.get_absolute_url())
    page.get_by_role("link", name="Export", exact=True).click()
    page.get_by_role("link", name="Restyle", exact=True).click()
    page.fill("#id_model", "painter")
    page.fill("#id_base_url", model_server.url)
    page.fill("#id_into", "mazes")
    page.press("#id_into", "Enter")
    expect(page.get_by_role("status")).to_contain_text("Dry run: 2 calls")
    assert_accessible(page)
    page.get_by_label("Add to the dataset mazes").check()
    page.get_by_role("button", name="Start").click()
    page.wait_for_selector("#job-status")
    run_jobs()
    assert Instance.objects.exclude(draft=None).count() == 2

    page.goto(live_server.url + dataset.get_absolute_url())
    page.get_by_role("link", name="Release a version").click()
    page.fill("#id_version", "1.0.0")
    assert_accessible(page)
    page.get_by_role("button", name="Freeze this version").click()
    page.wait_for_selector("#job-status")
    run_jobs()
    page.get_by_role("link", name="See the result").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the zip").click()
    assert ZipFile(download.value.path()).read("exclusions.jsonl").count(b"not fully reviewed") == 2
