import numpy as np
import pytest

from pixelproof.kit.draw.curves import distances_along, points_at, resample, spline, tangents, tightest_radius


def circle(radius, count):
    angles = np.arange(count) * 2 * np.pi / count
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def test_a_closed_spline_through_points_of_a_circle_is_that_circle():
    curve = spline(circle(100, 12), closed=True)
    assert np.hypot(*curve.T) == pytest.approx(100, abs=0.1)
    assert curve[0] == pytest.approx(curve[-1])
    assert tightest_radius(curve) == pytest.approx(100, rel=0.1)


def test_an_open_spline_passes_through_its_control_points_in_even_steps():
    controls = [(0, 0), (80, 60), (200, -30), (260, 90)]
    curve = spline(controls, step=1)
    assert all(np.hypot(*(curve - control).T).min() < 0.6 for control in controls)
    assert np.diff(distances_along(curve)) == pytest.approx(1, abs=0.01)


def test_two_control_points_give_a_straight_line():
    curve = spline([(0, 0), (0, 30)])
    assert tangents(curve) == pytest.approx(np.tile((0, 1), (11, 1)))
    assert tightest_radius(curve) == float("inf")


@pytest.mark.parametrize("controls", [[(1, 1)], [(0, 0), (5, 5), (5, 5)]])
def test_a_spline_refuses_too_few_or_repeated_points(controls):
    with pytest.raises(ValueError, match="control points"):
        spline(controls)


def test_distances_are_measured_round_corners():
    corner = [(0, 0), (4, 0), (4, 4)]
    assert points_at(corner, [1, 7]).tolist() == [[1, 0], [4, 3]]
    assert resample(corner, 2).tolist() == [[0, 0], [2, 0], [4, 0], [4, 2], [4, 4]]
