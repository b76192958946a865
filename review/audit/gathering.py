"""Reads the evidence about a dataset's worlds, in a fixed number of queries.

A world version's labels are the same in every dataset, so answers from all of them count.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Min, Q, QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.standings import Subject, subject
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.answers import model_answers
from pixelproof.stats.audit import policy, rule
from pixelproof.stats.audit.evidence import Labels, Look, model_weight
from review.audit import spelling
from review.models import Assignment

_ASKED = ("pk", "version", "dataset", "task", "scene_key", "family", "answer_kind", "answer", "options")
_PERSON = ("reviewer", "reviewer__name", "reviewer__joined_at", "reviewer__prolific_pid")


class Asked(NamedTuple):
    """An instance that someone has answered."""

    pk: int
    about: Subject
    scene: Hashable
    family: str
    kind: str
    recorded: str
    options: list[str]

    def look(self, answer: str | None, weight: float, *, after_reveal: bool = False) -> Look:
        given = None if answer is None else spelling.label(answer, self.kind)
        slip = spelling.slip(self.recorded, given)
        return Look(self.recorded, given, weight, after_reveal, self.family, slip)


@dataclass
class Evidence:
    """All that is known about one world's labels."""

    classes: list[tuple[str, str, str, int]] = field(default_factory=list)
    people: list[tuple[Asked, Look]] = field(default_factory=list)
    models: list[tuple[Asked, Look]] = field(default_factory=list)
    studies: set[int] = field(default_factory=set)

    @cached_property
    def looks(self) -> list[Look]:
        return [look for _, look in self.people]

    @cached_property
    def model_looks(self) -> list[Look]:
        return [look for _, look in self.models]

    @cached_property
    def labels(self) -> Labels:
        options = sorted((asked.options for asked, _ in self.people or self.models), key=len)
        return spelling.labels_of(self.classes, options[len(options) // 2] if options else ())

    @cached_property
    def finding(self) -> rule.Finding:
        return rule.judge(self.looks, self.labels)

    @cached_property
    def priority(self) -> float:
        """Its doubt, as raised by the models."""
        return self.finding.doubt * max(self.lift.values(), default=1)

    @cached_property
    def lift(self) -> dict[str, float]:
        return policy.model_lift(self.model_looks, self.labels)


def gather(dataset: Dataset) -> dict[Subject, Evidence]:
    instances = Instance.objects.filter(
        Q(version__in=dataset.instances.values("version")) | Q(dataset=dataset, version=None)
    )
    found: dict[Subject, Evidence] = defaultdict(Evidence)
    _add_people(found, instances)
    _add_models(found, instances)
    classes = instances.values_list("version", "task", "family", "answer_kind", "answer").annotate(
        Count("pk")
    )
    for version, task, family, kind, answer, size in classes.iterator():
        about = subject(version_id=version, dataset_id=dataset.pk, task=task)
        found[about].classes.append((family, kind, answer, size))
    return dict(found)


def scene_of(instance_id: int, scene_key: str) -> Hashable:
    return scene_key or instance_id


def _add_people(found: dict[Subject, Evidence], instances: QuerySet[Instance]) -> None:
    answered = Assignment.objects.counted().with_blind_answer().filter(item__instance__in=instances)
    columns = ("answer", "answered_at", "item__study", *_PERSON, *(f"item__instance__{c}" for c in _ASKED))
    reveals = _first_reveals(instances)
    scenes: dict[Hashable, list[tuple[Asked, str | None, bool]]] = defaultdict(list)
    for row in answered.order_by("pk").values_list(*columns).iterator():
        (answer, at, study), person, asked = row[:3], _person(*row[3:7]), _asked(*row[7:])
        after_reveal = reveals.get((person, asked.about.task), at) < at
        scenes[asked.about, asked.scene].append((asked, answer, after_reveal))
        found[asked.about].studies.add(study)
    for given in scenes.values():
        for asked, answer, after_reveal in given:
            found[asked.about].people.append(
                (asked, asked.look(answer, 1 / len(given), after_reveal=after_reveal))
            )


def _first_reveals(instances: QuerySet[Instance]) -> dict[tuple[Hashable, str], datetime]:
    """By person and world, in any study and any version of it. Practice and checks teach as much as the rest."""
    shown = Assignment.objects.filter(
        revealed_at__isnull=False, item__instance__task__in=instances.values("task")
    )
    rows = shown.values_list(*_PERSON, "item__instance__task").annotate(first=Min("revealed_at"))
    # The latest first, so that the earliest of a person's seats is the one kept.
    return {(_person(*row[:4]), row[4]): row[5] for row in rows.order_by("-first")}


def _person(pk: int, name: str, joined_at: datetime | None, prolific_pid: str) -> Hashable:
    """Invited reviewers of one name are taken for one person. The open link's names are only numbers."""
    return (prolific_pid or pk,) if joined_at else name.casefold()


def _add_models(found: dict[Subject, Evidence], instances: QuerySet[Instance]) -> None:
    given = model_answers(instances=instances)
    for asked in _each_asked(instances.filter(pk__in=Response.objects.values("instance"))) if given else ():
        replies = given.get(asked.pk, [])
        found[asked.about].models += [
            (asked, asked.look(each.answer, model_weight(len(replies)))) for each in replies
        ]


def _each_asked(instances: QuerySet[Instance]) -> Iterator[Asked]:
    return (_asked(*row) for row in instances.order_by("pk").values_list(*_ASKED).iterator())


def _asked(*row: Any) -> Asked:
    pk, version, dataset, task, scene_key, family, kind, answer, options = row
    about = subject(version_id=version, dataset_id=dataset, task=task)
    return Asked(pk, about, scene_of(pk, scene_key), family, kind, spelling.label(answer, kind), options)
