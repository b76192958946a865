import math

import pytest
from PIL import Image

from pixelproof.engine.footprint import Footprint
from pixelproof.engine.masking import border_colour, masked
from pixelproof.engine.pattern import measure_image, measure_pattern
from pixelproof.engine.picture import Picture
from tests.support import tiny


def dots(cells):
    """A world that counts single pixels, one in the middle of each cell that the expression names."""
    return tiny.world(
        renderer=f"""
            def sample_scene(seed): return {{"seed": seed}}
            def analytic_gold(scene): return "0"
            def render(scene):
                image, seed = Image.new("RGB", (64, 64), "gray"), scene["seed"]
                for row, column in {cells}:
                    image.putpixel((8 * column + 4, 8 * row + 4), (0, 0, 0))
                return image
        """,
        oracle="def decision_from_image(image): return str(image.histogram()[0])",
    )


@pytest.mark.parametrize(
    ("cells", "extent", "shape"),
    [
        ([(3, 3)], "focal", "compact"),
        ([(0, 0), (0, 1)], "focal", "pathlike"),
        ([(0, 0), (1, 1)], "focal", "multipart"),
        ([(row, column) for row in range(4) for column in range(4)], "regional", "compact"),
        ([(r, c) for r in range(7) for c in range(7) if {r, c} & {0, 6}], "distributed", "pathlike"),
    ],
)
def test_cells_get_their_extent_and_shape(cells, extent, shape):
    assert (Footprint.of(cells).extent, Footprint.of(cells).shape) == (extent, shape)


def test_the_measures_of_an_l_shape_are_those_worked_out_on_paper():
    # Each variance is 2/9 and the covariance -1/9, so the eigenvalues are 1/3 and 1/9.
    footprint = Footprint.of([(0, 0), (0, 1), (1, 0)])
    assert footprint.span == pytest.approx(1 / 7)
    assert footprint.elongation == pytest.approx((1 / 3 + 0.05) / (1 / 9 + 0.05))
    assert (footprint.fill, footprint.components) == (0.75, 1)


def test_the_median_elongation_is_taken_in_log_space():
    median = Footprint.median([Footprint(0.2, 1, 1, 1), Footprint(0.6, 6, 1, 1)])
    assert (median.span, median.elongation, median.shape) == (0.4, pytest.approx(math.sqrt(6)), "compact")


def test_a_mask_is_a_quarter_wider_on_each_side_and_has_the_borders_median_colour():
    image = Image.new("RGB", (128, 64), "white")
    image.paste("black", (3, 0, 125, 61))  # most of the picture, but under half of its border
    picture = Picture(128, 64, image.tobytes())
    covered = masked(picture, 2, 1, border_colour(picture)).image()
    assert covered.crop((3, 0, 125, 61)).getbbox() == (12 - 3, 14, 36 - 3, 26)


def test_a_worlds_masks_mark_the_cells_that_its_answer_rests_on():
    world = dots("[(2, column) for column in range(8)]")
    pattern = measure_pattern(world, trust=True)
    assert (pattern.extent, pattern.shape, pattern.complete, pattern.stable) == (
        "distributed",
        "pathlike",
        True,
        True,
    )
    assert [scene.seed for scene in pattern.scenes] == [101, 105, 110, 114, 119, 124]
    first = pattern.scenes[0]
    assert first.mask == tuple((row == 2,) * 8 for row in range(8))
    assert measure_image(world, png=first.png, seed=101, trust=True) == first


@pytest.mark.parametrize(
    ("cells", "extent", "complete", "stable"),
    [
        ("[(1, 1)] if seed < 119 else []", "focal", True, True),
        ("[(1, 1)] if seed < 114 else []", "focal", False, False),
        ("[(1, 1)] if seed < 114 else [(0, 0), (7, 7)]", "regional", True, False),
        ("[]", None, False, False),
    ],
)
def test_complete_and_stable_take_two_thirds_of_the_scenes(cells, extent, complete, stable):
    pattern = measure_pattern(dots(cells), trust=True)
    assert (pattern.extent, pattern.complete, pattern.stable) == (extent, complete, stable)
