"""An item has one slot for each review that it still wants. These are the only ways to take or return one."""

from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from pixelproof.apps.catalog.services.heirs import heirs_of
from pixelproof.infrastructure.batches import batched
from review.models import Assignment, Item, Study
from review.models.reviewers import Earmark
from review.models.studies import random_position
from review.prepared import execute
from review.services.earmarks import has_planned_shares


def take(item_id: int) -> bool:
    """The item also moves: a wide gap before it in the index would make it an early pick for everyone."""
    sql = "UPDATE review_item SET open_slots = open_slots - 1, position = %s WHERE id = %s AND open_slots > 0"
    return bool(execute(sql, [random_position(), item_id]))


def lapsed() -> QuerySet[Assignment]:
    return Assignment.objects.filter(expires_at__lt=timezone.now())


@transaction.atomic
def release(assignment: Assignment, *, among: QuerySet[Assignment], state: str, **fields: Any) -> bool:
    """Ends a claim that is still unanswered and still one of `among`, and returns its slot."""
    held = among.filter(pk=assignment.pk, state__in=Assignment.HELD)
    if not held.update(state=state, expires_at=None, **fields):
        return False
    regular = Item.objects.filter(pk=assignment.item_id, role=Item.Role.REGULAR, withdrawn=False)
    lapsed_slot = regular.update(open_slots=F("open_slots") + 1) and state == Assignment.State.EXPIRED
    # It stays in their share until their place lapses, or the plan would count on others for it.
    if (
        lapsed_slot
        and assignment.reviewer.status == "active"
        and has_planned_shares(assignment.reviewer.study)
    ):
        Earmark.objects.create(reviewer_id=assignment.reviewer_id, item_id=assignment.item_id)
    return True


def release_all(assignments: QuerySet[Assignment]) -> int:
    held = assignments.filter(state__in=Assignment.HELD).order_by("item_id")
    return sum(release(each, among=assignments, state=Assignment.State.EXPIRED) for each in list(held))


def withdraw_outdated(study: Study) -> None:
    """Stops serving what updates have removed, or given another question or key. What is on screen can be finished."""
    heirs = heirs_of(study.dataset)
    retired = study.items.filter(withdrawn=False, instance__retired_in__gt=0).values_list("pk", "instance")
    outdated = [pk for pk, instance in retired if not (instance in heirs and heirs[instance].same_key)]
    for some in batched(outdated):
        Item.objects.filter(pk__in=some).update(withdrawn=True, open_slots=0)
        release_all(Assignment.objects.filter(item__in=some, state=Assignment.State.RESERVED))
