import pytest
from playwright.sync_api import expect

from pixelproof.apps.catalog.services.library import sync_library
from pixelproof.apps.jobs.registry import no_progress
from review import demo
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
    page.get_by_role("navigation", name="Study").get_by_role("link", name="Label audit").click()
    first = page.locator("section.audit").first
    expect(first.get_by_role("heading")).to_contain_text("line_slope suspect teaching example")
    expect(first).to_contain_text("recorded rising, answered falling", ignore_case=True)
    expect(first.get_by_role("table")).to_have_count(2)
    page.wait_for_function("() => document.querySelector('.audit img').naturalWidth > 0")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert_accessible(page)
