import pytest

from pixelproof.apps.catalog.models import Dataset, Standing
from pixelproof.apps.evaluations.services.report import model_report
from review.models import Assignment
from review.services.reviewers import exclude
from review.services.studies import set_status
from tests.support.auditing import add_world, audited, sees_truly, slopes, work
from tests.support.replies import answer
from tests.support.reviewing import cast, open_study


def reviewed(dataset, sees=sees_truly, reviewers=("A",), **settings):
    settings = {"reviews_per_item": len(reviewers), "reveal_batch": 200} | settings
    study = open_study(dataset=dataset, reviewers=reviewers, **settings)
    for reviewer in cast(study):
        work(reviewer, sees)
    return study


def test_a_wrong_world_is_caught_with_no_flag_and_its_status_is_recorded(command):
    dataset = slopes("slope", "honest", each=4)
    reviewed(dataset, reviewers=("A", "B"), reveal_batch=1)
    add_world(dataset, "unreviewed", each=1)
    found = audited(command, dataset)
    statuses = [(world, row["status"]) for world, row in found.items()]
    assert statuses == [("slope", "suspect"), ("unreviewed", "open"), ("honest", "confirmed")]
    assert "ecorded rising, answered falling, 8 of 8" in found["slope"]["evidence"]
    assert {"recorded": "rising", "answered": "falling", "count": 8} in found["slope"]["confusion"]
    shown = dataset.instances.filter(pk__in=found["slope"]["examples"])
    assert len(shown) == 4 and {each.answer for each in shown} <= {"rising", "falling"}
    assert Standing.objects.get(audit="suspect").evidence == found["slope"]["evidence"]
    assert "1 suspect, 1 open, 1 confirmed." in command("audit", dataset.name, as_json=False).out


@pytest.mark.parametrize(
    ("kind", "recorded", "sees", "said"),
    [
        ("integer", "23456789", lambda each: str(int(each.answer) - 1), "one less than the recorded answer"),
        ("sequence", [f"A, {x}" for x in "BCDEFGHI"], lambda each: each.answer[::-1], "the reverse of"),
        ("text", "abcdefgh", lambda each: None, "I can't tell"),
    ],
)
def test_faults_in_open_answers_are_caught(command, kind, recorded, sees, said):
    dataset = Dataset.objects.create(name="open")
    add_world(dataset, "world", recorded, each=1, options=[], answer_kind=kind)
    reviewed(dataset, sees)
    found = audited(command, dataset)["world"]
    assert found["status"] == "suspect" and said in found["evidence"]


def test_many_answers_to_one_instance_are_one_look(command):
    dataset = Dataset.objects.create(name="few")
    add_world(dataset, "slope", ["rising", "falling"], each=1)
    reviewed(dataset, reviewers=tuple("ABCDEF"))
    found = audited(command, dataset)["slope"]
    assert (found["status"], found["answers"], found["scenes"]) == ("open", 12, 2)


def test_models_move_a_world_up_the_list_and_set_no_status(command):
    dataset = slopes("honest", "slope")
    for name in ("one", "two", "three"):
        answer(name, dataset.instances.all(), [sees_truly(each) for each in dataset.instances.all()])
    found = audited(command, dataset)
    assert [(world, row["status"]) for world, row in found.items()] == [("slope", "open"), ("honest", "open")]
    assert found["slope"]["probabilities"] == found["honest"]["probabilities"]
    assert {"recorded": "rising", "answered": "falling", "count": 9} in found["slope"]["model_confusion"]


@pytest.mark.parametrize(
    ("settings", "late"),
    [({}, 0), ({"reveal_batch": 1}, 7), ({"reveal_batch": 3}, 5), ({"practice_items": 1}, 7)],
)
def test_answers_after_a_reveal_in_the_same_world_are_told_apart(command, settings, late):
    dataset = slopes("honest", each=2)
    reviewed(dataset, **settings)
    assert audited(command, dataset)["honest"]["after_reveal"] == late


def test_a_reveal_follows_the_person_into_another_study_and_touches_no_other_world(command):
    dataset = slopes("honest", each=1)
    reviewed(dataset)
    add_world(dataset, "other", each=1)
    reviewed(dataset, reviewers=("a", "B"), slug="second")
    found = audited(command, dataset)
    assert (found["honest"]["after_reveal"], found["other"]["after_reveal"]) == (4, 0)


def test_closing_a_study_records_the_audit_so_that_a_suspect_world_is_not_hard():
    dataset = slopes("slope")
    study = reviewed(dataset)
    for name in ("one", "two", "three"):
        truths = [
            sees_truly(each) if each.answer != "level" else "rising" for each in dataset.instances.all()
        ]
        answer(name, dataset.instances.all(), truths, tier="frontier")

    def hard():
        return [row.status for row in model_report(dataset=dataset, actor="test").worlds]

    assert hard() == ["hard"]
    set_status(study=study, status="closed", actor="test")
    assert hard() == ["not hard"]


def test_an_excluded_reviewer_convicts_no_world_and_a_ruling_is_kept(command):
    dataset = slopes("slope")
    study = reviewed(dataset)
    assert audited(command, dataset)["slope"]["status"] == "suspect"
    Standing.objects.update(ruling="valid")
    exclude(reviewer=study.reviewers.get(), actor="test")
    assert audited(command, dataset)["slope"]["ruling"] == "valid"
    assert list(Standing.objects.values_list("audit", "evidence", "ruling")) == [("open", "", "valid")]


def test_an_imported_status_stands_until_answers_here_settle_the_task(command):
    dataset = slopes("honest")
    Standing.objects.create(dataset=dataset, task="honest", audit="suspect", evidence=Standing.IMPORTED)
    reviewed(dataset, sample=2)
    assert audited(command, dataset)["honest"]["status"] == Standing.objects.get().audit == "suspect"
    reviewed(dataset, reviewers=("B",), slug="second")
    assert audited(command, dataset)["honest"]["status"] == Standing.objects.get().audit == "confirmed"


def test_the_pages_and_the_api_show_it_and_each_look_is_logged(command, organiser):
    dataset = slopes("<b>slope</b>")
    study = reviewed(dataset)
    link = f"/datasets/{dataset.pk}/audit/"
    assert link in organiser.get(f"/datasets/{dataset.pk}/suspects/").text
    for path in (link, "/studies/study/audit/"):
        page = organiser.get(path).text
        assert "ecorded rising, answered falling, 3 of 3" in page and "<b>" not in page
    assert organiser.post("/api/v1/audits/", {"dataset": "slopes"}).json() == command("audit", "slopes").json
    assert study.log.filter(detail="the label audit of slopes").count() == 4


def test_an_unknown_dataset_is_refused(command, organiser):
    assert command("audit", "nothing").code == 2
    assert organiser.post("/api/v1/audits/", {"dataset": "nothing"}).status_code == 400


def test_the_page_costs_the_same_queries_for_any_number_of_worlds(organiser, django_assert_max_num_queries):
    dataset = slopes(*(f"world-{number}" for number in range(25)), each=1)
    reviewed(dataset, sample=25, stratify_by="world")
    with django_assert_max_num_queries(31):
        assert organiser.get("/studies/study/audit/").status_code == 200


@pytest.mark.parametrize("how", ["accepted", "same answer"])
def test_an_accepted_answer_and_one_that_differs_only_in_form_match(command, organiser, how):
    dataset = Dataset.objects.create(name="towns")
    accepted = ["Munich", "München"] if how == "accepted" else []
    add_world(
        dataset, "t", ["Munich"], 8, options=[], answer_kind="text", accepted_answers=accepted, images=0
    )
    for number, instance in enumerate(dataset.instances.all()):
        dataset.instances.filter(pk=instance.pk).update(question=f"Which is town {number}?")
    study = open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, reveal_batch=20)
    work(cast(study)[0], lambda instance: "München")
    Assignment.objects.update(same_answer=how == "same answer")
    assert audited(command, dataset)["t"]["status"] == "confirmed"
    assert organiser.get(f"/datasets/{dataset.pk}/audit/").status_code == 200


def test_a_shown_proof_is_a_reveal(command):
    dataset = slopes("slope", each=1)
    work(cast(open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, reveal_batch=20))[0])
    assert audited(command, dataset)["slope"]["after_reveal"] == 0
    first = Assignment.objects.earliest("answered_at")
    Assignment.objects.filter(pk=first.pk).update(revealed_at=None, proof_shown_at=first.answered_at)
    assert audited(command, dataset)["slope"]["after_reveal"] == 3
