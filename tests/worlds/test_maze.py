import pytest

# From D go down, right, down and right to B. A and C open on dead ends.
ROWS = [
    "#D###A#",
    "# #   #",
    "# #####",
    "#   # #",
    "### # #",
    "C #   B",
    "#######",
]


def test_the_pair_is_the_two_openings_on_one_route(load_world):
    world = load_world("maze")
    assert world.renderer.analytic_gold({"rows": ROWS}) == "B, D"
    assert world.oracle.decision_from_image(world.renderer.render({"rows": ROWS})) == "B, D"


def test_going_round_the_outside_is_no_route(load_world):
    world = load_world("maze")
    blocked = {"rows": [*ROWS[:4], "##### #", *ROWS[5:]]}
    with pytest.raises(ValueError, match="exactly one pair"):
        world.oracle.decision_from_image(world.renderer.render(blocked))
