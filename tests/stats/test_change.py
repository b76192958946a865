import numpy as np
import pytest
from scipy.stats import ttest_rel

from pixelproof.answers.metrics import similarity
from pixelproof.stats.change import average, paired_change


def test_with_equal_worlds_the_interval_is_the_paired_t_tests():
    before, after = [1, 2, 0, 3, 1, 2], [3, 2, 1, 5, 0, 4]
    change = paired_change([{str(i): (5, *pair) for i, pair in enumerate(zip(before, after, strict=True))}])
    reference = ttest_rel(np.divide(after, 5), np.divide(before, 5)).confidence_interval()
    assert (change.base, change.mean, change.sd) == (0.3, 0.5, None)
    assert change.interval == pytest.approx(tuple(reference))


def test_checkpoints_weigh_alike_and_their_spread_is_the_sample_sd():
    change = paired_change([{"a": (10, 2, 4)}, {"b": (100, 40, 80)}])
    assert (change.base, change.mean, change.sd) == pytest.approx((0.3, 0.6, 0.08**0.5))


def test_testing_again_on_the_same_worlds_does_not_narrow_the_interval():
    once = {"a": (5, 1, 3), "b": (5, 2, 2), "c": (5, 0, 1)}
    assert paired_change([once] * 4).interval == pytest.approx(paired_change([once]).interval)


@pytest.mark.parametrize("clusters", [{"a": (50, 10, 30)}, {"a": (5, 1, 1), "b": (5, 0, 0)}])
def test_one_world_or_no_variation_gives_no_interval(clusters):
    assert paired_change([clusters]).interval is None


def test_the_average_is_over_benchmarks_and_not_over_their_examples():
    small = paired_change([{"a": (1, 0, 1), "b": (1, 0, 0)}, {"a": (1, 0, 1), "b": (1, 0, 1)}])
    large = paired_change([{"c": (500, 100, 100), "d": (500, 100, 200)}] * 2)
    both = average([small, large])
    assert (both.base, *both.scores) == pytest.approx((0.1, 0.4, 0.65))
    assert both.variance == pytest.approx((small.variance + large.variance) / 4)


def test_the_interval_covers_the_true_change_where_worlds_gain_unequally():
    random, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        splits = []
        for split in range(2):
            sizes, base, gain = (
                random.integers(3, 20, 12),
                random.uniform(0.2, 0.5, 12),
                random.uniform(-0.2, 0.4, 12),
            )
            cells = zip(sizes, random.binomial(sizes, base), random.binomial(sizes, base + gain), strict=True)
            splits.append({f"{split} {world}": cell for world, cell in enumerate(cells)})
        low, high = paired_change(splits).interval
        covered += low <= 0.1 <= high
    assert 925 <= covered <= 970


@pytest.mark.parametrize(
    ("answer", "accepted", "score"),
    [
        (" Coca  COLA ", ["coca cola"], 1),
        ("CocaCola", ["Coca Cola", "Coca Cola Company"], 8 / 9),
        ("kitten", ["sitting"], 4 / 7),
        ("ab", ["ax"], 0.5),
        ("Cola", ["Coca Cola"], 0),
        ("", ["a"], 0),
    ],
)
def test_anls_is_the_best_similarity_from_a_half(answer, accepted, score):
    assert similarity(answer, accepted) == pytest.approx(score)
