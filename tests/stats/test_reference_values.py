import json
import math

import pytest

from pixelproof.stats import coefficients
from pixelproof.stats.agreement import agreement, specific_agreement
from pixelproof.stats.ratings import Ratings


def ratings_of(case):
    names = case["categories"]
    rows = case.get("ratings") or [
        [names[first], names[second]]
        for first, counts in enumerate(case["table"])
        for second, count in enumerate(counts)
        for _ in range(count)
    ]
    items = [{f"r{at}": label for at, label in enumerate(row) if label is not None} for row in rows]
    return Ratings.of(items, categories=names)


def computed(ratings):
    stats = agreement(ratings)
    values = {name: estimate["value"] for name, estimate in stats.as_json().items()}
    values |= {"wilson95_low": stats.percent_agreement.low, "wilson95_high": stats.percent_agreement.high}
    values["brennan_prediger"] = values["pabak"]
    values["positive_agreement"] = specific_agreement(ratings, ratings.categories[0]).value
    values["negative_agreement"] = specific_agreement(ratings, ratings.categories[1]).value
    if not (pairs := ratings.pairs()):
        return values

    def error(coefficient, table=False):
        if not coefficient or coefficient.standard_error is None:
            return None
        n = len(coefficient.residuals)
        # The formulas for a table divide by n, and those for raw ratings by n - 1.
        return coefficient.standard_error * (math.sqrt((n - 1) / n) if table else 1)

    return values | {
        "gwet_ac1_se_raw": error(coefficients.gwet_ac1(ratings)),
        "fleiss_kappa_se_raw": error(coefficients.fleiss_kappa(ratings)),
        "gwet_ac1_se": error(coefficients.gwet_ac1(ratings), table=True),
        "scott_pi_se": error(coefficients.fleiss_kappa(ratings), table=True),
        "brennan_prediger_se": error(coefficients.pabak(ratings), table=True),
        "cohen_kappa_se": error(coefficients.cohen_kappa(pairs[0]), table=True),
        "cohen_kappa_se_null": coefficients.cohen_null_error(pairs[0]),
    }


@pytest.mark.parametrize("number", range(26))
def test_every_reference_value_holds(shared, number):
    case = json.loads((shared / "agreement-vectors.json").read_text())[number]
    found = computed(ratings_of(case))
    assert {name: found.get(name) for name in case["expected"]} == pytest.approx(case["expected"], abs=1e-6)


def test_the_published_table_gives_the_published_figures():
    stats = agreement(ratings_of({"categories": ["flag", "ok"], "table": [[13, 27], [27, 733]]}))
    assert stats.percent_agreement.value == pytest.approx(0.9325)
    assert round(stats.cohen_kappa.value, 2) == 0.29
    assert round(stats.gwet_ac1.value, 2) == 0.93
