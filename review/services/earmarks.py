"""Plans each capped reviewer's share, so that a crowd of exactly the right size always finishes.

If each claim were chosen alone, the last slot could lie on an item that the last person has already reviewed.
So a reviewer earmarks their whole share when they arrive, from the items with the most slots that nobody has
earmarked. By the Gale-Ryser theorem, that always leaves a full share for each who comes later. An earmark
holds no slot: someone who has run out of their own may take it.
"""

import random

from django.db import transaction
from django.db.models import Count, F

from pixelproof.infrastructure.batches import in_batches
from pixelproof.infrastructure.locks import named_lock
from review import queries
from review.models import Assignment, Reviewer, Study
from review.models.reviewers import Earmark
from review.prepared import execute, insert_many


def has_planned_shares(study: Study) -> bool:
    """A targeted study cannot plan, as it does not know its items yet."""
    cap = study.max_items_per_reviewer
    return bool(cap and cap < study.item_count and not study.budget)


def plan(reviewer: Reviewer, *, size: int) -> None:
    """Earmarks up to `size` items for a reviewer who has none left. It reads every free item once."""
    with named_lock(f"shares of study {reviewer.study_id}", waiting=lambda: None):
        if size <= 0 or next_item(reviewer):  # another tab has just planned
            return
        reviewer.earmarks.all().delete()
        free = queries.unmet_by(reviewer.pk, reviewer.study_id).filter(open_slots__gt=0)
        neediest = free.annotate(unplanned=F("open_slots") - Count("earmarks")).order_by(
            "-unplanned", "position"
        )
        rows = list(neediest.values_list("pk", "unplanned")[:size])
        random.shuffle(rows)
        rows.sort(key=lambda row: row[1] <= 0)  # what others have earmarked too comes last
        for batch in in_batches(rows, 10_000):
            with transaction.atomic():
                insert_many(Earmark, ({"item_id": pk} for pk, _ in batch), reviewer_id=reviewer.pk)


def next_item(reviewer: Reviewer) -> int | None:
    """The first of their earmarks that still has a slot."""
    found = queries.FIRST_EARMARK(reviewer=reviewer.pk, study=reviewer.study_id)
    return int(found[0][0]) if found else None


def drop(assignment: Assignment) -> None:
    """For a lapsed claim that was answered or skipped after all. Its earmark would mislead later plans."""
    Earmark.objects.filter(item=assignment.item_id, reviewer=assignment.reviewer_id).delete()


def cross_off(reviewer: Reviewer, item_id: int) -> None:
    """Drops this earmark and those before it, which others have filled."""
    execute(
        "DELETE FROM review_earmark WHERE reviewer_id = %s AND id <= "
        "(SELECT MIN(id) FROM review_earmark WHERE item_id = %s AND reviewer_id + 0 = %s)",  # + 0: use the item's index
        [reviewer.pk, item_id, reviewer.pk],
    )
