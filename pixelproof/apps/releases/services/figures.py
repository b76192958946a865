"""The replay and review figures that a release reports."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields

from pixelproof.apps.catalog.models import CheckRun, Dataset, Replay, Standing, WorldVersion
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.catalog.services.standings import subject
from pixelproof.formats.release.facts import Generator, ReplayFigures, StudyFigures, TaskAudit
from pixelproof.formats.release.prose import QUICK
from pixelproof.infrastructure.batches import batched
from review.audit.fault_shares import fault_shares
from review.models import Ruling, Study
from review.reports.account import Account
from review.reports.report import StudyReport
from review.services.log import record_look

_BATCH = 200


def generator_figures(instances: Mapping[int, int]) -> Iterator[tuple[WorldVersion, Generator]]:
    """`instances` counts the released instances by world version."""
    for batch in batched(sorted(instances), _BATCH):
        checks = dict(
            CheckRun.objects.filter(version__in=batch).order_by("pk").values_list("version", "passed")
        )
        replays = defaultdict(list)
        for replay in Replay.objects.fresh().filter(version__in=batch).order_by("pk"):
            replays[replay.version_id].append(replay)
        corrected = Standing.objects.filter(version__in=batch, ruling=Standing.Ruling.CORRECTED)
        maps = dict(corrected.values_list("version", "corrections"))
        faults = dict(
            Ruling.objects.filter(standing__in=corrected)
            .order_by("pk")
            .values_list("standing__version", "reason")
        )
        for version in WorldVersion.objects.filter(pk__in=batch).select_related("world"):
            own = replays[version.pk]
            generator = Generator(
                world=version.world.slug,
                digest=version.digest,
                folder=f"generators/{version.world.slug}-{version.digest[:8]}",
                instances=instances[version.pk],
                checks_passed=checks.get(version.pk),
                replays=len(own),
                replays_failed=sum(not replay.passed for replay in own),
                latest_replay=_replay(own[-1]) if own else None,
                corrections=dict(sorted(maps.get(version.pk, {}).items())),
                fault=faults.get(version.pk, ""),
            )
            yield version, generator


def study_figures(*, dataset: Dataset, actor: str, what: str) -> list[StudyFigures]:
    """Of the studies that have a result. Each look is logged."""
    found = []
    for study in dataset.studies.order_by("slug"):
        record_look(study=study, actor=actor, what=what)
        if figures := _study(study):
            found.append(figures)
    return found


def hunt_accounts(dataset: Dataset) -> dict[str, str]:
    """Of the hunts for single faults that have a review, by study. `study_figures` logs the look."""
    results = {study: Account(study, pseudonyms=True).hunt for study in dataset.studies.order_by("slug")}
    return {
        study.slug: " ".join([*each.method, *[QUICK] * study.quick, *each.findings])
        for study, each in results.items()
        if each and each.targeted.reviewed + each.at_random.reviewed
    }


def task_audits(dataset: Dataset, labels: Labels) -> dict[str, TaskAudit]:
    """Of the dataset's imported tasks, by name."""
    imported = dataset.instances.filter(version=None, draft=None, supersedes=None)
    tasks = set(imported.values_list("task", flat=True).distinct())
    found = {}
    for task, share in fault_shares(dataset, tasks).items() if tasks else ():
        standing = labels.standing(subject(version_id=None, dataset_id=dataset.pk, task=task))
        found[task] = TaskAudit(
            task, "" if standing.status == Standing.Audit.OPEN else standing.wording, share.sentence
        )
    return found


def _replay(replay: Replay) -> ReplayFigures:
    values = {field.name: getattr(replay, field.name) for field in fields(ReplayFigures)}
    values["libraries"] = dict(sorted(replay.libraries.items()))
    return ReplayFigures(**values)


def _study(study: Study) -> StudyFigures | None:
    """None where its reviews are no fair sample: its instances were chosen, or only doubts got a second one."""
    if not study.is_random_sample or study.second_on_doubt:
        return None
    total = StudyReport(Account(study, pseudonyms=True)).total
    if not total.instances:
        return None
    reviews = total.arrays.reviews_of(total.members)
    return StudyFigures(
        study=study.slug,
        status=study.status,
        reviews_per_instance=study.reviews_per_item,
        reviewers=len(total.validity_ratings.raters),
        reviews=len(reviews),
        imported_reviews=int(total.arrays.reviews["imported"][reviews].sum()),
        instances=total.instances,
        unfinished=total.unfinished,
        flagged_by_none=total.outcomes[0],
        flagged_by_some=total.outcomes[1],
        flagged_by_all=total.outcomes[2],
        quick=study.quick,
        validity=total.validity,
        accuracy=total.accuracy,
    )
