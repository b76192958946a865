import pytest


# Tick 7 is two of five steps past the second number: 2/5 of the way from 20 to 70, or from 70 to 20.
@pytest.mark.parametrize(("numbers", "answer"), [([10, 20, 70, 75], "40"), ([75, 70, 20, 10], "50")])
def test_the_pointer_is_read_between_its_own_two_numbers(both_answers, numbers, answer):
    other = {"left": 100, "spacing": 100, "ticks": 4, "numbers": [0, 4, 8, 12], "pointer": 3}
    asked = {"left": 200, "spacing": 120, "ticks": 5, "numbers": numbers, "pointer": 7}
    assert both_answers("scale_reading", {"scales": [other, asked], "asked": 1}) == (answer, answer)
