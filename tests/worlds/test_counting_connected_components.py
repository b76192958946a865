def test_a_group_inside_another_groups_loop_counts_apart(load_world):
    # A square, a linked pair inside it, and a chain of three to its right: three groups.
    square = [[100, 100], [500, 100], [500, 500], [100, 500]]
    scene = {
        "dots": [*square, [250, 300], [350, 300], [700, 100], [600, 300], [700, 500]],
        "links": [[0, 1, 9], [1, 2, -9], [2, 3, 0], [3, 0, 5], [4, 5, 5], [6, 7, 0], [7, 8, -9]],
    }
    world = load_world("counting_connected_components")
    assert world.renderer.analytic_gold(scene) == "3"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "3"
