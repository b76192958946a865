# Rows of drops 20 apart: an L, its mirror image, and the L with one more drop at its toe.
ELL = [[0, -40, 11], [0, -20, 11], [0, 0, 11], [20, 0, 11]]
MIRRORED = [[-x, y, radius] for x, y, radius in ELL]
LONG_TOED = [*ELL, [40, 0, 11]]


def test_mirrored_and_lengthened_silhouettes_are_not_copies(load_world):
    # The reference is the L, outline 1, and the field shows that outline twice.
    scene = {
        "outlines": [MIRRORED, ELL, LONG_TOED],
        "reference": 1,
        "shapes": [
            {"outline": outline, "at": [120 + 130.4 * place, 300 + 90.7 * place]}
            for place, outline in enumerate([0, 1, 2, 0, 1, 0])
        ],
    }
    world = load_world("contour_silhouette_count")
    assert world.renderer.analytic_gold(scene) == "2"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "2"
