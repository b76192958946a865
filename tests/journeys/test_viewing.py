"""The review page's viewer in a real browser: images, zoom, marks and the proof."""

import time

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from pixelproof.apps.catalog.services.images import file_name
from pixelproof.infrastructure.storage import store
from review.models import Assignment
from tests.support.browsing import assert_accessible, at_step, log_in, pause, press, spot
from tests.support.factories import make_dataset, make_instance
from tests.support.reviewing import cast, open_study, study_with_a_proof

pytestmark = pytest.mark.browser


def test_marks_follow_the_zoom_outlast_a_reload_and_go_with_a_flag(page, begin, live_server, admin_user):
    study = open_study(dataset=make_dataset(size=2, images=2), categories=True)
    begin(study)
    press(page, "t", then="question")
    for x in (0.25, 0.5, 0.75):
        page.mouse.click(*spot(page, x, 0.5, image=1))
    press(page, "x", "u", "u", "w", "y", then="question")
    page.mouse.move(*spot(page, 0.1, 0.1))
    page.mouse.down()
    page.mouse.move(*spot(page, 0.5, 0.1), steps=3)
    page.mouse.up()
    tallies = page.locator("#viewer .label")
    expect(tallies).to_have_text(["1", "2"])
    press(page, "w", "PageDown", "PageDown", "+", "ArrowRight", then="question")
    box = tallies.last.bounding_box()
    middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert middle == pytest.approx(spot(page, 0.5, 0.5, image=1), abs=4) and box["width"] < 25

    press(page, "1", then="verdict")
    page.mouse.click(*middle)
    press(page, "a", "5", "n", then="verdict")
    page.keyboard.type("two, not three")
    page.get_by_role("link", name="My reviews").click()
    page.get_by_role("link", name="Back to reviewing").click()
    at_step(page, "verdict")
    expect(tallies).to_have_text(["1", "2"])
    assert_accessible(page)
    press(page, "Enter", then="question")
    expect(tallies).to_have_count(0)
    review = Assignment.objects.get(state="done")
    assert (review.flags, review.category, review.note) == (["answer"], "wrong_key", "two, not three")
    assert (review.pin_image, review.pin) == (1, pytest.approx((0.5, 0.5), abs=0.01))
    assert [(mark["kind"], mark["image"], mark["colour"]) for mark in review.sketch] == [
        ("dot", 1, 0),
        ("dot", 1, 0),
        ("path", 0, 1),
    ]
    assert review.sketch[1]["at"] == pytest.approx([32, 24], abs=0.3)
    assert page.evaluate("() => localStorage.length") == 0
    press(page, "v", then="verdict")
    expect(tallies).to_have_text(["1", "2"])

    log_in(page, live_server.url, admin_user.username, "password")
    page.goto(live_server.url + reverse("review:case", args=[study.slug, review.item.instance_id]))
    expect(tallies).to_have_text(["1", "2"])
    expect(page.locator("#viewer .sheet").nth(1).locator(".pin")).to_be_visible()


def test_pictures_as_options_several_right_options_and_no_image(page, begin):
    fetched = []
    page.on("request", lambda request: "/image/" in request.url and fetched.append(request.url))
    pictures = make_dataset("pictures", 1, images=16, options=["<image 16>", "<image 2>"], answer="<image 2>")
    begin(open_study(slug="pictures", dataset=pictures, scratch_layer=False))
    expect(page.locator("#viewer .sheet:visible")).to_have_count(16)
    expect(page.locator(".option img").first).to_have_attribute("src", fetched[0] + "16/")
    expect(page.get_by_role("button", name="Pen")).to_have_count(0)
    press(page, "b", then="verdict")
    expect(page.locator("#recorded img")).to_be_visible()

    options = ["$2$", "$4$", "5, or so"]
    words = make_dataset("words", 0)
    make_instance(words, images=0, options=options, answer_kind="multiple", answer='["$2$", "5, or so"]')
    begin(open_study(slug="words", dataset=words))
    expect(page.locator("#viewer")).to_be_hidden()
    press(page, "a", "c", "Enter", then="verdict")
    expect(page.locator(".compare")).to_contain_text("They match")
    expect(page.locator("#recorded math")).to_have_text("2")
    assert_accessible(page)


def test_an_image_that_is_late_or_missing_holds_nobody_up(page, begin):
    study = open_study(size=1)
    name = file_name(study.dataset.instances.get().image.shown_sha256)
    data = store.read(name)
    store.delete(name)
    begin(study)
    expect(page.locator("#reason")).to_have_value("The image did not load.")
    page.keyboard.press("1")
    expect(page.locator("#trouble")).to_contain_text("Not saved")
    store.add(name, data)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator("#reason")).to_be_hidden()
    store.delete(name)
    page.reload()
    page.get_by_role("button", name="Skip", exact=True).click()
    at_step(page, "rest")
    assert Assignment.objects.get().skip_reason == "The image did not load."


def test_the_proof_comes_on_a_key_after_the_reveal(page, begin):
    begin(study_with_a_proof())
    press(page, "r", then="question")
    page.locator(".option").first.click()
    at_step(page, "verdict")
    assert not Assignment.objects.exclude(proof_shown_at=None).exists()
    page.keyboard.press("r")
    expect(page.locator("[data-layer=proof]")).to_have_text("red")
    assert Assignment.objects.exclude(proof_shown_at=None).count() == 1
    page.keyboard.press("r")
    expect(page.locator("[data-layer=proof]")).to_have_text("")


def test_on_a_phone(browser, live_server):
    study = open_study(dataset=make_dataset(size=2, question="Is it round? " * 40))
    with browser.new_context(viewport={"width": 375, "height": 667}, is_mobile=True, has_touch=True) as phone:
        page = phone.new_page()
        page.goto(live_server.url + cast(study)[0].link)
        page.get_by_role("button", name="Start reviewing").tap()
        at_step(page, "question")
        image = page.locator("#viewer img")
        for button in page.locator("#viewer button:visible").all():
            assert min(button.bounding_box()["width"], button.bounding_box()["height"]) >= 44
        width, (x, y), fingers = (
            image.bounding_box()["width"],
            spot(page, 0.5, 0.5),
            phone.new_cdp_session(page),
        )
        for kind, apart in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60)):
            points = [{"x": x + side * apart, "y": y} for side in (-1, 1)]
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        pause(page)  # If fingers lift while they move, Chromium may swallow the next tap.
        fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        assert image.bounding_box()["width"] == pytest.approx(2 * width, rel=0.05)
        assert page.evaluate("() => visualViewport.scale") == 1
        page.get_by_role("button", name="Fit").tap()
        expect(image).to_have_css("width", f"{width:g}px")

        page.get_by_role("button", name="yes").tap()
        at_step(page, "verdict")
        recorded, valid = page.locator("#recorded"), page.get_by_role("button", name="Valid")
        expect(recorded).to_be_in_viewport(ratio=1)
        assert recorded.bounding_box()["y"] < valid.bounding_box()["y"]
        pause(page)
        page.locator("#pin").tap()
        expect(page.locator("#viewer .pin")).to_have_count(0)
        expect(image).to_be_in_viewport(ratio=1)
        page.touchscreen.tap(*spot(page, 0.25, 0.75))
        valid.tap()
        at_step(page, "question")
        assert Assignment.objects.get(state="done").pin == pytest.approx((0.25, 0.75), abs=0.02)

        page.set_viewport_size({"width": 740, "height": 360})
        expect(page.locator("#viewer .scroller")).to_be_in_viewport(ratio=1)
        assert page.locator("#viewer .scroller").bounding_box()["height"] > 300


def test_two_fingers_pan_any_way_with_the_pen_on_and_a_double_tap_only_zooms(browser, live_server):
    with browser.new_context(viewport={"width": 375, "height": 667}, is_mobile=True, has_touch=True) as phone:
        page = phone.new_page()
        page.goto(live_server.url + cast(open_study(size=1))[0].link)
        press(page, "Enter", then="question")
        press(page, "1", then="verdict")
        image, fingers, (x, y) = (
            page.locator("#viewer img"),
            phone.new_cdp_session(page),
            spot(page, 0.5, 0.5),
        )
        fitted, now = image.bounding_box()["width"], time.time()

        def touch(kind, *points):  # All at one moment, however slow the test is.
            touched = [{"x": x + across, "y": y + down} for across, down in points]
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touched, "timestamp": now})

        for _ in range(2):
            touch("touchStart", (0, 0))
            touch("touchEnd")
        expect(image).to_have_css("width", f"{2.5 * fitted:g}px")
        expect(page.locator("#viewer .pin")).to_have_count(0)

        press(page, "w", then="verdict")
        before = image.bounding_box()
        for kind, down in (("touchStart", 0), ("touchMove", 30), ("touchMove", 60)):
            touch(kind, (-40, down), (40, down))
        touch("touchEnd")
        assert image.bounding_box() == pytest.approx(before | {"y": before["y"] + 60}, abs=2)
        expect(page.locator("#viewer .line")).to_have_count(0)


def test_zoom_and_true_pixels(page, begin):
    begin(open_study(size=1))
    image = page.locator("#viewer img")
    assert image.bounding_box()["width"] % 64 == 0 < image.bounding_box()["height"] < 800
    expect(image).to_have_css("image-rendering", "pixelated")
    press(page, "+", "+", then="question")
    before = image.bounding_box()["x"]
    page.mouse.move(400, 400)
    page.mouse.down()
    page.mouse.move(300, 400)
    page.mouse.up()
    assert image.bounding_box()["x"] == pytest.approx(before - 100, abs=1)
    page.keyboard.press("z")
    assert image.bounding_box()["width"] == 64
