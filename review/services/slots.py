"""An item has one slot for each review that it still wants. These are the only ways to take or return one."""

from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from review.models import Assignment, Item
from review.models.studies import random_position


def take(item_id: int) -> bool:
    """The item also moves: a wide gap before it in the index would make it an early pick for everyone."""
    sql = "UPDATE review_item SET open_slots = open_slots - 1, position = %s WHERE id = %s AND open_slots > 0"
    with connection.cursor() as cursor:
        cursor.execute(sql, [random_position(), item_id])
        return bool(cursor.rowcount)


def lapsed() -> QuerySet[Assignment]:
    return Assignment.objects.filter(expires_at__lt=timezone.now())


@transaction.atomic
def release(assignment: Assignment, *, among: QuerySet[Assignment], state: str, **fields: Any) -> bool:
    """Ends a claim that is still unanswered and still one of `among`, and returns its slot."""
    held = among.filter(pk=assignment.pk, state__in=Assignment.HELD)
    if not held.update(state=state, expires_at=None, **fields):
        return False
    Item.objects.filter(pk=assignment.item_id, role=Item.Role.REGULAR).update(open_slots=F("open_slots") + 1)
    return True


def release_all(assignments: QuerySet[Assignment]) -> int:
    held = assignments.filter(state__in=Assignment.HELD).order_by("item_id")
    return sum(release(each, among=assignments, state=Assignment.State.EXPIRED) for each in list(held))
