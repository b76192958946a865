"""Lets an organiser try a study as its reviewers will meet it, and stores nothing in it.

Each request runs the real pages, as a reviewer who exists only inside a transaction that is rolled back. What
that reviewer has done so far travels from one request to the next as text.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core import serializers
from django.db import transaction
from django.utils import timezone

from review.models import Assignment, Item, Reviewer, Study

PREFIX = "preview-"  # of its token. No real token holds a hyphen
_SPARE_ITEMS = 20


def token_of(study: Study) -> str:
    return f"{PREFIX}{study.pk}"


@contextmanager
def previewing(study: Study, work: str) -> Iterator[Reviewer]:
    """`work` is what `work_of` gave at the end of the last request. A study of any status can be previewed."""
    study.status = Study.Status.OPEN
    with transaction.atomic():
        rows: list[Assignment] = [each.object for each in serializers.deserialize("json", work or "[]")]  # type: ignore[misc]
        # No real reviewer has this name or number.
        reviewer = Reviewer.objects.create(
            study=study,
            name="",
            number=0,
            token=token_of(study),
            joined_at=timezone.now(),
            done_count=sum(row.state == Assignment.State.DONE for row in rows),
            active_at=max((row.submitted_at for row in rows if row.submitted_at), default=None),
        )
        reviewer.name, reviewer.is_preview = "Preview", True
        for row in rows:
            row.pk, row.reviewer = None, reviewer
        Assignment.objects.bulk_create(rows)
        spare = study.items.filter(role=Item.Role.REGULAR, withdrawn=False).values("pk")[:_SPARE_ITEMS]
        Item.objects.filter(pk__in=spare, open_slots=0).update(open_slots=1)  # others may have taken them all
        yield reviewer
        transaction.set_rollback(True)


def work_of(reviewer: Reviewer) -> str:
    return str(serializers.serialize("json", reviewer.assignments.order_by("pk")))
