"""Audits a dataset, and records each world's status in the catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Q

from pixelproof.apps.catalog.models import Dataset, Instance, Standing, WorldVersion
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import Subject
from pixelproof.apps.catalog.services.worlds import TEACHING
from pixelproof.stats.audit.rule import Status
from pixelproof.stats.audit.wording import sentence
from review.audit.fault_shares import FaultShare, fault_shares
from review.audit.gathering import Evidence, gather
from review.audit.tables import Confusion, confusion, examples
from review.models import Study
from review.services.log import record_look


@dataclass(frozen=True)
class WorldAudit:
    about: Subject
    evidence: Evidence
    standing: Standing  # as recorded before this audit
    version: str  # its digest; empty for an imported task
    teaching_example: bool
    fault_share: FaultShare | None = None  # of an imported task, once people have answered it

    @property
    def shows_its_planted_mistake(self) -> bool:
        """A teaching example is named as one only after it has been caught."""
        return self.teaching_example and (self.status == Status.SUSPECT or bool(self.ruling))

    @property
    def wording(self) -> str:
        return Standing(**self.about._asdict(), audit=self.status.value).wording

    @property
    def ruling(self) -> str:
        """An adjudicator's, which outranks the status."""
        return self.standing.ruling

    @property
    def inherited(self) -> bool:
        """A status that came with an imported dataset stands until answers given here settle the task."""
        return self.standing.evidence == Standing.IMPORTED and self.evidence.finding.status == Status.OPEN

    @property
    def status(self) -> Status:
        return Status(self.standing.audit) if self.inherited else self.evidence.finding.status

    @cached_property
    def sentence(self) -> str:
        own = sentence(self.evidence.finding, self.evidence.looks)
        return f"{Standing.IMPORTED} {own}" if self.inherited else own

    @property
    def on_single_questions(self) -> str:
        """An imported task is a bag of unrelated questions, so its status says nothing of any one of them."""
        clean = self.wording == Standing.NO_SYSTEMATIC_FAULT
        caveat = ["No systematic fault was found, but single questions may be wrong."] if clean else []
        return " ".join([*caveat, *([self.fault_share.sentence] if self.fault_share else [])])

    @cached_property
    def people(self) -> Confusion:
        return confusion(self.evidence.looks)

    @cached_property
    def models(self) -> Confusion:
        return confusion(self.evidence.model_looks)

    @cached_property
    def examples(self) -> dict[int, list[str | None]]:
        return examples(self.evidence)

    def as_json(self) -> dict[str, Any]:
        finding = self.evidence.finding
        return {
            "world": self.about.task,
            "status": self.status.value,
            "evidence": self.sentence,
            "single_questions": self.on_single_questions or None,
            "fault_share": self.fault_share.as_json() if self.fault_share else None,
            "version": self.version or None,
            "ruling": self.ruling or None,
            "teaching_example": self.shows_its_planted_mistake,
            "probabilities": {
                name: round(getattr(finding, name), 6)
                for name in ("right", "wrong", "unanswerable", "too_hard")
            },
            "priority": round(self.evidence.priority, 6),
            "answers": len(self.evidence.looks),
            "after_reveal": sum(look.after_reveal for look in self.evidence.looks),
            "scenes": round(finding.scenes),
            "confusion": self.people.as_json(),
            "model_confusion": self.models.as_json(),
            "examples": list(self.examples),
        }


def audit_dataset(*, dataset: Dataset, actor: str) -> list[WorldAudit]:
    """As `refresh`, for someone to read: the look goes in the log of each unclosed study that it draws on."""
    worlds = with_fault_shares(dataset, refresh(dataset=dataset))
    record_looks(dataset=dataset, actor=actor, studies=studies_of(worlds))
    return worlds


def with_fault_shares(dataset: Dataset, worlds: Sequence[WorldAudit]) -> list[WorldAudit]:
    imported = [world for world in worlds if not world.about.version_id]
    tasks = {world.about.task for world in imported if world.evidence.people or world.status != Status.OPEN}
    shares = fault_shares(dataset, tasks) if tasks else {}
    return [
        world if world.about.version_id else replace(world, fault_share=shares.get(world.about.task))
        for world in worlds
    ]


def studies_of(worlds: Sequence[WorldAudit]) -> set[int]:
    return {pk for world in worlds for pk in world.evidence.studies}


def record_looks(*, dataset: Dataset, actor: str, studies: set[int]) -> None:
    hunts = Q(dataset=dataset, hunt=Study.Hunt.INSTANCES)  # their findings are in the shares of faults
    for study in Study.objects.filter(Q(pk__in=studies) | hunts):
        record_look(study=study, actor=actor, what=f"the label audit of {dataset.name}")


def audit_json(dataset: Dataset, worlds: Sequence[WorldAudit]) -> dict[str, Any]:
    return {"dataset": dataset.name, "worlds": [world.as_json() for world in worlds]}


def refresh(
    *, dataset: Dataset, only: Sequence[int | str] | None = None, models: bool = True
) -> list[WorldAudit]:
    """The suspect worlds, then the open ones, then the confirmed; each kind by priority. See `gather`."""
    among = dataset.instances.all()
    if only is not None:
        among = Instance.objects.filter(version__in=[each for each in only if isinstance(each, int)])
    labels = Labels(dataset, among)
    versions = WorldVersion.objects.filter(pk__in=among.values("version"))
    origins = {
        pk: (digest, campaign == TEACHING)
        for pk, digest, campaign in versions.values_list("pk", "digest", "world__campaign__name")
    }
    worlds = [
        WorldAudit(about, found, labels.standing(about), *origins.get(about.version_id or 0, ("", False)))
        for about, found in gather(dataset, only=only, models=models).items()
    ]
    _record(worlds)
    order = list(Status)
    return sorted(
        worlds,
        key=lambda each: (order.index(each.status), -round(each.evidence.priority, 12), each.about.task),
    )


def _record(worlds: Sequence[WorldAudit]) -> None:
    changed = []
    for world in worlds:
        row, now = world.standing, (world.status, world.sentence if world.evidence.people else "")
        if (row.audit, row.evidence) != now and not world.inherited:
            changed.append(Standing(**world.about._asdict(), audit=now[0].value, evidence=now[1]))
    if not changed:
        return
    with transaction.atomic():
        for unique, rows in (
            (["version"], [row for row in changed if row.version_id]),
            (["dataset", "task"], [row for row in changed if not row.version_id]),
        ):
            Standing.objects.bulk_create(
                rows, 1000, update_conflicts=True, update_fields=["audit", "evidence"], unique_fields=unique
            )
