import pytest

from pixelproof.kit.palette import BLUE, ORANGE


def pair(second_radius):
    # The centres are 90 across and 120 down from each other, so 150 apart: a 3-4-5 triangle.
    return {
        "circles": [
            {"centre": [200, 180], "radius": 80, "colour": list(BLUE)},
            {"centre": [290, 300], "radius": second_radius, "colour": list(ORANGE)},
        ]
    }


@pytest.mark.parametrize(("radius", "touch", "apart"), [(75, "yes", "no"), (65, "no", "yes")])
def test_circles_touch_when_their_radii_span_the_distance(load_world, radius, touch, apart):
    world, scene = load_world("circles_touch"), pair(radius)
    image = world.renderer.render(scene)
    for decision in (world.renderer.analytic_gold(scene), world.oracle.decision_from_image(image)):
        assert world.prompts.correct_answer("touch", decision) == touch
        assert world.prompts.correct_answer("apart", decision) == apart


def test_a_gap_of_one_pixel_is_too_close_to_call(load_world):
    renderer = load_world("circles_touch").renderer
    assert renderer.margin(pair(69)) == pytest.approx(1)
    assert renderer.is_quarantined(pair(69))
    assert not renderer.is_quarantined(pair(65))
