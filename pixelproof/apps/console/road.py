"""The road from campaign to release, as the admin's first page shows it.

Each app adds to its own stage from a module that its admin imports, so this one knows none of them.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeVar

from pixelproof.apps.console.access import is_organiser

STAGES = {
    "campaigns": ("Campaigns", "Coding agents write worlds: programs that draw scenes and know the answers."),
    "worlds": ("Worlds", "Checks and replay test that the answer from the scene is the one in the pixels."),
    "instances": ("Instances", "Questions about images, drawn from worlds or imported from a benchmark."),
    "models": ("Model answers", "Models show which worlds are hard, and which labels deserve a look."),
    "review": ("Blind review", "People answer before they see the recorded answer, then judge it."),
    "verdicts": ("Verdicts", "The audit finds wrong worlds, and an adjudicator rules on what was flagged."),
    "releases": ("Releases", "A frozen version of a dataset, without what was ruled out."),
    "training": ("Training", "Fine-tune on verified instances, and measure what carries over."),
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


def counted(number: int, noun: str, nouns: str = "") -> str:
    """For a sentence of advice: "1 world", "2 worlds"."""
    return f"{number:,} {noun if number == 1 else nouns or f'{noun}s'}"


Part = Figure | Action | Advice | Activity
_Source = TypeVar("_Source", bound=Callable[[], Iterable[Part]])
_sources: list[tuple[str, Callable[[Any], bool], Callable[[], Iterable[Part]]]] = []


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
class Road:
    stages: list[Stage]
    advice: list[Advice]
    activities: list[Activity]


def adds_to(stage: str, *, seen_by: Callable[[Any], bool] = is_organiser) -> Callable[[_Source], _Source]:
    """Registers a generator of parts. It runs at each opening, so it makes a few cheap queries and no more.

    A source of only advice and activities may name no stage, with "".
    """
    if stage and stage not in STAGES:
        raise ValueError(f"The stages are {', '.join(STAGES)}; not {stage}.")

    def register(source: _Source) -> _Source:
        _sources.append((stage, seen_by, source))
        return source

    return register


def road_for(user: Any) -> Road:
    """A stage to which nothing was added for this user is left out."""
    road = Road([], [], [])
    for key in ("", *STAGES):
        parts = [part for at, seen_by, source in _sources if at == key and seen_by(user) for part in source()]
        road.advice += [part for part in parts if isinstance(part, Advice)]
        road.activities += [part for part in parts if isinstance(part, Activity)]
        figures = [part for part in parts if isinstance(part, Figure)]
        actions = [part for part in parts if isinstance(part, Action)]
        if figures or actions:
            road.stages.append(Stage(key, *STAGES[key], figures, actions))
    road.advice.sort(key=lambda advice: advice.urgency)
    return road
