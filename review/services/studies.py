"""Creates studies and changes their settings and status."""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DatabaseError, IntegrityError, transaction

from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.errors import ConflictError, InputError, first_few
from pixelproof.infrastructure.batches import in_batches
from pixelproof.infrastructure.locks import named_lock
from pixelproof.infrastructure.planning import refresh_statistics
from pixelproof.markup import counted
from pixelproof.params import ParameterError, options_of
from review.audit import auditing
from review.models import Item, Reserve, Study
from review.models.studies import random_position
from review.prepared import insert_many
from review.services import log, sampling, slots
from review.services.completion import check_limit
from review.services.decoys import side_items
from review.services.reviewers import add_reviewer, check_names
from review.study_params import DEFAULT_RANDOM_SHARE, EDITABLE, FIXED, REVEAL_BATCH, NewStudy
from review.targeting import rounds

# A second answer to an instance tells the audit less than a first to another, and a reveal weakens later ones.
_TARGETED_DEFAULTS = {"reviews_per_item": 1, "reveal_batch": REVEAL_BATCH}
# These bear on no result, and participants may still come for their codes.
_AFTER_THE_CLOSE = (
    "title",
    *(name for name in EDITABLE if name.startswith(("completion", "incomplete"))),
    "max_failed_checks",
)
_ROWS_AT_ONCE = 8000


def create_study(params: NewStudy, *, actor: str = log.COMMAND_LINE) -> Study:
    """Draws the sample, or takes the instances with the given ids, and opens the study."""
    slug, reviewers, quotas, ids = params.slug, params.reviewers, params.quotas, params.ids
    dataset = get_dataset(name=params.dataset)
    chosen = {"chosen_by_id": ids is not None or params.unreviewed, "unreviewed": params.unreviewed}
    study = Study(slug=slug, dataset=dataset, **chosen, **_with_defaults(params))
    with named_lock(f"creation of study {slug}", waiting=lambda: None):
        if killed := Study.objects.filter(slug=slug, status=Study.Status.CREATING).first():
            _discard(killed)  # a live process would hold the lock
        _validate(study)
        _check_targeting(study, quotas)
        _check_pool(study, reviewers)
        check_limit(study)
        if study.quick and study.reveal_batch > 1:
            raise InputError(
                "A quick study tells each reviewer at once whether they matched, so it has no reveal batch."
            )
        sample = _sample(study, quotas, ids)
        extras = side_items(study=study, spare=sample.spare, rng=random.Random(study.seed))
        if dataset.version_before_updates(study.created_at):
            raise ConflictError(f"The dataset {dataset.name!r} has just been updated. Try again.")
        study.status = Study.Status.CREATING
        try:
            study.save()
        except IntegrityError:
            raise ConflictError(f"The dataset {dataset.name!r} has just been deleted.") from None
        try:
            _store(study, sample, extras)
            _open(study, reviewers, actor, sample)
        except BaseException:
            with suppress(DatabaseError):  # on a full disk, the next try discards it
                _discard(study)
            raise
    if study.budget:
        rounds.add_round(study=study)
    return study


def _with_defaults(params: NewStudy) -> dict[str, Any]:
    given = {name: value for name in (*FIXED, *EDITABLE) if (value := getattr(params, name)) is not None}
    if params.stratify_by == "task":  # a study stores a task and a world under one word
        given["stratify_by"] = Study.Stratum.WORLD
    if params.hunt == "tasks":
        given["hunt"] = Study.Hunt.WORLDS
    if "budget" not in given:
        return given
    # A reveal can teach a wrong world's convention, but says nothing of another single label.
    single = {"reveal_batch": 1} if given.get("quick") or given.get("hunt") == Study.Hunt.INSTANCES else {}
    if given.get("second_on_doubt") and given.get("reviews_per_item") == 2:
        given["reviews_per_item"] = 1  # the second is the one that is called in
    return _TARGETED_DEFAULTS | single | given


def _check_targeting(study: Study, quotas: Mapping[str, int]) -> None:
    if study.second_on_doubt and study.hunt != Study.Hunt.INSTANCES:
        raise InputError("A second review only on doubt belongs to a hunt for single wrong labels.")
    if study.second_on_doubt and study.budget and study.reviews_per_item > 1:
        raise InputError("With a second review only on doubt, an instance has one review, or two.")
    if not study.budget:
        if study.hunt == Study.Hunt.INSTANCES:
            raise InputError("A hunt for single wrong labels needs a budget of reviews.")
        if study.random_share != DEFAULT_RANDOM_SHARE:
            raise InputError("A random share belongs to a targeted study: give a budget of reviews too.")
    elif study.sample or quotas:
        raise InputError("A targeted study takes its size from its budget: give no sample or stratum size.")
    elif study.budget < study.reviews_per_item:
        raise InputError(
            f"The budget must pay for one instance, which takes {study.reviews_per_item} reviews."
        )


def _check_pool(study: Study, reviewers: Sequence[str]) -> None:
    check_names(reviewers)
    pool = len(reviewers) + study.max_participants
    if pool < study.reviews_per_item:
        raise InputError(
            f"Each instance goes to {study.reviews_per_item} different reviewers, and the study has "
            f"{pool}. Name more, or ask for fewer reviews per instance."
        )
    if study.second_on_doubt and pool < 2:
        raise InputError("A second review on doubt needs a second reviewer.")


def _sample(study: Study, quotas: Mapping[str, int], ids: Sequence[str] | None) -> sampling.Sample:
    """It also notes the sample's sizes on the study."""
    keep_back = study.practice_items + study.attention_checks
    if study.unreviewed:
        if ids is not None or study.budget or study.stratify_by or quotas:
            raise InputError("A study of what is unreviewed takes no ids, strata or budget.")
        sample = sampling.unreviewed(study=study, keep_back=keep_back)
    elif ids is None:
        sample = sampling.draw(study=study, quotas=quotas, keep_back=keep_back)
    elif study.sample or study.budget or study.stratify_by or quotas:
        raise InputError("A study of chosen ids holds exactly those: give no sample size, strata or budget.")
    else:
        sample = sampling.choose(study=study, ids=ids, keep_back=keep_back)
    if study.budget:  # its rounds count what they take
        study.strata = {name: sizes | {"sampled": 0} for name, sizes in sample.strata.items()}
    else:
        study.strata, study.item_count = sample.strata, len(sample.chosen)
    return sample


def _store(study: Study, sample: sampling.Sample, extras: list[Item]) -> None:
    model: type[Item | Reserve]
    if study.budget:
        taken = {item.instance_id for item in extras}
        model, same = Reserve, {}
        rows = [
            {"instance_id": pk, "stratum": stratum, "group": group, "at_random": at_random}
            for at_random, candidates in ((True, sample.chosen), (False, sample.spare))
            for pk, stratum, group in candidates
            if pk not in taken
        ]
    else:
        model, same = Item, {"open_slots": study.reviews_per_item, "targeted": study.chosen_by_id}
        rows = [
            {"instance_id": pk, "group": group, "position": random_position()}
            for pk, _, group in sample.chosen
        ]
    for batch in in_batches(rows, _ROWS_AT_ONCE):
        with transaction.atomic():
            insert_many(model, batch, study_id=study.pk, **same)
    refresh_statistics(model, written=len(rows))
    sampling.show_final_labels(study)
    Item.objects.bulk_create(extras)


@transaction.atomic
def _open(study: Study, reviewers: Sequence[str], actor: str, sample: sampling.Sample) -> None:
    study.status = Study.Status.OPEN
    study.save(update_fields=["status"])
    log.record(
        study=study,
        actor=actor,
        action=log.OPENED,
        data={name: getattr(study, name) for name in (*FIXED, *EDITABLE)},
    )
    for why, ids in (
        ("would give away another's answer", sample.repeats),
        ("ruled invalid or superseded", sample.faulty),
    ):
        if ids:
            detail = f"{counted(len(ids), 'id')} {why}: {', '.join(first_few(list(ids)))}"
            log.record(study=study, actor=actor, action=log.LEFT_OUT, detail=detail, data={"ids": list(ids)})
    for name in reviewers:
        add_reviewer(study=study, name=name)


def _discard(study: Study) -> None:
    """Removes a study that was never opened."""
    for model in (Reserve, Item):
        for batch in in_batches(list(model.objects.filter(study=study).values_list("pk", flat=True)), 2000):
            model.objects.filter(pk__in=batch).delete()
    study.delete()


@transaction.atomic
def update_study(*, study: Study, actor: str, **changes: Any) -> None:
    if fixed := sorted(set(changes) - set(EDITABLE)):
        raise InputError(f"These cannot change once a study exists: {', '.join(fixed)}.")
    stored = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    changes = {name: value for name, value in changes.items() if value != getattr(stored, name)}
    if stored.status == Study.Status.CLOSED and (
        refused := [n for n in changes if n not in _AFTER_THE_CLOSE]
    ):
        names = ", ".join(str(Study._meta.get_field(name).verbose_name) for name in refused)  # type: ignore[union-attr]
        raise ConflictError(f"The study is closed. Reopen it to change: {names}.")
    for name, value in changes.items():
        setattr(study, name, value)
    _validate(study)
    if changes.keys() & {"max_failed_checks", "max_participants"}:
        check_limit(study)
    if changes:
        study.save(update_fields=list(changes))
        log.record(study=study, actor=actor, action=log.CHANGED, detail=", ".join(changes), data=changes)


def set_status(*, study: Study, status: str, actor: str) -> None:
    actions = {"open": log.REOPENED, "paused": "paused", "closed": log.CLOSED}
    if study.status == Study.Status.CREATING:
        raise ConflictError("The study is still being created. If that was cut short, create it again.")
    if status not in actions:
        raise InputError(f"A study is open, paused or closed, not {status!r}.")
    closed = status == Study.Status.CLOSED
    with transaction.atomic():
        if changed := Study.objects.filter(pk=study.pk).exclude(status=status).update(status=status):
            study.reviewers.update(frozen=closed)
            log.record(study=study, actor=actor, action=actions[status])
    study.status = status
    if changed and not closed:  # updates pass a closed study by
        slots.withdraw_outdated(study)
    if changed and closed:
        rounds.stop(study=study)
        # Exports and the hard rule read what this records.
        auditing.refresh(dataset=study.dataset, models=False)


def _validate(study: Study) -> None:
    if "\0" in "".join(str(getattr(study, name)) for name in EDITABLE):
        raise InputError("The study's texts must not hold a NUL character. Save them as UTF-8.")
    try:
        study.full_clean()
    except ValidationError as error:
        name, texts = next(iter(error.message_dict.items()))
        raise ParameterError(name, f"{options_of(NewStudy)[name].spelled}: {texts[0]}") from None
