from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from review.models import Assignment, Item, Verdict
from tests.support.reviewing import ApiReviewer, cast, open_study


def lapse():
    Assignment.objects.exclude(expires_at=None).update(expires_at=timezone.now() - timedelta(seconds=1))


def order_of(keys):
    return [Assignment.objects.get(key=key).item_id for key in keys]


def at_once(*jobs):
    def run(job):
        try:
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def test_each_reviewer_gets_every_instance_in_an_order_of_their_own():
    orders = [order_of(each.review_all()) for each in cast(open_study(size=16))]
    assert (
        sorted(orders[0])
        == sorted(orders[1])
        == list(Item.objects.order_by("pk").values_list("pk", flat=True))
    )
    assert sorted(orders[0]) != orders[0] != orders[1]


def test_finished_differs_from_held_by_others():
    first, second, third = cast(open_study(size=1, reviewers="ABC"))
    first.review()
    key = second.take()
    assert (third.next().status_code, third.next()["Retry-After"]) == (204, "30")
    assert "Retry-After" not in first.next()
    second.answer(key)
    assert "Retry-After" not in third.next()


def test_a_lapsed_claim_passes_on_and_its_late_answer_is_refused():
    slow, quick = cast(open_study(size=1, reviews_per_item=1))
    key = slow.take()
    assert quick.take() is None
    lapse()
    assert quick.review()
    assert slow.answer(key).status_code == 409
    assert Assignment.objects.filter(answered_at__isnull=False).count() == 1


def test_a_late_answer_counts_while_the_instance_has_room():
    slow, quick = cast(open_study(size=1))
    key = slow.take()
    lapse()
    quick.review_all()
    assert Assignment.objects.get(key=key).state == "expired"
    assert slow.answer(key).status_code == 200
    assert Item.objects.get().open_slots == 0


def test_a_locked_answer_never_expires_and_cannot_be_skipped():
    slow, quick = cast(open_study(size=1, reviews_per_item=1))
    slow.answer(key := slow.take())
    lapse()
    assert quick.take() is None
    assert slow.skip(key).status_code == 409
    assert slow.verdict(key).status_code == 200


def test_a_skip_needs_a_reason_and_passes_the_instance_on():
    skipper, other = cast(open_study(size=1, reviews_per_item=1))
    key = skipper.take()
    assert skipper.skip(key, " ").status_code == 400
    assert [skipper.skip(key).status_code for _ in range(2)] == [200, 200]
    assert Item.objects.get().open_slots == 1
    assert skipper.take() is None
    assert skipper.answer(key).status_code == 409
    assert other.review()


def test_a_cap_ends_a_reviewers_share():
    first, _ = cast(open_study(size=5, max_items_per_reviewer=2))
    assert len(first.review_all()) == 2
    assert "Retry-After" not in first.next()


@pytest.mark.django_db(transaction=True)
def test_reviewers_at_once_give_each_instance_its_number_of_different_people():
    pool = cast(open_study(size=20, reviewers="ABCDEF", reviews_per_item=3))
    at_once(*(each.review_all for each in pool))
    done = list(Assignment.objects.filter(state="done").values_list("item", "reviewer"))
    assert len(set(done)) == len(done) == 60
    assert set(Counter(item for item, _ in done).values()) == {3}


@pytest.mark.django_db(transaction=True)
def test_tabs_at_once_share_one_claim_one_answer_and_one_verdict(first):
    tabs = [ApiReviewer(first.row) for _ in range(4)]
    (key,) = set(at_once(*(tab.take for tab in tabs)))
    replies = at_once(lambda: tabs[0].answer(key, "yes"), lambda: tabs[1].answer(key, "no"))
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    at_once(*(lambda tab=tab: tab.verdict(key) for tab in tabs))
    first.row.refresh_from_db()
    assert (Assignment.objects.count(), Verdict.objects.count(), first.row.done_count) == (1, 1, 1)
