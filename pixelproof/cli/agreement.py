from pathlib import Path

import click

from pixelproof.cli.output import Result, prints_result


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--categories", metavar="A,B", default="", help="Every possible label, also those nobody used.")
@prints_result
def agreement(file: Path, categories: str) -> Result:
    """Agreement statistics for a table with the columns item, reviewer and label.

    A column named world adds intervals clustered by world.
    """
    from pixelproof.errors import InputError
    from pixelproof.formats.ratings import read_ratings
    from pixelproof.stats import agreement as stats
    from pixelproof.stats.ratings import Ratings
    from pixelproof.stats.wording import agreement_lines, with_interval

    declared = [name.strip().casefold() for name in categories.split(",") if name.strip()]
    items: dict[str, dict[str, str]] = {}
    worlds: dict[str, object] = {}
    for rating in read_ratings(file):
        if declared and rating.label.casefold() not in declared:
            raise InputError(
                f"Row {rating.row} has the label {rating.label!r}, which is not in --categories."
            )
        items.setdefault(rating.item, {})[rating.reviewer] = rating.label.casefold()
        worlds.setdefault(rating.item, rating.extra.get("world") or (rating.item,))
    ratings = Ratings.of(list(items.values()), categories=declared, clusters=list(worlds.values()))
    found, pairs = stats.agreement(ratings), stats.pair_agreements(ratings, most=50)
    lines = [f"{len(items)} items, {len(ratings.raters)} reviewers, {len(ratings.categories)} categories"]
    lines += agreement_lines(found)
    if len(pairs) > 1:
        lines.append("Cohen's kappa by pair")
        lines += [
            f"  {' and '.join(p.reviewers)}: {with_interval(p.cohen_kappa, percent=False)}" for p in pairs
        ]
    by_pair = [{"reviewers": pair.reviewers, **vars(pair.cohen_kappa)} for pair in pairs]
    data = found.as_json()
    data["cohen_kappa"]["pairs"] = by_pair
    return Result(data, "\n".join(lines))
