from pathlib import Path

import click

from pixelproof.cli.output import Result, prints_result

_SHOWN = 30  # categories that the text lists
_PAIRS = 50


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--categories",
    metavar="A,B",
    default="",
    help="Every possible label, also those nobody used, in their order.",
)
@click.option(
    "--scale",
    type=click.Choice(["nominal", "ordinal", "interval"]),
    default="nominal",
    show_default=True,
    help="Whether labels have an order, and distances.",
)
@click.option(
    "--weights",
    type=click.Choice(["quadratic", "linear"]),
    help="For the kappas on an ordinal or interval scale.  [default: quadratic]",
)
@click.option(
    "--missing", metavar="TEXT", multiple=True, help="A label that marks a missing rating, such as NA."
)
@click.option("--encoding", metavar="NAME", default="", help="The file's encoding, such as cp1251.")
@prints_result
def agreement(
    file: Path,
    categories: str,
    *,
    scale: str = "nominal",
    weights: str | None = None,
    missing: tuple[str, ...] = (),
    encoding: str = "",
) -> Result:
    """Agreement statistics for a table of ratings.

    It has the columns item, reviewer and label, or item and a column for each reviewer. A column named world adds
    intervals clustered by world.
    """
    from pixelproof.errors import InputError
    from pixelproof.formats.ratings import read_rating_table
    from pixelproof.markup import counted
    from pixelproof.stats import agreement as stats
    from pixelproof.stats.wording import agreement_lines, with_interval

    if weights and scale == "nominal":
        raise InputError("--weights needs --scale ordinal or --scale interval.")
    table = read_rating_table(file, missing=missing, encoding=encoding)
    declared = [name.strip() for name in categories.split(",") if name.strip()]
    ratings, warnings = table.for_statistics(declared, scale, is_linear=weights == "linear"), table.warnings
    del table  # its ids take more memory than the statistics do
    found, pairs = stats.agreement(ratings), stats.pair_agreements(ratings, most=_PAIRS)
    names = [str(name) for name in ratings.categories]
    lines = [
        f"{counted(len(ratings.sizes), 'item')}, {counted(len(ratings.raters), 'reviewer')}, "
        f"{counted(len(names), 'category', 'categories')}: {', '.join(names[:_SHOWN])}"
        + ", ..."
        * (len(names) > _SHOWN),
        *agreement_lines(found),
    ]
    if ratings.scale:
        lines.append(
            f"The scale is {scale}. The kappas, PABAK and AC1 (now AC2) have {weights or 'quadratic'} weights."
        )
    if len(pairs) > 1:
        lines.append("Cohen's kappa by pair")
        lines += [
            f"  {' and '.join(p.reviewers)}: {with_interval(p.cohen_kappa, percent=False)}" for p in pairs
        ]
    lines += [f"Warning: {warning}" for warning in warnings]
    data = found.as_json()
    data["cohen_kappa"]["pairs"] = [{"reviewers": pair.reviewers, **vars(pair.cohen_kappa)} for pair in pairs]
    data |= {
        "categories": names,
        "reviewers": ratings.raters,
        "items": len(ratings.sizes),
        "warnings": warnings,
    }
    return Result(data, "\n".join(lines))
