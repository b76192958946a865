"""Which instances are fit for use, and with which answer, after audits and rulings."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance, Standing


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
    rows = Standing.objects.filter(Q(dataset=dataset) | Q(dataset=None)).exclude(
        audit=Standing.Audit.OPEN, ruling=""
    )
    found = rows.values_list("version", "task", "ruling", "audit")
    return {version or task: ruling or audit for version, task, ruling, audit in found}


class Standings:
    """The standings that bear on one dataset, read once. `among` narrows them to some of its instances."""

    def __init__(self, dataset: Dataset, among: QuerySet[Instance] | None = None) -> None:
        instances = dataset.instances if among is None else among.order_by()
        rows = Standing.objects.filter(Q(dataset=dataset) | Q(version__in=instances.values("version")))
        self._rows = {Subject(row.version_id, row.dataset_id, row.task): row for row in rows}

    def get(self, about: Subject) -> Standing:
        return self._rows.get(about) or Standing(**about._asdict())

    def exclusion(self, instance: Instance) -> str:
        """Why the instance must not be released or trained on; empty if it may be."""
        if instance.ruling == Instance.Ruling.INVALID:
            return "ruled invalid"
        status = self.get(subject_of(instance)).status
        if status == Standing.Ruling.REJECTED:
            return "its world was rejected"
        if status == Standing.Audit.SUSPECT:
            return "its world is suspect"
        return ""

    def answer(self, instance: Instance) -> str:
        """The recorded answer after corrections. A ruling on the instance outranks one on its world."""
        if instance.ruling == Instance.Ruling.CORRECTED:
            return instance.corrected_answer
        standing = self.get(subject_of(instance))
        if standing.ruling == Standing.Ruling.CORRECTED and not instance.ruling:
            return str(standing.corrections.get(instance.answer, instance.answer))
        return instance.answer
