"""Reads the evidence about a dataset's worlds, in a fixed number of queries.

A world version's labels are the same in every dataset, so answers from all of them count.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from statistics import median_high
from typing import NamedTuple

from django.db.models import Min, Q, QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.standings import Subject, subject
from pixelproof.apps.console.columns import ListLength, columns
from pixelproof.apps.evaluations.services.answers import scored_answers
from pixelproof.stats.audit import policy, rule
from pixelproof.stats.audit.evidence import Labels, Look, model_weight
from review.audit import spelling
from review.models import Assignment

_MOST_LISTED = 5000  # values in a query. With more worlds, most of the table is wanted anyway.
_PERSON = ("reviewer", "reviewer__name", "reviewer__joined_at", "reviewer__prolific_pid")


class Asked(NamedTuple):
    """An instance that a person has answered."""

    pk: int
    scene: Hashable


class _Class(NamedTuple):
    """What the instances of one answer class share."""

    version: int | None
    task: str
    family: str
    kind: str
    recorded: str
    options: int  # how many


@dataclass
class Evidence:
    """All that is known about one world's labels."""

    classes: list[tuple[str, str, str, int]] = field(default_factory=list)
    people: list[tuple[Asked, Look]] = field(default_factory=list)
    model_looks: list[Look] = field(default_factory=list)
    options: list[int] = field(
        default_factory=list
    )  # how many, for each person's answer, or else each model's
    studies: set[int] = field(default_factory=set)
    finding: rule.Finding = field(init=False)
    lift: dict[str, float] = field(init=False)

    @cached_property
    def looks(self) -> list[Look]:
        return [look for _, look in self.people]

    @cached_property
    def labels(self) -> Labels:
        return spelling.labels_of(self.classes, median_high(self.options or [0]))

    @property
    def priority(self) -> float:
        """Its doubt, as raised by the models."""
        return self.finding.doubt * max(self.lift.values(), default=1)


_Worlds = dict[tuple[int | None, str], Evidence]  # by version and task


def gather(
    dataset: Dataset, *, only: Sequence[int | str] | None = None, models: bool = True
) -> dict[Subject, Evidence]:
    """`only` holds ids of versions and names of imported tasks. The models' answers change no status."""
    instances = _instances(dataset, only)
    ids, *fields = columns(
        instances, "pk", "version", "task", "family", "answer_kind", "answer", ListLength("options")
    )
    classes = dict(zip(ids, map(cache(_Class), *fields), strict=True))
    worlds: _Worlds = defaultdict(Evidence)
    for each, size in Counter(map(classes.__getitem__, sorted(classes))).items():
        worlds[each[:2]].classes.append((each.family, each.kind, each.recorded, size))
    _add_people(worlds, classes, instances)
    if models:
        _add_models(worlds, classes, instances)
    findings = rule.judge_all([(each.looks, each.labels) for each in worlds.values()])
    lifts = policy.model_lifts([(each.model_looks, each.labels) for each in worlds.values()])
    for evidence, finding, lift in zip(worlds.values(), findings, lifts, strict=True):
        evidence.finding, evidence.lift = finding, lift
    return {
        subject(version_id=pk, dataset_id=dataset.pk, task=task): each for (pk, task), each in worlds.items()
    }


def _instances(dataset: Dataset, only: Sequence[int | str] | None) -> QuerySet[Instance]:
    """A list of versions lets the database use its indexes, where a subquery beside OR reads every instance."""
    imported = Q(dataset=dataset, version=None)
    if only is not None:
        imported &= Q(task__in=[each for each in only if isinstance(each, str)])
        return Instance.objects.filter(
            Q(version__in=[each for each in only if isinstance(each, int)]) | imported
        )
    versions = dataset.instances.exclude(version=None).values_list("version", flat=True)
    listed = list(versions.distinct()[:_MOST_LISTED])
    return Instance.objects.filter(
        Q(version__in=listed if len(listed) < _MOST_LISTED else versions) | imported
    )


def has_more_worlds(dataset: Dataset, *, than: int) -> bool:
    """Gathering takes time in proportion to the worlds."""
    return dataset.instances.values("task").distinct()[: than + 1].count() > than


def scene_of(instance_id: int, scene_key: str) -> Hashable:
    return scene_key or instance_id


def _look(recorded: str, answer: str | None, kind: str, family: str, weight: float) -> Look:
    right, given = spelling.label(recorded, kind), None if answer is None else spelling.label(answer, kind)
    return Look(right, given, weight, family=family, slip=spelling.slip(right, given))


def _add_people(worlds: _Worlds, classes: dict[int, _Class], instances: QuerySet[Instance]) -> None:
    answered = Assignment.objects.counted().with_blind_answer().filter(item__instance__in=instances)
    fields = ("item__instance", "item__instance__scene_key", "answer", "answered_at", "item__study", *_PERSON)
    reveals, look = _first_reveals({task for _, task in worlds}), cache(_look)
    scenes: dict[Hashable, list[tuple[Asked, str | None, bool]]] = defaultdict(list)
    for pk, scene_key, answer, at, study, *person in answered.order_by("pk").values_list(*fields):
        if own := classes.get(pk):  # else it was made during this reading
            asked, after_reveal = (
                Asked(pk, scene_of(pk, scene_key)),
                reveals.get((_person(*person), own.task), at) < at,
            )
            scenes[own[:2], asked.scene].append((asked, answer, after_reveal))
            worlds[own[:2]].studies.add(study)
    for given in scenes.values():
        for asked, answer, after_reveal in given:
            own = classes[asked.pk]
            blind = look(own.recorded, answer, own.kind, own.family, 1 / len(given))
            worlds[own[:2]].people.append((asked, blind._replace(after_reveal=after_reveal)))
            worlds[own[:2]].options.append(own.options)


def _first_reveals(tasks: set[str]) -> dict[tuple[Hashable, str], datetime]:
    """By person and world, in any study and any version of it. Practice and checks teach as much as the rest."""
    shown = Assignment.objects.filter(revealed_at__isnull=False)
    if len(tasks) < _MOST_LISTED:
        shown = shown.filter(item__instance__task__in=tasks)
    rows = shown.values_list(*_PERSON, "item__instance__task").annotate(first=Min("revealed_at"))
    # The latest first, so that the earliest of a person's seats is the one kept.
    return {(_person(*row[:4]), row[4]): row[5] for row in rows.order_by("-first")}


def _person(pk: int, name: str, joined_at: datetime | None, prolific_pid: str) -> Hashable:
    """Invited reviewers of one name are taken for one person. The open link's names are only numbers."""
    return (prolific_pid or pk,) if joined_at else name.casefold()


def _add_models(worlds: _Worlds, classes: dict[int, _Class], instances: QuerySet[Instance]) -> None:
    @cache
    def looks(recorded: str, given: tuple[str, ...], kind: str, family: str) -> list[Look]:
        return [_look(recorded, answer, kind, family, model_weight(len(given))) for answer in given]

    for pk, given in sorted(scored_answers(instances=instances).items()):
        if own := classes.get(pk):
            evidence = worlds[own[:2]]
            evidence.model_looks += looks(own.recorded, tuple(sorted(given)), own.kind, own.family)
            if not evidence.people:
                evidence.options += [own.options] * len(given)
