"""An episode's later stages: its world is verified afresh, and if it is accepted, replayed and measured."""

from django.db import transaction
from django.utils.text import slugify

from pixelproof.agents.outcome import PROVIDER_FAILURES
from pixelproof.agents.reports import verification_report
from pixelproof.apps.campaigns.models import Episode
from pixelproof.apps.catalog.models import Pattern, Replay, WorldVersion
from pixelproof.apps.catalog.services.admission import Admission, admit
from pixelproof.apps.catalog.services.gallery import fill_gallery
from pixelproof.apps.catalog.services.images import store_image
from pixelproof.apps.catalog.services.patterns import measure_version
from pixelproof.apps.catalog.services.replays import replay_version
from pixelproof.apps.jobs.registry import Progress
from pixelproof.engine.results import UntrustedWorldError, WorldError, to_json
from pixelproof.engine.source import WorldSource
from pixelproof.engine.verify import Verification
from pixelproof.errors import InputError

_UNNAMED = "world"


def verify_submission(*, episode: Episode, trust: bool, progress: Progress) -> None:
    """On the stored copy, and on scenes whose seed is drawn only now that the agent is gone."""
    loop = episode.loop

    def accept(version: WorldVersion, verification: Verification) -> None:
        version.world.profile = loop.profile or version.world.profile
        version.world.save(update_fields=["profile"])
        episode.stage, episode.result = Episode.Stage.ACCEPTED, Episode.Result.ACCEPTED
        episode.version, episode.dossier.fingerprint = version, to_json(verification.fingerprint)
        store(episode)

    try:
        source = WorldSource.from_files(_world_id(episode), episode.dossier.files)
        admission = admit(
            source=source, campaign=loop.campaign, trust=trust, on_store=accept, progress=progress
        )
    except UntrustedWorldError:
        raise
    except InputError as error:
        if not episode.version:
            refuse(episode=episode, result=Episode.Result.INVALID, reason=str(error))
        return
    if not admission.accepted:
        progress(0, 0)  # a signal to stop may have ended the world's processes too, which is no failure
        _refuse_admission(episode, admission)


def replay_and_measure(*, episode: Episode, trust: bool, progress: Progress) -> None:
    """Neither undoes the acceptance. What was done before a crash is not done again."""
    version = episode.version
    assert version
    fill_gallery(version=version, trust=trust)
    if not Replay.objects.fresh().filter(version=version).exists():
        replay_version(version=version, trust=trust, progress=progress)
    if not Pattern.objects.filter(version=version).exists():
        try:
            measure_version(version=version, trust=trust, progress=progress)
        except WorldError as error:
            episode.pattern_problem = str(error.failure)
            episode.save(update_fields=["pattern_problem"])


def refuse(*, episode: Episode, result: str, reason: str, report: str = "") -> None:
    """An agent that was stopped, or whose provider failed, is not blamed for what it left half done."""
    if episode.ending in (*PROVIDER_FAILURES, "stopped"):
        result = Episode.Result.INTERRUPTED if episode.ending == "stopped" else episode.ending
        reason, episode.failed_checks = episode.detail, ""
    episode.stage, episode.result = Episode.Stage.DONE, result
    episode.reason, episode.dossier.report = reason, report or reason
    store(episode)


@transaction.atomic
def store(episode: Episode) -> None:
    episode.save()
    episode.dossier.save()


def _refuse_admission(episode: Episode, admission: Admission) -> None:
    verification, report = admission.verification, ""
    if verification and not verification.passed:
        checks = verification.checks
        episode.dossier.checks = [{"name": c.name, "status": c.status, "detail": c.detail} for c in checks]
        episode.failed_checks = " ".join(check.name for check in checks if check.status == "fail")
        if png := next((each.png for check in checks for each in check.failures if each.png), None):
            episode.dossier.failure_image = store_image(data=png)
        report = verification_report(verification)
    refuse(episode=episode, result=admission.status, reason=admission.reason, report=report)


def _world_id(episode: Episode) -> str:
    if episode.candidate != _UNNAMED:
        return episode.candidate
    return f"{slugify(episode.loop.campaign.name)[:80] or _UNNAMED}-{episode.number}"
