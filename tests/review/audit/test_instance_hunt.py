import pytest

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.jobs.models import Job
from review.models import Assignment, Shortlist
from review.targeting import instance_hunt, rounds
from tests.support.auditing import audited, hunt, quiz, quiz_answers
from tests.support.reviewed import account_of
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance

pytestmark = pytest.mark.django_db
WRONG = (3, 17, 22, 41, 58)


def open_hunt(dataset, budget, reviewers=("A",), **settings):
    return open_study(dataset=dataset, reviewers=reviewers, budget=budget, hunt="instances", **settings)


def numbers(items):
    return {int(item.instance.key[1:]) for item in items}


def test_it_finds_the_wrong_keys_within_its_budget_and_reports_what_is_left(command):
    dataset = quiz(60, wrong=WRONG)
    study = open_hunt(dataset, 15)
    (reviewer,) = cast(study)
    items = hunt(reviewer, wrong=WRONG)
    assert len(items) == 15 and numbers(items) >= set(WRONG) and sum(not item.targeted for item in items) == 3
    study.refresh_from_db()
    assert "Retry-After" not in reviewer.next().headers and rounds.is_settled(study)
    assert not Job.objects.exists() and not Instance.objects.exclude(ruling="").exists()

    results = account_of(study).hunt
    assert (results.faults, results.targeted.reviewed, results.unseen, results.models) == (5, 12, 45, 3)
    assert results.remaining.low == 0 < results.remaining.value < results.remaining.high <= 45
    assert results.as_json()["next_100"]["n"] == 45 and "with no ruling yet" in results.findings[1]
    row = audited(command, dataset)["task-0"]
    assert (row["status"], row["answers"]) == ("open", 3)


@pytest.mark.parametrize("known_before", [True, False])
def test_only_faults_that_the_random_share_found_itself_speak_of_those_that_remain(known_before):
    study = open_hunt(quiz(60, models=0), 16, random_share=0.5)
    faulty = [each.instance for each in study.items.filter(targeted=False)]
    if not known_before:
        hunt(cast(study)[0])
    for instance in faulty:
        rule_instance(instance=instance, ruling="invalid", actor="boss")
    hunt(cast(study)[0])
    study.refresh_from_db()
    results = account_of(study).hunt
    assert (results.at_random.reviewed, results.at_random.faults) == (8, 4)
    assert (results.remaining.n, results.remaining.low > 0) == ((4, False) if known_before else (8, True))


def test_with_no_model_it_learns_which_task_is_bad():
    wrong = range(0, 120, 4)
    items = hunt(cast(open_hunt(quiz(120, tasks=4, models=0), 32))[0], wrong=wrong)
    later = [item.instance.task for item in items[16:] if item.targeted]
    assert set(later) == {"task-0"}


def test_a_budget_larger_than_the_dataset_ends_with_everything_seen():
    study = open_hunt(quiz(12), 100)
    (reviewer,) = cast(study)
    assert len(hunt(reviewer)) == 12 and "Retry-After" not in reviewer.next().headers
    study.refresh_from_db()
    assert account_of(study).hunt.findings[-1] == "No instance is left unseen."


def test_no_reply_marks_a_suspect():
    (reviewer,) = cast(open_hunt(quiz(wrong=range(6)), 8))
    seen = {}
    for _ in range(8):
        asked = reviewer.next()
        key = asked.json()["assignment"]
        item = Assignment.objects.get(key=key).item
        replies = (asked, reviewer.answer(key, "green"), reviewer.verdict(key))
        seen[item.targeted] = [
            (each.text.replace(key, "").replace(item.instance.question, ""), sorted(each.headers))
            for each in replies[:2]
        ]
    assert seen[True] == seen[False]


def test_only_a_doubt_gets_a_second_review_and_the_budget_holds():
    study = open_hunt(quiz(60, wrong=WRONG), 20, reviewers=("A", "B"), second_on_doubt=True)
    first, second = cast(study)
    while hunt(first, wrong=WRONG) + hunt(second, wrong=WRONG):
        pass
    reviews = {int(item.instance.key[1:]): item.assignments.count() for item in study.items.all()}
    assert {number for number, count in reviews.items() if count == 2} == set(WRONG)
    assert sum(reviews.values()) in (19, 20)
    assert not any("Retry-After" in each.next().headers for each in (first, second))
    study.refresh_from_db()
    assert account_of(study).hunt.second_reviews == 5


def test_a_ruling_made_meanwhile_and_an_earlier_hunts_flag_are_not_asked_again():
    wrong = range(0, 60, 3)
    dataset = quiz(60, wrong=wrong)
    first = open_hunt(dataset, 16)
    ruled = first.reserves.filter(at_random=False, instance__key__in=[f"q{n}" for n in wrong])[0].instance
    Instance.objects.filter(pk=ruled.pk).update(ruling="invalid")
    found = numbers(hunt(cast(first)[0], wrong=wrong)) & set(wrong)
    again = hunt(cast(open_hunt(dataset, 16, slug="again"))[0], wrong=wrong)
    asked = numbers(item for item in again if item.targeted)
    assert asked.isdisjoint(found) and int(ruled.key[1:]) not in found | asked


@pytest.mark.parametrize("large", [False, True])
def test_models_evaluated_later_steer_the_next_rounds_and_nobody_waits_for_them(large, monkeypatch, run_jobs):
    monkeypatch.setattr(rounds, "MOST_READ_AT_ONCE", 10 if large else 100)
    dataset = quiz(60, models=0)
    (reviewer,) = cast(open_hunt(dataset, 24))
    quiz_answers(dataset, wrong=WRONG)
    items = hunt(reviewer, wrong=WRONG, most=16)
    assert len(items) == 16 and Job.objects.count() == large
    run_jobs()
    assert numbers(items + hunt(reviewer, wrong=WRONG)) >= set(WRONG)


def test_a_shortlist_that_runs_out_is_made_again(monkeypatch):
    monkeypatch.setattr(instance_hunt, "FEWEST_LISTED", 5)
    monkeypatch.setattr(instance_hunt, "_LISTED_PER_REVIEW", 0)
    study = open_hunt(quiz(), 20)
    assert (Shortlist.objects.get().size, Shortlist.objects.get().whole) == (5, False)
    assert len(hunt(cast(study)[0])) == 20
