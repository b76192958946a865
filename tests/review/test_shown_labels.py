"""A new study shows the final labels, and keeps showing them. An earlier study stays as it was."""

import pytest

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.errors import InputError
from review import blind
from review.adjudication.queue import cases
from review.models import Assignment, Study
from review.services.sampling import show_final_labels
from tests.support.auditing import work
from tests.support.factories import make_instance
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance, rule_world

pytestmark = pytest.mark.django_db


def rule(key, ruling, **said):
    rule_instance(instance=Instance.objects.get(key=key), ruling=ruling, actor="judge", **said)


@pytest.fixture
def sums():
    dataset = Dataset.objects.create(name="sums")
    for key in ("corrected", "widened", "invalid", "rewritten", "plain"):
        make_instance(dataset, key=key, options=[], answer_kind="integer", answer="5")
    rule("corrected", "corrected", answer="4")
    rule("widened", "valid", accepted=["4"])
    rule("invalid", "invalid")
    rule("rewritten", "rewritten", question="What is 2 + 3?")
    return dataset


def study_of(dataset, **settings):
    return open_study(slug="s", dataset=dataset, reviewers=["A"], reviews_per_item=1, **settings)


def shown_to_one_who_answers_four(study):
    work(cast(study)[0], lambda instance: "4")
    reveals = {each.item.instance.key: blind.reveal(each.reviewer, each) for each in Assignment.objects.all()}
    return {key: (each.recorded_answer, *each.also_accepted, each.matches) for key, each in reveals.items()}


def test_a_new_study_shows_the_labels_of_its_making_and_no_invalid_row(sums):
    study = study_of(sums)
    rule("corrected", "withdrawn")
    rule("plain", "corrected", answer="4")
    assert shown_to_one_who_answers_four(study) == {
        "corrected": ("4", True),
        "widened": ("5", "4", True),
        "rewritten-rewritten": ("5", False),
        "plain": ("5", False),
    }
    assert (study.labels, study.strata) == ("final", {"": {"population": 4, "sampled": 4, "left_out": 1}})


def test_a_targeted_study_shows_final_labels_too(sums):
    shown = shown_to_one_who_answers_four(study_of(sums, budget=20, reveal_batch=1))
    assert shown["corrected"] == ("4", True) and "invalid" not in shown


def test_an_earlier_study_goes_on_showing_recorded_labels(sums):
    study = study_of(sums)
    study.labels = Study.Shown.RECORDED
    study.save()
    study.items.update(shown_answer="", shown_added=[])
    show_final_labels(study)
    assert shown_to_one_who_answers_four(study)["corrected"] == ("5", False)


def test_an_invalid_row_is_left_out_of_chosen_ids_and_the_log_says_so(sums):
    with pytest.raises(InputError, match="none can be reviewed"):
        study_of(sums, ids=["invalid", "rewritten"])
    study = study_of(sums, ids=["invalid", "plain"])
    assert [each.instance.key for each in study.items.all()] == ["plain"]
    assert study.log.filter(detail="1 id ruled invalid or superseded: invalid").exists()


@pytest.mark.parametrize("on_world", [False, True])
def test_a_doubt_about_a_ruled_label_waits_until_someone_rules_again(on_world):
    instance = make_instance(dataset := Dataset.objects.create(name="d"))

    def correct():
        if on_world:
            return rule_world(instance, "corrected", corrections={"yes": "no"})
        return rule_instance(instance, "corrected", answer="no")

    correct()
    study = open_study(slug="s", dataset=dataset, reviewers=["A", "B"])
    for reviewer in cast(study):
        work(reviewer, lambda instance: "yes")
    assert [(case.shown_answer, case.agreed_answer, case.waiting) for case in cases(study)] == [
        ("no", "yes", True)
    ]
    correct()
    assert not cases(study)[0].waiting
