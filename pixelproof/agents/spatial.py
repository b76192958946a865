"""Spatial steering: which of the nine patterns to ask for next, by the published rule."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from typing import NamedTuple

from pixelproof.engine.footprint import EXTENTS, SHAPES

_ARCHIVED_PER_PAIR = 3


class Pair(NamedTuple):
    extent: str
    shape: str

    def __str__(self) -> str:
        return f"{self.extent}, {self.shape}"


PAIRS = tuple(Pair(*pair) for pair in product(EXTENTS, SHAPES))


@dataclass(frozen=True)
class Attempt:
    """An episode in which the agent got to work on a request. A provider's failure is not one."""

    requested: Pair
    measured: Pair | None  # of its accepted world; None without one, or where no cell was active

    @property
    def matched(self) -> bool:
        return self.measured == self.requested


def next_pair(attempts: Sequence[Attempt]) -> Pair:
    """Attempts are oldest first. A tie goes to the earlier of PAIRS, so a preview and a resume agree."""
    return max(PAIRS, key=lambda pair: round(priority(pair, attempts), 9))


def priority(pair: Pair, attempts: Sequence[Attempt]) -> float:
    own = [attempt.matched for attempt in attempts if attempt.requested == pair]
    stored = min(_ARCHIVED_PER_PAIR, sum(attempt.measured == pair for attempt in attempts))
    misses = len(list(takewhile(lambda matched: not matched, reversed(own))))
    just_requested = bool(attempts) and attempts[-1].requested == pair
    return (
        1 / (stored + 1)
        + 0.75 * (sum(own) + 1) / (len(own) + 2)
        + 0.5 / math.sqrt(len(own) + 1)
        - 0.75 * min(3, misses) / 3
        - just_requested
    )
