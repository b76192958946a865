ARCH = [[-40, 40], [-40, -40], [40, -40], [40, 40]]
CUP = [[x, -y] for x, y in ARCH]
SMALL_ARCH = [[0.6 * x, 0.6 * y] for x, y in ARCH]


def test_a_copy_may_be_drawn_backwards_but_not_flipped_or_shrunk(load_world):
    # Two arches, and one drawn from its other end, which leaves the same ink: 3. The others differ.
    scene = {
        "gestures": [ARCH, CUP, SMALL_ARCH, ARCH[::-1]],
        "reference": 0,
        "strokes": [
            {"gesture": gesture, "at": [120 + 120.4 * place, 300 + 90.7 * place]}
            for place, gesture in enumerate([1, 0, 2, 3, 1, 0, 2])
        ],
    }
    world = load_world("stroke_gesture_count")
    assert world.renderer.analytic_gold(scene) == "3"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "3"
