import pytest

NORTH, EAST, SOUTH, WEST, MIDDLE = [480, 80], [880, 480], [480, 880], [80, 480], [480, 480]
POND = [[600, 300], [660, 360], [600, 420], [540, 360], [600, 300]]


# Four spokes cut a round island into quarters, and a ring in one quarter makes a fifth region. When the
# western spoke stops 40 px short of the coast, two of the quarters are one.
@pytest.mark.parametrize(("western_end", "answer"), [(WEST, "5"), ([120, 480], "4")])
def test_dotted_borders_divide_and_gaps_join(load_world, western_end, answer):
    scene = {
        "coast": [NORTH, EAST, SOUTH, WEST, NORTH],
        "borders": [
            {"points": [MIDDLE, NORTH], "dotted": True},
            {"points": [MIDDLE, EAST], "dotted": False},
            {"points": [MIDDLE, SOUTH], "dotted": False},
            {"points": [MIDDLE, western_end], "dotted": True},
            {"points": POND, "dotted": True},
        ],
    }
    world = load_world("counting_regions")
    assert world.renderer.analytic_gold(scene) == answer
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == answer
