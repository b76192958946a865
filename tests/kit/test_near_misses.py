from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import directed_hausdorff

from pixelproof.kit.draw.curves import tightest_radius
from pixelproof.kit.draw.gestures import gesture_curve, gesture_family
from pixelproof.kit.draw.likeness import difference, distinct
from pixelproof.kit.draw.outlines import outline_curve, outline_family


def outlines(seed):
    return outline_family(np.random.default_rng(seed), 4, radius=55, drops=9, least=13)


def gestures(seed):
    return gesture_family(np.random.default_rng(seed), 4, radius=55, bends=7, least=13)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("family", "trace"), [(outlines, outline_curve), (gestures, gesture_curve)])
def test_relatives_fit_their_radius_and_differ_clearly_in_one_part(family, trace, seed):
    original, *misses = family(seed)
    assert [sum(part not in original for part in miss) for miss in misses] == [1, 1, 1]
    curves = [trace(figure) for figure in (original, *misses)]
    assert max(np.hypot(*curve.T).max() for curve in curves) <= 55.1
    for one, other in combinations([curve - curve.mean(axis=0) for curve in curves], 2):
        assert max(directed_hausdorff(one, other)[0], directed_hausdorff(other, one)[0]) >= 12.99


@pytest.mark.parametrize("seed", range(3))
def test_gestures_have_no_kinks(seed):
    assert min(tightest_radius(gesture_curve(gesture)) for gesture in gestures(seed)) > 3.5


def test_a_radius_too_small_for_a_clear_figure_is_refused():
    with pytest.raises(ValueError, match="radius 4"):
        gesture_family(np.random.default_rng(0), 2, radius=4, bends=7, least=13)


def test_a_lone_drop_is_a_circle_of_its_radius():
    curve = outline_curve([[10, -5, 30]])
    assert np.hypot(*(curve - (10, -5)).T) == pytest.approx(30, abs=0.7)
    assert curve[0] == pytest.approx(curve[-1])


def test_drops_far_apart_are_no_outline():
    with pytest.raises(ValueError, match="one solid shape"):
        outline_curve([[-40, 0, 10], [40, 0, 10]])


def test_difference_ignores_position_and_order():
    assert difference([(0, 0), (10, 0)], [(60, 7), (50, 7)]) == 0
    assert difference([(0, 0), (10, 0)], [(0, 0), (16, 0)]) == 3


def test_distinct_skips_a_figure_that_is_close_to_any_kept_one():
    bars = [[[0, 0], [length, 0]] for length in (10, 30, 32, 50, 70)]
    assert distinct(((bar, np.array(bar)) for bar in bars), 3, least=5) == [bars[0], bars[1], bars[3]]
