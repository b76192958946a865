import pytest

from review.option_keys import option_keys


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        (["yes", "no"], "12"),
        (["C", "A", "B"], "cab"),
        (["(A)", "$B$", r"$\mathrm{C}$", "D."], "abcd"),
        (["A", "B", "neither"], "ab1"),
        (["2", "3", "4", "0"], "2340"),
        (["1", "2", "more"], "12a"),
        (["1", "12", "30"], "abc"),
        ([r"$\frac{1}{2}$", r"$\sqrt{2}$"], "ab"),
        (["<image 4>", "<image 2>"], "ab"),
        (["a", "A"], "12"),
        (["X", "Y", "Z"], "123"),
        ([f"option {'x' * size}" for size in range(12)], "abcdefghijkl"),
    ],
)
def test_each_option_gets_the_key_that_a_person_expects(options, keys):
    assert option_keys(tuple(options)) == tuple(keys)


def test_keys_run_out_rather_than_repeat():
    keys = option_keys(tuple(f"word {number}" for number in range(30)))
    assert (len(set(keys[:18])), keys[18:]) == (18, ("",) * 12)
