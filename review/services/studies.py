"""Creates studies and changes their settings and status."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from pixelproof.apps.catalog.models import Dataset
from pixelproof.errors import InputError
from pixelproof.stats.audit.policy import RANDOM_SHARE, REVEAL_BATCH
from review.audit import auditing
from review.models import Item, Reserve, Study
from review.services import log, sampling, targeting
from review.services.decoys import side_items
from review.services.reviewers import add_reviewer

# The settings that define the sample and the method, and those that may change once reviewing has begun.
FIXED = (
    "sample",
    "seed",
    "stratify_by",
    "budget",
    "random_share",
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
# A second answer to an instance tells the audit less than a first to another, and a reveal weakens later ones.
TARGETED_DEFAULTS = {"reviews_per_item": 1, "reveal_batch": REVEAL_BATCH}


def create_study(
    *,
    slug: str,
    dataset: Dataset,
    reviewers: Sequence[str],
    quotas: Mapping[str, int] | None = None,
    **settings: Any,
) -> Study:
    """Draws the sample and opens the study. `settings` are further fields of Study."""
    given = {name: value for name, value in settings.items() if value is not None}
    study = Study(slug=slug, dataset=dataset, **(TARGETED_DEFAULTS if "budget" in given else {}) | given)
    _validate(study)
    _check_targeting(study, quotas)
    if len(reviewers) + study.max_participants < study.reviews_per_item:
        raise InputError(
            f"Each instance goes to {study.reviews_per_item} different reviewers, and the study has "
            f"{len(reviewers) + study.max_participants}. Name more, or ask for fewer reviews per instance."
        )
    sample = sampling.draw(
        study=study, quotas=quotas or {}, keep_back=study.practice_items + study.attention_checks
    )
    chosen = [] if study.budget else sample.chosen
    study.item_count = len(chosen)
    study.strata = (
        {name: sizes | {"sampled": 0} for name, sizes in sample.strata.items()}
        if study.budget
        else sample.strata
    )
    items = [
        Item(study=study, instance_id=each.instance_id, group=each.group, open_slots=study.reviews_per_item)
        for each in chosen
    ]
    items += side_items(study=study, spare=sample.spare, rng=random.Random(study.seed))
    reserves = _reserves(study, sample, taken={item.instance_id for item in items}) if study.budget else []
    try:
        with transaction.atomic():
            study.save()
            for name in reviewers:
                add_reviewer(study=study, name=name)
            Item.objects.bulk_create(items, batch_size=2000)
            Reserve.objects.bulk_create(reserves, batch_size=2000)
    except IntegrityError:
        raise InputError(f"There is already a study named {slug!r}.") from None
    if study.budget:
        targeting.add_round(study=study)
    return study


def _check_targeting(study: Study, quotas: Mapping[str, int] | None) -> None:
    if not study.budget:
        if study.random_share != RANDOM_SHARE:
            raise InputError("A random share belongs to a targeted study: give a budget of reviews too.")
    elif study.sample or quotas:
        raise InputError("A targeted study takes its size from its budget: give no sample or stratum size.")
    elif study.budget < study.reviews_per_item:
        raise InputError(
            f"The budget must pay for one instance, which takes {study.reviews_per_item} reviews."
        )
    elif math.isnan(study.random_share):
        raise InputError("The random share must be a number from 0.05 to 0.9.")


def _reserves(study: Study, sample: sampling.Sample, *, taken: set[int]) -> list[Reserve]:
    return [
        Reserve(study=study, instance_id=pk, stratum=stratum, group=group, at_random=at_random)
        for at_random, candidates in ((True, sample.chosen), (False, sample.spare))
        for pk, stratum, group in candidates
        if pk not in taken
    ]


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


def set_status(*, study: Study, status: str, actor: str) -> None:
    actions = {"open": "reopened", "paused": "paused", "closed": "closed"}
    if status not in actions:
        raise InputError(f"A study is open, paused or closed, not {status!r}.")
    with transaction.atomic():
        if changed := Study.objects.filter(pk=study.pk).exclude(status=status).update(status=status):
            log.record(study=study, actor=actor, action=actions[status])
    study.status = status
    if changed and status == Study.Status.CLOSED:
        # Exports and the hard rule read what this records.
        auditing.refresh(dataset=study.dataset, models=False)


def _validate(study: Study) -> None:
    if "\0" in f"{study.title}{study.guidelines}{study.consent_text}{study.completion_code}":
        raise InputError("The study's texts must not hold a NUL character. Save them as UTF-8.")
    try:
        study.full_clean()
    except ValidationError as error:
        raise InputError(
            " ".join(f"{name}: {texts[0]}" for name, texts in error.message_dict.items())
        ) from None
