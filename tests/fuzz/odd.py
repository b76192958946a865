"""What the fuzzers share. `FUZZ=50 pytest tests/fuzz` tries fifty times as much, and other things each time."""

import math
import os
from copy import deepcopy

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from tests.stored.fill import AWKWARD

SCALE = int(os.environ.get("FUZZ", "1"))

# Each has broken a database, a parser or a page somewhere.
TEXTS = [
    *(
        "",
        " ",
        "\0",
        "a\0b",
        "\ud800",
        "a\r\nb",
        "x" * 256,
        "é" * 3000,
        AWKWARD,
        "../..",
        "%s",
        "{0}",
        "{",
        "[",
    ),
    *(
        "nan",
        "inf",
        "-1",
        "0",
        "1e999",
        "²",
        "٣",
        str(2**31),
        str(2**63),
        "9" * 5000,
        "0000-00-00",
        "http://[",
    ),
]
NUMBERS = [0, -1, 2**15, 2**31, 2**63, -(2**63) - 1, 10**400, 0.5, 1e308, 5e-324, float("nan"), float("inf")]
VALUES = [*TEXTS, *NUMBERS, None, True, [], {}, [[]], [None], ["\0"], {"\0": 1}, {"a": "\ud800"}, [2**63]]
values = st.sampled_from(VALUES)
strict_json = values.filter(lambda value: not isinstance(value, float) or math.isfinite(value))


def seeded(examples):
    return settings(
        max_examples=examples * SCALE,
        derandomize=SCALE == 1,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )


def places(value):
    """(container, key) for everything inside a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def spoil(data, value, *, most, values=values):
    """Puts odd values in a few places of one that is otherwise good, so that they get past the first checks."""
    for _ in range(data.draw(st.integers(0, most))):
        if found := list(places(value)):
            container, key = found[data.draw(st.integers(0, len(found) - 1))]
            container[key] = deepcopy(data.draw(values))
    return value
