import pytest

LINES = {"A": 30, "B": 0, "C": 120, "D": 90, "E": 60, "F": 150}  # B is level and D is upright
HALF = [[450, 200, 0], [560, 330, 1], [620, 250, 2], [480, 350, 0], [680, 370, 1]]


# The centre is (400, 400): x -> 800 - x mirrors in the upright line, and y -> 800 - y in the level one.
@pytest.mark.parametrize(
    ("twins", "answer"),
    [([[800 - x, y, c] for x, y, c in HALF], "D"), ([[x, 800 - y, c] for x, y, c in HALF], "B")],
)
def test_the_mirror_line_is_found_despite_a_stray(both_answers, twins, answer):
    scene = {"lines": LINES, "dots": [*HALF, *twins, [250, 560, 2]]}
    assert both_answers("mirror_axis", scene) == (answer, answer)


def test_a_cloud_with_two_mirror_lines_is_too_close_to_call(load_world):
    dots = [[x, y, 0] for x in (300, 500) for y in (170, 630)]
    assert load_world("mirror_axis").renderer.is_quarantined({"lines": LINES, "dots": dots})
