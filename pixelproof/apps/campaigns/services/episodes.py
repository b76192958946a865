"""Moves a campaign on by one episode: the agent works, then its world is verified afresh, replayed and measured.

Each stage is stored before the next begins, so any can be resumed. The caller holds the campaign's lock.
"""

from dataclasses import asdict

from django.db import transaction
from django.utils.text import slugify

from pixelproof.agents import rules
from pixelproof.agents.episode import require_isolation, run_episode
from pixelproof.agents.outcome import PROVIDER_FAILURES, Activity, Outcome
from pixelproof.agents.reports import verification_report
from pixelproof.agents.workspace import workspace_files
from pixelproof.apps.campaigns.models import Dossier, Episode, Loop, Step
from pixelproof.apps.campaigns.services import feedback, history
from pixelproof.apps.campaigns.services.briefing import as_text, brief
from pixelproof.apps.campaigns.services.heartbeat import Heartbeat
from pixelproof.apps.campaigns.services.setup import Setup, setup_of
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
from pixelproof.errors import ConflictError, InputError
from pixelproof.infrastructure.passwords import open_services


def require_passwords(*, trust: bool) -> None:
    """An agent keeps the network. Through an open broker or database, it could have any command run unconfined."""
    if not trust and (found := open_services()):
        raise ConflictError(
            "No agent is started, as it could leave its sandbox. "
            + " ".join(f"{each.name} asks for no password. {each.remedy}" for each in found)
            + " Or use `campaign run --trust`."
        )


def work(*, setup: Setup, loop: Loop, trust: bool, pulse: Heartbeat) -> Episode:
    require_isolation(trust=trust)
    require_passwords(trust=trust)  # again, since a server may let in one worker and not another
    briefing = brief(setup=setup, actor=f"the campaign {loop}"[:200])
    pulse(0, 0)
    extent, shape = briefing.pattern or ("", "")
    given = as_text(workspace_files(briefing))
    with transaction.atomic():
        episode = loop.episodes.create(
            number=briefing.episode, limit=briefing.seconds, requested_extent=extent, requested_shape=shape
        )
        Dossier.objects.create(episode=episode, given=given)
    recorder = _Recorder(episode)
    outcome = run_episode(
        agent=setup.spec.agent,
        briefing=briefing,
        trust=trust,
        should_stop=lambda: pulse.should_stop(round(episode.agent_seconds), round(briefing.seconds)),
        on_activity=recorder.keep,
    )
    with transaction.atomic():
        recorder.keep(outcome.activity)
        _hand_in(episode, outcome)
    return episode


def close_abandoned(*, loop: Loop) -> None:
    """For the holder of the campaign's lock: an agent that is still on record as working died with its runner."""
    loop.episodes.filter(stage=Episode.Stage.WORKING).update(
        stage=Episode.Stage.DONE,
        result=Episode.Result.INTERRUPTED,
        reason="Its runner ended while the agent was working. The time until then is counted.",
    )


class _Recorder:
    def __init__(self, episode: Episode) -> None:
        self.episode, self.steps = episode, 0

    @transaction.atomic
    def keep(self, activity: Activity) -> None:
        fields = asdict(activity.usage) | {
            "agent_seconds": activity.seconds,
            "inverse_failed": activity.inverse_failed,
        }
        vars(self.episode).update(fields)
        self.episode.save(update_fields=list(fields))
        if len(activity.checks) > len(self.episode.dossier.own_checks):
            self.episode.dossier.own_checks = to_json(activity.checks)
            self.episode.dossier.save(update_fields=["own_checks"])
        new = activity.transcript[self.steps :]
        Step.objects.bulk_create(Step(episode=self.episode, **asdict(entry)) for entry in new)
        self.steps += len(new)


def _hand_in(episode: Episode, outcome: Outcome) -> None:
    episode.ending, episode.detail = outcome.ending, outcome.detail
    episode.isolation, episode.dossier.gaps = outcome.isolation, list(outcome.gaps)
    if outcome.submission:
        episode.candidate, episode.dossier.files = outcome.submission.id, outcome.submission.files
        episode.stage = Episode.Stage.SUBMITTED
        store(episode)
    elif outcome.unreadable:
        refuse(episode=episode, result=Episode.Result.INVALID, reason=outcome.unreadable)
    else:
        reason = f"The agent left no world in submission/. {outcome.detail}".strip()
        refuse(episode=episode, result=Episode.Result.EMPTY, reason=reason)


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


def advance(*, loop: Loop, trust: bool, pulse: Heartbeat) -> Episode | None:
    """Finishes the episode that was cut short, or else runs a new one. Then applies the stop rules."""
    setup = setup_of(loop)
    close_abandoned(loop=loop)
    episode = loop.episodes.exclude(stage=Episode.Stage.DONE).order_by("number").first()
    if not episode:
        _prime(setup, loop, trust, pulse)
        if _stops(setup, loop):
            return None
        episode = work(setup=setup, loop=loop, trust=trust, pulse=pulse)
    pulse(0, 0)
    finish(episode=episode, setup=setup, trust=trust, pulse=pulse)
    if loop.primed:  # or an evaluation that is still owed would count against it
        _stops(setup, loop)
    return episode


def finish(*, episode: Episode, setup: Setup | None, trust: bool, pulse: Heartbeat) -> None:
    if episode.stage == Episode.Stage.SUBMITTED:
        verify_submission(episode=episode, trust=trust, progress=pulse)
    if episode.stage == Episode.Stage.ACCEPTED:
        replay_and_measure(episode=episode, trust=trust, progress=pulse)
        if setup and setup.panel:
            feedback.evaluate_episode(
                episode=episode, setup=setup, loop=pulse.loop, trust=trust, progress=pulse
            )
        episode.stage = Episode.Stage.DONE
        episode.save(update_fields=["stage"])


def halt(*, loop: Loop, reason: str, detail: str = "") -> None:
    loop.stop_reason, loop.stop_detail, loop.stop_request = reason, detail, ""
    loop.save(update_fields=["stop_reason", "stop_detail", "stop_request"])


def _prime(setup: Setup, loop: Loop, trust: bool, pulse: Heartbeat) -> None:
    if loop.primed or _asked_to_stop(loop):
        return
    if setup.panel and (problem := feedback.prime(setup=setup, loop=loop, trust=trust, progress=pulse)):
        halt(loop=loop, reason="evaluator_failure", detail=problem)
    loop.primed = True
    loop.save(update_fields=["primed"])


def _stops(setup: Setup, loop: Loop) -> bool:
    if loop.stop_reason:
        return True
    episodes = list(history.episodes_of(loop))
    cost = feedback.spent(loop=loop) if setup.panel else 0
    reason = rules.stop_reason(
        setup.spec, history.pasts(episodes), evaluation_cost=cost, forgiven=loop.forgiven
    )
    if loop.capped:
        reason = "cost_cap"
    elif not reason and _asked_to_stop(loop):
        reason = "requested"
    if reason:
        halt(loop=loop, reason=reason, detail=_detail(reason, episodes))
    return bool(reason)


def _detail(reason: str, episodes: list[Episode]) -> str:
    """What the last episode that bears on the reason had to say."""
    if reason == "incomplete_evaluations":
        return next(each.evaluation_problem for each in reversed(episodes) if each.evaluation_problem)
    if reason == "empty_submissions":
        return episodes[-1].reason
    return next((each.reason for each in reversed(episodes) if each.result == reason), "")


def _asked_to_stop(loop: Loop) -> bool:
    return Loop.objects.filter(pk=loop.pk).exclude(stop_request="").exists()
