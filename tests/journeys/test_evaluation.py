import pytest
from playwright.sync_api import expect

from tests.support.browsing import assert_accessible
from tests.support.factories import make_dataset, make_instance
from tests.support.replies import answer

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_an_organiser_adds_a_model_runs_it_and_finds_a_hard_world(
    admin_page, live_server, model_server, run_jobs
):
    page, dataset = admin_page, make_dataset(size=5)
    for name in ("first", "second"):
        answer(name, dataset.instances.all(), ["yes", "yes", "yes", "no", "Hard to say"], tier="frontier")
    model_server.in_turn('{"answer": "yes", "rationale": "It has no corners."}')

    page.goto(f"{live_server.url}/admin/evaluations/evaluator/add/")
    for field, value in {"name": "third", "model": "third-1", "base_url": model_server.url}.items():
        page.fill(f"#id_{field}", value)
    page.select_option("#id_tier", "frontier")
    page.click("[name=_save]")
    page.locator("tr", has_text="third-1").get_by_role("checkbox").check()
    page.select_option("[name=action]", "evaluate")
    page.click("[name=index]")

    page.select_option("#id_dataset", label="sample")
    page.click("text=Count the calls")
    expect(page.get_by_role("status")).to_contain_text("would make 5 calls")
    assert_accessible(page)
    page.click("[name=start]")
    expect(page.locator("#job-status")).to_have_text("Queued")
    run_jobs()
    page.click("text=See the result")

    expect(page.locator("table.accuracy tr", has_text="first")).to_contain_text("75.0%")
    expect(page.locator("tr", has_text="15 of 15").locator(".badge")).to_have_text("hard")
    assert_accessible(page)
    page.get_by_role("link", name="shapes").click()
    page.locator("#result_list tbody a").first.click()
    expect(page.locator("tr", has_text="third")).to_contain_text("It has no corners.")
    assert_accessible(page)


def test_long_texts_leave_the_responses_readable_on_a_laptop(admin_page, live_server):
    dataset = make_dataset("a-benchmark-with-a-long-name", 0)
    words = "Which of the shapes in the picture is the largest? " * 20
    for number in range(3):
        make_instance(
            dataset, key=f"{'0123456789abcdef' * 4}-{number}", task="attribute_group_counting", question=words
        )
    answer("HuggingFaceTB/SmolVLM-256M-Instruct", dataset.instances.all(), [words] * 3)
    admin_page.goto(f"{live_server.url}/admin/evaluations/response/")
    rows = admin_page.locator("#result_list tbody tr")
    expect(rows).to_have_count(3)
    assert admin_page.locator(".results").evaluate("(each) => each.scrollWidth <= each.clientWidth")
    assert all(row.bounding_box()["height"] < 150 for row in rows.all())
