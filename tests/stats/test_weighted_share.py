import pytest
from scipy.stats import binomtest

from benchmarks.coverage import Part, Scenario, simulate
from pixelproof.stats.weighted import weighted_shares


def share_of(worlds):
    """Each world is (valid, reviewed)."""
    names, valid = zip(
        *[(name, at < good) for name, (good, n) in enumerate(worlds) for at in range(n)], strict=True
    )
    sizes = {"populations": {"": 1000}, "cluster_sizes": [100] * len(worlds)}
    return weighted_shares([""] * len(names), names, [valid], **sizes)[0]


@pytest.mark.parametrize("valid", [0, 7, 29, 30])
def test_without_strata_or_clusters_it_is_the_exact_binomial_interval(valid):
    estimate = share_of([(valid, 30)]).clustered.estimate
    assert (estimate.low, estimate.high) == pytest.approx(tuple(binomtest(valid, 30).proportion_ci()))


def test_failures_in_one_world_give_a_wider_interval_and_a_floor_that_scattered_ones_do_not():
    together, scattered = share_of([(0, 20)] + [(20, 20)] * 19).clustered, share_of([(19, 20)] * 20).clustered
    assert together.value == pytest.approx(scattered.value)
    assert together.half_width(400) > 4 * scattered.half_width(400)
    assert together.size_for(0.05) is None
    needed = scattered.size_for(0.01)
    assert scattered.half_width(needed) <= 0.01 < scattered.half_width(needed - 1)


def test_the_planned_size_gives_the_wanted_precision():
    needed = share_of([(9, 10)] * 20).clustered.size_for(0.02)
    each = 10 * round(needed / 200)
    larger = share_of([(each * 9 // 10, each)] * 20).clustered
    assert larger.half_width(larger.n) == pytest.approx(0.02, rel=0.06)


def test_it_covers_where_a_plain_interval_does_not():
    parts = (Part(40, 0.02, wrong=0.1), Part(10, 0.1, wrong=0.3))
    found = simulate(Scenario("uneven strata, some worlds wholly wrong", parts, 100), runs=300, seed=1)
    assert min(found.dataset, found.long_run) >= 0.93
    assert found.plain_long_run < 0.7 and found.median_width < 0.3
