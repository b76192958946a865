import pytest


# By hand, case by case: CABD -> BACD -> BDCA; CABD -> ACBD -> ADBC; CABD -> CDBA -> DCBA.
@pytest.mark.parametrize(
    ("swaps", "answer"),
    [([[0, 2], [1, 3]], "B, D, C, A"), ([[0, 1], [1, 3]], "A, D, B, C"), ([[1, 3], [0, 1]], "D, C, B, A")],
)
def test_swaps_apply_from_top_to_bottom(both_answers, swaps, answer):
    assert both_answers("token_swaps", {"tokens": list("CABD"), "swaps": swaps}) == (answer, answer)
