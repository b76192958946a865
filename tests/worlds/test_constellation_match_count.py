def placed(stars, left, top):
    return [[left + x, top + y] for x, y in stars]


def test_only_slightly_turned_copies_count(load_world):
    ell = [(0, 0), (0, 25), (0, 50), (25, 50)]
    # A 7-24-25 triangle has an angle of 16.3 degrees, and a 3-4-5 triangle one of 36.9.
    turned_16 = [(0, 0), (7, 24), (14, 48), (38, 41)]
    turned_16_back = [(0, 0), (-7, 24), (-14, 48), (10, 55)]
    turned_37 = [(0, 0), (15, 20), (30, 40), (50, 25)]
    mirrored = [(0, 0), (0, 25), (0, 50), (-25, 50)]
    enlarged = [(0, 0), (0, 30), (0, 60), (30, 60)]
    one_star_moved = [(0, 0), (0, 25), (0, 50), (25, 25)]
    groups = [ell, turned_16, turned_16_back, turned_37, mirrored, enlarged, one_star_moved]
    scene = {
        "reference": placed(ell, 500, 70),
        "groups": [placed(group, 90 + 130 * place, 250 + 100 * place) for place, group in enumerate(groups)],
    }
    world = load_world("constellation_match_count")
    assert world.renderer.analytic_gold(scene) == "3"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "3"
