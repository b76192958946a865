import math

import numpy as np
import pytest

from pixelproof.kit.draw.canvas import Canvas
from pixelproof.kit.draw.cords import draw_badge, draw_cords
from pixelproof.kit.draw.curves import resample, spline
from pixelproof.kit.palette import BLUE, ORANGE
from pixelproof.kit.see.badges import badges
from pixelproof.kit.see.colour import ink, pixels_of
from pixelproof.kit.see.strokes import stroke_from, strokes


def traced(curves, letters=None):
    canvas = Canvas(300, 300)
    draw_cords(canvas, [resample(curve, 6) for curve in curves], [ORANGE] * len(curves))
    for letter, place in (letters or {}).items():
        draw_badge(canvas, place, letter, BLUE)
    pixels = pixels_of(canvas.image())
    return strokes(ink(pixels, tolerance=120), 8, badges(pixels, BLUE))


@pytest.mark.parametrize("turn", range(0, 90, 7))
def test_strokes_go_straight_through_the_shallowest_and_closest_crossings_that_are_clear(turn):
    along, across = (
        np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
        for degrees in (turn, turn + 42)
    )
    # The two parallels are 18 pixels apart.
    lines = [[150 + shift * along + reach * across for reach in (-90, 90)] for shift in (-13.5, 13.5)]
    found = traced([[150 - 90 * along, 150 + 90 * along], *lines])
    assert sorted(len(each.crossings) for each in found) == [1, 1, 2]
    assert [math.dist(*each.points[[0, -1]]) for each in found] == pytest.approx([180] * 3, abs=8)


def test_a_ring_and_a_figure_of_eight_are_closed_and_only_the_eight_crosses_itself():
    ring = spline([(100, 60), (150, 20), (200, 60), (150, 100)], closed=True)
    eight = spline([(60, 150), (240, 260), (240, 150), (60, 260)], closed=True)
    plain, crossed = sorted(traced([ring, eight]), key=lambda each: len(each.crossings))
    assert plain.ends == crossed.ends == plain.crossings == ()
    assert crossed.crossings == crossed.crossings[:1] * 2


@pytest.mark.parametrize(("start", "end"), [((30, 150), (270, 150)), ((270, 150), (30, 150))])
def test_a_stroke_runs_from_the_badge_that_is_asked_for(start, end):
    stroke = stroke_from(traced([[start, end]], {"S": start}), "S")
    assert stroke.ends == ("S", "")
    assert math.dist(stroke.points[-1], end) < 5


def test_badges_are_read_in_order_and_one_in_the_middle_is_no_end():
    found = traced([[(30, 150), (270, 150)]], {"K": (30, 150), "B": (110, 150), "W": (190, 150)})
    assert stroke_from(found, "K").labels == ("K", "B", "W")
    with pytest.raises(ValueError, match="No stroke begins at W"):
        stroke_from(found, "W")


def test_a_bump_on_a_stroke_is_no_branch():
    mask = np.zeros((60, 200), bool)
    mask[26:34, 20:180] = mask[23:26, 100] = True
    assert len(strokes(mask, 8)) == 1


def test_a_pinhole_at_a_crossing_is_no_ring():
    mask = np.zeros((100, 100), bool)
    mask[46:54, 10:90] = mask[10:90, 46:54] = True
    mask[53, 53] = False
    assert [len(each.crossings) for each in strokes(mask, 8)] == [1, 1]


def test_a_branching_line_is_refused():
    with pytest.raises(ValueError, match="3 lines meet"):
        traced([[(30, 150), (270, 150)], [(150, 150), (150, 270)]])


def test_an_empty_mask_has_no_strokes():
    assert strokes(np.zeros((50, 50), bool), 8) == []
