def test_crossed_cords_are_named_from_the_start_once_for_each_crossing(load_world):
    # The path runs from right to left along y = 250. It meets upright C at x = 430, then both legs of
    # the arch A (between x = 330 and 190), then upright D at x = 90. B lies level, far above it.
    scene = {
        "size": 520,
        "path": [[490, 250], [30, 250]],
        "cords": {
            "A": [[190, 490], [210, 200], [260, 150], [310, 200], [330, 490]],
            "B": [[30, 90], [490, 90]],
            "C": [[430, 30], [430, 490]],
            "D": [[90, 30], [90, 490]],
        },
    }
    world = load_world("line_intersections")
    assert world.renderer.analytic_gold(scene) == "C, A, A, D"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "C, A, A, D"
