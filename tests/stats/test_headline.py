import pytest

from pixelproof.errors import InputError
from pixelproof.stats.headline import Headline

WEIGHTED = {"average": "weighted", "column": "source", "weights": {"a": 1, "b": 1, "c": 2}}


def test_a_headline_is_stored_as_it_was_stated():
    assert [Headline.of(each).as_json() for each in (WEIGHTED, {})] == [WEIGHTED, {}]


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
