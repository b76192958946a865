import numpy as np
import pytest

from pixelproof.errors import InputError
from pixelproof.stats.headline import Headline

SCORES, PART, NAMES = np.array([1, 1, 1, 0, 1, 0.0]), np.array([0, 0, 0, 0, 1, 2]), ["a", "b", "c"]
WEIGHTED = {"average": "weighted", "column": "source", "weights": {"a": 1, "b": 1, "c": 2}}
GROUPS = {"average": "groups", "column": "row"}


@pytest.mark.parametrize(
    ("stated", "known", "value"),
    [
        ({}, "111111", 4 / 6),
        ({"average": "tasks"}, "111111", 1.75 / 3),
        ({"average": "tasks"}, "111110", 1.75 / 2),
        (WEIGHTED, "111111", 1.75 / 4),
        (GROUPS, "111111", 1 / 3),
        (GROUPS, "111011", 1 / 2),
        (GROUPS, "100000", None),
        ({}, "000000", None),
    ],
)
def test_the_averages(stated, known, value):
    headline = Headline.of(stated)
    assert headline.value(SCORES, np.array(list(known)) == "1", PART, NAMES) == pytest.approx(value)
    assert headline.as_json() == stated


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"mean": "tasks"}, "no 'mean'"),
        ({"average": "median"}, "no average 'median'"),
        ({"average": "weighted"}, "needs weights"),
        (WEIGHTED | {"weights": {"a": "half"}}, "above 0"),
        ({"average": "groups"}, "needs the column"),
        ({"column": "source"}, "takes no column"),
    ],
)
def test_a_headline_that_makes_no_sense_is_refused(stated, cause):
    with pytest.raises(InputError, match=cause):
        Headline.of(stated)
