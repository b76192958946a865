import math
from itertools import combinations

import numpy as np
import pytest

from pixelproof.kit.draw.scatter import scatter


@pytest.mark.parametrize("seed", range(10))
def test_crowded_items_stay_in_the_box_and_keep_their_gap(seed):
    radii = [50] * 20 + [25] * 25
    centres = scatter(np.random.default_rng(seed), radii, (100, 50, 800, 650), gap=10)
    items = list(zip(centres, radii, strict=True))
    assert all(100 + r <= x <= 800 - r and 50 + r <= y <= 650 - r for (x, y), r in items)
    assert all(math.dist(a, b) >= ra + rb + 10 for (a, ra), (b, rb) in combinations(items, 2))


def test_the_same_seed_gives_the_same_places():
    first, second = (scatter(np.random.default_rng(3), [20] * 9, (0, 0, 300, 300)) for _ in range(2))
    assert first == second


def test_no_items_need_no_places():
    assert scatter(np.random.default_rng(0), [], (0, 0, 10, 10)) == []


@pytest.mark.parametrize("radii", [[60], [30] * 5])
def test_items_that_cannot_fit_are_refused(radii):
    with pytest.raises(ValueError, match="do not fit"):
        scatter(np.random.default_rng(0), radii, (0, 0, 100, 100))
