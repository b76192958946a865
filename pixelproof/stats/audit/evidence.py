"""What the audit is told about a world."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

COMMON_SHARE = 0.1


class Look(NamedTuple):
    """One answer to one instance. Answers that mean the same must be spelt the same."""

    recorded: str
    answer: str | None  # None is "I can't tell"
    weight: float = 1.0  # the answers to one scene share a weight of 1
    after_reveal: bool = False  # whoever gave it had seen a recorded answer of this world
    family: str = ""
    slip: str = ""  # which of the world's slips leads from the recorded answer to this one, if any


@dataclass(frozen=True)
class AnswerClasses:
    """A world's recorded answers."""

    shares: Mapping[str, float]  # of its instances, by answer class
    choices: int  # how many answers a person who guesses chooses from; at least 2
    families: tuple[str, ...] = ("",)
    slips: tuple[str, ...] = ()  # faults that move every answer in one way, such as "one more than"

    @property
    def common(self) -> list[str]:
        return [label for label, share in self.shares.items() if share >= COMMON_SHARE]


World = tuple[Sequence[Look], AnswerClasses]


def model_weight(answers: int) -> float:
    """Of each of so many models' answers to one instance: more than one look in all, as the models differ."""
    return float(answers**-0.5)
