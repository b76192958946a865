import pytest


# The bracket runs from joint 2 to joint 9. The black keys on joints 1 and 10 lie outside it, so the
# answer is the length of the list.
@pytest.mark.parametrize(
    ("inside", "answer"), [([3, 4, 6, 8], "4"), ([3, 4, 6, 7, 8], "5"), ([3, 4, 5, 6, 7, 8], "6")]
)
def test_only_the_black_keys_under_the_bracket_count(both_answers, inside, answer):
    scene = {
        "left": 80,
        "top": 200,
        "key": [60, 260],
        "black_key": [34, 160],
        "whites": 12,
        "blacks": [1, *inside, 10],
        "octave": 2,
    }
    assert both_answers("piano_keys", scene) == (answer, answer)
