"""Audits a dataset, and records each world's status in the catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import transaction

from pixelproof.apps.catalog.models import Dataset, Instance, Standing, WorldVersion
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import Subject
from pixelproof.apps.catalog.services.worlds import TEACHING
from pixelproof.stats.audit.rule import Status
from pixelproof.stats.audit.wording import sentence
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
            "version": self.version or None,
            "ruling": self.ruling or None,
            "teaching_example": self.teaching_example,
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
    worlds = refresh(dataset=dataset)
    record_looks(dataset=dataset, actor=actor, studies=studies_of(worlds))
    return worlds


def studies_of(worlds: Sequence[WorldAudit]) -> set[int]:
    return {pk for world in worlds for pk in world.evidence.studies}


def record_looks(*, dataset: Dataset, actor: str, studies: set[int]) -> None:
    for study in Study.objects.filter(pk__in=studies):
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
