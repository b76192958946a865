def test_only_the_beads_on_the_marked_cord_are_listed_from_its_start(load_world):
    # The cords make an X. The marked one rises from the bottom right along x = y, so it meets the
    # beads with x = y from the largest to the smallest: D, A, E. B and C lie on the other diagonal.
    scene = {
        "size": 520,
        "cords": [[[480, 480], [40, 40]], [[40, 480], [480, 40]]],
        "beads": {"A": [320, 320], "B": [140, 380], "C": [380, 140], "D": [400, 400], "E": [120, 120]},
    }
    world = load_world("traverse_ordering")
    assert world.renderer.analytic_gold(scene) == "D, A, E"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "D, A, E"


def test_a_cord_that_enters_a_bead_on_a_tight_bend_stays_one_cord(load_world):
    # In this scene a pixel of paper is caught between the cord and the bead D.
    world = load_world("traverse_ordering")
    image = world.renderer.render(world.renderer.sample_scene(709151265, difficulty=1))
    assert world.oracle.decision_from_image(image) == "B, A, G"
