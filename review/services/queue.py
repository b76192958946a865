"""Chooses a reviewer's next item, and says how much is left for them."""

import math
import random
from typing import NamedTuple

from review import queries
from review.models import Assignment, Item, Reviewer, Study
from review.services import earmarks, slots

State = Assignment.State


class Position(NamedTuple):
    """How far a reviewer is, with their practice items and checks."""

    done: int
    answered: int  # locked answers in a reveal batch, which wait for their verdicts
    total: int


def take_item(reviewer: Reviewer) -> int | None:
    """The id of an item that this reviewer has not met, with its slot taken. The caller holds their lock."""
    study = reviewer.study
    if reviewer.lapsed_at:
        return None
    if study.practice_items > reviewer.done_count and (practice := _side(reviewer, Item.Role.PRACTICE)):
        return practice[0]
    planned = _follows_a_plan(reviewer)
    while not _at_cap(reviewer) and (item_id := (earmarks.next_item if planned else _free_item)(reviewer)):
        if study.attention_checks and (checks := _side(reviewer, Item.Role.CHECK)):
            # These odds spread the checks evenly over what the reviewer is expected to do.
            left = expected_total(reviewer) - reviewer.done_count - len(queries.IN_HAND(reviewer=reviewer.pk))
            if random.random() * (left - 1) < len(checks):
                return random.choice(checks)
        if planned:
            earmarks.cross_off(reviewer, item_id)
        if slots.take(item_id):
            return item_id
    # Quicker reviewers may have taken the share over which this one's checks were spread.
    if (
        study.attention_checks
        and reviewer.done_count > study.practice_items
        and (_at_cap(reviewer) or not (_free_item(reviewer) or may_grow(study)))
    ):
        return next(iter(_side(reviewer, Item.Role.CHECK)), None)
    return None


def replenish(reviewer: Reviewer) -> None:
    """For someone who has run out: plans their share, or a targeted study's next round. It may be slow."""
    study = reviewer.study
    if study.status != Study.Status.OPEN or reviewer.is_preview or reviewer.lapsed_at or _at_cap(reviewer):
        return
    if study.budget:
        from review.targeting import rounds  # noqa: PLC0415 - see `may_grow`

        rounds.top_up(study=study)
    elif _follows_a_plan(reviewer):
        earmarks.plan(reviewer, size=(study.max_items_per_reviewer or 0) - _taken(reviewer))


def has_work(reviewer: Reviewer) -> bool:
    """Whether asking for their next item could give one now. It changes nothing."""
    study = reviewer.study
    if study.status != Study.Status.OPEN or reviewer.lapsed_at:
        return False
    if study.practice_items > reviewer.done_count and _side(reviewer, Item.Role.PRACTICE):
        return True
    if (
        study.attention_checks
        and reviewer.done_count > study.practice_items
        and _side(reviewer, Item.Role.CHECK)
    ):
        return True
    if _at_cap(reviewer):
        return False
    lapsed = slots.lapsed().filter(reviewer__study=study).values_list("item", "reviewer")
    return (
        _free_item(reviewer) is not None
        or any(holder == reviewer.pk or _is_unmet(reviewer, item) for item, holder in lapsed)
        or may_grow(study)
    )


def may_get_more(reviewer: Reviewer) -> bool:
    """Whether an item that others hold, or that a targeted study may add, could still come to this reviewer."""
    if reviewer.lapsed_at or _at_cap(reviewer):
        return False
    # Item by item: as one query, PostgreSQL plans it badly until it has statistics on a young study.
    held = queries.HELD(study=reviewer.study_id)
    if any(_is_unmet(reviewer, item) for (item,) in held):
        return True
    return _free_item(reviewer) is not None or may_grow(reviewer.study)


def expected_total(reviewer: Reviewer) -> int:
    """The reviewer's fair share of the study, with its practice items and checks."""
    study = reviewer.study
    pool: int = sum(count for (count,) in queries.POOL(study=study.pk))
    share = math.ceil(study.reviews_wanted / max(pool, study.reviews_per_item))
    extras: int = study.practice_items + study.attention_checks
    return min(share, int(study.max_items_per_reviewer or share)) + extras


def position(reviewer: Reviewer) -> Position:
    done, answered = reviewer.done_count, 0
    if reviewer.study.reveal_batch > 1:
        answered = queries.IN_HAND(reviewer=reviewer.pk).count([State.ANSWERED])
    return Position(done, answered, max(expected_total(reviewer), done + max(answered, 1)))


def may_grow(study: Study) -> bool:
    if not study.budget:
        return False
    from review.targeting import rounds  # noqa: PLC0415 - `study status` can do without its NumPy and Celery

    return rounds.may_grow(study)


def _follows_a_plan(reviewer: Reviewer) -> bool:
    return earmarks.has_planned_shares(reviewer.study) and not reviewer.is_preview


def _free_item(reviewer: Reviewer) -> int | None:
    """Entering the index at a random point shuffles the order per reviewer, at one cost for any size."""
    for start in (random.random(), 0):
        for (item_id,) in queries.FIRST_FREE(reviewer=reviewer.pk, study=reviewer.study_id, start=start):
            return int(item_id)
    return None


def _is_unmet(reviewer: Reviewer, item_id: int) -> bool:
    return bool(queries.IS_UNMET(item=item_id, reviewer=reviewer.pk, study=reviewer.study_id))


def _side(reviewer: Reviewer, role: str) -> list[int]:
    """The practice items or the checks that the reviewer has not met."""
    return sorted(
        pk for (pk,) in queries.UNMET_IN_ROLE(reviewer=reviewer.pk, study=reviewer.study_id, role=role)
    )


def _at_cap(reviewer: Reviewer) -> bool:
    cap = reviewer.study.max_items_per_reviewer
    return bool(cap and _taken(reviewer) >= cap)


def _taken(reviewer: Reviewer) -> int:
    """Instances that they have reviewed or have in hand. It reads no finished review, so its cost never grows."""
    study = reviewer.study
    taken = reviewer.done_count + len(queries.IN_HAND(reviewer=reviewer.pk))
    if study.practice_items or study.attention_checks:
        taken -= len(queries.SIDE_ITEMS_TAKEN(reviewer=reviewer.pk, study=study.pk))
    return taken
