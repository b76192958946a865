"""Chooses a reviewer's next item, and says how much is left for them."""

import math
import random

from django.db.models import BigIntegerField, Count, Exists, FloatField, OuterRef, QuerySet

from review.models import Assignment, Item, Reviewer, Study
from review.prepared import Select, Slot
from review.services import slots, targeting

State = Assignment.State
_STUDY = Slot("study", BigIntegerField)
_FIRST_FREE = Select(
    lambda: (
        _unmet_by(Slot("reviewer", BigIntegerField), _STUDY)
        .filter(open_slots__gt=0, position__gte=Slot("start", FloatField))
        .order_by("position")
        .values_list("pk")[:1]
    )
)
_NEEDIEST = Select(
    lambda: (
        _unmet_by(Slot("reviewer", BigIntegerField), _STUDY)
        .filter(open_slots__gt=0)
        .order_by("-open_slots", "position")
        .values_list("pk")[:1]
    )
)
_HELD = Select(
    lambda: Assignment.objects.filter(reviewer__study=_STUDY, state__in=Assignment.HELD).values_list("item")
)
_IS_UNMET = Select(
    lambda: (
        _unmet_by(Slot("reviewer", BigIntegerField), _STUDY)
        .filter(pk=Slot("item", BigIntegerField), role=Item.Role.REGULAR)
        .values_list("pk")
    )
)
_POOL = Select(
    lambda: (
        Reviewer.objects.filter(study=_STUDY, revoked_at=None, excluded_at=None)
        .order_by()
        .values("study")
        .annotate(count=Count("pk"))
        .values_list("count")
    )
)


def take_item(reviewer: Reviewer) -> int | None:
    """The id of an item that this reviewer has not met, with its slot taken. The caller holds their lock."""
    study = reviewer.study
    if study.practice_items > reviewer.done_count and (practice := _side(reviewer, Item.Role.PRACTICE)):
        return practice[0]
    while not _at_cap(reviewer) and (item_id := _free_item(reviewer)):
        if study.attention_checks and (checks := _side(reviewer, Item.Role.CHECK)):
            # These odds spread the checks evenly over what the reviewer is expected to do.
            left = expected_total(reviewer) - reviewer.assignments.exclude(state=State.EXPIRED).count()
            if random.random() * (left - 1) < len(checks):
                return random.choice(checks)
        if slots.take(item_id):
            return item_id
    # Quicker reviewers may have taken the share over which this one's checks were spread.
    if (
        study.attention_checks
        and reviewer.done_count > study.practice_items
        and not targeting.may_grow(study)
    ):
        return next(iter(_side(reviewer, Item.Role.CHECK)), None)
    return None


def replenish(reviewer: Reviewer) -> None:
    """A targeted study adds its next round when someone has run out, so that it knows all that it can."""
    study = reviewer.study
    if study.budget and study.status == Study.Status.OPEN and not _at_cap(reviewer):
        targeting.top_up(study=study)


def may_get_more(reviewer: Reviewer) -> bool:
    """Whether an item that others hold, or that a targeted study may add, could still come to this reviewer."""
    if _at_cap(reviewer):
        return False
    # Item by item: as one query, PostgreSQL plans it badly until it has statistics on a young study.
    held = _HELD(study=reviewer.study_id)
    if any(_IS_UNMET(item=item, reviewer=reviewer.pk, study=reviewer.study_id) for (item,) in held):
        return True
    return _free_item(reviewer) is not None or targeting.may_grow(reviewer.study)


def expected_total(reviewer: Reviewer) -> int:
    """The reviewer's fair share of the study, with its practice items and checks."""
    study = reviewer.study
    pool: int = sum(count for (count,) in _POOL(study=study.pk))
    share = math.ceil(study.reviews_wanted / max(pool, study.reviews_per_item))
    return min(share, study.max_items_per_reviewer or share) + study.practice_items + study.attention_checks


def _unmet(reviewer: Reviewer) -> QuerySet[Item]:
    return _unmet_by(reviewer.pk, reviewer.study_id)


def _unmet_by(reviewer: int | Slot, study: int | Slot) -> QuerySet[Item]:
    met = Assignment.objects.filter(item=OuterRef("pk"), reviewer=reviewer).exclude(state=State.EXPIRED)
    return Item.objects.filter(~Exists(met), study=study)


def _free_item(reviewer: Reviewer) -> int | None:
    """Entering the index at a random point shuffles the order per reviewer, at one cost for any size."""
    if reviewer.study.max_items_per_reviewer:
        # The neediest first, or a crowd of the right size ends with two slots of one item for its last member.
        return next((int(pk) for (pk,) in _NEEDIEST(reviewer=reviewer.pk, study=reviewer.study_id)), None)
    for start in (random.random(), 0):
        for (item_id,) in _FIRST_FREE(reviewer=reviewer.pk, study=reviewer.study_id, start=start):
            return int(item_id)
    return None


def _side(reviewer: Reviewer, role: str) -> list[int]:
    return sorted(_unmet(reviewer).filter(role=role).values_list("pk", flat=True))


def _at_cap(reviewer: Reviewer) -> bool:
    if not (cap := reviewer.study.max_items_per_reviewer):
        return False
    taken = reviewer.assignments.filter(item__role=Item.Role.REGULAR)
    return taken.exclude(state__in=[State.EXPIRED, State.SKIPPED]).count() >= cap
