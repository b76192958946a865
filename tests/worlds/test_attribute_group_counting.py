# Each outline is a row of drops 20 apart, so it looks like its name.
BAR = [[-20, 0, 11], [0, 0, 11], [20, 0, 11]]
POST = [[0, -20, 11], [0, 0, 11], [0, 20, 11]]
ELBOW = [[0, -20, 11], [0, 0, 11], [20, 0, 11]]


def test_a_twin_needs_both_the_outline_and_the_colour(load_world):
    # Three blue bars and two black elbows have twins. The orange bar, the blue post (a turned bar) and the
    # blue elbow have none: 3.
    bar, post, elbow, blue, orange, black = 0, 1, 2, 0, 1, 2
    shapes = [(bar, blue)] * 3 + [(elbow, black)] * 2 + [(bar, orange), (post, blue), (elbow, blue)]
    scene = {
        "outlines": [BAR, POST, ELBOW],
        "shapes": [
            {"outline": outline, "colour": colour, "at": [100 + 110.3 * place, 100 + 80.6 * place]}
            for place, (outline, colour) in enumerate(shapes)
        ],
    }
    world = load_world("attribute_group_counting")
    assert world.renderer.analytic_gold(scene) == "3"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "3"
