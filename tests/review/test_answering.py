import pytest

from pixelproof.apps.catalog.services.images import file_name, images_of, shown_bytes
from pixelproof.infrastructure.storage import store
from review.models import Assignment, Verdict
from review.services.studies import set_status
from tests.support.factories import make_dataset
from tests.support.reviewing import cast, open_study


def test_next_gives_the_same_assignment_until_it_is_finished(first):
    asked = first.next().json()
    assert (asked["question"], asked["options"], asked["answer_kind"]) == (
        "Is it round?",
        ["yes", "no"],
        "choice",
    )
    key = asked["assignment"]
    assert first.take() == key
    first.answer(key)
    assert first.take() == key
    first.verdict(key)
    assert first.take() != key


def test_the_image_takes_the_same_token(first, client):
    url = first.next().json()["image_url"]
    reply = first.client.get(url, headers={"Accept": "image/png"})
    assert (reply["Content-Type"], reply.content[1:4]) == ("image/png", b"PNG")
    assert client.get(url).status_code == 401


def test_an_answer_is_locked_for_good(first):
    key = first.take()
    assert first.answer(key, "no").json() == {"recorded_answer": "yes", "answer_matches": False}
    assert first.answer(key, " No. ").status_code == 200
    assert first.answer(key, "yes").status_code == 409
    assert first.answer(key, None).status_code == 409
    assert Assignment.objects.get().answer == "no"


def test_i_cannot_tell_is_an_answer(first):
    key = first.take()
    assert first.answer(key, None).json()["recorded_answer"] == "yes"
    assert first.answer(key, None).status_code == 200
    assert first.answer(key, "yes").status_code == 409


@pytest.mark.parametrize("answer", ["maybe", "", "yes or no", {"a": 1}, "ye\0s", "y" * 3000])
def test_an_impossible_answer_locks_and_reveals_nothing(first, answer):
    reply = first.answer(first.take(), answer)
    assert reply.status_code == 400
    assert "recorded_answer" not in reply.json()
    assert Assignment.objects.get().answered_at is None


@pytest.mark.parametrize(
    ("kind", "recorded", "given", "matches"),
    [
        ("integer", "0", 0, True),
        ("integer", "3", "-3", False),
        ("sequence", "A, C, B", "a c b", True),
        ("sequence", "A, C, B", ["A", "B", "C"], False),
        ("set", "B, E", "E-B", True),
        ("set", "none", [], True),
    ],
)
def test_typed_answers_are_compared_by_meaning(kind, recorded, given, matches):
    dataset = make_dataset(size=1, options=[], answer_kind=kind, answer=recorded)
    reviewer, _ = cast(open_study(dataset=dataset))
    assert reviewer.answer(reviewer.take(), given).json()["answer_matches"] is matches


def test_a_verdict_needs_an_answer_first(first):
    assert first.verdict(first.take()).status_code == 409


@pytest.mark.parametrize("bad", [{"flags": ["ugly"]}, {"note": "x" * 4001}, {"pin": {"x": 2, "y": 0}}])
def test_a_bad_verdict_is_refused(first, bad):
    first.answer(key := first.take())
    assert first.verdict(key, **bad).status_code == 400
    assert not Verdict.objects.exists()


def test_a_verdict_can_be_revised_and_keeps_its_history(first):
    key = first.review(flags=["image"], note="blurred", pin={"x": 0.25, "y": 0.5})
    first.verdict(key, ["image"], note="blurred", pin={"x": 0.25, "y": 0.5})
    first.verdict(key)
    history = [(each.flags, each.note, each.pin) for each in Verdict.objects.all()]
    assert history == [(["image"], "blurred", (0.25, 0.5)), ([], "", None)]
    first.row.refresh_from_db()
    assert (Assignment.objects.get().valid, first.row.done_count) == (True, 1)


def test_closing_freezes_reviews_and_reopening_thaws_them(study, first):
    key = first.review()
    set_status(study=study, status="closed", actor="test")
    assert (first.verdict(key, ["image"]).status_code, first.next().status_code) == (409, 204)
    assert (first.answer(key).status_code, first.verdict(key).status_code) == (200, 200), (
        "repeats change nothing"
    )
    set_status(study=study, status="open", actor="test")
    assert first.verdict(key, ["image"]).status_code == 200


def test_a_paused_study_lets_the_current_review_finish_and_serves_no_more(study, first):
    first.take()
    set_status(study=study, status="paused", actor="test")
    assert first.review()
    assert (first.next().status_code, "Retry-After" in first.next()) == (204, True)


def test_a_batch_of_answers_is_locked_before_any_recorded_answer_is_shown():
    reviewer, _ = cast(open_study(size=4, reveal_batch=3))
    keys = []
    for _ in range(3):
        keys.append(reviewer.take())
        assert reviewer.answer(keys[-1]).json() == {"recorded_answer": None, "answer_matches": None}
        assert reviewer.verdict(keys[0]).status_code == 409
    assert reviewer.next().json()["answered"]
    assert reviewer.answer(keys[0]).json()["recorded_answer"] == "yes"
    assert [reviewer.review() for _ in range(3)] == keys
    reviewer.answer(last := reviewer.take())
    assert reviewer.review() == last, "a short last batch is revealed too"
    assert reviewer.take() is None


def test_json_nested_without_end_is_bad_input(first):
    path = f"/api/v1/assignments/{first.take()}/answer/"
    assert first.client.post(path, "[" * 100_000, content_type="application/json").status_code == 400


def test_an_argument_that_is_not_text_is_bad_input(command):
    assert command("study", "report", "caf\udce9").code == 2


def reviewer_of(settings=None, **fields):
    return cast(open_study(dataset=make_dataset(size=1, **fields), **settings or {}))[0]


@pytest.mark.parametrize("images", [0, 1, 3])
def test_each_image_has_its_address_in_order(client, images):
    reviewer = reviewer_of(images=images)
    asked = reviewer.next().json()
    assert asked["image_url"] == next(iter(asked["image_urls"]), None)
    expected = [shown_bytes(each) for each in images_of(Assignment.objects.get().item.instance)]
    assert [reviewer.client.get(url).content for url in asked["image_urls"]] == expected
    for beyond in (0, max(images + 1, 2), 10**30):
        assert client.get(f"{reviewer.link}{asked['assignment']}/image/{beyond}/").status_code == 404
    reviewer.answer(key := asked["assignment"])
    assert reviewer.verdict(key, pin={"x": 0, "y": 0, "image": images}).status_code == 400
    assert reviewer.verdict(key).status_code == client.get(f"{reviewer.link}reviews/").status_code == 200


def test_a_missing_file_is_named_and_can_be_skipped(first):
    asked = first.next().json()
    store.delete(file_name(Assignment.objects.get().item.instance.image.shown_sha256))
    reply = first.client.get(asked["image_url"])
    assert (reply.status_code, "file is missing" in reply.json()["detail"]) == (404, True)
    assert first.skip(asked["assignment"]).status_code == 200


def test_a_number_is_asked_with_its_conditions_and_judged_by_them(client):
    conditions = {"unit": "cm", "precision": 1, "tolerance": 0.05}
    reviewer = reviewer_of(
        options=[], answer_kind="number", answer="10.0", accepted_answers=["20"], **conditions
    )
    asked = reviewer.next().json()
    assert conditions.items() <= asked.items()
    assert "Type a number, in cm, to 1 decimal, within 5%" in client.get(reviewer.link).text
    assert reviewer.answer(asked["assignment"], "10.3").json() == {
        "recorded_answer": "10.0",
        "answer_matches": True,
        "accepted_answers": ["10.0", "20"],
    }
    assert "Also accepted: <bdi>20</bdi>" in client.get(reviewer.link).text


def test_several_options_are_sent_as_a_list():
    reviewer = reviewer_of(
        options=["red, dark", "blue", "red"], answer_kind="multiple", answer='["red, dark", "red"]'
    )
    key = reviewer.take()
    assert [reviewer.answer(key, bad).status_code for bad in ([], ["red", "green"])] == [400, 400]
    assert reviewer.answer(key, ["red", "red, dark"]).json()["answer_matches"]


def test_a_reading_locks_nothing_and_is_what_a_lock_stores():
    reviewer = reviewer_of(options=[], answer_kind="sequence", answer="A, B")
    key = reviewer.take()
    assert reviewer.read(key, "b a").json() == {"answer": "B, A"}
    assert reviewer.read(key, "a or b").status_code == 400
    assert reviewer.read(key, "cant tell").json() == {"answer": None}
    assert Assignment.objects.get().answered_at is None
    reviewer.answer(key, "cant tell")
    assert Assignment.objects.filter(state="answered", answer=None).exists()
    assert reviewer.verdict(key, same_answer=True).status_code == 400


def test_same_answer_leaves_the_blind_answer_and_its_score():
    reviewer_of(options=[], answer_kind="text", answer="sofa").review("couch", same_answer=True)
    stored = Assignment.objects.values_list("answer", "answer_matches", "same_answer", "valid").get()
    assert stored == ("couch", False, True, True)
    assert Verdict.objects.get().same_answer


DOT = {"kind": "dot", "at": [1, 2]}


@pytest.mark.parametrize(
    ("settings", "bad"),
    [
        ({}, {"flags": ["answer"], "category": "wrong_key"}),
        ({"categories": True}, {"flags": ["image"], "category": "wrong_key"}),
        ({"categories": True}, {"category": "wrong_key"}),
        ({"scratch_layer": False}, {"flags": ["image"], "sketch": [DOT]}),
        ({}, {"sketch": [DOT]}),
    ],
)
def test_a_category_or_a_sketch_needs_its_flag_and_a_study_that_offers_it(settings, bad):
    reviewer = reviewer_of(settings)
    reviewer.answer(key := reviewer.take())
    assert reviewer.verdict(key, **bad).status_code == 400


def test_a_sketch_is_bounded_and_holds_only_numbers(first):
    first.answer(key := first.take())
    changes = [
        {"kind": ["dot"]},
        {"image": 1},
        {"colour": "red"},
        {"colour": 4},
        {"at": [1]},
        {"at": [-1, 0]},
    ]
    changes += [
        {"at": ["1", 2]},
        {"kind": "path", "points": []},
        {"kind": "path", "points": [[0, 0]] * 20_001},
    ]
    for bad in ("<svg>", {}, [1], [DOT] * 1001, *([DOT | change] for change in changes)):
        assert first.verdict(key, ["image"], sketch=bad).status_code == 400, str(bad)[:80]
    first.verdict(key, ["image"], sketch=[{"kind": "dot", "at": [1.234, 2], "label": "<b>"}])
    assert Verdict.objects.get().sketch == [{"kind": "dot", "image": 0, "colour": 0, "at": [1.2, 2]}]
