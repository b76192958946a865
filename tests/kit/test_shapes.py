import numpy as np
import pytest

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.shapes import partners, rims, same_shape


def notched_square(depth, at=(20, 20)):
    corners = [(0, 0), (30, 0), (30, depth), (70, depth), (70, 0), (100, 0), (100, 100), (0, 100)]
    canvas = Canvas(200, 200)
    canvas.polygon(np.array(corners) + at, (0, 0, 0))
    (outline,) = blobs(rims(ink(pixels_of(canvas.image()))))
    return outline


def test_a_shape_is_the_same_wherever_it_lies():
    assert same_shape(notched_square(30), notched_square(30, at=(71.5, 48.3)))


def test_shapes_with_the_same_bounds_can_differ():
    assert not same_shape(notched_square(30), notched_square(45))


def test_a_slight_difference_is_not_called():
    with pytest.raises(ValueError, match="too close to call"):
        same_shape(notched_square(30), notched_square(34))


def test_partners_are_paired_by_place_and_not_by_order():
    first = [notched_square(30, at) for at in [(10, 10), (90, 90)]]
    second = [notched_square(30, at) for at in [(86, 92), (14, 10)]]
    assert partners(first, second) == [(first[0], second[1]), (first[1], second[0])]


@pytest.mark.parametrize("places", [[(10, 10)], [(50, 50), (10, 95)]])
def test_shapes_that_do_not_pair_off_are_refused(places):
    first = [notched_square(30, at) for at in [(40, 40), (60, 40)]]
    with pytest.raises(ValueError, match="shapes"):
        partners(first, [notched_square(30, at) for at in places])
