import math

import numpy as np
import pytest

from pixelproof.kit.draw.crossings import crossings, heaps, is_clear, open_stretches
from pixelproof.kit.draw.curves import resample, spline


def line(centre, degrees, reach=120):
    half = reach * np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    return resample([centre - half, centre + half], 6)


def ring(centre, radius):
    turns = np.arange(12) * math.tau / 12
    return spline(centre + radius * np.column_stack([np.cos(turns), np.sin(turns)]), closed=True, step=6)


def test_a_crossing_has_its_place_angle_and_distance_along_both_curves():
    (found,) = crossings([line((0, 0), 0), line((31, 0), 60)])
    assert found.curves == (0, 1)
    assert found.point == pytest.approx((31, 0))
    assert found.distances == pytest.approx((151, 120))
    assert found.angle == pytest.approx(60)


@pytest.mark.parametrize("degrees", [45, 60, 90, 120])
def test_a_crossing_exactly_on_a_point_of_both_curves_counts_once(degrees):
    assert len(crossings([line((300, 200), 0), line((300, 200), degrees)])) == 1


def test_crossings_come_in_order_along_the_first_curve():
    found = crossings([line((0, 0), 180), line((-50, 0), 90), line((50, 0), 90)])
    assert [each.curves for each in found] == [(0, 2), (0, 1)]


def test_a_figure_of_eight_crosses_itself_and_a_ring_does_not():
    eight = spline([(0, 0), (200, 100), (200, 0), (0, 100)], closed=True)
    assert [each.curves for each in crossings([eight, ring((500, 0), 60)])] == [(0, 0)]


def test_steep_crossings_that_lie_apart_are_clear():
    assert is_clear([line((0, 0), 0), line((0, 0), 60), line((40, 0), 60), ring((400, 0), 60)])


@pytest.mark.parametrize(
    "curves",
    [
        pytest.param([line((0, 0), 0), line((0, 0), 35)], id="a shallow crossing"),
        pytest.param([line((0, 0), 0), ring((0, 70), 60)], id="a near miss"),
        pytest.param([line((0, 0), 0), line((0, 0), 60), line((10, 0), 120)], id="three at one place"),
        pytest.param([ring((0, 0), 20)], id="a tight bend"),
    ],
)
def test_what_an_eye_could_misread_is_not_clear(curves):
    assert not is_clear(curves)


def test_scenery_may_graze_itself_but_no_curve():
    scenery = [line((0, 0), 0), line((0, 5), 0)]
    assert is_clear([line((0, 50), 0)], scenery)
    assert not is_clear([line((0, 15), 0)], scenery)


def test_open_stretches_keep_their_distance_from_a_crossing():
    curves = [line((0, 0), 0), line((0, 0), 90)]
    assert 30 <= np.abs(curves[0][open_stretches(curves, 30)[0], 0]).min() <= 36


def test_curves_joined_through_a_third_are_one_heap():
    curves = [ring((x, 0), 60) for x in (0, 180, 90, 500)]
    assert heaps(4, crossings(curves)) == 2
