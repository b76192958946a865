"""Finds an instance or a world to rule on, and what was said about it."""

from django.db.models import Min, Q, QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import siblings_of
from pixelproof.apps.catalog.services.standings import Subject, subject, subject_of
from pixelproof.errors import InputError
from review.models import Assignment, Item, Study
from review.models.assignments import AssignmentQuerySet
from review.services.log import record_look


def instances_of(study: Study) -> QuerySet[Instance]:
    return Instance.objects.filter(items__study=study, items__role=Item.Role.REGULAR)


def find_place(name: str) -> tuple[Study | None, Dataset]:
    """A study and its dataset, or else the dataset of that name alone."""
    if study := Study.objects.filter(slug=name).first():
        return study, study.dataset
    if dataset := Dataset.objects.filter(name=name).first():
        return None, dataset
    raise InputError(f"There is no study or dataset named {name!r}.")


def find_instance(*, study: Study | None = None, key: str, dataset: Dataset | None = None) -> Instance:
    """Any instance of the dataset may be ruled on. After an update, an id means what the study's queue lists by it."""
    dataset = study.dataset if study else dataset
    current = Instance.current.filter(dataset=dataset, key=key).first()
    if study and not (current and Labels.of(current).contested_by(current)):
        former = study.former_ids
        named = study.instances.filter(Q(key=key) | Q(pk__in=[pk for pk in former if former[pk] == key]))
        current = next((each for each in named if former.get(each.pk, each.key) == key), current)
    if current:
        return current
    raise InputError(f"The dataset {dataset} has no instance with the id {key!r}.")


def find_world(*, study: Study | None = None, name: str, dataset: Dataset | None = None) -> Instance:
    """An instance that stands for the world. `name` is the world's, or else the id of one of its instances."""
    dataset = study.dataset if study else dataset
    every = Instance.current.filter(dataset=dataset)
    named: QuerySet[Instance] = every.filter(task=name, supersedes=None)
    if study and (held := instances_of(study).filter(task=name, supersedes=None)).exists():
        named = held
    if named.values("version").distinct().count() > 1:
        raise InputError(f"There are several versions of {name} here. Give the id of an instance instead.")
    if instance := named.first() or every.filter(key=name).first():
        return instance
    raise InputError(f"The dataset {dataset} has no task or instance named {name!r}.")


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


def scene_of(instance: Instance) -> list[tuple[Instance, Label]]:
    """The other questions of its scene, each with its final label."""
    return [(each, Labels.of(each).final(each)) for each in siblings_of(instance)]


def record_case_look(*, study: Study | None, instance: Instance, actor: str) -> None:
    _record_looks(study, Instance.objects.filter(pk=instance.pk), actor, f"the case {instance.key}")


def record_world_look(*, study: Study | None, instance: Instance, actor: str) -> None:
    _record_looks(study, world_instances(instance), actor, f"the answers to {instance.task}")


def _record_looks(study: Study | None, among: QuerySet[Instance], actor: str, what: str) -> None:
    """Outside a study, a page shows the reviews of every study, so each of them logs the look."""
    holding = Study.objects.filter(pk__in=Item.objects.filter(instance__in=among).values("study"))
    for each in [study] if study else holding:
        record_look(study=each, actor=actor, what=what)


def counted_in(study: Study | None) -> AssignmentQuerySet:
    """Of one study, or of all."""
    return Assignment.objects.counted().filter(Q(item__study=study) if study else Q())


def reviews_of(*, study: Study | None, instance: Instance) -> QuerySet[Assignment]:
    return (
        counted_in(study)
        .filter(item__instance=instance, state=Assignment.State.DONE)
        .select_related("reviewer")
        .prefetch_related("verdicts")
        .order_by("item__study", "reviewer__number")
    )
