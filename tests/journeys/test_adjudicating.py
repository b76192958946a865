"""An adjudicator in a real browser, with the keyboard alone."""

import zipfile

import pytest
from playwright.sync_api import expect

from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.apps.catalog.services.images import store_image
from review.models import Assignment, Verdict
from tests.support.browsing import assert_accessible
from tests.support.factories import make_dataset, png
from tests.support.replies import answer
from tests.support.reviewed import AGAINST, FINE, reviewed_study, said
from tests.support.samples import catalogue

pytestmark = pytest.mark.browser


def test_from_the_queue_to_the_write_up(admin_page, live_server):
    page = admin_page
    pinned = [
        said("no", "image", note="The rim is broken here.", pin_x=0.25, pin_y=0.5),
        said("no", "answer", pin_x=0.75, pin_y=0.25),
    ]
    draft = make_dataset(size=1, version=catalogue("shapes").current, scene='{"corners": 4}').instances.get()
    restyled = {"image": store_image(data=png((400, 400))), "draft": draft}
    counts = {"task": "counts", "options": [], "answer_kind": "integer", "answer": "3"}
    study = reviewed_study(
        {
            "restyled": (pinned, restyled),
            "swapped-1": (AGAINST, {"task": "swapped"}),
            "swapped-2": (FINE, {"task": "swapped", "answer": "no"}),
            "count": ([said("4"), said("4")], counts),
        }
    )
    answer("a-model", [Instance.objects.get(key="restyled")], ["no"])
    revised = Assignment.objects.get(flag_image=True)
    for note in ("Looks fine to me.", revised.note):
        Verdict.objects.create(
            assignment=revised, valid=note != revised.note, note=note, submitted_at=study.created_at
        )

    def go(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    page.goto(f"{live_server.url}/studies/study/adjudication/")
    expect(page.locator("#waiting")).to_have_text("4")
    assert_accessible(page)
    go("Enter")
    go("w")
    expect(page.get_by_label("where yes is recorded")).to_have_value("no")
    assert_accessible(page)
    go("c")
    assert Standing.objects.get(task="swapped").corrections == {"yes": "no", "no": "yes"}

    expect(page.locator("#place")).to_have_text("Case 3 of 4, 2 waiting")
    page.keyboard.press("c")
    page.keyboard.type("five")
    go("Enter")
    assert Instance.objects.get(key="count").corrected_answer == "5"

    for text in ("The rim is broken here.", "Looks fine to me.", "a-model"):
        expect(page.locator(".case")).to_contain_text(text)
    expect(page.locator("#viewer output")).to_have_text("100%")
    image, pin = (page.locator(each).first.bounding_box() for each in ("#viewer img", ".pin:has-text('2')"))
    assert pin["x"] + pin["width"] / 2 == pytest.approx(image["x"] + 0.75 * image["width"], abs=1)
    page.keyboard.press("d")
    assert page.locator("#draft").bounding_box() == image
    page.keyboard.press("d")
    expect(page.locator("#draft")).to_be_hidden()
    for key, shown in (("h", "Show where the inverse program looks"), ("s", '{"corners": 4}')):
        page.keyboard.press(key)
        expect(page.get_by_text(shown)).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("n")
    page.keyboard.type("vexing")
    page.keyboard.press("Escape")
    go("x")
    expect(page.locator("#waiting")).to_have_text("0")
    assert study.log.filter(detail="restyled: invalid. vexing").exists()

    page.emulate_media(color_scheme="dark")
    go("b")
    assert_accessible(page)
    page.emulate_media(color_scheme="light")
    go("u")
    expect(page.locator("#place")).to_contain_text("1 waiting")
    go("2")
    assert Instance.objects.get(key="restyled").corrected_answer == "no"

    page.get_by_role("link", name="See the write-up").click()
    expect(page.locator(".tiles dd")).to_contain_text(["75.0%", "0.0%", "100.0%"])
    page.get_by_label("percentage points").fill("10")
    go("Enter")
    expect(page.locator("#advice")).to_contain_text("±10 points")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the write-up").click()
    assert "tables.tex" in zipfile.ZipFile(download.value.path()).namelist()
