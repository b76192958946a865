"""The second kind of replay: do a world's stored instances still render and read as they did?"""

from collections.abc import Iterator, Sequence

from django.db.models import Exists, OuterRef, QuerySet

from pixelproof.apps.catalog.models import Dataset, Failure, Instance, Replay, World, WorldVersion
from pixelproof.apps.catalog.services.images import original_bytes, store_image
from pixelproof.apps.catalog.services.replays import store_replay
from pixelproof.apps.catalog.services.runs import failure_rows
from pixelproof.apps.catalog.services.worlds import source_of
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.engine.rerender import Change, StoredScene, rerender
from pixelproof.engine.results import WorldError, versions
from pixelproof.engine.sandbox.backends import isolation
from pixelproof.engine.wording import Wording
from pixelproof.errors import InputError

KEPT_CHANGES = 100
_PAGE = 200


def with_instances(*, worlds: QuerySet[World], dataset: Dataset | None = None) -> QuerySet[World]:
    """Those of the worlds that have something to re-render. It is an error if none has."""
    used = worlds.filter(Exists(_rendered(dataset).filter(version__world=OuterRef("pk"))))
    if not used.exists():
        raise InputError("There are no stored instances to re-render. Generate a dataset first.")
    return used


def _rendered(dataset: Dataset | None) -> QuerySet[Instance]:
    """Those whose image a renderer drew and whose question it asked: not the imported, restyled or rewritten."""
    instances = Instance.objects.filter(draft=None, supersedes=None).exclude(version=None).exclude(scene="")
    return instances.filter(dataset=dataset) if dataset else instances


def rerender_version(
    *,
    version: WorldVersion,
    dataset: Dataset | None = None,
    trust: bool = False,
    progress: Progress = no_progress,
) -> Replay:
    """Takes the instances of every version of the world, so it also shows what a revision has changed."""
    instances = _rendered(dataset).filter(version__world=version.world_id)
    if not (total := instances.count()):
        raise InputError(f"{version.world} has no stored instances{f' in {dataset}' if dataset else ''}.")
    try:
        result = rerender(source_of(version), _scenes(instances), total=total, trust=trust, progress=progress)
    except WorldError as error:
        failures, unchanged, changed = failure_rows([error.failure]), 0, 0
    else:
        total, changed = result.scenes, len(result.changes)
        failures, unchanged = _failures(version, result.changes[:KEPT_CHANGES]), total - changed
    return store_replay(
        failures,
        version=version,
        mode=Replay.Mode.STORED,
        passed=not failures,
        scenes=total,
        agreed=unchanged,
        quarantined=0,
        failed=changed,
        isolation=isolation(),
        libraries=versions(),
    )


def _scenes(instances: QuerySet[Instance]) -> Iterator[StoredScene]:
    # By pages, so that no cursor stays open for the length of the run.
    last = 0
    while page := list(instances.filter(pk__gt=last).select_related("image").order_by("pk")[:_PAGE]):
        last = page[-1].pk
        for instance in page:
            try:
                png = original_bytes(instance.image) if instance.image else b""
            except FileNotFoundError:
                png = b""  # reported as an image that cannot be read
            wording = Wording(instance.question, tuple(instance.options))
            yield StoredScene(
                str(instance.pk), instance.scene, instance.family, instance.answer, png, wording
            )


def _failures(version: WorldVersion, changes: Sequence[Change]) -> list[Failure]:
    instances = Instance.objects.only("seed", "version").in_bulk([int(change.key) for change in changes])
    rows = []
    for change in changes:
        instance = instances[int(change.key)]
        origin = "" if instance.version_id == version.pk else " Another version of the world drew it."
        rows.append(
            Failure(
                check_name="stored",
                message=change.message + origin,
                seed=instance.seed,
                image=store_image(data=change.png) if change.png else None,
                forward=change.answer or "",
                instance=instance,
            )
        )
    return rows
