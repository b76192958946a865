"""Runs the checks on a catalogued world, and keeps what they found."""

from django.db import transaction

from pixelproof.apps.catalog.models import CheckRun, Failure, WorldVersion
from pixelproof.apps.catalog.services.fingerprints import store_fingerprint
from pixelproof.apps.catalog.services.gallery import fill_gallery
from pixelproof.apps.catalog.services.runs import failure_rows, provenance_fields
from pixelproof.apps.catalog.services.worlds import difficulty_for, source_of
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.engine.verify import Verification, verify


def verify_version(
    *,
    version: WorldVersion,
    seed: int | None = None,
    difficulty: int | None = None,
    trust: bool = False,
    progress: Progress = no_progress,
) -> tuple[CheckRun, Verification]:
    source = source_of(version)
    level = difficulty_for(source, difficulty)
    verification = verify(source, seed=seed, difficulty=level, trust=trust, progress=progress)
    run = record_verification(version=version, verification=verification)
    if verification.passed:
        fill_gallery(version=version, trust=trust)
    return run, verification


def record_verification(*, version: WorldVersion, verification: Verification) -> CheckRun:
    # One failure can stand under two checks.
    found = dict.fromkeys(failure for check in verification.checks for failure in check.failures)
    failures = failure_rows(found)
    with transaction.atomic():
        run = version.check_runs.create(
            passed=verification.passed,
            seed=verification.seed,
            difficulty=verification.difficulty,
            checks=[
                {"name": c.name, "status": c.status, "detail": c.detail, "explanation": c.explanation}
                for c in verification.checks
            ],
            **provenance_fields(verification.provenance),
        )
        for failure in failures:
            failure.check_run = run
        Failure.objects.bulk_create(failures)
        # Worlds are compared at their own difficulty: another draws other images.
        if verification.passed and verification.difficulty == source_of(version).settings.default_difficulty:
            store_fingerprint(version=version, fingerprint=verification.fingerprint)
    return run
