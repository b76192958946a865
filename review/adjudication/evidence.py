"""Finds a study's instance or world, and what was said about it."""

from django.db.models import Min, Q, QuerySet

from pixelproof.apps.catalog.models import Instance, Standing
from pixelproof.apps.catalog.services.standings import Subject, subject, subject_of
from pixelproof.errors import InputError
from review.models import Assignment, Item, Study


def instances_of(study: Study) -> QuerySet[Instance]:
    """Any of these may be ruled on, in the queue or not."""
    return Instance.objects.filter(items__study=study, items__role=Item.Role.REGULAR)


def find_instance(*, study: Study, key: str) -> Instance:
    if instance := instances_of(study).filter(key=key).first():
        return instance
    raise InputError(f"The study {study.slug} has no instance with the id {key!r}.")


def find_world(*, study: Study, name: str) -> Instance:
    """An instance that stands for the world. `name` is the world's, or else the id of one of its instances."""
    named = instances_of(study).filter(task=name)
    if named.values("version").distinct().count() > 1:
        raise InputError(f"The study holds several versions of {name}. Give the id of an instance instead.")
    if instance := named.first() or instances_of(study).filter(key=name).first():
        return instance
    raise InputError(f"The study {study.slug} has no world, task or instance named {name!r}.")


def world_instances(instance: Instance) -> QuerySet[Instance]:
    """All that a ruling on its world reaches: a version's in every dataset, or an imported task's in its own."""
    about = subject_of(instance)
    if about.version_id:
        return Instance.objects.filter(version=about.version_id)
    return Instance.objects.filter(dataset=instance.dataset_id, task=about.task, version=None)


def world_standing(instance: Instance) -> Standing:
    """Unsaved where there is none yet: looking writes nothing to the catalogue."""
    about = subject_of(instance)._asdict()
    return Standing.objects.filter(**about).first() or Standing(**about)


def suspects(study: Study) -> list[tuple[Standing, int]]:
    """The study's suspect worlds that have no ruling, each with an instance's id. They may have no case at all."""
    rows = Standing.objects.filter(
        Q(dataset=study.dataset_id) | Q(dataset=None), audit=Standing.Audit.SUSPECT, ruling=""
    )
    if not (found := {Subject(row.version_id, row.dataset_id, row.task): row for row in rows}):
        return []
    worlds = instances_of(study).values_list("version", "task").annotate(Min("pk")).order_by("task")
    return [
        (found[about], pk)
        for version, task, pk in worlds
        if (about := subject(version_id=version, dataset_id=study.dataset_id, task=task)) in found
    ]


def reviews_of(*, study: Study, instance: Instance) -> QuerySet[Assignment]:
    return (
        Assignment.objects.counted()
        .filter(item__study=study, item__instance=instance, state=Assignment.State.DONE)
        .select_related("reviewer")
        .prefetch_related("verdicts")
        .order_by("reviewer__number")
    )
