"""Every page and command tells one story of how far a study is, and a closed study stays as it was."""

import re

import pytest

from pixelproof.errors import ConflictError
from review.models import Assignment, Verdict
from review.reports.progress import progress
from review.services import claiming, queue, reviewing
from review.services.reviewers import find_reviewer, manage
from review.services.studies import set_status, update_study
from tests.support.auditing import slopes, work
from tests.support.reviewing import cast, open_study


def test_every_place_counts_the_same_reviews(organiser, command):
    study = open_study(size=5, reviewers="ABC", practice_items=1, attention_checks=1)
    first, excluded, _ = cast(study)
    first.review_all()
    excluded.review_all()
    manage(study=study, action="exclude", name="B", actor="organiser")
    assert command("study", "status", "study").json["reviews"] == 3
    assert organiser.get("/api/v1/studies/study/progress/").json()["reviews"] == 3
    assert 'field-reviews">3<' in organiser.get("/admin/review/study/").text
    assert re.search(r"<dd>3 of 6\b.*id=\"done-1\">3<", organiser.get("/studies/study/").text, re.DOTALL)
    assert "3 of 6" in organiser.get("/admin/").text


def test_answers_in_a_reveal_batch_are_progress(organiser):
    study = open_study(reveal_batch=3)
    first, _ = cast(study)
    for _ in range(2):
        first.answer(first.take())
    assert (queue.position(first.row), progress(study).answered) == ((0, 2, 4), 2)
    home = organiser.get("/admin/").text
    assert "2 answers with no verdict yet" in home and "no review yet" not in home


def test_a_study_that_cannot_finish_says_why_until_it_can(organiser, command):
    study = open_study(size=2)
    first, second = cast(study)
    assert progress(study).stage == "under way"
    first.skip(first.take())
    found = command("study", "status", "study").json
    assert (found["stage"], "can review 1 instance" in found["advice"]) == ("stuck", True)
    for path in ("/admin/", "/admin/review/study/", "/studies/study/"):
        assert "Too few people are left" in organiser.get(path).text
    manage(study=study, action="add", name="C", actor="organiser")
    assert progress(study).stage == "under way"
    update_study(study=study, actor="organiser", max_items_per_reviewer=1)
    assert "1 review short" in progress(study).advice
    update_study(study=study, actor="organiser", max_items_per_reviewer=None)
    second.answer(second.take())
    manage(study=study, action="revoke", name="B", actor="organiser")
    assert "locked by B" in progress(study).advice


def test_a_targeted_study_that_wants_nothing_more_is_settled(organiser):
    study = open_study(dataset=slopes("slope", "sound"), budget=500, reveal_batch=1)
    work(cast(study)[0])
    study.refresh_from_db()
    assert (progress(study).stage, progress(study).reviews < 500) == ("settled", True)
    home = organiser.get("/admin/").text
    assert "The study study is settled" in home and "no study wants reviews" in home


def test_a_targeted_study_whose_reviewers_are_all_at_their_caps_is_stuck():
    study = open_study(size=30, reviewers="A", budget=20, hunt="instances", max_items_per_reviewer=2)
    cast(study)[0].review_all()
    assert progress(study).stage == "stuck"


@pytest.mark.parametrize("action", ["add", "dismiss", "exclude", "rename"])
def test_a_closed_study_keeps_its_reviewers(study, command, action):
    set_status(study=study, status="closed", actor="organiser")
    refused = command("study", "reviewer", "study", action, "C" if action == "add" else "A", "--to", "Z")
    assert (refused.code, "closed" in refused.err) == (2, True)
    assert [(each.name, each.status) for each in study.reviewers.all()] == [("A", "active"), ("B", "active")]


def test_a_closed_study_keeps_its_method(study, organiser):
    def patch(**body):
        return organiser.patch("/api/v1/studies/study/", body, content_type="application/json").status_code

    assert [patch(status="closed"), patch(guidelines="Late."), patch(completion_code="C0DE")] == [
        200,
        409,
        200,
    ]
    assert patch(status="open", guidelines="In time.") == 200


def test_the_settings_form_changes_only_what_was_edited(organiser):
    study = open_study(guidelines="One.\nTwo.")
    set_status(study=study, status="closed", actor="organiser")
    path = f"/admin/review/study/{study.pk}/change/"
    form = {
        each.name: each.value() for each in organiser.get(path).context["form"] if each.value() is not None
    }
    assert organiser.post(path, form | {"guidelines": "One.\r\nTwo.", "title": "Done"}).status_code == 302
    assert study.log.first().data == {"title": "Done"}
    assert "Reopen it to change: guidelines" in organiser.post(path, form | {"guidelines": "Three."}).text


def test_a_request_that_began_before_the_close_saves_nothing_after_it(study, first, second):
    first.answer(key := first.take())
    judging, claiming_one = (find_reviewer(token=each.row.token) for each in (first, second))
    set_status(study=study, status="closed", actor="organiser")
    with pytest.raises(ConflictError, match="closed"):
        reviewing.give_verdict(reviewer=judging, key=Assignment.objects.get().key, flags=[])
    assert claiming.next_assignment(reviewer=claiming_one) is None
    assert (Verdict.objects.count(), Assignment.objects.count()) == (0, 1)
    set_status(study=study, status="open", actor="organiser")
    assert first.verdict(key).status_code == 200


def test_renaming_keeps_the_link_and_is_logged_like_adding(study, first, command):
    assert command("study", "reviewer", "study", "rename", "A", "--to", "b").code == 2
    assert (
        command("study", "reviewer", "study", "rename", "A", "--to", "Smith, Jane").json["token"]
        == first.row.token
    )
    command("study", "reviewer", "study", "add", "A")
    assert [(each.action, each.detail) for each in study.log.all()[:2]] == [
        ("added a reviewer", "A"),
        ("renamed a reviewer", "A to Smith, Jane"),
    ]
