import numpy as np
import pytest

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.diagram import arc, arrowhead, dashed_line, polar
from pixelproof.kit.palette import BLACK
from pixelproof.kit.see.blobs import blobs
from pixelproof.kit.see.colour import ink, pixels_of


def marks(canvas):
    return blobs(ink(pixels_of(canvas.image()), tolerance=128))


def test_bearings_run_clockwise_from_the_right():
    assert polar((10, 20), 5, 0) == pytest.approx([15, 20])
    assert polar((10, 20), 5, 90) == pytest.approx([10, 25])


@pytest.mark.parametrize(("end", "middle"), [(180, (0, 5)), (-180, (0, -5))])
def test_an_arc_goes_the_way_that_its_bearings_do(end, middle):
    points = np.array(arc((0, 0), 5, 0, end))
    assert points[[0, len(points) // 2, -1]] == pytest.approx(np.array([(5, 0), middle, (-5, 0)]))


def test_an_arrowhead_narrows_towards_its_tip():
    canvas = Canvas(100, 100)
    arrowhead(canvas, (20, 50), (80, 50), BLACK)
    (head,) = marks(canvas)
    assert head.centre == pytest.approx((40, 50), abs=1)  # a triangle's centroid is a third of the way up
    assert head.height == pytest.approx(60, abs=2)


def test_a_dashed_line_has_a_dash_at_each_end():
    canvas = Canvas(160, 20)
    dashed_line(canvas, (20, 10), (140, 10), BLACK)
    first, *between, last = sorted(marks(canvas), key=lambda dash: dash.left)
    assert len(between) == 3
    assert (first.left, last.left + last.width) == pytest.approx((20, 140), abs=3)
