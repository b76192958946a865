def test_only_shapes_that_are_both_blue_and_triangles_count(load_world):
    # A row of each kind, and no two rows of one length: only the first row, of two, is blue triangles.
    rows = [("blue", 3, 2), ("blue", 4, 3), ("orange", 3, 4), ("orange", 4, 1)]
    shapes = [
        {"colour": colour, "sides": sides, "centre": [100 + 90 * place, 100 + 90 * row], "turn": 25 * place}
        for row, (colour, sides, count) in enumerate(rows)
        for place in range(count)
    ]
    world = load_world("count_among_distractors")
    assert world.renderer.analytic_gold({"shapes": shapes}) == "2"
    assert world.oracle.decision_from_image(world.renderer.render({"shapes": shapes})) == "2"
