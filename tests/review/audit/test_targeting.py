from collections import Counter

import pytest

from pixelproof.apps.catalog.models import Standing
from pixelproof.apps.jobs import queue
from pixelproof.apps.jobs.models import Job
from pixelproof.errors import InputError
from review.models import Assignment, Study
from review.params import DrawFresh
from review.reports.report import StudyReport
from review.services.joining import ProlificIds, join
from review.targeting import rounds, world_hunt
from tests.support.auditing import audited, sees_truly, slopes, work
from tests.support.replies import answer
from tests.support.reviewed import account_of
from tests.support.reviewing import cast, open_study


def targeted(dataset, budget=100, reviewers=("A",), **settings):
    return open_study(dataset=dataset, reviewers=reviewers, budget=budget, **settings)


def is_finished(reviewer):
    reply = reviewer.next()
    return reply.status_code == 204 and "Retry-After" not in reply.headers


def test_it_stops_unaided_once_every_world_is_settled_and_only_its_random_share_is_reported(command):
    dataset = slopes("slope", "honest", "other", each=8)
    study = targeted(dataset, reveal_batch=100, stratify_by="world")
    apart = set(study.reserves.filter(at_random=True).values_list("instance", flat=True))
    apart |= set(study.items.filter(targeted=False).values_list("instance", flat=True))
    (reviewer,) = cast(study)
    items = work(reviewer)

    statuses = {world: row["status"] for world, row in audited(command, dataset).items()}
    assert statuses == {"slope": "suspect", "honest": "confirmed", "other": "confirmed"}
    assert is_finished(reviewer) and len(items) < 40
    study.refresh_from_db()
    at_random = [item for item in items if not item.targeted]
    assert study.item_count == len(items) and len(at_random) == round(0.2 * len(items))
    assert {item.instance_id for item in items} & apart == {item.instance_id for item in at_random}
    sampled = Counter({name: sizes["sampled"] for name, sizes in study.strata.items()})
    assert sampled == Counter(item.instance.task for item in at_random)
    assert StudyReport(account_of(study)).total.instances == len(at_random)


def test_the_budget_is_never_passed():
    study = targeted(slopes("a", "b", "c"), budget=21, reviewers=("A", "B"), reviews_per_item=2)
    first, second = cast(study)
    assert (len(work(first)), len(work(second))) == (10, 10)
    assert is_finished(first) and is_finished(second)


def test_the_models_send_the_first_reviews_to_the_world_that_they_doubt():
    dataset = slopes("slope", *"abcdefgh", each=2)
    for name in ("one", "two", "three"):
        answer(name, dataset.instances.all(), [sees_truly(each) for each in dataset.instances.all()])
    first = targeted(dataset, budget=20).items.filter(targeted=True, instance__task="slope")
    assert first.count() == 3
    assert {item.instance.answer for item in first} == {"rising", "falling"}


def test_a_world_that_has_been_ruled_on_gets_no_targeted_review():
    dataset = slopes("slope", "honest")
    Standing.objects.create(dataset=dataset, task="slope", ruling="rejected")
    items = work(cast(targeted(dataset))[0])
    assert {item.instance.task for item in items if item.targeted} == {"honest"}


def test_nobody_is_told_finished_while_an_answer_to_come_could_reopen_a_world(client):
    first, second = cast(targeted(slopes("honest", each=8), reviewers=("A", "B"), reveal_batch=100))
    held = second.take()
    work(first)
    assert first.next().headers["Retry-After"]
    assert "More may come" in client.post(f"{first.link}next/").text
    assert second.skip(held).status_code == 200
    work(first)
    assert is_finished(first)


def test_an_instance_that_everyone_skips_keeps_nobody_waiting():
    (reviewer,) = cast(targeted(slopes("honest", each=8)))
    reviewer.skip(reviewer.take())
    work(reviewer)
    assert is_finished(reviewer)


def test_a_paused_study_and_a_reviewer_at_their_cap_add_nothing():
    study = targeted(slopes("a", "b", "c"), max_items_per_reviewer=2, max_participants=1)
    work(cast(study)[0])
    Study.objects.update(status="paused", max_items_per_reviewer=None)
    assert cast(Study.objects.get())[0].take() is None
    assert study.items.count() == 8


def test_the_open_link_admits_people_between_rounds():
    study = targeted(slopes("a", "b", "c"), max_participants=1)
    work(cast(study)[0], most=8)
    assert not study.items.filter(open_slots__gt=0).exists()
    assert join(study=study, consents=True, prolific=ProlificIds()).name == "Participant 2"


def test_one_scene_is_asked_once_and_practice_stays_apart():
    dataset = slopes("slope", each=4)
    for number, instance in enumerate(dataset.instances.all()):
        dataset.instances.filter(pk=instance.pk).update(scene_key=f"scene-{number // 2}")
    items = work(cast(targeted(dataset, practice_items=1))[0], lambda instance: None)
    assert len({item.instance.scene_key for item in items}) == len(items) > 5


def test_no_reply_marks_the_random_share():
    (reviewer,) = cast(targeted(slopes("a", "b", "c"), budget=8))
    seen = {}
    for _ in range(8):
        asked = reviewer.next()
        key = asked.json()["assignment"]
        replies = (asked, reviewer.answer(key, "level"))
        shape = [(each.text.replace(key, ""), sorted(each.headers)) for each in replies]
        seen[Assignment.objects.get(key=key).item.targeted] = shape
    assert seen[True] == seen[False]


def test_the_random_share_has_no_place_of_its_own_in_the_order():
    dataset, ranks = slopes("a", "b", "c"), set()
    for number in range(12):
        order = targeted(dataset, slug=f"s{number}").items.order_by("position")
        ranks |= {rank for rank, item in enumerate(order) if not item.targeted}
    assert len(ranks) >= 5


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"budget": 0}, "budget"),
        ({"budget": 9, "sample": 2}, "give no sample"),
        ({"budget": 1, "reviews_per_item": 2}, "pay for one instance"),
        ({"budget": 9, "random_share": 1.0}, "--random-share must be"),
        ({"budget": 9, "random_share": float("nan")}, "must be a number"),
        ({"random_share": 0.5}, "give a budget"),
    ],
)
def test_bad_settings_are_refused(settings, said):
    with pytest.raises(InputError, match=said):
        open_study(**settings)


def test_the_command_the_api_and_the_admin_open_the_same_study(command, organiser):
    dataset = slopes("a", "b")
    command("study", "create", "cli", "--dataset", "slopes", "--reviewers", "A", "--budget", 30)
    body = {"slug": "api", "dataset": "slopes", "reviewers": ["A"], "budget": 30}
    organiser.post("/api/v1/studies/", body, content_type="application/json")
    form = organiser.get("/admin/review/study/add/").context["form"]
    filled = {field.name: field.value() for field in form if field.value() is not None}
    organiser.post("/admin/review/study/add/", filled | body | {"slug": "admin", "dataset": dataset.pk})
    made = Study.objects.values_list("budget", "random_share", "reviews_per_item", "reveal_batch")
    assert list(made) == [(30, 0.2, 1, 20)] * 3


def test_once_settled_it_records_its_suspects_and_leaves_no_draw_behind():
    dataset = slopes("slope", "honest", each=8)
    study = targeted(dataset, reveal_batch=100)
    queue.submit(DrawFresh(study=study.pk, version=1, seed=1))
    (reviewer,) = cast(study)
    assert not rounds.is_settled(study)
    work(reviewer)
    study.refresh_from_db()
    assert is_finished(reviewer) and Job.objects.get().status == "cancelled"
    assert dict(Standing.objects.values_list("task", "audit")) == {"slope": "suspect", "honest": "confirmed"}
    assert rounds.is_settled(study)


def test_worlds_that_the_shortlist_left_out_get_their_turn(monkeypatch, command):
    monkeypatch.setattr(world_hunt, "FEWEST_LISTED", 1)
    dataset = slopes(*"abcdefghijklmnopqrst", each=1)
    study = targeted(dataset, budget=12, random_share=0.05)
    assert not study.shortlist.whole
    listed = [each["task"] for each in study.shortlist.contents["worlds"]]
    Standing.objects.bulk_create(Standing(dataset=dataset, task=task, ruling="valid") for task in listed)
    items = work(cast(study)[0])
    assert len(items) == 12 and any(item.instance.task not in listed for item in items)


def test_a_study_from_before_shortlists_goes_on():
    study = targeted(slopes("a", "b", "c"), budget=20)
    study.shortlist.delete()
    assert len(work(cast(study)[0])) == 20
