def diamond(x, y):
    return [[x - 90, y], [x, y - 90], [x + 90, y], [x, y + 90]]


def test_linked_rings_count_one_each_and_a_figure_of_eight_counts_once(load_world):
    # Three rings in a chain, and below them one cord twisted into two lobes: 3 + 1. The ink is in
    # two pieces and has seven holes, so neither of those counts gives the answer.
    eight = [[120, 330], [400, 450], [400, 330], [120, 450]]
    scene = {"size": 540, "cords": [diamond(140, 140), diamond(265, 140), diamond(390, 140), eight]}
    world = load_world("tangled_loops")
    assert world.renderer.analytic_gold(scene) == "4"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "4"
