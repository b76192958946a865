"""A reviewer answers and gives verdicts in a real browser."""

import pytest
from playwright.sync_api import expect

from review.models import Assignment, Verdict
from review.option_keys import option_keys
from review.services.studies import set_status
from tests.support.browsing import assert_accessible, at_step, log_in, pause, press, spot
from tests.support.factories import make_dataset
from tests.support.reviewing import cast, open_study
from tests.support.servers import eventually

pytestmark = pytest.mark.browser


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
    pause(page)
    press(page, "Enter", then="verdict")
    pause(page)
    page.keyboard.press("Enter")
    expect(page.locator("#panel .notice")).to_contain_text("The two answers differ")
    press(page, "a", "p", "ArrowRight", "n", then="verdict")
    expect(page.locator("#panel .notice")).to_have_count(0)
    page.keyboard.type("am i quite sure?")  # every letter here is a hotkey outside a field
    press(page, "Control+Enter", then="question")
    review = Assignment.objects.get(state="done")
    assert (review.answer, review.flags, review.note) == ("S, C", ["answer"], "am i quite sure?")
    assert review.pin == pytest.approx((0.51, 0.5), abs=0.005)

    press(page, "Escape", "F4", then="verdict")
    expect(page.locator("#viewer .pin")).to_be_visible()
    page.wait_for_load_state()
    press(page, "a", "m", then="question")
    assert [verdict.valid for verdict in review.verdicts.all()] == [False, True]
    expect(page.locator(".confirmation")).to_have_text("Your changed verdict is saved.")
    page.reload()
    expect(page.locator(".confirmation")).to_have_count(0)


def test_skipping_and_not_being_able_to_tell(page, begin):
    begin(open_study(size=2))
    page.keyboard.press("s")
    expect(page.locator("#reason")).to_be_focused()
    page.keyboard.type("colour blind")
    page.keyboard.press("Enter")
    expect(page.locator("#reason")).to_be_hidden()
    at_step(page, "question")
    press(page, "/", then="verdict")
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
    pause(page)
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


def locked():
    return list(
        Assignment.objects.exclude(answered_at=None).order_by("answered_at").values_list("answer", flat=True)
    )


def press_again_on_arrival(page, key):
    """From inside the page, so that the key follows the next step at once however slow the test runs."""
    again = "() => setTimeout(() => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', init)))"
    listen = f"addEventListener('htmx:afterSwap', {again}, {{once: true}})"
    page.evaluate(f"(init) => {listen}", {"key": key, "bubbles": True, "cancelable": True})


def shown_keys(page):
    return [key.inner_text().upper() for key in page.locator("body > :not(dialog) kbd:visible").all()]


def test_typed_text_shows_its_reading_and_is_locked_as_it_was_meant(page, begin):
    question = "Which cells differ? Name them like B4."
    cells = make_dataset(size=2, question=question, options=[], answer_kind="set", answer="C6, D3")
    begin(open_study(dataset=cells))
    assert shown_keys(page) == ["F1", "ENTER", "ESC"], "letters are typed here, so they are no keys"
    for text, reading in (
        ("d3\uff0cc6", "Reads as C6, D3"),
        ("C6 or D3", "Give one answer"),
        ("C 6, D 3", "C6, D3"),
    ):
        page.fill("#answer", text)
        expect(page.locator("#reading")).to_contain_text(reading)
    press_again_on_arrival(page, "Enter")
    press(page, "Enter", then="verdict")
    expect(page.locator(".compare")).to_contain_text("They match")
    pause(page)
    assert not Verdict.objects.exists(), "a second Enter must not pass an unread verdict"
    press(page, "Enter", then="question")
    press(page, "Escape", then="question")
    page.keyboard.type("cant tell")  # outside the field, C starts the answer and locks nothing
    expect(page.locator("#reading")).to_have_text("Reads as I can\u2019t tell")
    press(page, "Enter", then="verdict")
    assert locked() == ["C6, D3", None]

    begin(
        open_study(slug="counts", dataset=make_dataset("c", 2, options=[], answer_kind="integer", answer="4"))
    )
    for text in ("4,5", "7 or 8"):
        page.fill("#answer", "")
        page.keyboard.type(text)
        expect(page.locator("#reading .unclear")).to_be_visible()
        expect(page.locator("#answer")).to_have_value(text)
    page.fill("#answer", "5")
    page.get_by_role("button", name="Zoom in").click(click_count=2)
    top = spot(page, 0, 0)[1]
    press(page, "ArrowDown", then="question")
    assert spot(page, 0, 0)[1] < top
    page.reload()
    expect(page.locator("#answer")).to_have_value("5")
    press(page, "Enter", then="verdict")
    press(page, "s", then="question")
    page.fill("#answer", "9")
    press(page, "Escape", "F2", then="question")
    expect(page.locator("#reason")).to_be_focused()
    page.keyboard.type("too many")
    press(page, "Enter", then="rest")
    assert Assignment.objects.get(state="skipped").answer is None
    assert Assignment.objects.values_list("answer", "answer_matches", "valid").get(same_answer=True) == (
        "5",
        False,
        True,
    )


def test_no_character_that_begins_an_answer_is_a_command(page, begin):
    answers = ["bad", "Fox", "-5", ".5", "shut", "vwxyz"]
    begin(open_study(dataset=make_dataset(size=len(answers) + 1, options=[], answer_kind="text", answer="a")))
    image = page.locator("#viewer img")
    for text in answers:
        width = image.bounding_box()["width"]
        press(page, "Escape", "+", "+", "_", then="question")
        assert image.bounding_box()["width"] == pytest.approx(1.5 * width, abs=1)
        page.keyboard.type(text)
        expect(page.locator("#answer")).to_have_value(text)
        press(page, "Enter", then="verdict")
        page.keyboard.down("m")
        at_step(page, "question")
        page.keyboard.down("m")  # It is still held.
        page.keyboard.up("m")
    assert len(locked()) == Verdict.objects.filter(valid=True).count() == len(answers)


def test_a_key_that_locks_an_option_does_nothing_else_on_another_question(page, begin):
    begin(open_study(size=2))
    tools = {key for each in page.locator("[data-key]:not(.option)").all() for key in keys_of(each)}
    assert "/" in tools and tools.isdisjoint(
        option_keys(tuple(map(str, range(10, 40)))) + tuple("0123456789")
    )
    press(page, "c", "b", "f", "h", "2", then="verdict")
    assert locked() == ["no"]


def keys_of(element):
    return element.get_attribute("data-key").split()


def test_same_answer_goes_with_a_flag_and_outlasts_a_revision(page, begin):
    begin(open_study(dataset=make_dataset(size=2, options=[], answer_kind="text", answer="sofa")))
    page.keyboard.type("couch")
    press(page, "Enter", then="verdict")
    press(page, "q", "s", then="question")
    press(page, "Escape", "F4", then="verdict")
    page.wait_for_load_state()
    press(page, "i", "Enter", then="question")
    assert [(each.flags, each.same_answer) for each in Verdict.objects.all()] == [
        (["instructions"], True),
        (["instructions", "image"], True),
    ]


def test_a_refused_save_keeps_the_note_even_over_a_reload(page, begin):
    study = open_study(size=2)
    begin(study)
    press(page, "1", then="verdict")
    cast(study)[0].verdict(Assignment.objects.get(state="answered").key, ["image"])
    page.fill("#note", "long thought")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#panel .notice")).to_contain_text("another tab (flagged: image)")
    expect(page.locator("#note")).to_have_value("long thought")
    page.goto(page.url + "latest/")
    expect(page.locator("#note")).to_have_value("long thought")
    page.keyboard.press("Enter")
    expect(page.locator(".confirmation")).to_be_visible()
    assert Verdict.objects.last().note == "long thought"


CUBIC = "x^3 - 6x^2 + 11x - 6"
FORMULAS = [
    f"${CUBIC}$",
    f"${CUBIC} + {CUBIC} + {CUBIC} + 1$",
    rf"$\frac{{{CUBIC} + {CUBIC}}}{{2}}$",
    r"$\begin{cases} 1 & x > 0 \\ 2 & x < 0 \\ 3 & x = 0 \end{cases}$",
]
OUTSIDE = """() => [...document.querySelectorAll("#panel math > mrow")].filter((part) =>
    part.getBoundingClientRect().right > part.closest(".option, dd, li").getBoundingClientRect().right + 1).length"""


@pytest.mark.parametrize("width", [1280, 375])
def test_formulas_stay_in_their_boxes_and_code_keeps_its_indentation(page, begin, width):
    page.set_viewport_size({"width": width, "height": 800})
    options = [*FORMULAS, "if a:\n    b\nc", "if a:\r\n    b\r\n    c"]
    begin(open_study(dataset=make_dataset(size=2, options=options, answer=options[0])))
    assert page.evaluate("async () => (await document.fonts.load('1em \"Latin Modern Math\"')).length") == 1
    page.wait_for_function(f"() => ({OUTSIDE})() === 0")
    brace, rows = (page.locator(each).bounding_box()["height"] for each in ("mo:has(+ mtable)", "mtable"))
    assert brace > 0.8 * rows
    assert page.locator(".option > span").last.inner_text() == "if a:\n    b\n    c"
    press(page, "b", then="verdict")
    assert page.evaluate(OUTSIDE) == 0
    assert page.evaluate("() => document.documentElement.scrollWidth") <= width
    press(page, "m", then="question")
    press(page, "f", then="verdict")
    assert locked() == [options[1], options[5]]


def test_every_option_has_its_own_key_and_is_in_view(page, begin):
    page.set_viewport_size({"width": 1366, "height": 768})
    letters = list("FEDCBA")
    sentences = [
        f"Sentence {number} is rather long, and speaks of $x^2$ and the circle" for number in range(12)
    ]
    for slug, options, keys in (("letters", letters, "cb"), ("sentences", sentences, "lc")):
        dataset = make_dataset(slug, 2, question="Why? " * 400, options=options, answer=options[0])
        begin(open_study(slug=slug, dataset=dataset))
        assert len(shown := shown_keys(page)) == len(set(shown))
        expect(page.locator(".option kbd")).to_have_count(len(options))
        for option in page.locator(".option, .unsure").all():
            expect(option).to_be_in_viewport(ratio=1)
        press(page, keys[0], then="verdict")
        expect(page.locator("#recorded")).to_be_in_viewport(ratio=1)
        assert len(shown := shown_keys(page)) == len(set(shown)) and "V" in shown
        press(page, "m", then="question")
        press(page, keys[1], then="verdict")
    assert locked() == ["C", "B", sentences[11], sentences[2]]


CLASSES = ["Egyptian cat", "catamaran", "bobcat", "Cat", "crème_brûlée", *(f"class {n}" for n in range(295))]


def test_one_of_hundreds_of_options_is_found_by_typing(page, begin):
    begin(open_study(dataset=make_dataset(size=3, options=CLASSES, answer="Cat")))
    expect(page.locator(".unsure")).to_be_in_viewport(ratio=1)
    pause(page)
    page.keyboard.press("Enter")
    page.keyboard.type("zebra")
    page.keyboard.press("Enter")
    expect(page.locator("#reading")).to_have_text("No option has these words.")
    page.fill("#answer", "cat")
    expect(page.locator(".option:visible")).to_have_text(["Cat", "catamaran", "Egyptian cat", "bobcat"])
    assert_accessible(page)
    for typed, keys in (("cat", ["ArrowDown"] * 2), ("brulee creme", []), ("?", [])):
        page.fill("#answer", typed)
        press(page, "Escape" if typed == "?" else "Shift", *keys, "Enter", then="verdict")
        expect(page.locator("#recorded")).to_be_in_viewport(ratio=1)
        press(page, "m", then="rest" if typed == "?" else "question")
    assert locked() == ["Egyptian cat", "crème_brûlée", None]


def test_several_of_many_options_are_ticked_by_typing(page, begin):
    dataset = make_dataset(size=1, options=CLASSES[:30], answer_kind="multiple", answer="bobcat, class 7")
    begin(open_study(dataset=dataset))
    page.keyboard.type("bob\nclass 7\n")
    press(page, "Enter", then="verdict")
    expect(page.locator(".compare")).to_contain_text("They match")


def test_one_key_a_review_and_a_held_key_answers_once(page, begin):
    asked = []
    begin(open_study(size=4, quick=True))
    page.on("request", lambda request: "/r/" in request.url and asked.append(request.url.split("/")[-2]))
    for _ in range(2):  # The second is the repeat of a key that is held.
        page.keyboard.down("1")
        expect(page.locator("#matched")).to_be_visible()
        pause(page)
    page.keyboard.up("1")
    assert (locked(), asked) == (["yes"], ["answer"])
    assert_accessible(page)
    press(page, "1", then="question")
    press(page, "!", "1", then="verdict")
    press(page, "i", "Enter", then="question")
    press(page, "2", then="verdict")
    press(page, "m", then="rest")
    reviews = Assignment.objects.order_by("answered_at")
    assert [(each.valid, each.flags) for each in reviews] == [
        (None, []),
        (None, []),
        (False, ["image"]),
        (True, []),
    ]
    assert "image" not in asked and page.evaluate("() => localStorage.length") == 0


def test_a_second_click_or_a_second_save_changes_nothing_in_silence(page, begin):
    study = open_study(dataset=make_dataset(size=2, options=["yes", "no", "both", "neither"]))
    # Where a flag takes an option's place depends on the font, so the other reviewer goes first to find out.
    begin(study, who=1)
    option = page.get_by_role("button", name="neither").bounding_box()
    press(page, "4", then="verdict")
    flag = page.locator(".flag").first.bounding_box()
    top, bottom = max(option["y"], flag["y"]), min(option["y"] + option["height"], flag["y"] + flag["height"])
    at = (option["x"] + 100, (top + bottom) / 2)

    begin(study)
    page.evaluate("() => { performance.now = () => Infinity; }")  # However slow the test is, no time passes.
    page.mouse.click(*at)
    at_step(page, "verdict")
    assert page.evaluate("([x, y]) => !!document.elementFromPoint(x, y).closest('.flag')", at)
    page.mouse.click(*at)
    page.mouse.dblclick(*at)
    expect(page.locator(".flag :checked")).to_have_count(0)

    held = []
    page.route("**/verdict/", lambda route: held.append(route))
    for key in ("m", "a", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#saving")).to_be_visible()
    expect(page.locator(".flag :checked")).to_have_count(0)
    # Playwright hands over the request only during one of its own calls.
    eventually(lambda: page.title() and held)[0].continue_()
    at_step(page, "question")
    expect(page.locator("#trouble")).to_contain_text("saved as you first sent it")
    assert [verdict.valid for verdict in Verdict.objects.all()] == [True]


def test_a_batch_moves_the_progress_and_a_reload_keeps_a_pause_in_sight(page, begin):
    study = open_study(size=4, reveal_batch=2)
    begin(study)
    press_again_on_arrival(page, "1")
    page.keyboard.press("1")
    expect(page.locator("#progress")).to_contain_text("0 of 4 finished, 1 answered")
    at_step(page, "question")
    set_status(study=study, status="paused", actor="test")
    press(page, "2", then="verdict")
    press(page, "Enter", then="verdict")
    press(page, "m", then="rest")
    page.reload()
    expect(page.locator("#heading")).to_have_text("This study is paused")
    assert locked() == ["yes", "no"]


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
    expect(admin.locator(".tiles")).to_contain_text("1of 1 instance")
    expect(admin.locator("#done-2")).to_have_text("1")
    assert_accessible(admin)
    admin.get_by_role("link", name="Agreement report").click()
    expect(admin.locator("#validity")).to_contain_text("100.00%")
    assert_accessible(admin)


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
