"""An item has one slot for each review that it still wants. These are the only ways to take or return one."""

from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet

from review.models import Assignment, Item


def take(item_id: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE review_item SET open_slots = open_slots - 1 WHERE id = %s AND open_slots > 0", [item_id]
        )
        return bool(cursor.rowcount)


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
