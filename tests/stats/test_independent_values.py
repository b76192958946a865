"""The statistics against textbook tables, other packages, and their definitions worked out the slow way."""

from dataclasses import replace
from itertools import combinations, permutations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats import inter_rater
from statsmodels.stats.proportion import proportion_confint

from pixelproof.stats import coefficients
from pixelproof.stats.agreement import agreement, pair_agreements, specific_agreement
from pixelproof.stats.intervals import wilson
from pixelproof.stats.ratings import Ratings
from pixelproof.stats.scales import Scale

VALUES = np.array([1, 2, 3, 5, 9])
SEEDS = pytest.mark.parametrize("seed", range(4))
WEIGHTS = pytest.mark.parametrize("weights", [None, "linear", "quadratic"])


def simulated(seed, raters, missing=0.0, items=40):
    """A row per item, of labels from 0 to 4, and -1 for a missing rating."""
    random = np.random.default_rng(seed)
    truth = random.choice(5, (items, 1), p=[0.4, 0.25, 0.15, 0.1, 0.1])
    grid = np.where(random.random((items, raters)) < 0.6, truth, random.integers(0, 5, (items, raters)))
    grid[random.random(grid.shape) < missing] = -1
    return grid[(grid >= 0).any(axis=1)]


def ratings_of(grid, scale=None):
    items = [{f"r{at:04}": int(label) for at, label in enumerate(row) if label >= 0} for row in grid]
    return replace(Ratings.of(items, categories=range(5)), scale=scale)


def scale_of(weights, is_ordinal=True):
    return weights and Scale.of(VALUES, is_ordinal=is_ordinal, is_linear=weights == "linear")


@pytest.mark.parametrize(("level", "alpha"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_krippendorffs_four_observers(level, alpha):
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    grid = np.array([[-1 if cell == "." else int(cell) - 1 for cell in row] for row in observers]).T
    scale = None if level == "nominal" else Scale.of(range(5), is_ordinal=level == "ordinal")
    assert agreement(ratings_of(grid, scale)).krippendorff_alpha.value == pytest.approx(alpha, abs=5e-4)


def test_fleiss_diagnoses_of_thirty_patients():
    counts = (
        "00060 03003 01401 00006 03030 20400 00402 20310 20040 00006 10050 11040 03300 10050 02031 "
        "00501 30012 51000 02040 10203 00006 01050 02013 20040 10041 05010 40002 02040 10500 00006"
    )
    grid = [np.repeat(range(5), list(map(int, patient))) for patient in counts.split()]
    assert agreement(ratings_of(grid)).fleiss_kappa.value == pytest.approx(0.430, abs=5e-4)


@SEEDS
@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_alpha_is_that_of_the_krippendorff_package(seed, level):
    grid = simulated(seed, raters=2 + seed, missing=0.3)
    theirs = krippendorff.alpha(np.where(grid < 0, np.nan, VALUES[grid]).T, level_of_measurement=level)
    scale = None if level == "nominal" else scale_of("linear", level == "ordinal")
    assert agreement(ratings_of(grid, scale)).krippendorff_alpha.value == pytest.approx(theirs)


@SEEDS
@WEIGHTS
def test_cohens_kappa_and_its_error_are_those_of_scikit_learn_and_statsmodels(seed, weights):
    grid = simulated(seed, raters=2)
    (pair,) = ratings_of(grid, scale_of(weights)).pairs()
    ours = coefficients.cohen_kappa(pair)
    table = np.histogram2d(*grid.T, bins=range(6))[0]
    theirs = inter_rater.cohens_kappa(table, wt=weights)
    assert ours.value == pytest.approx(cohen_kappa_score(*grid.T, labels=range(5), weights=weights))
    assert ours.standard_error**2 * (len(grid) - 1) / len(grid) == pytest.approx(theirs.var_kappa)
    if not weights:
        assert pair_agreements(pair)[0].p_value == pytest.approx(theirs.pvalue_two_sided)


@SEEDS
def test_the_other_statistics_are_those_of_statsmodels_and_scikit_learn(seed):
    grid = simulated(seed, raters=2 + seed)
    counts, ours = inter_rater.aggregate_raters(grid, n_cat=5)[0], agreement(ratings_of(grid))
    assert ours.fleiss_kappa.value == pytest.approx(inter_rater.fleiss_kappa(counts))
    assert ours.pabak.value == pytest.approx(inter_rater.fleiss_kappa(counts, method="randolph"))
    assert specific_agreement(ratings_of(grid[:, :2]), 0).value == pytest.approx(
        f1_score(*(grid[:, :2] == 0).T)
    )
    assert wilson(seed / 3, 30) == pytest.approx(proportion_confint(10 * seed, 30, method="wilson"), abs=1e-6)


@SEEDS
@WEIGHTS
def test_gwets_coefficients_follow_their_definitions_with_missing_ratings(seed, weights):
    grid = simulated(seed, raters=4, missing=0.3)
    distance = abs(VALUES[:, None] - VALUES) / np.ptp(VALUES)
    near = {None: np.eye(5), "linear": 1 - distance, "quadratic": 1 - distance**2}[weights]
    rows = [row[row >= 0] for row in grid]
    observed = np.mean(
        [np.mean([near[pair] for pair in permutations(row, 2)]) for row in rows if len(row) > 1]
    )
    shares = np.mean([np.bincount(row, minlength=5) / len(row) for row in rows], axis=0)
    ours = agreement(ratings_of(grid, scale_of(weights, is_ordinal=False)))
    for estimate, chance in (
        (ours.fleiss_kappa, shares @ near @ shares),
        (ours.gwet_ac1, near.sum() / 20 * shares @ (1 - shares)),
        (ours.pabak, near.mean()),
    ):
        assert estimate.value == pytest.approx((observed - chance) / (1 - chance))
        assert estimate.low < estimate.value < estimate.high


@pytest.mark.parametrize(
    "formula", [coefficients.fleiss_kappa, coefficients.gwet_ac1, coefficients.krippendorff_alpha]
)
@pytest.mark.parametrize("weights", [None, "quadratic"])
def test_standard_errors_are_near_the_jackknifes(formula, weights):
    grid, scale = simulated(0, raters=3, missing=0.1, items=120), scale_of(weights, is_ordinal=False)
    left_out = [formula(ratings_of(np.delete(grid, at, 0), scale)).value for at in range(len(grid))]
    jackknife = np.std(left_out) * np.sqrt(len(grid) - 1)
    assert formula(ratings_of(grid, scale)).standard_error == pytest.approx(jackknife, rel=0.06)


@pytest.mark.parametrize("missing", [0.3, 0.9])
def test_the_pairs_who_share_most_are_found_block_by_block(monkeypatch, missing):
    monkeypatch.setattr("pixelproof.stats.ratings._BLOCK", 100)
    rated = (grid := simulated(0, raters=30, missing=missing)) >= 0
    shared = {
        (f"r{a:04}", f"r{b:04}"): (rated[:, a] & rated[:, b]).sum() for a, b in combinations(range(30), 2)
    }
    found = pair_agreements(ratings_of(grid), most=7)
    assert [(pair.reviewers, pair.cohen_kappa.n) for pair in found] == sorted(
        shared.items(), key=lambda each: -each[1]
    )[:7]
