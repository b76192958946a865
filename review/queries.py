"""Every query that is compiled once. `review.prepared` says why, and the tests run each beside the ORM."""

from django.db.models import (
    BigIntegerField,
    CharField,
    Count,
    Exists,
    FloatField,
    OuterRef,
    QuerySet,
    UUIDField,
)

from pixelproof.apps.catalog.models import Instance, StoredImage
from review.models import Assignment, Item, Reviewer
from review.models.reviewers import Earmark
from review.prepared import Load, Select, Slot

State = Assignment.State
_STUDY, _REVIEWER, _ITEM = (Slot(name, BigIntegerField) for name in ("study", "reviewer", "item"))
_UNFINISHED = [*Assignment.HELD, State.ANSWERED]


def unmet_by(reviewer: int | Slot, study: int | Slot) -> QuerySet[Item]:
    """The items that the reviewer has never had, or has had only until the claim lapsed."""
    met = Assignment.objects.filter(item=OuterRef("pk"), reviewer=reviewer).exclude(state=State.EXPIRED)
    return Item.objects.filter(~Exists(met), study=study)


# The reviewer

BY_TOKEN = Load(
    Reviewer,
    lambda rows: rows.filter(token=Slot("token", CharField), revoked_at=None, excluded_at=None),
    chain=["study"],
    defer=[
        *("strata", "created_at", "join_token", "consent_text", "consented_to"),
        *("prolific_study", "prolific_session"),
    ],
)
LOCK = Select(
    lambda: (
        Reviewer.objects.select_for_update(no_key=True)
        .filter(pk=_REVIEWER)
        .order_by()
        .values_list("done_count", "active_at", "lapsed_at", "revoked_at", "excluded_at", "frozen")
    )
)
UNFINISHED = Load(Assignment, lambda rows: rows.filter(reviewer=_REVIEWER, state__in=_UNFINISHED))
IN_HAND = Select(
    lambda: Assignment.objects.filter(reviewer=_REVIEWER, state__in=_UNFINISHED).values_list("state")
)
POOL = Select(
    lambda: (
        Reviewer.objects.filter(study=_STUDY, revoked_at=None, excluded_at=None, lapsed_at=None)
        .order_by()
        .values("study")
        .annotate(count=Count("pk"))
        .values_list("count")
    )
)

# The queue

FIRST_FREE = Select(
    lambda: (
        unmet_by(_REVIEWER, _STUDY)
        .filter(open_slots__gt=0, position__gte=Slot("start", FloatField))
        .order_by("position")
        .values_list("pk")[:1]
    )
)
FIRST_EARMARK = Select(
    lambda: (
        Earmark.objects.filter(reviewer=_REVIEWER)
        .filter(Exists(unmet_by(_REVIEWER, _STUDY).filter(pk=OuterRef("item"), open_slots__gt=0)))
        .order_by("pk")
        .values_list("item")[:1]
    )
)
HELD = Select(
    lambda: Assignment.objects.filter(reviewer__study=_STUDY, state__in=Assignment.HELD).values_list("item")
)
IS_UNMET = Select(
    lambda: (
        unmet_by(_REVIEWER, _STUDY)
        .filter(pk=_ITEM, role=Item.Role.REGULAR, withdrawn=False)
        .values_list("pk")
    )
)
UNMET_IN_ROLE = Select(
    lambda: (
        unmet_by(_REVIEWER, _STUDY).filter(role=Slot("role", CharField), withdrawn=False).values_list("pk")
    )
)
SIDE_ITEMS_TAKEN = Select(
    lambda: Item.objects.filter(
        Exists(
            Assignment.objects.filter(item=OuterRef("pk"), reviewer=_REVIEWER).exclude(
                state__in=[State.EXPIRED, State.SKIPPED, State.ABANDONED]
            )
        ),
        study=_STUDY,
        role__in=[Item.Role.PRACTICE, Item.Role.CHECK],
    ).values_list("pk")
)

# What a reviewer sees

_KEY = Slot("key", UUIDField)
OWN = Load(
    Assignment,
    lambda rows: rows.filter(reviewer=_REVIEWER, key=_KEY),
    chain=["item", "instance", "dataset"],
    defer=[
        *("scene", "extra", "added_answers", "corrected_answer", "content_hash", "profile", "experiment"),
        *("name", "licence", "credit", "not_for_training", "created_at"),
    ],
)
ASKED = Select(
    lambda: Item.objects.filter(pk=_ITEM).values_list(
        "role", *(f"instance__{name}" for name in ("image", "more_images", *Instance.FORM_FIELDS))
    )
)
FIRST_IMAGE = Load(
    StoredImage,
    lambda rows: rows.filter(
        instances__items__assignments__key=_KEY, instances__items__assignments__reviewer=_REVIEWER
    ),
)
