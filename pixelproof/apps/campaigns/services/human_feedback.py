"""What reviewers and adjudicators have found wrong with worlds. No name and no private note is passed on."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q, QuerySet

from pixelproof.agents.briefing import Remark
from pixelproof.apps.catalog.models import Dataset, Instance, Standing
from review.audit import auditing
from review.models import Assignment, Ruling, Study
from review.services.log import record_look

_LATEST = 200  # flags or standings that are searched for other worlds
_FLAGS = {"instructions": "unclear instructions", "image": "a flawed image", "answer": "a wrong answer"}
_DOUBTED = Q(ruling=Standing.Ruling.REJECTED) | Q(ruling="", audit=Standing.Audit.SUSPECT)


def refresh_audits(*, versions: Collection[int]) -> None:
    """An open study's answers may have made a world suspect since anyone last looked."""
    answered = Assignment.objects.counted().with_blind_answer().filter(item__instance__version__in=versions)
    studies = Study.objects.filter(pk__in=answered.values("item__study")).exclude(status=Study.Status.CLOSED)
    for dataset in Dataset.objects.filter(pk__in=studies.values("dataset")):
        auditing.refresh(dataset=dataset)


def record_looks(*, versions: Collection[int], actor: str) -> None:
    """An organiser can read what an agent is told, so it counts as a look at a study's results."""
    flagged = _flags().filter(item__instance__version__in=versions)
    for study in Study.objects.filter(pk__in=flagged.values("item__study")):
        record_look(study=study, actor=actor, what="the flags that are passed to a coding agent")


def criticised_versions(*, profile: str, besides: Collection[int], most: int) -> list[int]:
    """Worlds of this profile, or of any without one: those in doubt, then the latest to be flagged."""
    found: list[int] = []
    for rows, version in (
        (Standing.objects.filter(_DOUBTED | Q(ruling=Standing.Ruling.CORRECTED)), "version"),
        (_flags(), "item__instance__version"),
    ):
        fitting = {f"{version}__world__profile": profile} if profile else {f"{version}__isnull": False}
        chosen = rows.filter(**fitting).exclude(**{f"{version}__in": besides})
        found += chosen.order_by("-pk").values_list(version, flat=True)[:_LATEST]
    return list(dict.fromkeys(found))[:most]


def doubts(*, versions: Collection[int]) -> dict[int | None, str]:
    """For each world that is suspect or rejected, why."""
    return {
        row.version_id: "An adjudicator rejected it."
        if row.ruling
        else row.evidence or "The audit doubts it."
        for row in Standing.objects.filter(_DOUBTED, version__in=versions)
    }


def remarks(*, versions: Collection[int], reviewer_notes: bool) -> dict[int | None, tuple[Remark, ...]]:
    """Rulings on the world, then on its instances, then the latest flags that no ruling has overruled."""
    found: dict[int | None, list[Remark]] = defaultdict(list)
    reasons = _reasons(versions)
    against = Standing.objects.filter(version__in=versions).exclude(ruling__in=["", Standing.Ruling.VALID])
    for standing in against:
        changes = "; ".join(f"{old} should be {new}" for old, new in standing.corrections.items())
        finding = f"the whole world was {standing.ruling}" + (f": {changes}" if changes else "")
        found[standing.version_id].append(
            Remark("adjudication", finding, reasons.get((None, standing.version_id), ""))
        )
    ruled = Instance.objects.filter(version__in=versions, draft=None).exclude(ruling__in=["", "valid"])
    for each in ruled.order_by("-pk"):
        reason = reasons.get((each.pk, None), "")
        found[each.version_id].append(
            Remark("adjudication", each.ruling, reason, each.question, each.answer, each.corrected_answer)
        )
    flagged = _flags().filter(item__instance__version__in=versions).select_related("item__instance")
    for review in flagged.order_by("-pk"):
        asked, finding = review.item.instance, ", ".join(_FLAGS[flag] for flag in review.flags)
        note = review.note if reviewer_notes else ""
        found[asked.version_id].append(
            Remark("flag", finding or "invalid", note, asked.question, asked.answer, review.answer or "")
        )
    return {pk: tuple(each) for pk, each in found.items()}


def _flags() -> QuerySet[Assignment]:
    """A restyled image is left out: its faults are the image model's, and not the world's."""
    flagged = Assignment.objects.counted().filter(
        state=Assignment.State.DONE, valid=False, item__instance__draft=None
    )
    return flagged.exclude(item__instance__ruling=Instance.Ruling.VALID).exclude(
        item__instance__version__standing__ruling=Standing.Ruling.VALID
    )


def _reasons(versions: Collection[int]) -> dict[tuple[int | None, int | None], str]:
    """The public reason of the latest ruling, by (instance id, None) or (None, version id)."""
    made = Ruling.objects.filter(Q(standing__version__in=versions) | Q(instance__version__in=versions))
    rows = made.order_by("pk").values_list("instance", "standing__version", "reason")
    return {(instance, version): reason for instance, version, reason in rows}
