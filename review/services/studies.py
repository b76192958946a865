"""Creates studies and changes their settings and status."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from pixelproof.apps.catalog.models import Dataset
from pixelproof.errors import InputError
from review.models import Item, Study
from review.services import log, sampling
from review.services.decoys import side_items
from review.services.reviewers import add_reviewer

# The settings that define the sample and the method, and those that may change once reviewing has begun.
FIXED = (
    "sample",
    "seed",
    "stratify_by",
    "reviews_per_item",
    "reveal_batch",
    "practice_items",
    "attention_checks",
)
EDITABLE = (
    "title",
    "guidelines",
    "claim_minutes",
    "max_participants",
    "max_items_per_reviewer",
    "consent_text",
    "completion_url",
    "completion_code",
)


def create_study(
    *,
    slug: str,
    dataset: Dataset,
    reviewers: Sequence[str],
    quotas: Mapping[str, int] | None = None,
    **settings: Any,
) -> Study:
    """Draws the sample and opens the study. `settings` are further fields of Study."""
    study = Study(slug=slug, dataset=dataset, **settings)
    _validate(study)
    if len(reviewers) + study.max_participants < study.reviews_per_item:
        raise InputError(
            f"Each instance goes to {study.reviews_per_item} different reviewers, and the study has "
            f"{len(reviewers) + study.max_participants}. Name more, or ask for fewer reviews per instance."
        )
    sample = sampling.draw(
        study=study, quotas=quotas or {}, keep_back=study.practice_items + study.attention_checks
    )
    study.strata, study.item_count = sample.strata, len(sample.chosen)
    items = [
        Item(study=study, instance_id=each.instance_id, group=each.group, open_slots=study.reviews_per_item)
        for each in sample.chosen
    ]
    items += side_items(study=study, spare=sample.spare, rng=random.Random(study.seed))
    try:
        with transaction.atomic():
            study.save()
            for name in reviewers:
                add_reviewer(study=study, name=name)
            Item.objects.bulk_create(items, batch_size=2000)
    except IntegrityError:
        raise InputError(f"There is already a study named {slug!r}.") from None
    return study


def get_study(*, slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.values_list("slug", flat=True)[:20])
    raise InputError(f"There is no study named {slug!r}." + (f" There are: {known}." if known else ""))


@transaction.atomic
def update_study(*, study: Study, actor: str, **changes: Any) -> None:
    if fixed := sorted(set(changes) - set(EDITABLE)):
        raise InputError(f"These cannot change once a study exists: {', '.join(fixed)}.")
    for name, value in changes.items():
        setattr(study, name, value)
    _validate(study)
    if changes:
        study.save(update_fields=list(changes))
        log.record(
            study=study, actor=actor, action="changed settings", detail=", ".join(changes), data=changes
        )


@transaction.atomic
def set_status(*, study: Study, status: str, actor: str) -> None:
    actions = {"open": "reopened", "paused": "paused", "closed": "closed"}
    if status not in actions:
        raise InputError(f"A study is open, paused or closed, not {status!r}.")
    if Study.objects.filter(pk=study.pk).exclude(status=status).update(status=status):
        log.record(study=study, actor=actor, action=actions[status])
    study.status = status


def _validate(study: Study) -> None:
    if "\0" in f"{study.title}{study.guidelines}{study.consent_text}{study.completion_code}":
        raise InputError("The study's texts must not hold a NUL character. Save them as UTF-8.")
    try:
        study.full_clean()
    except ValidationError as error:
        raise InputError(
            " ".join(f"{name}: {texts[0]}" for name, texts in error.message_dict.items())
        ) from None
