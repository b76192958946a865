import numpy as np
import pytest

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.palette import BLUE, ORANGE

PURE_BLACK = (0, 0, 0)


def coverage(canvas):
    return 1 - np.asarray(canvas.image())[..., 0] / 255


def middle(cover):
    rows, columns = np.indices(cover.shape)
    return np.average(columns, weights=cover), np.average(rows, weights=cover)


def test_a_new_canvas_has_its_size_and_background():
    image = Canvas(60, 40, ORANGE).image()
    assert (image.mode, image.size) == ("RGB", (60, 40))
    assert image.getcolors() == [(60 * 40, ORANGE)]


def test_x_points_right_and_y_points_down():
    canvas = Canvas(100, 100)
    canvas.box(60, 10, 90, 30, BLUE)
    assert canvas.image().getpixel((75, 20)) == BLUE
    assert canvas.image().getpixel((20, 75)) == (255, 255, 255)


@pytest.mark.parametrize("width", [2, 3, 5, 8])
def test_a_line_has_its_stated_width(width):
    canvas = Canvas(100, 100)
    canvas.line([(10, 50), (90, 50)], PURE_BLACK, width)
    assert coverage(canvas)[:, 50].sum() == pytest.approx(width, abs=0.6)


def test_a_closed_line_returns_to_its_start():
    for closed in (False, True):
        canvas = Canvas(100, 100)
        canvas.line([(10, 10), (90, 10), (90, 90)], PURE_BLACK, closed=closed)
        assert (coverage(canvas)[50, 50] > 0.9) == closed


def test_a_disc_keeps_its_radius_and_a_centre_between_pixels():
    canvas = Canvas(100, 100)
    canvas.disc((40.3, 55.7), 20, PURE_BLACK)
    cover = coverage(canvas)
    assert np.sqrt(cover.sum() / np.pi) == pytest.approx(20, abs=0.5)
    assert middle(cover) == pytest.approx((40.3, 55.7), abs=0.15)


def test_a_ring_is_hollow_and_anti_aliased():
    canvas = Canvas(100, 100)
    canvas.ring((50, 50), 30, PURE_BLACK, width=4)
    cover = coverage(canvas)
    assert (cover[50, 50], cover[50, 80]) == (0, 1)
    assert len(np.unique(cover)) > 20


def test_text_is_centred_on_its_ink():
    canvas = Canvas(100, 100)
    canvas.text((30, 60), "H", 30, PURE_BLACK)
    assert middle(coverage(canvas)) == pytest.approx((30, 60), abs=0.7)


@pytest.mark.parametrize("centre", [(2, 50), (98, 50), (50, 2), (50, 98), (-40, 50), (50, -40), (200, 50)])
def test_text_that_would_be_cut_off_is_refused(centre):
    with pytest.raises(ValueError, match="runs off the canvas"):
        Canvas(100, 100).text(centre, "H", 30)
