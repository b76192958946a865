from itertools import combinations, pairwise

import pytest

from pixelproof.engine import seeds
from pixelproof.errors import InputError


def test_the_ranges_are_disjoint_above_the_fixed_seeds_and_below_two_to_the_31():
    for first, second in combinations(seeds.RANGES.values(), 2):
        assert first.stop <= second.start or second.stop <= first.start
    assert all(max(seeds.FIXED_SEEDS) < each.start < each.stop <= 2**31 for each in seeds.RANGES.values())


@pytest.mark.parametrize("purpose", seeds.RANGES)
def test_the_longest_run_stays_inside_its_range(purpose):
    for seed in [*range(2000), seeds.MAX_SEED]:
        first = seeds.first_seed(purpose, seed)
        assert first in seeds.RANGES[purpose]
        assert first + 2 * seeds.MAX_SCENES + 40 in seeds.RANGES[purpose]


def test_neighbouring_seeds_share_no_scenes():
    firsts = sorted(seeds.first_seed("training", seed) for seed in range(100))
    assert min(b - a for a, b in pairwise(firsts)) > 2 * seeds.MAX_SCENES + 40


@pytest.mark.parametrize("seed", [-1, 2**31])
def test_a_seed_out_of_range_is_bad_input(seed):
    with pytest.raises(InputError, match="A seed must be"):
        seeds.first_seed("replay", seed)
