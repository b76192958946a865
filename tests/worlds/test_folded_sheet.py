import pytest


def sheet(folds):
    """All X but for five letters. The folds cross in the middle, and the punch is in column 4 of row 2."""
    rows = [["X"] * 12 for _ in range(12)]
    for letter, (column, row) in {"A": (7, 2), "B": (4, 9), "C": (7, 9), "D": (2, 4), "E": (9, 7)}.items():
        rows[row][column] = letter
    return {"crossing": [5.5, 5.5], "folds": folds, "punch": [4, 2], "rows": ["".join(row) for row in rows]}


# The upright fold takes column c to 11 - c, the level one row r to 11 - r, and the diagonals take
# (c, r) to (r, c) and to (11 - r, 11 - c). Two folds also punch the place opposite the middle, C.
@pytest.mark.parametrize(
    ("folds", "answer"),
    [([[0, 1]], "A"), ([[1, 0]], "B"), ([[1, 0], [0, 1]], "A, B, C"), ([[1, 1], [1, -1]], "C, D, E")],
)
def test_the_punch_goes_through_its_mirror_images(both_answers, folds, answer):
    assert both_answers("folded_sheet", sheet(folds)) == (answer, answer)
