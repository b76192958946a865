"""Where one campaign stands, for its page, the API and the commands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pixelproof.agents.spatial import PAIRS, Pair, next_pair, priority
from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services import feedback, history
from pixelproof.apps.campaigns.services.reports import Figures, figures_of, hardness_of
from pixelproof.apps.campaigns.templatetags.clocks import clock
from pixelproof.apps.catalog.models import WorldVersion

_ARCHIVED = 3


class Cell(NamedTuple):
    """One of the nine patterns under spatial steering."""

    pair: Pair
    requests: int
    matches: int
    archive: Sequence[Episode]
    priority: float
    next: bool


@dataclass(frozen=True)
class Status:
    loop: Loop

    @cached_property
    def episodes(self) -> list[Episode]:
        return list(history.episodes_of(self.loop).select_related("version__world").defer("version__files"))

    @cached_property
    def figures(self) -> Figures:
        return figures_of(Loop.objects.filter(pk=self.loop.pk))[self.loop]

    @cached_property
    def evaluation_cost(self) -> float | None:
        return feedback.spent(loop=self.loop) if self.loop.steering == "feedback" else None

    @property
    def agent_cost(self) -> float:
        return sum(self.figures.costs)

    @cached_property
    def hard(self) -> tuple[int, int]:
        """Of how many that were evaluated."""
        counts = hardness_of(Loop.objects.filter(pk=self.loop.pk))[self.loop].hard
        return counts[True], counts.total()

    @property
    def starting(self) -> Sequence[WorldVersion]:
        return list(self.loop.starting.select_related("world").defer("files").order_by("pk"))

    @property
    def rejections(self) -> list[tuple[str, int]]:
        """The commonest first. A world that failed two checks counts under each."""
        reasons = Counter(
            reason
            for episode in self.episodes
            if episode.result in Episode.REJECTIONS
            for reason in [f"failed the {name} check" for name in episode.failed_checks.split()]
            or [episode.status]
        )
        return reasons.most_common()

    @property
    def cells(self) -> list[Cell]:
        attempts = history.attempts(self.episodes)
        coming = next_pair(attempts)
        return [
            Cell(
                pair,
                requests=sum(each.requested == pair for each in attempts),
                matches=sum(each.requested == pair and each.matched for each in attempts),
                archive=[each for each in self.episodes if history.measured(each) == pair][:_ARCHIVED],
                priority=priority(pair, attempts),
                next=pair == coming,
            )
            for pair in PAIRS
        ]

    def as_json(self) -> dict[str, Any]:
        loop, figures = self.loop, self.figures
        return {
            "campaign": loop.campaign.name,
            "episodes": figures.episodes,
            "accepted": figures.accepted,
            "stop_reason": loop.stop_reason or ("requested" if loop.stop_request else None),
            "state": loop.state,
            "explanation": loop.explanation,
            "agent_seconds": round(figures.seconds, 3),
            "evaluation_cost": self.evaluation_cost,
            "results": {result: count for result, count in figures.results.items() if result},
            "worlds": [episode.version.world.slug for episode in self.episodes if episode.version],
        }

    def __str__(self) -> str:
        loop, figures = self.loop, self.figures
        lines = [
            f"{loop} is {loop.state}. {loop.explanation}".strip(),
            f"Episodes: {figures.episodes}. Accepted: {figures.accepted}. Agent time: {clock(figures.seconds)}.",
        ]
        return "\n".join(lines + [f"  {count} {reason}" for reason, count in self.rejections])


def describe(episode: Episode) -> str:
    status = f"accepted as {episode.version.world}" if episode.version else episode.status
    return f"Episode {episode.number} ({clock(episode.agent_seconds)}): {status}. {episode.reason}".strip()
