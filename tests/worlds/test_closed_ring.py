import pytest


def rings(*gaps):
    # B and D have closed loops of their own, which are not rings.
    return {
        "rings": [
            {"at": [200 + 100 * index, 300], "letter": letter, "gap": gap, "facing": 45}
            for index, (letter, gap) in enumerate(zip("BFD", gaps, strict=True))
        ]
    }


def test_the_ring_without_a_gap_is_named(both_answers):
    assert both_answers("closed_ring", rings(8, 0, 8)) == ("F", "F")


@pytest.mark.parametrize("gaps", [(8, 8, 8), (0, 0, 8)])
def test_the_inverse_declines_unless_just_one_ring_is_closed(load_world, gaps):
    world = load_world("closed_ring")
    with pytest.raises(ValueError, match="rings are closed"):
        world.oracle.decision_from_image(world.renderer.render(rings(*gaps)))
