import pytest


# Lines at 10 and 160 degrees make angles of 150 and 30, and the smaller one is asked for.
@pytest.mark.parametrize(("tilt", "answer"), [(10, "0"), (160, "30"), (70, "60"), (130, "60"), (100, "90")])
def test_the_smaller_angle_between_the_blue_discs_is_given(both_answers, tilt, answer):
    discs = [
        {"at": [300, 300], "tilt": 10, "period": 12, "blue": True},
        {"at": [400, 320], "tilt": 55, "period": 12, "blue": False},
        {"at": [500, 340], "tilt": tilt, "period": 8, "blue": True},
    ]
    assert both_answers("stripe_angle", {"discs": discs}) == (answer, answer)
