from itertools import combinations
from random import Random

import cv2
import numpy as np
import pytest

from pixelproof.kit.draw.zones import divide


@pytest.mark.parametrize("seed", range(4))
def test_zones_share_out_the_square_and_each_holds_its_middle(seed):
    land = divide(Random(seed), 12, 50, 850)
    outlines = [np.array(outline, np.float32) for outline in land.outlines]
    assert sum(map(cv2.contourArea, outlines)) == pytest.approx(800**2, rel=1e-4)
    for outline, middle in zip(outlines, land.middles, strict=True):
        assert cv2.pointPolygonTest(outline, middle, measureDist=True) > 30


@pytest.mark.parametrize("seed", range(4))
def test_neighbours_have_one_border_and_different_tints(seed):
    land = divide(Random(seed), 12, 50, 850)
    corners = [set(map(tuple, outline)) for outline in land.outlines]
    neighbours = [(one, other) for one, other in combinations(range(12), 2) if corners[one] & corners[other]]
    assert len(neighbours) == len(land.borders)
    assert all(land.tints[one] != land.tints[other] for one, other in neighbours)
