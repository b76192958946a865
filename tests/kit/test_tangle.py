from random import Random

import numpy as np
import pytest

from pixelproof.kit.draw.crossings import crossings, is_clear
from pixelproof.kit.draw.curves import distances_along, spline
from pixelproof.kit.draw.tangle import grow


def three_loops(tangle):
    return [tangle.add_loop(2000) for _ in range(3)]


@pytest.mark.parametrize("seed", range(3))
def test_loops_are_tangled_clear_and_of_about_the_length_asked(seed):
    curves = [spline(loop, closed=True, step=6) for loop in grow(Random(seed), 640, 24, three_loops)]
    assert is_clear(curves)
    assert len(crossings(curves)) > 20
    assert [distances_along(curve)[-1] for curve in curves] == pytest.approx([2000] * 3, rel=0.4)
    assert np.abs(np.vstack(curves) - 320).max() < 320 - 22


def test_a_tangle_depends_on_its_seed_alone():
    first, other, again = (grow(Random(seed), 640, 24, three_loops) for seed in (1, 2, 1))
    assert first == again != other


def test_a_strand_ends_in_the_margin_keeps_off_a_disc_and_is_as_wanted():
    def fill(tangle):
        tangle.avoid_disc((320, 320), 90)
        return tangle.add_strand(1800, wanted=lambda path: path[0, 0] < 100)

    strand = spline(grow(Random(0), 640, 66, fill))
    assert strand[0, 0] < 100
    assert np.abs(strand[[0, -1]] - 320).max(axis=1).min() > 320 - 40
    assert np.hypot(*(strand - 320).T).min() > 87


def test_a_square_without_room_is_refused_rather_than_tried_for_ever():
    with pytest.raises(ValueError, match="larger square"):
        grow(Random(0), 100, 24, three_loops)
