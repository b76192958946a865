from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.apps.catalog.services.labels import Labels
from review.adjudication import proposal
from review.views import adjudication
from tests.support.factories import make_dataset, make_instance
from tests.support.reviewed import AGAINST, FINE, reviewed_study, said


def count(recorded, answered=None):
    reviews = [] if answered is None else [said(str(answered))] * 2
    return reviews, {"options": [], "answer_kind": "integer", "answer": str(recorded)}


def proposed(command):
    found = command("adjudicate", "proposal", "study", "shapes").json
    return found["proposed"], {
        entry["recorded"]: entry["remark"] for entry in found["answers"] if entry["remark"]
    }


def test_swapped_answers_are_proposed_and_reach_unreviewed_instances_of_that_task_only(command):
    study = reviewed_study({"a": AGAINST, "b": (FINE, {"answer": "no"}), "c": []})
    other_task, other_dataset = make_instance(study.dataset, task="other"), make_dataset(size=1)
    done = command("adjudicate", "world", "study", "shapes", "corrected", "--as-proposed")
    assert done.json["corrections"] == {"yes": "no", "no": "yes"}
    labels = Labels(study.dataset)
    assert (labels.final(Instance.objects.get(key="c")).answer, labels.final(other_task).answer) == (
        "no",
        "yes",
    )
    assert Labels(other_dataset).final(other_dataset.instances.get()).answer == "yes"


def test_nothing_is_proposed_where_only_one_prompt_family_is_inverted(command):
    wrong = {key: (AGAINST, {"family": "apart"}) for key in "abc"}
    reviewed_study(wrong | {"d": (FINE, {"family": "touch"})})
    assert proposed(command) == ({}, {"yes": proposal.FAMILIES_DIFFER})


def test_a_correction_must_be_an_option_of_every_question_that_it_reaches(command):
    reviewed_study({"a": AGAINST, "b": ([], {"options": ["yes", "never"]})})
    assert proposed(command) == ({}, {"yes": proposal.NOT_AN_OPTION})


def test_counts_that_are_all_off_by_one_are_proposed_for_unreviewed_counts_too(command):
    reviewed_study({"a": count(2, 1), "b": count(3, 2), "c": count(7), "d": count(0)})
    assert proposed(command) == ({"2": "1", "3": "2", "7": "6"}, {"7": proposal.BY_OFFSET})


def test_one_count_that_is_right_stops_that(command):
    reviewed_study({"a": count(2, 1), "b": count(3, 2), "c": count(7), "d": count(5, 5)})
    assert proposed(command) == ({"2": "1", "3": "2"}, {})


def test_many_corrections_come_from_a_table_and_the_page_keeps_those_it_does_not_list(
    command, organiser, tmp_path, monkeypatch
):
    reviewed_study({"a": count(1), "b": count(2), "c": count(3)})
    (table := tmp_path / "right.csv").write_text("Recorded,Right\n1,2\n2,\n 3 ,four\n")
    command("adjudicate", "world", "study", "shapes", "corrected", "--corrections", table)
    monkeypatch.setattr(adjudication, "MOST_ANSWERS", 2)
    path = f"/studies/study/adjudication/{Instance.objects.get(key='a').pk}/world/"
    assert "1 more recorded" in organiser.get(path).text
    organiser.post(path, {"ruling": "corrected", "recorded": ["1", "2"], "right": ["", "5"]})
    assert Standing.objects.get().corrections == {"2": "5", "3": "4"}


def test_one_picture_that_both_reviewers_missed_proposes_nothing(command):
    reviewed_study({"hard": count(9, 8), "b": count(3, 3), "c": count(4, 4)})
    assert proposed(command) == ({}, {"9": proposal.ONE_PICTURE})
