from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from pixelproof.kit.palette import BLACK, GREY, HUES, WHITE
from pixelproof.kit.see.colour import ink, near, pixels_of


def row(*colours):
    return np.array([colours], np.uint8)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P"])
def test_pixels_are_rows_columns_and_rgb_in_any_mode(mode):
    pixels = pixels_of(Image.new("RGB", (5, 3), WHITE).convert(mode))
    assert pixels.shape == (3, 5, 3)
    assert (pixels == 255).all()


def test_near_holds_every_channel_to_the_tolerance():
    pixels = row((110, 90, 100), (111, 100, 100), (100, 89, 100), (100, 100, 111))
    assert near(pixels, (100, 100, 100), 10).tolist() == [[True, False, False, False]]


def test_near_does_not_wrap_round_at_black_or_white():
    pixels = row((0, 0, 0), WHITE)
    assert near(pixels, (5, 5, 5)).tolist() == [[True, False]]
    assert near(pixels, (250, 250, 250)).tolist() == [[False, True]]


def test_no_colour_of_the_palette_is_near_another():
    for first, second in combinations((*HUES, BLACK, GREY, WHITE), 2):
        assert not near(row(first), second).any()


def test_ink_is_whatever_stands_out_from_the_paper():
    assert ink(row(*HUES, GREY, BLACK)).all()
    assert not ink(row(WHITE, (235, 235, 235))).any()
    assert ink(row(WHITE, BLACK), paper=BLACK).tolist() == [[True, False]]
