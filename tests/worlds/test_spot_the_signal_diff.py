import pytest

FLAT, PEAK, DIP = [0] * 7, [0, 0, 0, 30, 0, 0, 0], [0, 0, 0, -30, 0, 0, 0]
FIRST = [FLAT, PEAK, DIP, FLAT, PEAK, DIP]
# The second segment loses its peak, and the last one's dip becomes a peak.
SECOND = [FLAT, FLAT, DIP, FLAT, PEAK, PEAK]


@pytest.mark.parametrize(
    ("letters", "second", "answer"),
    [("ABCDEF", SECOND, "B, F"), ("QWERTC", SECOND, "C, W"), ("ABCDEF", FIRST, "none")],
)
def test_changed_segments_are_named_by_their_printed_letters(load_world, letters, second, answer):
    scene = {"across": 3, "letters": letters, "signals": [FIRST, second]}
    world = load_world("spot_the_signal_diff")
    assert world.renderer.analytic_gold(scene) == answer
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == answer
