import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelproof.stats.agreement import agreement, pair_agreements, specific_agreement
from pixelproof.stats.intervals import clustered_proportion, proportion
from pixelproof.stats.ratings import Ratings

CELLS = [{"a": first, "b": second} for first in (1, 0) for second in (1, 0)]


def table(*counts, clusters=None):
    items = [cell for cell, count in zip(CELLS, counts, strict=True) for _ in range(count)]
    return Ratings.of(items, categories=(0, 1), clusters=clusters)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.dictionaries(st.sampled_from("abc"), st.integers(0, 2)), st.integers(0, 2))))
def test_a_statistic_has_a_reason_or_lies_in_an_interval_of_some_width(rows):
    ratings = Ratings.of([row[0] for row in rows], categories=(0, 1), clusters=[row[1] for row in rows])
    for estimate in [*dict(agreement(ratings).named()).values(), specific_agreement(ratings, 1)]:
        if estimate.value is None:
            assert estimate.reason
            continue
        assert estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.high - estimate.low > 0.01
        if estimate.clustered_low is not None:
            assert estimate.clustered_low <= estimate.low
            assert estimate.clustered_high >= estimate.high


def test_one_lone_flag_leaves_kappa_wide_open():
    kappa = agreement(table(0, 1, 0, 19)).cohen_kappa
    assert kappa.value == pytest.approx(0)
    assert kappa.low < 0 and kappa.high > 0.6


def test_a_large_table_gets_nearly_the_textbook_interval():
    kappa = agreement(table(13, 27, 27, 733)).cohen_kappa
    assert (kappa.low, kappa.high) == pytest.approx((0.1523, 0.4266), abs=0.005)


@pytest.mark.parametrize("n", [50, 200, 800])
def test_kappa_intervals_cover_the_truth_when_flags_are_rare(n):
    draws = np.random.default_rng(n).multinomial(n, np.array([13, 27, 27, 733]) / 800, size=300)
    found = [agreement(table(*counts)).cohen_kappa for counts in draws]
    covered = [kappa.low <= 0.289474 <= kappa.high for kappa in found if kappa.value is not None]
    assert np.mean(covered) >= 0.93


def test_disagreement_that_sits_in_one_world_widens_the_clustered_interval():
    together = agreement(table(0, 10, 0, 90, clusters=[at // 10 for at in range(100)])).percent_agreement
    spread = agreement(table(0, 10, 0, 90, clusters=[at % 10 for at in range(100)])).percent_agreement
    assert together.low == spread.low
    assert together.clustered_low < 0.6 < 0.8 < spread.clustered_low


def test_no_clustered_interval_where_no_world_is_shared():
    assert agreement(table(1, 1, 1, 1, clusters="wxyz")).gwet_ac1.clustered_low is None


def test_cohens_kappa_is_given_per_pair_in_a_larger_pool():
    items = [{"a": 0, "b": 0}, {"b": 1, "a": 1}, {"a": 0, "c": 1}, {"c": 0, "a": 1}]
    assert "per pair" in agreement(Ratings.of(items)).cohen_kappa.reason
    pairs = {pair.reviewers: pair.cohen_kappa.value for pair in pair_agreements(Ratings.of(items))}
    assert pairs == {("a", "b"): 1, ("a", "c"): -1}


def test_a_clustered_share_covers_the_truth_where_the_plain_one_does_not():
    rng = np.random.default_rng(0)
    runs = rng.binomial(20, rng.beta(1, 1, size=(400, 30)))
    clustered = [clustered_proportion((hits, 20) for hits in run) for run in runs]
    plain = [proportion(run.sum(), 600) for run in runs]
    assert np.mean([each.low <= 0.5 <= each.high for each in clustered]) >= 0.93
    assert np.mean([each.low <= 0.5 <= each.high for each in plain]) < 0.7
