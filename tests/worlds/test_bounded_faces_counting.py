def test_areas_that_leak_into_each_other_count_once_and_into_the_outside_not_at_all(load_world):
    # A ladder with five rungs has four cells. The second rung stops short, which joins the first two
    # cells, and so does the last, which opens the fourth: two are left. A ring on its own makes three.
    rails = [[[40, y], [480, y]] for y in (80, 220)]
    rungs = [[[x, 40], [x, 180 if x in (170, 440) else 260]] for x in (80, 170, 260, 350, 440)]
    ring = [[180, 400], [260, 320], [340, 400], [260, 480], [180, 400]]
    scene = {"size": 520, "strands": [*rails, *rungs, ring]}
    world = load_world("bounded_faces_counting")
    assert world.renderer.analytic_gold(scene) == "3"
    assert world.oracle.decision_from_image(world.renderer.render(scene)) == "3"
