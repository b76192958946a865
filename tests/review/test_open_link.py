import random

import pytest
from django.test import Client
from django.utils import timezone

from pixelproof.errors import InputError
from review.models import Assignment, Reviewer, Study
from review.reports.progress import progress
from review.services import claiming, reviewing, slots
from review.services.completion import completion
from review.services.joining import free_places
from review.services.reviewers import dismiss, lapse, renew_link
from review.services.studies import set_status, update_study
from tests.support.factories import make_dataset
from tests.support.reviewing import ApiReviewer, an_hour_passes, crowd, open_study

PROLIFIC = "?PROLIFIC_PID=5f1a&STUDY_ID=60aa&SESSION_ID=77c1"
AGREE = {"consent": "on"}


@pytest.fixture
def study():
    return open_study(
        reviewers=[],
        max_participants=2,
        max_items_per_reviewer=2,
        consent_text="We keep your answers.",
        completion_url="https://example.org/done?cc=C0DE",
        completion_code="C0DE",
    )


def test_nobody_joins_without_consent(study, client):
    assert "We keep your answers." in client.get(study.join_path).text
    assert client.post(study.join_path).status_code == 400
    assert not study.reviewers.exists()


def test_the_cap_holds_and_one_browser_is_one_participant(study, client):
    link = client.post(study.join_path, AGREE).url
    assert client.post(study.join_path, AGREE).url == client.get(study.join_path).url == link
    assert Client().post(study.join_path, AGREE).url != link
    assert Client().post(study.join_path, AGREE).status_code == 409
    assert study.reviewers.count() == 2


def test_a_prolific_participant_gets_the_completion_code_only_at_the_end(study, client):
    link = client.post(study.join_path + PROLIFIC, AGREE).url
    joined = study.reviewers.get()
    assert (joined.prolific_pid, joined.consented_to) == ("5f1a", "We keep your answers.")
    reviewer = ApiReviewer(joined)
    reviewer.review()
    assert "C0DE" not in client.get(link).text
    reviewer.review()
    assert 'href="https://example.org/done?cc=C0DE"' in client.get(link).text


def test_a_participants_id_alone_does_not_open_their_work(study):
    link = Client().post(study.join_path + PROLIFIC, AGREE).url
    assert Client().get(study.join_path + PROLIFIC).url == link
    assert Client().post(f"{study.join_path}?PROLIFIC_PID=5f1a", AGREE).status_code == 409


def test_an_unfilled_prolific_placeholder_is_named(study, client):
    assert "not filled in" in client.get(study.join_path + "?PROLIFIC_PID={{%25PROLIFIC_PID%25}}").text


def test_the_link_is_off_by_default(client):
    assert client.get(open_study(slug="private").join_path).status_code == 404


def test_sending_the_form_twice_makes_one_participant(study):
    form = AGREE | {"ticket": Client().get(study.join_path).context["ticket"]}
    assert Client().post(study.join_path, form).url == Client().post(study.join_path, form).url
    assert study.reviewers.count() == 1


def join(study):
    Client().post(study.join_path)
    return ApiReviewer(study.reviewers.last())


def test_an_abandoned_claim_does_not_shut_the_link():
    study = open_study(slug="one", size=1, reviewers=[], reviews_per_item=1, max_participants=5)
    join(study).take()
    assert Client().get(study.join_path).status_code == 409
    Assignment.objects.update(expires_at=timezone.now())
    assert join(study).review()


def test_a_participant_need_not_wait_on_anothers_claim_for_the_code(client):
    study = open_study(
        slug="two", size=2, reviewers=[], reviews_per_item=1, max_participants=2, completion_code="C0DE"
    )
    join(study).take()
    join(study).review()
    page = client.post(f"{study.reviewers.last().invite_path}next/").text
    assert "held by others" in page and "C0DE" in page


@pytest.mark.parametrize(("size", "each", "people", "cap"), [(6, 2, 4, 3), (5, 2, 5, 2), (4, 3, 4, 3)])
def test_a_crowd_of_exactly_the_right_size_finishes_in_any_order(size, each, people, cap):
    dataset = make_dataset(size=size)
    for seed in range(5):
        names, rng = list("ABCDE"[:people]), random.Random(seed)
        study = open_study(
            slug=f"s{seed}",
            dataset=dataset,
            reviewers=names,
            reviews_per_item=each,
            max_items_per_reviewer=cap,
        )
        turns = list(study.reviewers.all()) * cap
        rng.shuffle(turns)
        for reviewer in turns:
            key = claiming.next_assignment(reviewer=reviewer).key
            if rng.random() < 0.2:  # their claim lapses, and they take it up again
                slots.release_all(reviewer.assignments.all())
                key = claiming.next_assignment(reviewer=reviewer).key
            reviewing.lock_answer(reviewer=reviewer, key=key, answer="yes")
            reviewing.give_verdict(reviewer=reviewer, key=key, flags=[])
        assert progress(study).complete == size


def code_of(person):
    return completion(Reviewer.objects.get(pk=person.row.pk), ended=True).code


@pytest.mark.parametrize(
    ("reviews", "settings", "code"),
    [
        (0, {}, "SH0RT"),
        (3, {}, "SH0RT"),
        (4, {}, "C0DE"),
        (3, {"completion_percent": 60}, "C0DE"),
        (0, {"completion_percent": 0}, "C0DE"),
    ],
)
def test_skips_earn_no_code(reviews, settings, code):
    person = join(crowd(**settings))
    for _ in range(reviews):
        person.review()
    for key in iter(person.take, None):
        person.skip(key)
    assert code_of(person) == code


def test_waiting_for_the_close_earns_no_code():
    person = join(study := crowd())
    set_status(study=study, status="closed", actor="organiser")
    assert code_of(person) == "SH0RT"


def test_running_out_of_work_earns_the_code_unless_one_was_away():
    study = crowd(size=6, max_participants=3, max_items_per_reviewer=4)
    away, present, quick = (join(study) for _ in range(3))
    away.review()
    an_hour_passes()
    present.review()
    assert len(quick.review_all()) == 4
    assert [(each.take(), code_of(each)) for each in (away, present)] == [(None, "SH0RT"), (None, "C0DE")]


@pytest.mark.parametrize(("most", "code"), [(None, "C0DE"), (2, "C0DE"), (1, "SH0RT")])
def test_failed_checks_cost_the_code_if_the_organiser_says_so(most, code):
    person = join(crowd(attention_checks=2, max_failed_checks=most))
    assert len(person.review_all()) == 7
    assert code_of(person) == code


def test_a_check_counts_by_its_first_verdict():
    failer, passer = (join(study) for study in [crowd(attention_checks=2, max_failed_checks=1)] * 2)
    for person, first, later in ((failer, [], ["answer"]), (passer, ["answer"], [])):
        for key in person.review_all(flags=first):
            assert person.verdict(key, later).status_code == 200
    assert [[check.passed for check in each.row.assignments.checks()] for each in (failer, passer)] == [
        [False, False],
        [True, True],
    ]
    assert (code_of(failer), code_of(passer)) == ("SH0RT", "C0DE")


def test_one_failed_check_never_costs_a_prolific_participant_the_code():
    with pytest.raises(InputError, match="Prolific"):
        crowd(dataset=(dataset := make_dataset(size=6)), attention_checks=1, max_failed_checks=0)
    study = crowd(dataset=dataset, attention_checks=1)
    with pytest.raises(InputError, match="Prolific"):
        update_study(study=study, actor="organiser", max_failed_checks=0)
    Study.objects.update(max_failed_checks=0)  # as an earlier release stored it
    Client().post(study.join_path + PROLIFIC)
    (person := ApiReviewer(study.reviewers.get())).review_all()
    assert code_of(person) == "C0DE"


@pytest.mark.parametrize(("query", "told"), [(PROLIFIC, ["check"]), ("", [])])
def test_a_prolific_participants_check_says_what_to_do_once_the_answer_is_locked(client, query, told):
    study = crowd(size=2, attention_checks=1)
    link, roles = client.post(study.join_path + query).url, []
    person = ApiReviewer(study.reviewers.get())
    for key in iter(person.take, None):
        assert "attention check" not in client.get(link).text
        in_api = "instruction" in person.answer(key).json()
        assert ("This is an attention check" in client.get(link).text) == in_api
        roles += [Assignment.objects.get(key=key).item.role] * in_api
        person.verdict(key)
    assert roles == told


def test_a_pause_withholds_no_code_that_was_earned_and_gives_none_that_was_not(client):
    study = crowd(size=15, max_participants=3)
    finished, nearly, begun = (join(study) for _ in range(3))
    finished.review_all()
    for person, reviews in ((nearly, 4), (begun, 1)):
        for _ in range(reviews):
            person.review()
    set_status(study=study, status="paused", actor="organiser")
    pages = [client.get(each.link).text for each in (finished, nearly, begun)]
    assert [("C0DE" in page, "is paused" in page, "SH0RT" in page) for page in pages] == [
        (True, False, False),
        (True, True, False),
        (False, True, False),
    ]


def test_work_that_runs_out_during_a_pause_earns_the_code(client):
    study = crowd(size=6)
    quick, slow = join(study), join(study)
    quick.review_all()
    slow.take()
    set_status(study=study, status="paused", actor="organiser")
    assert len(slow.review_all()) == 1
    assert "C0DE" in client.get(slow.link).text


def test_a_leavers_place_and_half_done_work_go_to_a_replacement_and_a_finishers_do_not():
    study = crowd()
    finisher, leaver = join(study), join(study)
    finisher.review_all()
    leaver.review()
    leaver.answer(key := leaver.take())
    assert Client().get(study.join_path).status_code == 409
    an_hour_passes()
    assert Client().get(study.join_path).status_code == 200
    assert [each.status for each in study.reviewers.all()] == ["active", "active"], "looking changes nothing"
    replacement = join(study)
    assert [each.status for each in study.reviewers.all()] == ["active", "lapsed", "active"]
    assert Client().post(study.join_path).status_code == 409
    assert (leaver.verdict(key).status_code, leaver.take(), code_of(leaver)) == (409, None, "SH0RT")
    assert (len(replacement.review_all()), code_of(replacement), progress(study).stage) == (
        4,
        "C0DE",
        "settled",
    )


def test_a_dismissed_participant_and_one_who_skipped_everything_free_their_places_at_once():
    study = crowd()
    dismissed, skipper = join(study), join(study)
    dismiss(reviewer=dismissed.row, actor="organiser")
    for key in iter(skipper.take, None):
        skipper.skip(key)
    assert [Client().post(study.join_path).status_code for _ in range(3)] == [302, 302, 409]


def test_nobody_loses_their_place_over_a_pause():
    study = crowd()
    join(study), join(study)
    set_status(study=study, status="paused", actor="organiser")
    an_hour_passes()
    set_status(study=study, status="open", actor="organiser")
    assert Client().post(study.join_path).status_code == 409


@pytest.mark.parametrize("act", ["answer", "skip"])
def test_a_lapsed_claim_that_is_taken_up_from_its_open_page_leaves_the_plan(act):
    person = join(crowd())
    key = person.take()
    slots.release_all(Assignment.objects.all())
    assert getattr(person, act)(key).status_code < 300
    assert not person.row.earmarks.filter(item__assignments__key=key).exists()


def test_running_out_once_earns_nothing_for_one_who_gets_more_and_leaves():
    study = crowd(size=4, max_participants=4, max_items_per_reviewer=4, completion_percent=100)
    person, *others = (join(study) for _ in range(4))
    person.review()
    held = [each.take() for each in others]
    assert (person.take(), code_of(person)) == (None, "C0DE")
    for each, key in zip(others, held, strict=True):
        each.skip(key)
        dismiss(reviewer=each.row, actor="organiser")
    person.answer(person.take())
    assert code_of(person) == "SH0RT"
    an_hour_passes()
    assert free_places(study) == 4


def test_a_new_link_after_the_close_does_not_undo_a_replacement():
    person = join(study := crowd())
    lapse(reviewer=person.row)
    set_status(study=study, status="closed", actor="organiser")
    renew_link(reviewer=person.row, actor="organiser")
    assert person.row.status == "lapsed"
    set_status(study=study, status="open", actor="organiser")
    renew_link(reviewer=person.row, actor="organiser")
    assert person.row.status == "active"
