from dataclasses import replace
from typing import Any

import click

from pixelproof.cli.declared import takes
from pixelproof.cli.output import Result
from pixelproof.errors import InputError
from pixelproof.formats.ratings.params import ReadRatings
from pixelproof.params import Params, option

_SHOWN = 30  # categories that the text lists
_PAIRS = 50
_NAMELESS = "The table does not say who gave which rating."


class MeasureAgreement(Params):
    ratings: ReadRatings
    categories: str = option(
        "", "Every possible label, also those nobody used, in their order.", metavar="A,B"
    )
    scale: str = option(
        "nominal", "Whether labels have an order, and distances.", choices=("nominal", "ordinal", "interval")
    )
    weights: str = option(
        "",
        "For the kappas on an ordinal or interval scale. By default quadratic.",
        choices=("quadratic", "linear"),
    )

    def check(self) -> None:
        if self.weights and self.scale == "nominal":
            raise InputError("--weights needs --scale ordinal or --scale interval.")


@click.command()
@takes(MeasureAgreement)
def agreement(given: dict[str, Any]) -> Result:
    """Agreement statistics for a table of ratings.

    It says how it read the table, and asks where two readings fit. A column that holds each item's task adds
    intervals clustered by task.
    """
    from pixelproof.formats.ratings.reader import read_ratings
    from pixelproof.markup import counted
    from pixelproof.stats import agreement as stats
    from pixelproof.stats.intervals import undefined
    from pixelproof.stats.wording import agreement_lines, with_interval

    params = MeasureAgreement.of(given)
    declared = [name.strip() for name in params.categories.split(",") if name.strip()]
    table, read = read_ratings(params.ratings, categories=declared)
    ratings = table.for_statistics(declared, params.scale, is_linear=params.weights == "linear")
    del table  # its ids take more memory than the statistics do
    found, pairs, reviewers = stats.agreement(ratings), [], []
    if read.is_nameless:
        found = replace(found, cohen_kappa=undefined(_NAMELESS))
    else:
        pairs, reviewers = stats.pair_agreements(ratings, most=_PAIRS), list(ratings.raters)
    names = [str(name) for name in ratings.categories]
    people = counted(len(reviewers), "reviewer") if reviewers else counted(len(ratings.label), "rating")
    shown = ", ".join(names[:_SHOWN]) + ", ..." * (len(names) > _SHOWN)
    lines = [
        read.sentence,
        f"{counted(len(ratings.sizes), 'item')}, {people}, {counted(len(names), 'category', 'categories')}: {shown}",
        *agreement_lines(found),
    ]
    if ratings.scale:
        lines.append(
            f"The scale is {params.scale}. The kappas, PABAK and AC1 (now AC2) have "
            f"{params.weights or 'quadratic'} weights."
        )
    if len(pairs) > 1:
        lines.append("Cohen's kappa by pair")
        lines += [
            f"  {' and '.join(p.reviewers)}: {with_interval(p.cohen_kappa, percent=False)}" for p in pairs
        ]
    data = found.as_json()
    data["cohen_kappa"]["pairs"] = [{"reviewers": pair.reviewers, **vars(pair.cohen_kappa)} for pair in pairs]
    data |= {"categories": names, "reviewers": reviewers, "items": len(ratings.sizes), **read.as_json()}
    return Result(data, "\n".join(lines))
