def test_the_chain_goes_to_the_first_disc_in_line_and_not_the_nearest(load_world):
    # The start points right, past A just below it, to an arrow that points down the page. That one
    # hits C, with D behind it. B is where the chain would end if up and down were swapped.
    scene = {
        "start": 0,
        "discs": [
            {"centre": [200, 400], "heading": 0},
            {"centre": [480, 400], "heading": 90},
            {"centre": [240, 480], "letter": "A"},
            {"centre": [480, 200], "letter": "B"},
            {"centre": [480, 600], "letter": "C"},
            {"centre": [480, 800], "letter": "D"},
        ],
    }
    world = load_world("arrow_chain")
    image = world.renderer.render(scene)
    assert max(image.getpixel((484, 409))) < 60, "the arrow's head is below the disc's centre"
    assert world.renderer.analytic_gold(scene) == "C"
    assert world.oracle.decision_from_image(image) == "C"
