import pytest

from review.models import Assignment, Item
from tests.support.reviewed import report_of
from tests.support.reviewing import cast, open_study


def roles(keys):
    return [Assignment.objects.get(key=key).item.role for key in keys]


def test_practice_comes_first_with_feedback_and_is_not_counted(client):
    study = open_study(size=5, practice_items=2, reveal_batch=2)
    first, _ = cast(study)
    assert first.next().json()["practice"]
    first.answer(first.take(), "no")
    assert "practice and does not count" in client.get(first.link).text
    first.verdict(first.take())
    assert roles([first.review(), first.take()]) == ["practice", "regular"]
    report = report_of(study)
    assert (report["unfinished"], report["reviewers"][0]["reviews"]) == (3, 0)


def test_an_attention_check_looks_ordinary_and_is_passed_by_flagging_its_answer():
    study = open_study(size=8, attention_checks=2)
    attentive, careless = cast(study)
    shapes = set()
    for key in iter(attentive.take, None):
        shapes.add(str({**attentive.next().json(), "assignment": 0, "image_url": 0, "image_urls": 0}))
        wrong = attentive.answer(key).json()["recorded_answer"] == "no"
        attentive.verdict(key, ["answer"] if wrong else [])
    assert len(shapes) == 1
    assert sorted(roles(careless.review_all())) == ["check"] * 2 + ["regular"] * 6
    report = report_of(study)
    assert [(each["checks_passed"], each["checks"]) for each in report["reviewers"]] == [(2, 2), (0, 2)]
    assert (report["instances"], report["flagged_by_neither"], report["accuracy"]["value"]) == (6, 6, 1)


def test_excluding_a_reviewer_requeues_their_items_and_deletes_nothing(command):
    study = open_study(size=3, reviewers="ABC")
    good, bad, spare = cast(study)
    good.review_all()
    bad.review(flags=["image"])
    bad.answer(bad.take())
    for _ in range(2):
        assert (
            command("study", "reviewer", "study", "exclude", "B", "--reason", "too quick").json["status"]
            == "excluded"
        )
    assert bad.next().status_code == 401
    assert list(Item.objects.values_list("open_slots", flat=True)) == [1, 1, 1]
    assert len(spare.review_all()) == 3
    report = report_of(study)
    assert (report["instances"], report["flagged_by_neither"]) == (3, 3)
    assert bad.row.assignments.count() == 2
    assert study.log.get(action="excluded a reviewer").detail == "B: too quick"


@pytest.mark.parametrize("action", ["add", "revoke", "renew", "exclude"])
def test_the_study_page_and_the_api_manage_reviewers(study, organiser, action):
    before = set(study.reviewers.values_list("token", "revoked_at", "excluded_at"))
    names = ("C", "D") if action == "add" else ("A", "B")
    organiser.post("/studies/study/manage/", {"action": action, "name": names[0], "confirmed": 1})
    organiser.post("/api/v1/studies/study/reviewers/", {"action": action, "name": names[1]})
    assert len(set(study.reviewers.values_list("token", "revoked_at", "excluded_at")) - before) == 2


def test_dismissing_passes_a_locked_answer_on_and_keeps_finished_reviews(command):
    study = open_study(size=2, reviewers="AB", reviews_per_item=1)
    gone, other = cast(study)
    gone.review()
    gone.answer(key := gone.take())
    for action in ("dismiss", "dismiss", "renew"):
        back = command("study", "reviewer", "study", action, "A").json
    assert len(other.review_all()) == 1
    assert report_of(study)["instances"] == 2
    gone.client.defaults["HTTP_AUTHORIZATION"] = f"Token {back['token']}"
    assert gone.verdict(key).status_code == 409


def test_a_slow_reviewer_still_meets_every_check():
    slow, quick = cast(open_study(size=12, reviews_per_item=1, attention_checks=3))
    keys = [slow.review()]
    while "regular" not in roles(keys):
        keys.append(slow.review())
    quick.review_all()
    assert roles(keys + slow.review_all()).count("check") == 3


def test_links_use_the_configured_address(study, organiser, settings):
    settings.CONFIGURED_URL = "https://review.example.org"
    for path in ("/studies/study/", "/api/v1/studies/study/"):
        assert "https://review.example.org/r/" in organiser.get(path).text
