"""The chance-corrected coefficients, each (observed - chance) / (1 - chance), with its linearisation.

Every function needs at least one item with two ratings, and returns None where chance agreement is 1.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from pixelproof.stats.intervals import sum_of_squares
from pixelproof.stats.ratings import Codes, Floats, Ratings


@dataclass(frozen=True, eq=False)
class Coefficient:
    value: float
    residuals: Floats  # each item's first-order pull on the value; they sum to zero
    cluster: Codes | None

    @property
    def standard_error(self) -> float | None:
        n = len(self.residuals)
        return math.sqrt(sum_of_squares(self.residuals) / (n * (n - 1))) if n > 1 else None


def fleiss_kappa(ratings: Ratings) -> Coefficient | None:
    """In Gwet's general form, which allows missing ratings. For two raters it is Scott's pi."""
    return _corrected(ratings, ratings.likeness(_shares(ratings))[ratings.label])


def gwet_ac1(ratings: Ratings) -> Coefficient | None:
    """On a scale this is his AC2."""
    if len(ratings.categories) < 2:
        return None
    factor = _blind_agreement(ratings) * len(ratings.categories) / (len(ratings.categories) - 1)
    return _corrected(ratings, factor * (1 - _shares(ratings)[ratings.label]))


def pabak(ratings: Ratings) -> Coefficient | None:
    """With more than two categories this is Brennan and Prediger's coefficient."""
    return _corrected(ratings.paired, np.full(len(ratings.paired.label), _blind_agreement(ratings)))


def cohen_kappa(pair: Ratings) -> Coefficient | None:
    """For two raters who both rated every item, such as one of `Ratings.pairs()`."""
    expected = np.array([pair.likeness(margin) for margin in _margins(pair)])
    return _corrected(pair, expected[1 - pair.rater, pair.label])


def cohen_null_error(pair: Ratings) -> float | None:
    """Kappa's standard error if the two rate independently: for a test of zero, never for an interval."""
    first, second = _margins(pair)
    chance = float(first @ second)
    if chance > 1 - 1e-12 or len(pair.sizes) < 2 or pair.scale:
        return None
    spread = chance + chance**2 - float((first * second) @ (first + second))
    return math.sqrt(round(spread, 14) / len(pair.sizes)) / (1 - chance)


def krippendorff_alpha(ratings: Ratings) -> Coefficient | None:
    """Items with one rating play no part."""
    paired = ratings.paired
    total, weight = len(paired.label), paired.sizes / paired.sizes.mean()
    shares = np.bincount(paired.label, minlength=len(paired.categories)) / total
    if paired.scale:
        paired = replace(paired, scale=paired.scale.for_alpha(shares))
    likeness = paired.likeness(shares)
    chance = float(shares @ likeness)
    if chance > 1 - 1e-12:
        return None
    agreement = paired.agreeing
    observed = float(np.mean(agreement * weight))
    raw = (observed - chance) / (1 - chance)
    expected = paired.per_item(likeness[paired.label]) / paired.sizes
    residuals = weight * (agreement - observed - 2 * (1 - raw) * (expected - chance)) / (1 - chance)
    return Coefficient(1 - (1 - raw) * (total - 1) / total, residuals, paired.cluster)


def _blind_agreement(ratings: Ratings) -> float:
    """Of two raters who pick every category equally often."""
    return float(ratings.likeness(np.full(len(ratings.categories), 1 / len(ratings.categories))).mean())


def _shares(ratings: Ratings) -> Floats:
    weights = 1 / ratings.sizes[ratings.item]
    return np.asarray(np.bincount(ratings.label, weights) / len(ratings.sizes), dtype=float)


def _margins(pair: Ratings) -> Floats:
    counts = [
        np.bincount(pair.label[pair.rater == rater], minlength=len(pair.categories)) for rater in (0, 1)
    ]
    return np.asarray(np.array(counts) / len(pair.sizes), dtype=float)


def _corrected(ratings: Ratings, chance_per_rating: Floats) -> Coefficient | None:
    expected = ratings.per_item(chance_per_rating) / ratings.sizes
    chance = float(expected.mean())
    if chance > 1 - 1e-12:
        return None
    has_pair = ratings.sizes >= 2
    terms = (ratings.agreeing - chance * has_pair) / (1 - chance) / has_pair.mean()
    value = min(1.0, float(terms.mean()))
    residuals = terms - value - 2 * (1 - value) * (expected - chance) / (1 - chance)
    return Coefficient(value, residuals, ratings.cluster)
