def band(top, tint):
    outline = [[60, top], [480, top], [480, top + 140], [60, top + 140]]
    return {"outline": outline, "middle": [100, top + 70], "tint": tint}


def test_zones_are_named_at_each_entry_and_told_apart_when_they_share_a_tint(load_world):
    # Three bands from top to bottom: B, C, A. The curve starts below the map, climbs through A and C
    # into B, and comes down again into C, which it leaves by the right. The other curve crosses it in A.
    scene = {
        "size": 540,
        "zones": {"B": band(60, 0), "C": band(200, 1), "A": band(340, 0)},
        "curves": [
            [[190, 510], [200, 250], [270, 130], [350, 200], [410, 270], [510, 280]],
            [[30, 455], [510, 455]],
        ],
    }
    world = load_world("color_zone_sequence")
    assert world.renderer.analytic_gold(scene) == "A, C, B, C"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "A, C, B, C"
