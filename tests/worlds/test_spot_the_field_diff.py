import pytest

HILL, HOLLOW = [0.5, 0.5, 2.0], [0.5, 0.5, -2.0]
HILLS = [[HILL, HILL, HILL], [HILL, HILL, HILL]]
# Hollows at the top right and the bottom left.
DENTED = [[HILL, HILL, HOLLOW], [HOLLOW, HILL, HILL]]


@pytest.mark.parametrize(
    ("columns", "rows", "right", "answer"),
    [("ABC", "12", DENTED, "A2, C1"), ("FDB", "73", DENTED, "B7, F3"), ("ABC", "12", HILLS, "none")],
)
def test_changed_cells_are_named_by_the_printed_labels(load_world, columns, rows, right, answer):
    scene = {"columns": columns, "rows": rows, "ground": [[1.5] * 3] * 2, "left": HILLS, "right": right}
    world = load_world("spot_the_field_diff")
    assert world.renderer.analytic_gold(scene) == answer
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == answer
