"""Finds the standing of a world version or an imported task. `labels` says what it means for an instance."""

from typing import NamedTuple

from django.db.models import Q

from pixelproof.apps.catalog.models import Dataset, Instance, Standing

STILL_OPEN = Q(audit=Standing.Audit.OPEN, ruling="")


class Subject(NamedTuple):
    """What a standing is about: a world version, or else a task of an imported dataset."""

    version_id: int | None
    dataset_id: int | None
    task: str


def subject(*, version_id: int | None, dataset_id: int, task: str) -> Subject:
    return Subject(version_id, None if version_id else dataset_id, task)


def subject_of(instance: Instance) -> Subject:
    return subject(version_id=instance.version_id, dataset_id=instance.dataset_id, task=instance.task)


def standing_of(about: Subject) -> Standing:
    """The stored standing, made where there is none yet."""
    return Standing.objects.get_or_create(**about._asdict())[0]


def settled_statuses(dataset: Dataset) -> dict[int | str, str]:
    """Each status but open that could bear on the dataset: by a version's id, or by an imported task's name."""
    rows = Standing.objects.filter(Q(dataset=dataset) | Q(dataset=None)).exclude(STILL_OPEN)
    found = rows.values_list("version", "task", "ruling", "audit")
    return {version or task: ruling or audit for version, task, ruling, audit in found}
