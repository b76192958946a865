import random

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from review.audit.fault_shares import fault_shares
from review.models import Assignment, LogEntry
from review.suspects.listing import Suspects
from tests.support.auditing import audited, hunt, quiz, quiz_answers
from tests.support.factories import make_dataset, make_instance
from tests.support.replies import answer
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance

pytestmark = pytest.mark.django_db


@pytest.fixture
def suspects(command):
    return lambda *options: command("suspects", "quiz", *options).json["instances"]


def test_wrong_keys_head_the_list_with_a_suggestion_and_a_reason(suspects):
    quiz(wrong=(3, 17))
    first, second, third = suspects("--top", 3)
    assert {first["id"], second["id"]} == {"q3", "q17"}
    assert first["probability"] > 0.4 > 0.1 > third["probability"]
    assert (first["suggested_answer"], first["reasons"]) == ("blue", ["3 of 3 models answer “blue”."])
    assert third["suggested_answer"] is None
    assert len(suspects()) == 30


def test_open_answers_that_differ_only_in_form_are_one_answer(suspects):
    dataset = Dataset.objects.create(name="quiz")
    kind = {"answer_kind": "text", "options": []}
    instances = [make_instance(dataset, key=f"q{n}", answer=f"town {n}", **kind) for n in range(12)]
    for name, odd in (("a", "Paris"), ("b", "paris"), ("c", "PARIS")):
        answer(name, instances, [odd] + [each.answer for each in instances[1:]])
    first = suspects()[0]
    assert (first["id"], first["suggested_answer"].lower()) == ("q0", "paris")
    assert first["reasons"][0].startswith("3 of 3 models answer")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"options": ["yes", "no", "no"]}, "The option “no” is offered twice."),
        ({"answer": "maybe"}, "The recorded answer is not among the options."),
        ({"question": "Is <image 2> red?"}, "The question refers to image 2, which is missing."),
        (
            {"question": "What is in the picture?", "images": 0},
            "The question speaks of an image, and has none.",
        ),
        ({"question": "Is bar {name} the tallest?"}, "The placeholder {name} was never filled in."),
        ({"defect": "its image is unreadable"}, "The row is defective: its image is unreadable."),
    ],
)
def test_a_row_that_shows_its_own_fault_needs_no_model(suspects, fields, reason):
    dataset = Dataset.objects.create(name="quiz")
    for question in (
        r"Is $\frac{abc}{2} \in {set}$?",
        r"Is \text{red} in {a, b} or {x}?",
        r"Is $$x \text { for } {all}$$ or \text { for } right?",
        "Is <image 1> red?",
        "Is <image1> or <image2> red?",
    ):
        make_instance(dataset, question=question)
    make_instance(dataset, question="What is the image of x under f?", images=0)
    make_instance(dataset, key="bad", **fields)
    first, *others = suspects()
    assert (first["id"], first["reasons"]) == ("bad", [reason]) and first["probability"] >= 0.5
    assert all(each["probability"] < 0.1 for each in others)


def test_a_repeated_question_with_another_key_is_named_and_the_odd_one_comes_first(suspects):
    dataset = Dataset.objects.create(name="quiz")
    for key, given in (("a", "yes"), ("b", "yes"), ("c", "no")):
        make_instance(dataset, key=key, answer=given, images=0, question="Is 7 prime?")
    first = suspects()[0]
    assert first["id"] == "c" and "the answer “yes” as b" in first["reasons"][0]


def test_defects_come_first_and_rulings_take_instances_off_the_list(suspects):
    dataset = quiz(wrong=(3, 17), tasks=3)
    Instance.objects.filter(key="q9").update(defect="no image")
    Instance.objects.filter(key="q3").update(ruling="valid")
    Standing.objects.create(dataset=dataset, task="task-1", ruling="rejected")
    listed = suspects()
    assert [each["id"] for each in listed[:2]] == ["q9", "q17"]
    assert len(listed) == 19 and "task-1" not in {each["task"] for each in listed}


def test_after_a_tasks_correction_models_are_set_against_the_final_label(suspects):
    dataset = quiz()
    Standing.objects.create(dataset=dataset, task="task-0", ruling="corrected", corrections={"red": "green"})
    first = suspects()[0]
    assert (first["answer"], first["suggested_answer"]) == ("green", "red")


def test_peoples_answers_and_flags_count_and_the_look_is_logged(suspects):
    dataset = quiz(models=0)
    study = open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, ids=["q1", "q2"])
    hunt(cast(study)[0], wrong=(1,))
    listed = suspects()
    assert (listed[0]["id"], listed[-1]["id"], listed[0]["suggested_answer"]) == ("q1", "q2", "blue")
    assert listed[0]["reasons"] == ["1 reviewer answers “blue”.", "1 reviewer flags it."]
    assert [each["id"] for each in suspects("--evidence", "people")] == ["q1"]
    assert len(suspects("--unreviewed")) == 28
    assert LogEntry.objects.filter(detail="the suspects of quiz").count() == 3


def test_giving_in_to_a_proof_does_not_clear_an_instance(suspects):
    (reviewer,) = cast(open_study(dataset=quiz(models=0), reviewers=["A"], reviews_per_item=1, ids=["q1"]))
    reviewer.review("blue")
    own_mistake = suspects("--reviewed")[0]["probability"]
    Assignment.objects.update(proof_shown_at=Assignment.objects.get().revealed_at)
    assert suspects("--reviewed")[0]["probability"] > 3 * own_mistake


def test_the_page_the_api_and_the_command_filter_alike(suspects, organiser, command):
    dataset = quiz(wrong=(3, 16), tasks=2)
    Instance.objects.filter(key="q3").update(question="Is <b>this</b> red?")
    query = "task=task-1&evidence=models&reviewed=false&min_probability=0.3"
    listed = suspects("--task", "task-1", "--evidence", "models", "--unreviewed", "--min-probability", 0.3)
    assert [each["id"] for each in listed] == ["q3"]
    assert organiser.get(f"/api/v1/suspects/?dataset=quiz&{query}").json()["instances"] == listed
    page = organiser.get(f"/datasets/{dataset.pk}/suspects/?{query}")
    assert [each.key for each, _ in page.context["rows"]] == ["q3"] and "<b>this" not in page.text
    assert f"/adjudication/instances/{Instance.objects.get(key='q3').pk}/" in page.text
    assert organiser.get("/api/v1/suspects/?dataset=quiz&task=other").status_code == 400


def test_an_empty_dataset_has_no_suspects(suspects):
    Dataset.objects.create(name="quiz")
    assert suspects() == []


def test_a_clean_audit_of_an_imported_task_claims_only_that_no_systematic_fault_was_found(command, organiser):
    dataset = quiz(models=0)
    assert "unknown" in fault_shares(dataset)["task-0"].sentence
    hunt(
        cast(open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, sample=12, reveal_batch=20))[0]
    )
    row = audited(command, dataset)["task-0"]
    assert row["status"] == "confirmed" and "single questions may be wrong" in row["single_questions"]
    assert row["fault_share"] == pytest.approx(
        {"value": 0, "low": 0, "high": 0.2425, "random_reviews": 12, "faults": 0}, abs=1e-4
    )
    page = organiser.get(f"/datasets/{dataset.pk}/audit/").text
    assert 'good">no systematic fault found<' in page and "0% to 24%" in page


def test_chosen_instances_make_no_task_suspect_and_no_share_of_random_reviews(command):
    wrong = range(6)
    dataset = quiz(wrong=wrong)
    ids = [f"q{number}" for number in wrong]
    hunt(cast(open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, ids=ids))[0], wrong=wrong)
    row, share = audited(command, dataset)["task-0"], fault_shares(dataset)["task-0"]
    assert (row["status"], row["answers"]) == ("open", 0)
    assert row["evidence"] == "No blind human answers count yet."
    assert share.value is None and "unknown" in share.sentence


def test_a_rewrite_is_no_further_question_and_a_task_that_is_judged_whole_has_an_exact_share():
    dataset = quiz(4, models=0)
    first = dataset.instances.get(key="q0")
    rule_instance(instance=first, ruling="rewritten", question="Which colour?", actor="boss")
    hunt(cast(open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, ids=["q1", "q2", "q3"]))[0])
    assert fault_shares(dataset)["task-0"].sentence == "Every question was judged, and 25% are faulty."


def test_known_faults_above_the_samples_interval_do_not_pass_for_a_full_review():
    dataset = quiz(models=0)
    hunt(cast(open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, sample=12))[0])
    unseen = dataset.instances.exclude(pk__in=Assignment.objects.values("item__instance"))
    Instance.objects.filter(pk__in=list(unseen.values_list("pk", flat=True)[:15])).update(ruling="invalid")
    assert fault_shares(dataset)["task-0"].sentence.startswith("At least 50% of the questions are faulty")


def test_the_list_says_when_the_models_tell_nothing(organiser):
    dataset = quiz(80, models=0)
    page, instances = f"/datasets/{dataset.pk}/suspects/", list(dataset.instances.order_by("pk"))
    assert f"/evaluations/import/?dataset={dataset.pk}" in organiser.get(page).text
    for name in ("a", "b", "c"):
        answer(name, instances, random.Random(name).choices(instances[0].options, k=80))
    assert "too weak to help" in organiser.get(page).text
    assert "too weak to help" in Suspects(dataset).caveat
    quiz_answers(dataset, wrong=(3,))
    assert not Suspects(dataset).caveat


def test_only_an_order_is_shown_until_reviews_have_calibrated_it(organiser, command):
    wrong = range(0, 120, 3)
    dataset = quiz(120, models=0)
    page = f"/datasets/{dataset.pk}/suspects/"

    def shown():
        text, done = (
            command("suspects", "quiz", as_json=False).out,
            command("suspects", "quiz", "--unreviewed").json,
        )
        return (
            done["calibrated"],
            "%<small>faulty" in organiser.get(page).text,
            "%" in text,
            done["instances"],
        )

    assert shown()[:3] == (False, False, False)
    hunt(cast(open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, sample=100))[0], wrong=wrong)
    *flags, unreviewed = shown()
    assert all(flags) and 0.25 < unreviewed[10]["probability"] < 0.42


def test_an_answer_that_is_said_to_be_the_same_is_given_in_its_own_words(command):
    dataset = make_dataset(size=1, options=[], answer="sofa", answer_kind="text")
    reviewer, _ = cast(open_study(dataset=dataset))
    reviewer.answer(key := reviewer.take(), "couch")
    reviewer.verdict(key, same_answer=True)
    (listed,) = command("suspects", dataset.name).json["instances"]
    assert listed["reasons"][0] == "1 reviewer answers “couch”."
