"""How well raters agree: every statistic with its interval, or the reason why it is undefined."""

import math
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from pixelproof.stats import coefficients
from pixelproof.stats.coefficients import Coefficient
from pixelproof.stats.intervals import Estimate, Z, cluster_inflation, undefined, wilson
from pixelproof.stats.ratings import Codes, Floats, Ratings

NAMES = {
    "percent_agreement": "Percent agreement",
    "cohen_kappa": "Cohen's kappa",
    "fleiss_kappa": "Fleiss' kappa",
    "krippendorff_alpha": "Krippendorff's alpha",
    "gwet_ac1": "Gwet's AC1",
    "pabak": "PABAK",
}
_NO_PAIRS = "No item has ratings from two reviewers."
_NO_VARIATION = "Every rating is the same, so chance alone would agree as well."
_NO_OPTIONS = "No question here is a choice of one option, so the chance of agreeing is unknown."
_UNLIKE = "The questions do not all offer the same options, so their answers cannot be pooled."
_ONE_CATEGORY = "Only one category is known, so there is no chance level to correct for."


@dataclass(frozen=True)
class Agreement:
    percent_agreement: Estimate
    cohen_kappa: Estimate
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate
    pabak: Estimate

    def named(self) -> list[tuple[str, Estimate]]:
        return [(title, getattr(self, name)) for name, title in NAMES.items()]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class PairAgreement:
    reviewers: tuple[str, ...]
    cohen_kappa: Estimate
    p_value: float | None  # two-sided, against the two rating independently; None on a scale
    table: dict[tuple[Hashable, Hashable], int]  # counts by the first's label and the second's


def agreement(ratings: Ratings) -> Agreement:
    paired = ratings.paired
    if not len(paired.sizes):
        return Agreement(*[undefined(_NO_PAIRS)] * len(NAMES))
    return Agreement(
        percent_agreement=_percent_agreement(paired),
        cohen_kappa=_cohen_kappa(paired),
        fleiss_kappa=_corrected(coefficients.fleiss_kappa, ratings, _NO_VARIATION),
        krippendorff_alpha=_corrected(coefficients.krippendorff_alpha, ratings, _NO_VARIATION),
        gwet_ac1=_corrected(coefficients.gwet_ac1, ratings, _ONE_CATEGORY),
        pabak=_corrected(coefficients.pabak, ratings, _ONE_CATEGORY)
        if ratings.scale
        else _beyond_guessing(paired, np.full(len(paired.sizes), len(ratings.categories)), _ONE_CATEGORY),
    )


def agreement_on_answers(ratings: Ratings, options: Codes, *, alike: bool) -> Agreement:
    """`options` says how many each question has, or 0. The questions are `alike` if all offer the same ones.

    PABAK takes chance from each question's own options. The other coefficients take it from the pooled answers,
    which would put it near zero for unlike questions, so only alike ones get them.
    """
    paired = ratings.paired
    if not len(paired.sizes):
        return agreement(ratings)
    pabak = _beyond_guessing(paired, options[ratings.sizes >= 2], _NO_OPTIONS)
    if alike:
        return replace(agreement(ratings), pabak=pabak)
    why_not = undefined(_UNLIKE if options.any() else _NO_OPTIONS, len(paired.sizes))
    return Agreement(_percent_agreement(paired), why_not, why_not, why_not, why_not, pabak)


def pair_agreements(ratings: Ratings, *, most: int | None = None) -> list[PairAgreement]:
    """The pairs of reviewers who share the most items come first."""
    found = []
    for pair in sorted(ratings.pairs(most), key=lambda pair: -len(pair.item)):
        kappa = _corrected(coefficients.cohen_kappa, pair, _NO_VARIATION)
        error = coefficients.cohen_null_error(pair)
        p_value = math.erfc(abs(kappa.value or 0) / error / math.sqrt(2)) if error else None
        width = len(pair.categories)
        cells, counts = np.unique(pair.label[::2] * width + pair.label[1::2], return_counts=True)
        table = Counter(
            {
                (pair.categories[cell // width], pair.categories[cell % width]): count
                for cell, count in zip(cells.tolist(), counts.tolist(), strict=True)
            }
        )
        found.append(PairAgreement(pair.raters, kappa, p_value, table))
    return found


def specific_agreement(ratings: Ratings, label: Hashable) -> Estimate:
    """If one reviewer gives an item this label, how often another gives it too. `n` counts such items."""
    paired = ratings.paired
    if not len(paired.sizes):
        return undefined(_NO_PAIRS)
    chosen = (paired.label == paired.categories.index(label)).astype(np.intp)
    agreeing, possible = paired.per_item(chosen * paired.allies), paired.per_item(chosen) * (paired.sizes - 1)
    if not (used := possible > 0).any():
        return undefined("Nobody gave this rating.")
    value = float(agreeing.sum() / possible.sum())
    # For two reviewers, value / (2 - value) is a binomial share: both, among the items where either did.
    return _from_share(
        value / (2 - value),
        int(used.sum()),
        (agreeing - value * possible)[used],
        None if paired.cluster is None else paired.cluster[used],
        lambda share: 2 * share / (1 + share),
    )


def _percent_agreement(paired: Ratings) -> Estimate:
    observed = (replace(paired, scale=None) if paired.scale else paired).agreeing
    share = float(observed.mean())
    return _from_share(share, len(observed), observed - share, paired.cluster)


def _beyond_guessing(paired: Ratings, choices: Codes, why_not: str) -> Estimate:
    """PABAK over the items that leave a choice. Two who guess at an item agree once in its number of `choices`."""
    if not (used := choices > 1).any():
        return undefined(why_not, len(choices))
    observed, chance = paired.agreeing[used], float(np.mean(1 / choices[used]))
    share, cluster = float(observed.mean()), None if paired.cluster is None else paired.cluster[used]
    return _from_share(share, len(observed), observed - share, cluster, lambda p: (p - chance) / (1 - chance))


def _cohen_kappa(paired: Ratings) -> Estimate:
    if np.count_nonzero(np.bincount(paired.rater)) == 2:
        pair = paired if len(paired.raters) == 2 else paired.pairs()[0]
        return _corrected(coefficients.cohen_kappa, pair, _NO_VARIATION)
    reason = "Cohen's kappa compares two reviewers, and there are more: it is given per pair."
    return undefined(reason, len(paired.sizes))


def _from_share(
    share: float, n: int, residuals: Floats, cluster: Codes | None, scale: Callable[[float], float] = float
) -> Estimate:
    """A statistic that rises with a share takes that share's Wilson interval."""
    low, high = map(scale, wilson(share, n))
    inflation = cluster_inflation(residuals, cluster)
    wide = map(scale, wilson(share, n / inflation)) if inflation else ()
    return Estimate(scale(share), low, high, None, n, *wide)


def _corrected(formula: Callable[[Ratings], Coefficient | None], ratings: Ratings, why_not: str) -> Estimate:
    """The normal interval, stretched to hold the one that four more items would give.

    The normal interval alone has no width when the reviewers always agree, and is far too narrow when a label
    is rare. The made-up items mend both, and hardly matter in a large table.
    """
    n = len(ratings.paired.sizes)
    if (found := formula(ratings)) is None:
        return undefined(why_not, n)
    both = [each for each in (found, formula(ratings.plus_four())) if each]

    def interval(inflation: float) -> tuple[float, float]:
        spans = [(each.value, Z * (each.standard_error or 0) * math.sqrt(inflation)) for each in both]
        low, high = min(mid - half for mid, half in spans), max(mid + half for mid, half in spans)
        return min(found.value, max(-1.0, low)), min(1.0, high)

    inflation = cluster_inflation(found.residuals, found.cluster)
    low, high = interval(1)
    return Estimate(found.value, low, high, None, n, *(interval(inflation) if inflation else ()))
