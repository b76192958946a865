"""How a benchmark averages its instances' scores into the one figure that ranks models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Self

from pixelproof.errors import InputError


class Average(StrEnum):
    INSTANCES = "instances"  # every instance weighs alike
    TASKS = "tasks"  # every part weighs alike, whatever its size
    WEIGHTED = "weighted"  # each part has a weight of its own
    GROUPS = "groups"  # the share of parts in which every instance is right


@dataclass(frozen=True)
class Headline:
    """A *part* is the instances that have one value in `column`, an imported column. Without one it is a task."""

    average: Average = Average.INSTANCES
    column: str = ""
    weights: Mapping[str, float] = field(default_factory=dict)  # by part; they need not add up to 1
    # An imported column with the wrong answer that a model is expected to give. Reports count how often it does.
    bias_column: str = ""

    @classmethod
    def of(cls, stated: Mapping[str, Any]) -> Self:
        """From the keys of `as_json`, as a dataset stores them and as people write them."""
        names = [each.name for each in fields(cls)]
        if unknown := [name for name in stated if name not in names]:
            raise InputError(f"A headline has no {unknown[0]!r}. It has: {', '.join(names)}.")
        average = stated.get("average", Average.INSTANCES)
        if average not in list(Average):
            raise InputError(f"There is no average {average!r}. There are: {', '.join(Average)}.")
        return cls(**{**stated, "average": Average(average)})

    def __post_init__(self) -> None:
        if not (isinstance(self.column, str) and isinstance(self.bias_column, str)):
            raise InputError("A headline's column must be a column's name.")
        if not (isinstance(self.weights, Mapping) and all(map(_is_weight, self.weights.values()))):
            raise InputError("A headline's weights must give a number above 0 for each value of its column.")
        if bool(self.weights) != (self.average == Average.WEIGHTED):
            raise InputError("The average 'weighted' needs weights, and no other average takes them.")
        if self.column and self.average == Average.INSTANCES:
            raise InputError("The average 'instances' takes no column.")
        if not self.column and self.average == Average.GROUPS:
            raise InputError("The average 'groups' needs the column that names each instance's group.")

    def as_json(self) -> dict[str, Any]:
        """Only what differs from the plain average."""
        return {name: value for name, value in vars(self).items() if value and value != Average.INSTANCES}

    @property
    def wording(self) -> str:
        """Follows the metric's name, as in "Accuracy, the mean over tasks". Empty for the plain average."""
        return {
            Average.INSTANCES: "",
            Average.TASKS: f"the mean over {self.column or 'tasks'}",
            Average.WEIGHTED: f"weighted by {self.column or 'task'}",
            Average.GROUPS: f"the share of groups ({self.column}) that are wholly right",
        }[self.average]


def _is_weight(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf
