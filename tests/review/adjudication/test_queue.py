import pytest
from django.utils import timezone

from pixelproof.apps.catalog.models import Standing
from pixelproof.apps.catalog.services.labels import Labels
from review.adjudication.queue import cases, next_waiting
from review.models import Assignment
from review.services.reviewers import manage
from tests.support.reviewed import AGAINST, FINE, FLAGGED, reviewed_study, said
from tests.support.samples import catalogue, distinct

COUNT = {"options": [], "answer_kind": "integer", "answer": "3"}


def keys(study):
    return [case.key for case in cases(study)]


def test_it_holds_what_anyone_flagged_and_what_reviewers_agree_on_against_the_record():
    study = reviewed_study(
        {
            "fine": FINE,
            "flagged": FLAGGED,
            "half reviewed": FLAGGED[:1],
            "against": AGAINST,
            "one slip": [said("no"), said("yes")],
            "nobody can tell": [said(None), said(None)],
            "different slips": ([said("4"), said("5")], COUNT),
            "spelt differently": ([said("Blue"), said("blue")], COUNT | {"answer_kind": "text"}),
        }
    )
    assert {
        case.key: (case.flagged_by, case.agreed_answer and case.agreed_answer.lower())
        for case in cases(study)
    } == {
        "flagged": (1, None),
        "half reviewed": (1, None),
        "against": (0, "no"),
        "spelt differently": (0, "blue"),
    }


def test_with_more_reviewers_agreement_needs_a_majority():
    rows = {"two": AGAINST + FINE, "three": [*AGAINST, said("no"), said("yes")]}
    assert keys(reviewed_study(rows, reviewers="ABCD", reviews_per_item=4)) == ["three"]


def test_an_excluded_reviewers_flags_make_no_case():
    study = reviewed_study({"flagged": FLAGGED})
    manage(study=study, action="exclude", name="A", actor="organiser", reason="")
    assert keys(study) == []


def test_the_world_with_most_cases_comes_first_and_the_queue_goes_round():
    study = reviewed_study({"a": (FLAGGED, {"task": "a"}), "b": FLAGGED, "c": FLAGGED})
    queue = cases(study)
    assert keys(study) == ["b", "c", "a"]
    assert [next_waiting(queue, after=case.id).key for case in queue] == ["c", "a", "b"]


def test_a_worlds_ruling_clears_its_cases_until_it_is_withdrawn(command):
    reviewed_study({"a": (FLAGGED, {"task": "other"}), "b": FLAGGED, "c": AGAINST})

    def waiting(*more):
        return [case["key"] for case in command("adjudicate", "queue", "study", *more).json["cases"]]

    assert command("adjudicate", "world", "study", "shapes", "invalid").json["ruling"] == "rejected"
    assert (waiting(), waiting("--ruled")) == (["a"], ["b", "c", "a"])
    command("adjudicate", "world", "study", "b", "withdrawn")
    assert waiting() == ["b", "c", "a"]


@pytest.mark.parametrize(
    ("ruling", "still_waits"),
    [
        (["valid"], True),
        (["corrected", "--correct", "no", "yes"], True),
        (["corrected", "--correct", "yes", "no"], False),
        (["invalid"], False),
    ],
)
def test_a_worlds_ruling_settles_a_later_flag_only_if_it_acts_on_that_instance(command, ruling, still_waits):
    study = reviewed_study({"before": FLAGGED, "after": FLAGGED, "other": ([], {"answer": "no"})})
    assert command("adjudicate", "world", "study", "shapes", *ruling).code == 0
    Assignment.objects.filter(item__instance__key="after").update(submitted_at=timezone.now())
    expected = ["after"] * still_waits
    assert [case.key for case in cases(study) if case.waiting] == expected
    labels = Labels(study.dataset)
    assert [i.key for i in study.dataset.instances.all() if labels.verification(i) == "disputed"] == expected


def test_a_ruling_that_came_with_an_import_settles_no_flag_raised_here():
    study = reviewed_study({"a": FLAGGED})
    Standing.objects.create(dataset=study.dataset, task="shapes", ruling="valid")
    assert [case.waiting for case in cases(study)] == [True]


def test_a_suspect_world_is_offered_though_it_has_no_case(command, organiser):
    study = reviewed_study({"a": AGAINST[:1]})
    Standing.objects.create(dataset=study.dataset, task="shapes", audit="suspect", evidence="Always no.")
    page = organiser.get("/studies/study/adjudication/").text
    assert "Always no." in page and f"/{study.items.get().instance_id}/world/" in page
    printed = command("adjudicate", "queue", "study", as_json=False).out
    assert "The task shapes is suspect, and has no ruling. Always no." in printed
    assert command("adjudicate", "queue", "study").json["suspect_tasks"] == ["shapes"]
    command("adjudicate", "world", "study", "shapes", "invalid")
    assert "Always no." not in organiser.get("/studies/study/adjudication/").text
    assert command("adjudicate", "queue", "study").json["suspect_tasks"] == []


def test_a_worlds_ruling_is_about_one_version_and_a_name_must_not_be_ambiguous(command):
    old, new = catalogue("shapes").current, catalogue("shapes", **distinct(1)).current
    reviewed_study({"old": (FLAGGED, {"version": old}), "new": (FLAGGED, {"version": new})})
    assert "several versions" in command("adjudicate", "world", "study", "shapes", "invalid").err
    command("adjudicate", "world", "study", "old", "invalid")
    assert [case["key"] for case in command("adjudicate", "queue", "study").json["cases"]] == ["new"]
