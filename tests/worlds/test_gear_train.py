import pytest

from pixelproof.kit.palette import BLACK, ORANGE


def train(clockwise):
    """In a row: the driver meshes with C, an open belt runs on to A, and a crossed one to B."""
    gears = [{"at": [120, 400], "teeth": 18, "phase": 0}] + [
        {"at": [x, 400], "teeth": 15, "phase": 0, "letter": letter}
        for x, letter in [(238.8, "C"), (450, "A"), (660, "B")]
    ]
    belts = [{"ends": [1, 2], "crossed": False}, {"ends": [2, 3], "crossed": True}]
    return {"gears": gears, "belts": belts, "clockwise": clockwise}


# C turns against the driver, A with C, and B against A: only B turns as the driver does.
@pytest.mark.parametrize(("clockwise", "answer"), [(True, "B"), (False, "A, C")])
def test_teeth_and_crossed_belts_reverse_the_turn(both_answers, clockwise, answer):
    assert both_answers("gear_train", train(clockwise)) == (answer, answer)


def test_a_clockwise_arrow_comes_over_the_top_and_ends_on_the_right(load_world):
    image = load_world("gear_train").renderer.render(train(clockwise=True))
    assert image.getpixel((120, 366)) == BLACK
    # Only the head is wide enough to reach 41 px from the centre.
    assert (image.getpixel((79, 391)), image.getpixel((161, 391))) == (ORANGE, BLACK)


@pytest.mark.parametrize(
    ("seed", "level"),
    [(407185754, 3), (457000665, 3), (403000575, 2), (600001003, 3)],
    ids=["belts hide much of a rim", "another hidden rim", "belts round the driver", "belts in a row"],
)
def test_the_inverse_reads_scenes_that_it_once_failed_on(load_world, both_answers, seed, level):
    forward, inverse = both_answers("gear_train", load_world("gear_train").renderer.sample_scene(seed, level))
    assert inverse == forward
