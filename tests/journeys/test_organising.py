"""An organiser opens, previews, watches and manages a study in a browser."""

from playwright.sync_api import expect

from pixelproof.apps.jobs.models import Job
from review.models import Assignment, Reviewer, Study
from review.services.reviewers import add_reviewer
from tests.support.browsing import assert_accessible, at_step
from tests.support.factories import make_dataset
from tests.support.reviewing import cast, crowd


def test_from_the_form_to_the_close(admin_page, live_server):
    page, dataset = admin_page, make_dataset(size=2)
    page.goto(f"{live_server.url}/admin/review/study/add/?dataset={dataset.pk}")
    page.fill("#id_slug", "pilot")
    page.fill("#id_reviewers", "Smith, Jane\nBo")
    page.get_by_role("button", name="Open the study").dblclick()
    page.wait_for_url("**/studies/pilot/")
    expect(page.locator("#stage")).to_have_text("Under way")
    study = Study.objects.get()

    with page.context.expect_page() as opened:
        page.get_by_role("button", name="Preview as a reviewer").click()
    preview = opened.value
    preview.get_by_role("button", name="Start reviewing").click()
    at_step(preview, "question")
    preview.get_by_role("button", name="yes").click()
    expect(preview.locator("body")).to_contain_text("Recorded answer")
    assert (Assignment.objects.count(), Reviewer.objects.count()) == (0, 2)
    preview.close()

    jane, bo = cast(study)
    jane.review_all()
    bo.skip(bo.take())
    expect(page.locator("#stage")).to_have_text("Stuck", timeout=15_000)
    expect(page.locator("#progress")).to_contain_text("Add a reviewer")
    expect(page.locator("#done-1")).to_have_text("2")
    assert_accessible(page)

    page.get_by_text("Options").first.click()
    page.get_by_label("New name of Smith, Jane").fill("Jane Smith")
    page.get_by_role("button", name="Rename").click()
    page.get_by_text("Options").first.click()
    page.get_by_role("button", name="Exclude…").click()
    expect(page.locator("#content")).to_contain_text("2 reviews by Jane Smith will leave every statistic")
    page.get_by_role("link", name="No, go back").click()
    page.get_by_role("button", name="Close the study").click()
    expect(page.locator("#stage")).to_have_text("Closed")
    expect(page.locator("[value=add], [value=exclude], [value=import]")).to_have_count(0)
    assert [each.status for each in study.reviewers.all()] == ["active", "active"]


def test_someone_who_joins_appears_on_the_open_progress_page(admin_page, live_server, client):
    page, study = admin_page, crowd()
    add_reviewer(study=study, name="Ana")
    page.goto(live_server.url + study.get_absolute_url())
    page.get_by_text("Options").click()
    page.get_by_label("New name of Ana").fill("Half typed")
    client.post(study.join_path)
    cast(study)[1].review()
    expect(page.locator("#done-2")).to_have_text("1", timeout=15_000)
    expect(page.locator("#reviewer-rows tr")).to_have_count(2)
    expect(page.locator("#progress")).to_have_attribute("hx-get", "/studies/crowd/?listed=2")
    expect(page.get_by_label("New name of Ana")).to_have_value("Half typed")
    page.get_by_text("Options").last.click()
    page.get_by_role("button", name="Revoke the link").last.click()
    expect(page.locator("#link-2")).to_have_text("revoked")


def test_a_live_panel_outlasts_a_failed_poll_and_a_logout(admin_page, live_server):
    page, job = admin_page, Job.objects.create(kind="test", label="Work", status="running", total=9)
    page.goto(live_server.url + job.get_absolute_url())
    page.route(page.url, lambda route: route.abort(), times=1)
    expect(page.locator("#live-notice")).to_contain_text("Trying again", timeout=15_000)
    Job.objects.update(done=4)
    expect(page.locator("#content")).to_contain_text("4 of 9", timeout=15_000)
    expect(page.locator("#live-notice")).to_have_count(0)

    cookies = page.context.cookies()
    page.context.clear_cookies()
    expect(page.locator("#live-notice")).to_contain_text("logged out", timeout=15_000)
    expect(page.locator("#id_password")).to_have_count(0)
    Job.objects.update(status="done")
    page.context.add_cookies(cookies)  # as after a login in another tab
    expect(page.locator("#job-status")).to_have_text("Done", timeout=15_000)
