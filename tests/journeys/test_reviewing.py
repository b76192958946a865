"""A reviewer in a real browser."""

import pytest
from playwright.sync_api import expect

from review.models import Assignment, Verdict
from tests.support.browsing import assert_accessible, log_in
from tests.support.factories import make_dataset
from tests.support.reviewing import cast, open_study

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


def at_step(page, step):
    page.wait_for_selector(f"#panel.{step}")
    if step in ("question", "verdict"):
        page.wait_for_function("() => document.querySelector('#viewer img').naturalWidth > 0")


def press(page, *keys, then):
    for key in keys:
        page.keyboard.press(key)
    at_step(page, then)


@pytest.fixture
def begin(page, live_server):
    def run(study, who=0, tab=page):
        tab.goto(live_server.url + cast(study)[who].link)
        press(tab, "Enter", then="question")

    return run


def test_two_keys_an_item_with_each_image_fetched_once_and_ahead(page, begin):
    fetched = []
    page.on("request", lambda request: request.url.endswith("/image/") and fetched.append(request.url))
    begin(open_study(size=3))
    for done in range(3):
        expect(page.locator("#progress")).to_contain_text(f"{done} of 3")
        press(page, "1", then="verdict")
        assert len(fetched) == min(done + 2, 3)
        press(page, "Enter", then="question" if done < 2 else "rest")
    expect(page.locator("#heading")).to_have_text("You are finished")
    assert len(set(fetched)) == len(fetched) == Verdict.objects.filter(valid=True).count() == 3


def test_a_typed_answer_a_flag_a_note_a_pin_and_a_change_of_mind(page, begin):
    begin(open_study(dataset=make_dataset(size=2, options=[], answer_kind="sequence", answer="C, S")))
    page.keyboard.type("s or c")
    page.keyboard.press("Enter")
    expect(page.locator("#panel .notice")).to_contain_text("not a possible answer")
    page.fill("#answer", "s c")
    press(page, "Enter", then="verdict")
    page.keyboard.press("Enter")
    expect(page.locator("#panel .notice")).to_contain_text("The two answers differ")
    press(page, "a", "p", "ArrowRight", "n", then="verdict")
    page.keyboard.type("am i quite sure?")  # every letter here is a hotkey outside a field
    press(page, "Control+Enter", then="question")
    review = Assignment.objects.get(state="done")
    assert (review.answer, review.flags, review.note) == ("S, C", ["answer"], "am i quite sure?")
    assert review.pin == pytest.approx((0.51, 0.5), abs=0.005)

    press(page, "Escape", "b", then="verdict")
    expect(page.locator("#viewer .pin")).to_be_visible()
    page.wait_for_load_state()
    press(page, "a", "m", then="question")
    assert [verdict.valid for verdict in review.verdicts.all()] == [False, True]


def test_skipping_and_not_being_able_to_tell(page, begin):
    begin(open_study(size=2))
    page.keyboard.press("s")
    expect(page.locator("#reason")).to_be_focused()
    page.keyboard.type("colour blind")
    page.keyboard.press("Enter")
    expect(page.locator("#reason")).to_be_hidden()
    at_step(page, "question")
    press(page, "c", then="verdict")
    press(page, "i", "Enter", then="rest")
    assert set(Assignment.objects.values_list("state", "skip_reason", "answer")) == {
        ("skipped", "colour blind", None),
        ("done", "", None),
    }


def test_a_dropped_connection_is_said_plainly_and_loses_nothing(page, begin):
    begin(open_study(size=2))
    press(page, "1", then="verdict")
    page.fill("#note", "kept")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    for fault in (lambda route: route.abort(), lose_the_reply):
        page.route("**/verdict/", fault, times=1)
        with page.expect_event("requestfailed"):
            page.keyboard.press("Control+Enter")
        expect(page.locator("#trouble")).to_contain_text("The server could not be reached")
        expect(page.locator("#note")).to_have_value("kept")
    press(page, "Control+Enter", then="question")
    expect(page.locator("#trouble")).to_be_hidden()
    assert Verdict.objects.get().note == "kept"


def test_a_double_click_a_second_tab_and_the_back_button_double_nothing(page, begin):
    begin(open_study(size=3))
    stale = page.context.new_page()
    stale.goto(page.url)
    at_step(stale, "question")
    page.get_by_role("button", name="yes").dblclick()
    at_step(page, "verdict")
    page.get_by_role("button", name="Valid").dblclick(delay=150)
    at_step(page, "question")
    stale.keyboard.press("2")
    expect(stale.locator("#panel .notice")).to_contain_text("already locked")
    page.get_by_role("link", name="My reviews").click()
    page.go_back()
    at_step(page, "question")
    assert list(Assignment.objects.exclude(answered_at=None).values_list("answer", "revision")) == [
        ("yes", 1)
    ]


def test_two_links_and_the_admin_work_side_by_side(page, begin, live_server, admin_user):
    study = open_study(size=1)
    tabs = [page, page.context.new_page()]
    for who, tab in enumerate(tabs):
        begin(study, who, tab)
    admin = page.context.new_page()
    log_in(admin, live_server.url, admin_user.username, "password")
    admin.goto(live_server.url + study.get_absolute_url())
    for tab, name in zip(tabs, "AB", strict=True):
        expect(tab.locator(".who")).to_have_text(f"Reviewing as {name}")
        press(tab, "1", then="verdict")
        press(tab, "Enter", then="rest")
    expect(admin.locator(".tiles")).to_contain_text("2 of 2")
    expect(admin.locator("#done-2")).to_have_text("1")
    assert_accessible(admin)
    admin.get_by_role("link", name="Agreement report").click()
    expect(admin.locator("#validity")).to_contain_text("100.00%")
    assert_accessible(admin)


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


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_every_page_fits_and_has_no_axe_violation(page, live_server, scheme, width):
    study = open_study(
        size=1, reviewers=["A"], guidelines="Look twice.", max_participants=1, consent_text="Agree?"
    )
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 750})

    def check():
        assert_accessible(page)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width

    link = live_server.url + cast(study)[0].link
    for url in (live_server.url + study.join_path, f"{live_server.url}/r/unknown/", link):
        page.goto(url)
        check()
    for keys, step in (
        (["Enter"], "question"),
        (["2"], "verdict"),
        (["?"], "verdict"),
        (["Escape", "i", "Enter"], "rest"),
    ):
        press(page, *keys, then=step)
        check()
    page.goto(f"{link}reviews/")
    check()
