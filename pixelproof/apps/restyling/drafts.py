"""Chooses the drafts to restyle, and stores each restyled image as a new instance."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import F

from pixelproof.answers import Target
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.datasets import check_dataset_name, get_dataset, terms_of
from pixelproof.apps.catalog.services.final_label import Purpose
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.restyling.params import Scope
from pixelproof.errors import InputError
from pixelproof.infrastructure.batches import batched


class Draft(NamedTuple):
    pk: int
    key: str
    task: str
    activevision_task: str
    image_sha256: str
    pixels_sha256: str
    answer: str  # after corrections
    exclusion: str  # why it is not restyled: it could not be released, or it has not exactly one image
    accepted: tuple[str, ...] = ()  # where several answers are right


def find_drafts(scope: Scope) -> list[Draft]:
    check_dataset_name(scope.target)
    dataset = get_dataset(name=scope.dataset)
    labels, tasks, ids = Labels(dataset), set(scope.tasks), set(scope.ids)
    rows = dataset.instances.filter(draft=None).exclude(extra__has_key=Instance.RESTYLED_BY).order_by("pk")
    rows = rows.defer("scene").annotate(
        style=F("version__world__activevision_task"), pixels=F("image__pixels_sha256")
    )
    drafts = [
        Draft(
            row.pk,
            row.key,
            row.task,
            vars(row)["style"] or row.task,
            row.image_id or "",
            vars(row)["pixels"] or "",
            (label := labels.final(row, Purpose.RELEASE)).answer,
            label.left_out if len(row.image_ids) == 1 else "it has no image, or several",
            _accepted(label.target),
        )
        for row in rows.iterator(2000)
        if (not tasks or row.task in tasks) and (not ids or row.key in ids)
    ]
    for kind, missing in (("task", tasks - {d.task for d in drafts}), ("id", ids - {d.key for d in drafts})):
        if missing:
            raise InputError(f"No chosen draft in {dataset.name!r} has the {kind} {min(missing)!r}.")
    if not drafts:
        raise InputError(f"The dataset {dataset.name!r} has no instances, or only restyled ones.")
    return drafts


def _accepted(target: Target) -> tuple[str, ...]:
    if target.votes:  # VQA accuracy counts their repeats
        return (*target.votes, *target.added)
    return target.accepted if len(target.accepted) > 1 else ()


def store_restyled(*, scope: Scope, images: Sequence[tuple[Draft, str]], by: str) -> int:
    """Each draft comes with the hash of its stored, restyled image. Returns how many instances are new."""
    return sum(_store(scope, batch, by) for batch in batched(images))


@transaction.atomic
def _store(scope: Scope, images: Sequence[tuple[Draft, str]], by: str) -> int:
    source = get_dataset(name=scope.dataset)
    target = Dataset.objects.get_or_create(name=scope.target, defaults={"metric": source.metric})[0]
    Dataset.objects.filter(pk=target.pk).update(**vars(terms_of(target) | terms_of(source)))
    originals = Instance.objects.filter(pk__in=[draft.pk for draft, _ in images])
    if target == source:  # a study keeps a draft and its restyled twin apart by this key
        originals.filter(scene_key="").update(scene_key=F("key"))
    found = originals.defer("scene", "extra").in_bulk()
    rows = [_restyled(found[draft.pk], target, image, draft, by) for draft, image in images]
    known = set(target.instances.filter(key__in=[row.key for row in rows]).values_list("key", flat=True))
    new = {row.key: row for row in rows if row.key not in known}
    Instance.objects.bulk_create(new.values(), ignore_conflicts=True)
    return len(new)


def _restyled(draft: Instance, target: Dataset, image: str, chosen: Draft, by: str) -> Instance:
    """Without the draft's world version, scene and ruling: those speak of other pixels."""
    mark = hashlib.sha256(f"{draft.key} {draft.image_id} {image}".encode()).hexdigest()[:8]
    same = (*Instance.FORM_FIELDS, "task", "profile", "experiment", "difficulty", "family")
    return Instance(
        dataset=target,
        key=f"{draft.key[:220]}-restyled-{mark}",
        image_id=image,
        draft=draft,
        answer=chosen.answer,
        accepted_answers=list(chosen.accepted),
        scene_key=draft.scene_key or draft.key,
        extra={Instance.RESTYLED_BY: by},
        **{name: getattr(draft, name) for name in same},
    )
