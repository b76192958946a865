"""The budget, the episode cap and the stop rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from pixelproof.agents.outcome import PROVIDER_FAILURES
from pixelproof.agents.spec import CampaignSpec

_IN_A_ROW = 3
_SHORTEST_EPISODE = 300

STOP_REASONS = {
    "budget": "The budget of agent time is spent.",
    "max_episodes": "The cap on episodes is reached.",
    "cost_cap": "The evaluators' cost cap is reached.",
    "incomplete_evaluations": "Three evaluations in a row were incomplete.",
    "empty_submissions": "Three episodes in a row gave no world.",
    "missing_program": "Three episodes in a row gave no world: the agent's program is missing.",
    "login_refused": "Three episodes in a row gave no world: the agent's login was refused.",
    "quota_exhausted": "Three episodes in a row gave no world: the agent's quota is exhausted.",
    "provider_error": "Three episodes in a row gave no world: the agent's provider failed.",
}


@dataclass(frozen=True)
class Past:
    """What the rules need to know of an episode."""

    seconds: float
    fruitless: str = ""  # "empty", or one of PROVIDER_FAILURES; blank where a world was judged
    counted: bool = True  # False for one cut short by a stop or a kill: only its time counts
    evaluation_complete: bool | None = None  # None where nothing was evaluated


def episode_limit(spec: CampaignSpec, history: Sequence[Past]) -> float:
    """The seconds that the next episode may take."""
    return max(0, min(spec.episode_seconds, spec.agent_seconds - sum(past.seconds for past in history)))


def shortest_episode(spec: CampaignSpec) -> float:
    """Five minutes, as published for episodes of twenty; a quarter of an episode where they are shorter."""
    return min(_SHORTEST_EPISODE, spec.episode_seconds / 4, spec.agent_seconds / 4)


def stop_reason(
    spec: CampaignSpec, history: Sequence[Past], *, evaluation_cost: float = 0, forgiven: int = 0
) -> str | None:
    """A key of STOP_REASONS, or None if another episode may start. History is oldest first.

    The first `forgiven` episodes came before a resume, so they are part of no run of failures.
    """
    recent = [past for past in history[forgiven:] if past.counted]
    last = [past.fruitless for past in recent[-_IN_A_ROW:]]
    if len(last) == _IN_A_ROW and all(last):
        return next((cause for cause in reversed(last) if cause in PROVIDER_FAILURES), "empty_submissions")
    evaluations = [past.evaluation_complete for past in recent if past.evaluation_complete is not None]
    if evaluations[-_IN_A_ROW:] == [False] * _IN_A_ROW:
        return "incomplete_evaluations"
    if spec.cost_cap is not None and evaluation_cost > 0 and evaluation_cost >= spec.cost_cap:
        return "cost_cap"
    if spec.max_episodes is not None and sum(past.counted for past in history) >= spec.max_episodes:
        return "max_episodes"
    return "budget" if episode_limit(spec, history) < shortest_episode(spec) else None
