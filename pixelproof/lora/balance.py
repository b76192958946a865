"""Moves right answers about, so that a model cannot learn to prefer a position."""

import random
import re
from collections import Counter

# Such as "none of the above" and "both A and B", which mean something else in another order.
_REFERS = re.compile(
    r"(?i:\b(?:of|all) the (?:above|below)\b|\ball above\b)|\b[A-H]\)?(?:,| and| or| &) \(?[A-H]\b"
)


class Balancer:
    """Gives each answer the position that its world has used least, and then the one that all have."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed)
        self._in_world: Counter[tuple[str, int, int]] = Counter()
        self._overall: Counter[tuple[int, int]] = Counter()

    def arrange(self, world: str, options: tuple[str, ...], answer: str) -> tuple[str, ...]:
        if not (count := len(options)):
            return options
        arranged = list(options)
        if not any(map(_REFERS.search, options)):
            place = min(
                self._random.sample(range(count), count),
                key=lambda place: (self._in_world[world, count, place], self._overall[count, place]),
            )
            arranged.remove(answer)
            self._random.shuffle(arranged)
            arranged.insert(place, answer)
        self._in_world[world, count, arranged.index(answer)] += 1
        self._overall[count, arranged.index(answer)] += 1
        return tuple(arranged)
