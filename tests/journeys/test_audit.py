import pytest
from playwright.sync_api import expect

from pixelproof.apps.catalog.services.library import sync_library
from pixelproof.apps.jobs.registry import no_progress
from review import demo, demo_dataset
from tests.support.auditing import sees_truly, work
from tests.support.browsing import assert_accessible
from tests.support.replies import answer
from tests.support.reviewing import cast

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_an_organiser_sees_the_evidence_against_the_teaching_example(admin_page, live_server):
    page, study = admin_page, demo.teaching_study(sync_library(), progress=no_progress)
    work(cast(study)[0])
    five = study.dataset.instances.filter(task="line_slope")[:5]
    answer("a model", five, [sees_truly(each) for each in five])

    page.goto(live_server.url + study.get_absolute_url())
    page.get_by_role("navigation", name="Study").get_by_role("link", name="Task audit").click()
    first = page.locator("section.audit").first
    expect(first.get_by_role("heading")).to_contain_text("line_slope suspect teaching example")
    expect(first).to_contain_text("recorded rising, answered falling", ignore_case=True)
    expect(first.get_by_role("table")).to_have_count(2)
    page.wait_for_function("() => document.querySelector('.audit img').naturalWidth > 0")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert_accessible(page)


def test_the_demos_hunt_finds_the_planted_labels_and_an_organiser_rules_on_one(admin_page, live_server):
    page, study = admin_page, demo.hunt_study()
    page.goto(live_server.url + study.dataset.get_absolute_url())
    page.get_by_role("link", name="Find errors").click()
    expect(page.locator(".suspects > li")).to_have_count(25)
    page.get_by_label("Evidence").select_option("models")
    with page.expect_navigation():
        page.get_by_role("button", name="Filter").click()
    rows = page.locator(".suspects > li")
    assert demo_dataset.PLANTED <= rows.count() < 12
    expect(rows.first).to_contain_text("4 of 4 models answer")
    page.wait_for_function("() => document.querySelector('.suspects img').naturalWidth > 0")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert_accessible(page)
    listed = set(rows.locator("h2 a").all_inner_texts())
    assert listed <= {item.instance.key for item in work(cast(study)[0])}
    key = rows.first.locator("h2 a").inner_text()
    rows.first.get_by_role("link", name="Rule on").click()
    expect(page.locator("#content")).to_contain_text(key)
