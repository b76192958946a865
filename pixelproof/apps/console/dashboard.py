"""The admin's first page: what this person has, what to do next, and the ways to begin.

Each app fills in its own stage with `hooks.adds_to`, so this module knows none of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from pixelproof.apps.console import hooks

STAGES = {
    "instances": ("Datasets", "Questions about images, drawn from worlds or imported from a benchmark."),
    "models": ("Model answers", "Models show which tasks are hard, and which labels deserve a look."),
    "review": ("Blind review", "People answer before they see the recorded answer, then judge it."),
    "verdicts": ("Rulings", "The audit finds faulty tasks, and an adjudicator rules on what was flagged."),
    "releases": ("Releases", "A frozen version of a dataset, without what was ruled out."),
    "training": ("Training", "Fine-tune on verified instances, and measure what carries over."),
    "worlds": ("Worlds", "Checks and replay test that the answer from the scene is the one in the pixels."),
    "campaigns": ("Campaigns", "Coding agents write worlds: programs that draw scenes and know the answers."),
}


class Urgency(IntEnum):
    WAITING = 1  # work is held up until a person acts
    NEXT = 2  # the natural next step
    OPTIONAL = 3


@dataclass(frozen=True)
class Figure:
    number: int
    noun: str  # its label: "worlds", "failed their replay"
    url: str = ""
    tone: str = ""  # good, warn or bad, shown only where the number is not zero


@dataclass(frozen=True)
class Action:
    """A link on the stage's card."""

    label: str
    url: str


@dataclass(frozen=True)
class Advice:
    """A line under "What to do next": a sentence, and a button that leads there."""

    text: str
    action: Action
    urgency: Urgency = Urgency.NEXT


@dataclass(frozen=True)
class Activity:
    """A line under "Under way"."""

    label: str
    url: str
    done: int = 0
    total: int = 0  # zero where it is unknown
    note: str = ""


@dataclass(frozen=True)
class Card:
    """A dataset under "Your datasets"."""

    title: str
    url: str
    note: str
    pictures: Sequence[Any]  # stored images


Part = Figure | Action | Advice | Activity | Card


@dataclass
class Stage:
    key: str
    title: str
    about: str
    figures: list[Figure] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)

    @property
    def reached(self) -> bool:
        return any(figure.number for figure in self.figures)


@dataclass
class Dashboard:
    stages: list[Stage]
    advice: list[Advice]
    activities: list[Activity]
    cards: list[Card]

    @property
    def reached(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.reached]


def dashboard_for(user: Any) -> Dashboard:
    """A stage to which nothing was added for this user is left out."""
    dashboard = Dashboard([], [], [], [])
    for key in ("", *STAGES):
        parts = hooks.dashboard_parts(key, user)
        dashboard.advice += [part for part in parts if isinstance(part, Advice)]
        dashboard.activities += [part for part in parts if isinstance(part, Activity)]
        dashboard.cards += [part for part in parts if isinstance(part, Card)]
        figures = [part for part in parts if isinstance(part, Figure)]
        actions = [part for part in parts if isinstance(part, Action)]
        if figures or actions:
            dashboard.stages.append(Stage(key, *STAGES[key], figures, actions))
    dashboard.advice.sort(key=lambda advice: advice.urgency)
    return dashboard
