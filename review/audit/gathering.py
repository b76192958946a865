"""Reads the evidence about a dataset's worlds, in a fixed number of queries.

A world version's labels are the same in every dataset, so answers from all of them count.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property, partial
from statistics import median_high
from typing import Any, NamedTuple

from django.db.models import F, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import In

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.answer_keys import answer_keys
from pixelproof.apps.catalog.services.heirs import heirs_of
from pixelproof.apps.catalog.services.standings import Subject, subject
from pixelproof.apps.evaluations.models import Response
from pixelproof.infrastructure.columns import ListLength, columns
from pixelproof.stats.audit import policy, rule
from pixelproof.stats.audit.evidence import AnswerClasses, Look, model_weight
from review.audit import answer_classes
from review.models import Assignment, Study

_MOST_LISTED = 5000  # values in a query. With more worlds, most of the table is wanted anyway.
_PERSON = ("reviewer", "reviewer__name", "reviewer__joined_at", "reviewer__prolific_pid")

# An instance that was picked for being doubtful in itself says little about its world. A hunt for worlds picks only
# the world and the answer class, which the rule allows for.
_UNBIASED = Q(item__targeted=False) | Q(
    ~Q(item__study__hunt=Study.Hunt.INSTANCES), item__study__budget__isnull=False
)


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
    # How many options the question had, for each person's answer, or else for each model's.
    options: list[int] = field(default_factory=list)
    studies: set[int] = field(default_factory=set)
    unlisted: int = 0  # instances of rare classes that are left out of `classes`
    finding: rule.Finding = field(init=False)
    lift: dict[str, float] = field(init=False)

    @cached_property
    def looks(self) -> list[Look]:
        return [look for _, look in self.people]

    @cached_property
    def labels(self) -> AnswerClasses:
        return answer_classes.classes_of(self.classes, median_high(self.options or [0]), self.unlisted)

    @property
    def priority(self) -> float:
        """Its doubt, as raised by the models."""
        return self.finding.doubt * max(self.lift.values(), default=1)


_OF_CLASS = ("version", "task", "family", "answer_kind", "answer")
_Worlds = dict[tuple[int | None, str], Evidence]  # by version and task


def gather(
    dataset: Dataset, *, only: Sequence[int | str] | None = None, models: bool = True
) -> dict[Subject, Evidence]:
    """`only` holds ids of versions and names of imported tasks. The models' answers change no status."""
    instances = _instances(dataset, only)
    current = instances.filter(retired_in=0)
    ids, *places, kinds, answers, options = columns(current, "pk", *_OF_CLASS, ListLength("options"))
    keys = answer_keys(ids, kinds, answers)
    classes = dict(zip(ids, map(cache(_Class), *places, kinds, keys, options), strict=True))
    worlds: _Worlds = defaultdict(Evidence)
    for each, size in Counter(map(classes.__getitem__, sorted(classes))).items():
        worlds[each[:2]].classes.append((each.family, each.kind, each.recorded, size))
    _add_people(dataset, worlds, Q(item__instance__in=instances))
    if models:
        _add_models(worlds, classes, instances)
    findings = rule.judge_all([(each.looks, each.labels) for each in worlds.values()])
    lifts = policy.model_lifts([(each.model_looks, each.labels) for each in worlds.values()])
    for evidence, finding, lift in zip(worlds.values(), findings, lifts, strict=True):
        evidence.finding, evidence.lift = finding, lift
    return {
        subject(version_id=pk, dataset_id=dataset.pk, task=task): each for (pk, task), each in worlds.items()
    }


def hear_people(dataset: Dataset, worlds: Mapping[Subject, Evidence]) -> None:
    """Adds people's answers to worlds whose classes are known, and judges them. It reads only reviewed instances."""
    versions = [about.version_id for about in worlds if about.version_id]
    # Adding 0 keeps the database from going through each world's instances, in place of the reviews.
    among = Q(In(F("item__instance__version") + 0, versions)) if 0 < len(versions) < _MOST_LISTED else Q()
    if len(versions) >= _MOST_LISTED:
        among = Q(item__instance__version__isnull=False)
    if len(versions) < len(worlds):
        among |= Q(item__study__dataset=dataset, item__instance__version=None)
    if worlds:
        _add_people(
            dataset, {(about.version_id, about.task): found for about, found in worlds.items()}, among
        )
    findings = rule.judge_all([(each.looks, each.labels) for each in worlds.values()])
    for evidence, finding in zip(worlds.values(), findings, strict=True):
        evidence.finding = finding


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


def _look(right: str, given: str | None, family: str, weight: float) -> Look:
    """From the keys of the recorded answer and of the given one."""
    return Look(right, given, weight, family=family, slip=answer_classes.slip(right, given))


def _add_people(dataset: Dataset, worlds: _Worlds, among: Q) -> None:
    rows = Assignment.objects.counted().with_blind_answer().filter(among, _UNBIASED)
    of_class = [f"item__instance__{name}" for name in _OF_CLASS]
    fields: tuple[Any, ...] = (
        *("pk", "item__instance", "item__instance__retired_in", "item__instance__scene_key", "item__study"),
        *("answer", "answer_matches", "same_answer", "item__shown_answer", "answered_at", *_PERSON),
        *(*of_class, ListLength("item__instance__options")),
    )
    reveals, look = _first_reveals({task for _, task in worlds}), cache(_look)
    scenes: dict[Hashable, list[tuple[_Class, Asked, str | None, bool]]] = defaultdict(list)
    heirs = cache(partial(_classes_of_heirs, dataset))
    for _, first, retired, scene_key, study, answer, matches, same, shown, at, *rest in sorted(
        rows.values_list(*fields)
    ):
        if retired and first not in heirs():
            continue
        person, as_asked = _person(*rest[:4]), _Class(*rest[4:])
        pk, own = heirs()[first] if retired else (first, as_asked)
        if own[:2] in worlds:
            asked, after_reveal = Asked(pk, scene_of(pk, scene_key)), reveals.get((person, own.task), at) < at
            # Any accepted answer, and one that differs only in form, is the answer that was shown.
            given = (shown or as_asked.recorded) if answer is not None and (matches or same) else answer
            scenes[own[:2], asked.scene].append((own, asked, given, after_reveal))
            worlds[own[:2]].studies.add(study)
    heard = [(*each, 1 / len(answers)) for answers in scenes.values() for each in answers]
    ids, kinds = [asked.pk for _, asked, *_ in heard], [own.kind for own, *_ in heard]
    rights = answer_keys(ids, kinds, [own.recorded for own, *_ in heard])
    keys = answer_keys(ids, kinds, [answer or "" for _, _, answer, *_ in heard])
    for (own, asked, answer, after_reveal, weight), right, key in zip(heard, rights, keys, strict=True):
        evidence = worlds[own[:2]]
        if not evidence.people:
            evidence.options = []
        blind = look(right, None if answer is None else key, own.family, weight)
        evidence.people.append((asked, blind._replace(after_reveal=after_reveal)))
        evidence.options.append(own.options)


def _classes_of_heirs(dataset: Dataset) -> dict[int, tuple[int, _Class]]:
    """By the id of a retired instance. The blind answers to it count for its heir."""
    successors = dataset.instances.filter(previous__gt=0).values_list("pk", *_OF_CLASS, ListLength("options"))
    classes = {pk: _Class(*fields) for pk, *fields in successors}
    return {pk: (heir.id, classes[heir.id]) for pk, heir in heirs_of(dataset).items() if heir.id in classes}


def _first_reveals(tasks: set[str]) -> dict[tuple[Hashable, str], datetime]:
    """By person and world, in any study and any version of it. Practice, checks and proofs all give answers away."""
    shown = Assignment.objects.filter(Q(revealed_at__isnull=False) | Q(proof_shown_at__isnull=False))
    if len(tasks) < _MOST_LISTED:
        shown = shown.filter(item__instance__task__in=tasks)
    rows = shown.values_list(*_PERSON, "item__instance__task").annotate(
        first=Min(Coalesce("revealed_at", "proof_shown_at"))
    )
    # The latest first, so that the earliest of a person's seats is the one kept.
    return {(_person(*row[:4]), row[4]): row[5] for row in rows.order_by("-first")}


def _person(pk: int, name: str, joined_at: datetime | None, prolific_pid: str) -> Hashable:
    """Invited reviewers of one name are taken for one person. The open link's names are only numbers."""
    return (prolific_pid or pk,) if joined_at else name.casefold()


def _add_models(worlds: _Worlds, classes: dict[int, _Class], instances: QuerySet[Instance]) -> None:
    @cache
    def looks(recorded: str, given: tuple[str, ...], family: str) -> list[Look]:
        return [_look(recorded, answer, family, model_weight(len(given))) for answer in given]

    answers: dict[int, list[str]] = defaultdict(list)
    rows = Response.objects.readings().filter(instance__in=instances)
    ids: list[int] = []
    wrong: list[str] = []
    for pk, answer, right in zip(*columns(rows, "instance", "answer", "correct"), strict=True):
        if (own := classes.get(pk)) and right:
            answers[pk].append(own.recorded)
        elif own:
            ids.append(pk)
            wrong.append(answer)
    for pk, key in zip(ids, answer_keys(ids, [classes[pk].kind for pk in ids], wrong), strict=True):
        answers[pk].append(key)
    for pk, given in sorted(answers.items()):
        own = classes[pk]
        evidence = worlds[own[:2]]
        evidence.model_looks += looks(own.recorded, tuple(sorted(given)), own.family)
        if not evidence.people:
            evidence.options += [own.options] * len(given)
