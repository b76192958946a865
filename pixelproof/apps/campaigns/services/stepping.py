"""Moves a campaign on by one episode, from wherever it stands. The caller holds the campaign's lock."""

from pixelproof.agents import rules
from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services import feedback, history, judging, working
from pixelproof.apps.campaigns.services.heartbeat import Heartbeat
from pixelproof.apps.campaigns.services.setup import Setup, setup_of


def advance(*, loop: Loop, trust: bool, pulse: Heartbeat) -> Episode | None:
    """Finishes the episode that was cut short, or else runs a new one. Then applies the stop rules."""
    setup = setup_of(loop)
    working.close_abandoned(loop=loop)
    episode = loop.episodes.exclude(stage=Episode.Stage.DONE).order_by("number").first()
    if not episode:
        _prime(setup, loop, trust, pulse)
        if _stops(setup, loop):
            return None
        episode = working.work(setup=setup, loop=loop, trust=trust, pulse=pulse)
    pulse(0, 0)
    finish(episode=episode, setup=setup, trust=trust, pulse=pulse)
    if loop.primed:  # or an evaluation that is still owed would count against it
        _stops(setup, loop)
    return episode


def finish(*, episode: Episode, setup: Setup | None, trust: bool, pulse: Heartbeat) -> None:
    if episode.stage == Episode.Stage.SUBMITTED:
        judging.verify_submission(episode=episode, trust=trust, progress=pulse)
    if episode.stage == Episode.Stage.ACCEPTED:
        judging.replay_and_measure(episode=episode, trust=trust, progress=pulse)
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
