"""An episode's first stage: the agent works, and all that it does is stored as it happens."""

from dataclasses import asdict

from django.db import transaction

from pixelproof.agents.episode import require_isolation, run_episode
from pixelproof.agents.outcome import Activity, Outcome
from pixelproof.agents.workspace import workspace_files
from pixelproof.apps.campaigns.models import Dossier, Episode, Loop, Step
from pixelproof.apps.campaigns.services.briefing import as_text, brief
from pixelproof.apps.campaigns.services.heartbeat import Heartbeat
from pixelproof.apps.campaigns.services.judging import refuse, store
from pixelproof.apps.campaigns.services.setup import Setup
from pixelproof.engine.results import to_json


def work(*, setup: Setup, loop: Loop, trust: bool, pulse: Heartbeat) -> Episode:
    require_isolation(trust=trust)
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
