"""In a quick study, an answer that matches ends the review."""

import csv

import numpy as np
import pytest
from django.test import Client
from PIL import Image

from pixelproof.apps.catalog.services.images import store_image
from pixelproof.errors import InputError
from pixelproof.formats.images import png_bytes
from review.adjudication.queue import cases_of_dataset
from review.models import Assignment, Study
from review.reports.progress import progress
from review.services.studies import set_status
from tests.support.auditing import quiz
from tests.support.factories import make_dataset
from tests.support.reviewed import account_of
from tests.support.reviewing import ApiReviewer, cast, crowd, open_study


def work(reviewer, answer=lambda instance: "yes"):
    """Flags each mismatch. Returns the roles of the items that brought a second step."""
    second_steps = []
    for key in iter(reviewer.take, None):
        item = Assignment.objects.get(key=key).item
        if not reviewer.answer(key, answer(item.instance)).json()["finished"]:
            assert reviewer.verdict(key, ["answer"]).status_code == 200
            second_steps.append(item.role)
    return second_steps


def test_a_match_ends_the_review_once_and_can_still_get_a_verdict(client):
    reviewer, _ = cast(open_study(quick=True))
    key = reviewer.take()
    replies = [reviewer.answer(key).json() for _ in range(2)]
    assert replies == [{"recorded_answer": "yes", "answer_matches": True, "finished": True}] * 2
    assert reviewer.take() != key and ">Matched<" in client.get(f"{reviewer.link}reviews/").text
    assert "no verdict was asked" in client.get(f"{reviewer.link}latest/").text
    assert client.post(f"{reviewer.link}{key}/verdict/", {"revision": 1, "flags": "image"}).status_code == 302
    assert [each.valid for each in Assignment.objects.get(key=key).verdicts.all()] == [None, False]
    reviewer.row.refresh_from_db()
    assert reviewer.row.done_count == 1


@pytest.mark.parametrize("body", [{"answer": "no"}, {"answer": None}, {"answer": "yes", "flagging": True}])
def test_a_mismatch_or_a_wish_to_flag_brings_the_second_step(body):
    reviewer, _ = cast(open_study(quick=True))
    path = f"/api/v1/assignments/{(key := reviewer.take())}/answer/"
    assert reviewer.client.post(path, body, content_type="application/json").json()["finished"] is False
    assert reviewer.take() == key


def test_practice_keeps_its_feedback_and_matching_a_planted_answer_fails_a_check_for_good():
    study = open_study(size=3, sample=1, quick=True, practice_items=1, attention_checks=1)
    careful, careless = cast(study)
    assert sorted(work(careful)) == ["check", "practice"]
    assert sorted(work(careless, lambda _: "no")) == ["practice", "regular"]
    careless.verdict(careless.row.assignments.checks().get().key, ["answer"])
    assert [each.checks_passed for each in account_of(study).reviewers] == [1, 0]


def test_a_prolific_participant_always_sees_a_checks_instruction(command):
    study = crowd(size=2, quick=True, attention_checks=1)
    Client().post(f"{study.join_path}?PROLIFIC_PID=5f1a")
    assert sorted(work(ApiReviewer(study.reviewers.get()), lambda _: "no")) == ["check", "regular"]
    assert (
        "The 1 met by Prolific's participants said outright" in command("write-up", "crowd").json["methods"]
    )


def test_it_has_no_reveal_batch():
    with pytest.raises(InputError, match="no reveal batch"):
        open_study(quick=True, reveal_batch=2)
    assert open_study(slug="targeted", quick=True, budget=2).reveal_batch == 1


def test_only_a_small_image_comes_with_the_page():
    for side, spread, comes in ((128, 256, True), (224, 1, True), (225, 256, False), (513, 1, False)):
        pixels = np.random.default_rng(0).integers(spread, size=(side, side, 3), dtype=np.uint8)
        dataset = make_dataset(f"side-{side}", 0)
        for number in range(2):
            image = store_image(data=png_bytes(Image.fromarray(pixels)))
            dataset.instances.create(
                key=number, image=image, question=f"Why {number}?", answer="a", answer_kind="text"
            )
        reviewer, _ = cast(open_study(slug=dataset.name, dataset=dataset, quick=True))
        panel = Client(headers={"HX-Request": "true"}).post(f"{reviewer.link}next/").text
        assert ('data-pixels="data:image/png' in panel) == comes


def test_reports_files_and_the_write_up_say_that_no_verdict_was_asked(command, organiser, release, tmp_path):
    dataset = make_dataset(size=4)
    wrong = dataset.instances.first()
    command("study", "create", "study", "--dataset", dataset.name, "--reviewers", "A,B", "--quick")
    study = Study.objects.get()
    for reviewer in cast(study):
        work(reviewer, lambda instance: "no" if instance == wrong else "yes")
    assert (progress(study).stage, [case.id for case in cases_of_dataset(dataset)]) == ("settled", [wrong.pk])
    set_status(study=study, status="closed", actor="test")

    said, report = "No verdict was asked in 6 of the 8 reviews", command("study", "report", "study").json
    assert (report["flagged_by_neither"], report["flagged_by_both"], report["without_verdict"]) == (3, 1, 6)
    on_validity = [*report["validity"].values(), report["percent_agreement"], report["flag_agreement"]]
    assert {each["value"] for each in on_validity} == {None} and report["pairs"] == []
    assert report["answers"]["percent_agreement"]["value"] == 1
    methods = command("write-up", "study").json["methods"]
    assert said in methods and "agreed on validity" not in methods
    assert said in organiser.get("/studies/study/report/").text

    card = (release(dataset.name) / "README.md").read_text("utf-8")
    assert "No verdict was asked where" in card

    command("study", "export", "study", "--out", tmp_path)
    with (tmp_path / "reviews.csv").open(encoding="utf-8-sig") as file:
        rows = sorted((row["valid"], row["has_verdict"]) for row in csv.DictReader(file))
    assert rows == [("", "0")] * 6 + [("0", "1")] * 2
    assert "no verdict was asked" in (tmp_path / "agreement.csv").read_text("utf-8")


def test_a_quick_hunt_spends_its_budget_and_counts_a_match_as_reviewed():
    wrong = (3, 17, 22)
    settings = {"budget": 14, "hunt": "instances", "second_on_doubt": True, "quick": True}
    study = open_study(dataset=quiz(40, wrong=wrong), **settings)
    for reviewer in cast(study) * 8:
        work(reviewer, lambda instance: "blue" if int(instance.key[1:]) in wrong else "red")
    study.refresh_from_db()
    hunt = account_of(study).hunt
    assert (progress(study).stage, hunt.faults, hunt.second_reviews) == ("settled", 3, 3)
    assert hunt.unseen == 40 - study.item_count and hunt.remaining.value is not None


def test_the_suspects_reasons_claim_no_verdict_that_was_not_asked(command):
    study = open_study(dataset=make_dataset(size=1), quick=True)
    reviewer, _ = cast(study)
    reviewer.answer(reviewer.take(), "yes")
    (listed,) = command("suspects", study.dataset.name).json["instances"]
    assert listed["reasons"] == ["1 reviewer gives the recorded answer."]
