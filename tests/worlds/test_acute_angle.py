import pytest


def angle(tip):
    # One arm points due right, so the angle is acute just when the other tip is right of x = 250.
    return {"vertex": [250, 250], "tips": [[400, 250], tip]}


@pytest.mark.parametrize(
    ("tip", "answer"), [([280, 120], "yes"), ([280, 380], "yes"), ([220, 120], "no"), ([220, 380], "no")]
)
def test_an_angle_is_acute_when_its_arms_lean_the_same_way(load_world, tip, answer):
    world = load_world("acute_angle")
    assert world.renderer.analytic_gold(angle(tip)) == answer
    assert world.oracle.decision_from_image(world.renderer.render(angle(tip))) == answer


def test_a_right_angle_is_too_close_to_call(load_world):
    renderer = load_world("acute_angle").renderer
    assert renderer.is_quarantined(angle([250, 120]))
    assert renderer.margin(angle([350, 150])) == pytest.approx(45)
