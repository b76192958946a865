"""Which rulings enter a study's account, which of them are its own, and the labels that they leave.

Until a study closes, every ruling in force enters. After that, a ruling stays out if it was made in another study.
One that names no study, as from an errata table, also stays out once a later study of the dataset has begun,
unless it settles a case that still waits here. An update of the dataset changes no study that began before it.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Max, Min, Q, QuerySet

from pixelproof.answers import Target
from pixelproof.answers.metrics import Metric
from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.label_rows import LabelRow
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.reach import EarlierRulings
from pixelproof.apps.catalog.services.standings import Subject
from pixelproof.infrastructure.columns import columns
from pixelproof.markup import counted
from review.adjudication import queue
from review.adjudication.queue import Case, RulingsThen, WorldRuling
from review.models import Item, Ruling, Study
from review.services import log

FIRST_LABEL = "first label"  # stored as a correction, though it mends nothing
_STORED_AS = {Ruling.Kind.WITHDRAWN.value: ""}
_STANDING_AS = _STORED_AS | {Ruling.Kind.INVALID.value: Standing.Ruling.REJECTED.value}


class _Made(NamedTuple):
    """A row of `Ruling`."""

    about: int | Subject  # an instance's id, or a world
    standing: int | None
    study: int | None
    at: datetime
    kind: str
    answer: str
    accepted: list[str]
    corrections: dict[str, str]


class Ruled(NamedTuple):
    """Numbers of rulings in force, by kind."""

    instances: Counter[str]
    worlds: Counter[str]

    @property
    def total(self) -> int:
        return self.instances.total() + self.worlds.total()


def final_labels(study: Study, dataset: Dataset, labels: Labels) -> dict[int, Label]:
    """By instance id, where a review's stored match may not be the last word. On any other instance it is."""
    held = Q(items__study=study, items__role=Item.Role.REGULAR)
    # The metric may have changed since the reviews.
    touched = labels.affected() if dataset.metric == Metric.ACCURACY else labels.instances
    found = {row.id: label for row, label in labels.each(touched.filter(held))}
    # A ruling that changed what the study showed may have been withdrawn since.
    if others := set(_shown_changed(study).values_list("instance", flat=True)) - found.keys():
        found |= {row.id: label for row, label in labels.each(labels.instances.filter(pk__in=others))}
    return found


def _shown_changed(study: Study) -> QuerySet[Item]:
    return study.items.filter(role=Item.Role.REGULAR).exclude(shown_answer="", shown_added=None)


class StudyRulings:
    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def closed_at(self) -> datetime | None:
        if self.study.status != Study.Status.CLOSED:
            return None
        at: datetime | None = self.study.log.filter(action=log.CLOSED).aggregate(at=Max("at"))["at"]
        return at

    @cached_property
    def earlier(self) -> EarlierRulings:
        """What takes the place of the rulings in force that stay out."""
        instances: dict[int, tuple[str, str, list[str]]] = {}
        standings: dict[int, tuple[str, dict[str, str]]] = {}
        for about, latest in self._staying_out.items():
            kept = self._entered.get(about)
            kind = kept.kind if kept else ""
            if isinstance(about, int):
                answers = (kept.answer, kept.accepted) if kept else ("", [])
                instances[about] = (_STORED_AS.get(kind, kind), *answers)
            elif latest.standing:
                standings[latest.standing] = (_STANDING_AS.get(kind, kind), kept.corrections if kept else {})
        return EarlierRulings(instances, standings, rows_at=self.study.created_at)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.study.dataset, earlier=self.earlier)

    @cached_property
    def beyond(self) -> list[tuple[LabelRow, Label]]:
        """Of the dataset's instances that are not in the study, at least those that are ruled on or left out."""
        held = self.study.items.filter(role=Item.Role.REGULAR).values("instance")
        return list(self.labels.each(self.labels.affected().exclude(pk__in=held)))

    @cached_property
    def finals(self) -> dict[int, Label]:
        found = final_labels(self.study, self.study.dataset, self.labels)
        if self.study.budget:  # it may also hold fresh instances, which lie in a dataset of their own
            holding = Dataset.objects.filter(pk__in=self.study.items.values("instance__dataset"))
            for dataset in holding.exclude(pk=self.study.dataset_id):
                found |= final_labels(self.study, dataset, Labels(dataset, earlier=self.earlier))
        return found

    @cached_property
    def shown(self) -> dict[int, Target]:
        """By instance id, the label that reviewers were shown, where earlier rulings had changed it."""
        items = _shown_changed(self.study).select_related("instance__dataset").defer("instance__scene")
        return {item.instance_id: item.target for item in items}

    @cached_property
    def on_worlds(self) -> dict[Subject, str]:
        """The ruling on each world that has one, whether or not the study holds it."""
        return {about: made.ruling for about, made in queue.world_rulings(self._then).items()}

    @cached_property
    def cases(self) -> list[Case]:
        return queue.cases(self.study, self._then) if self._staying_out else self._cases_today

    @property
    def waiting(self) -> int:
        return sum(case.waiting for case in self.cases)

    @cached_property
    def own(self) -> Ruled:
        """Made in the study, or made on its cases with no study named. Some may be on instances that it never held."""
        own = [made for made in self._entered.values() if self._is_own(made) and made.kind not in _STORED_AS]
        return Ruled(
            Counter(self._kind(made.about, made.kind) for made in own if isinstance(made.about, int)),
            Counter(_STANDING_AS.get(made.kind, made.kind) for made in own if made.standing),
        )

    @cached_property
    def outside(self) -> Ruled:
        """The other rulings on the study's instances, on copies of them, and on their worlds."""

        def is_outside(about: int | Subject) -> bool:
            made = self._entered.get(about)
            return not (made and self._is_own(made) and made.kind not in _STORED_AS)

        return Ruled(
            Counter(
                self._kind(pk, each.ruling)
                for pk, each in self.finals.items()
                if each.ruling and is_outside(pk)
            ),
            Counter(self.on_worlds[about] for about in self._held(self.on_worlds) if is_outside(about)),
        )

    @cached_property
    def later_rulings(self) -> str:
        """What a reader must know about the rulings on this dataset that stay out. Empty if there are none."""
        if not self._staying_out:
            return ""
        ruled = Ruling.objects.filter(instance__dataset=self.study.dataset_id).values_list(
            "instance", flat=True
        )
        if not (count := len(self._staying_out.keys() & {*ruled, *self._held(self._staying_out)})):
            return ""
        return (
            f"These figures leave out {counted(count, 'ruling')} that other studies have brought since this one "
            "closed. Exports, releases and model reports follow every ruling."
        )

    def _kind(self, pk: int, ruling: str) -> str:
        return FIRST_LABEL if ruling == Ruling.Kind.CORRECTED and pk in self._came_unlabelled else ruling

    @cached_property
    def _came_unlabelled(self) -> set[int]:
        labels = self.finals | {row.id: label for row, label in self.beyond}
        return {pk for pk, label in labels.items() if label.came_unlabelled}

    def _held(self, subjects: Iterable[int | Subject]) -> list[Subject]:
        """The worlds among these of which the study holds an instance."""
        if not (worlds := [about for about in subjects if isinstance(about, Subject)]):
            return []
        held = Instance.objects.filter(items__study=self.study, items__role=Item.Role.REGULAR)
        versions, tasks = map(set, columns(held, "version", "task"))
        return [
            about
            for about in worlds
            if (about.version_id in versions if about.version_id else about.task in tasks)
            and about.dataset_id in (None, self.study.dataset_id)
        ]

    @cached_property
    def _cases_today(self) -> list[Case]:
        return queue.cases(self.study)

    @cached_property
    def _doubted(self) -> set[int | Subject]:
        return {about for case in self._cases_today for about in (case.id, case.world)}

    def _is_own(self, made: _Made) -> bool:
        if made.study:
            return made.study == self.study.pk
        return made.at >= self.study.created_at and made.about in self._doubted

    @cached_property
    def _then(self) -> RulingsThen:
        """`earlier`, with the times that the queue needs."""
        instances, worlds = {}, {}
        for about, latest in self._staying_out.items():
            at = self._entered[about].at if about in self._entered else None
            if isinstance(about, int):
                instances[about] = (self.earlier.instances[about][0], at)
            elif latest.standing:
                worlds[about] = WorldRuling(*self.earlier.standings[latest.standing], at)
        return RulingsThen(instances, worlds)

    @cached_property
    def _may_stay_out(self) -> bool:
        others = Ruling.objects.exclude(study=self.study)
        return bool(self.closed_at and others.filter(at__gt=self.closed_at).exists())

    @cached_property
    def _staying_out(self) -> dict[int | Subject, _Made]:
        """By instance or world, its latest ruling, where that stays out."""
        if not self._may_stay_out:
            return {}
        latest = {made.about: made for made in self._made}
        return {about: made for about, made in latest.items() if made is not self._entered.get(about)}

    @cached_property
    def _entered(self) -> dict[int | Subject, _Made]:
        """By instance or world, its latest ruling among those that enter."""
        later = self.study.dataset.studies.filter(pk__gt=self.study.pk)
        succeeded_at = self._may_stay_out and later.aggregate(at=Min("created_at"))["at"]
        found: dict[int | Subject, _Made] = {}

        def enters(made: _Made) -> bool:
            if not self.closed_at or made.at <= self.closed_at or made.study == self.study.pk:
                return True
            if made.study:
                return False
            if not succeeded_at or made.at < succeeded_at:
                return True
            last = found.get(made.about)
            waits = not last or last.kind == Ruling.Kind.WITHDRAWN or last.at < self.study.created_at
            return waits and self._is_own(made)

        for made in self._made:
            if enters(made):
                found[made.about] = made
        return found

    @cached_property
    def _made(self) -> list[_Made]:
        """All that could bear on the study, the oldest first. Scenes and drafts are shared between datasets."""
        sources = Labels(self.study.dataset).sources if self._may_stay_out else []
        bearing = (
            Q(instance__dataset__in=[self.study.dataset, *sources])
            | Q(instance__version__isnull=False)
            | Q(standing__isnull=False)
        )
        if number := self.study.dataset.version_before_updates(self.study.created_at):
            bearing &= ~Q(instance__dataset=self.study.dataset, instance__added_in__gt=number)
        rows = (
            Ruling.objects.filter(bearing)
            .order_by("pk")
            .values_list(
                "instance", "standing__version", "standing__dataset", "standing__task", *_Made._fields[1:]
            )
        )
        return [
            _Made(pk or Subject(version, dataset, task), *made) for pk, version, dataset, task, *made in rows
        ]
