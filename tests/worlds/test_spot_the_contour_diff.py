# Rows of drops 20 apart, which look like their names.
TEE = [[-20, 0, 11], [0, 0, 11], [20, 0, 11], [0, 20, 11]]
HOOK = [[-20, 0, 11], [0, 0, 11], [20, 0, 11], [20, 20, 11]]


def test_a_moved_lobe_is_a_difference_and_a_shift_is_not(load_world):
    # Every right outline is shifted by (4, -3). Only the second and the last pair mix a tee with a hook: 2.
    rows = [[TEE, TEE], [TEE, HOOK], [HOOK, HOOK], [TEE, TEE], [HOOK, TEE]]
    scene = {
        "pairs": [
            {"outlines": pair, "at": [[200, 100 + 150 * row], [712, 97 + 150 * row]], "colour": row % 4}
            for row, pair in enumerate(rows)
        ]
    }
    world = load_world("spot_the_contour_diff")
    assert world.renderer.analytic_gold(scene) == "2"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "2"
