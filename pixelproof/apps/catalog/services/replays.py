"""Replays a catalogued world on fresh scenes, and keeps the history."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from pixelproof.apps.catalog.models import Failure, Replay, WorldVersion
from pixelproof.apps.catalog.services.runs import failure_rows, provenance_fields
from pixelproof.apps.catalog.services.worlds import difficulty_for, source_of
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.engine import replay as engine
from pixelproof.engine.seeds import DEFAULT_SCENES


def replay_version(
    *,
    version: WorldVersion,
    scenes: int = DEFAULT_SCENES,
    seed: int | None = None,
    difficulty: int | None = None,
    trust: bool = False,
    progress: Progress = no_progress,
) -> tuple[Replay, engine.Replay]:
    source = source_of(version)
    level = difficulty_for(source, difficulty)
    result = engine.replay(source, scenes=scenes, seed=seed, difficulty=level, trust=trust, progress=progress)
    replay = store_replay(
        failure_rows(result.failures),
        version=version,
        mode=Replay.Mode.FRESH,
        passed=result.passed,
        seed=result.seed,
        difficulty=result.difficulty,
        scenes=result.scenes,
        agreed=result.agreed,
        quarantined=result.quarantined,
        failed=result.failed,
        **provenance_fields(result.provenance),
    )
    return replay, result


@transaction.atomic
def store_replay(failures: Sequence[Failure], **fields: Any) -> Replay:
    replay = Replay.objects.create(**fields)
    for failure in failures:
        failure.replay = replay
    Failure.objects.bulk_create(failures)
    return replay
