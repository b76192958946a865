ARCH = [[-40, 40], [-40, -40], [40, -40], [40, 40]]
LOOP = [[-40, 40], [60, -40], [-60, -40], [40, 40]]


def test_a_changed_bend_is_a_difference_and_a_shift_is_not(load_world):
    # Every right stroke is shifted by (4, -3), and an arch drawn from its other end leaves the same ink.
    # Only the third pair mixes an arch with a loop: 1.
    rows = [[ARCH, ARCH], [LOOP, LOOP], [LOOP, ARCH], [ARCH, ARCH[::-1]]]
    scene = {
        "pairs": [
            {"gestures": pair, "at": [[200, 100 + 150 * row], [712, 97 + 150 * row]], "ink": row}
            for row, pair in enumerate(rows)
        ]
    }
    world = load_world("spot_the_stroke_diff")
    assert world.renderer.analytic_gold(scene) == "1"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "1"
