"""`pixelproof audit` and `pixelproof suspects`"""

from collections import Counter

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result

_SHOWN = 20


@click.command()
@click.argument("dataset")
@prints_result
def audit(dataset: str) -> Result:
    """Find the tasks whose recorded answers are probably wrong."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.stats.audit.rule import Status
    from review.audit.auditing import audit_dataset, audit_json
    from review.services import log

    found = get_dataset(name=dataset)
    worlds = audit_dataset(dataset=found, actor=log.COMMAND_LINE)
    width = max((len(world.about.task) for world in worlds), default=0)
    lines = [
        f"{world.status:<9}  {world.about.task:<{width}}  {world.sentence}"
        + (f" {world.on_single_questions}" if world.on_single_questions else "")
        + (f" Ruled {world.ruling}." if world.ruling else "")
        for world in worlds
    ]
    counts = Counter(world.status for world in worlds)
    lines.append(", ".join(f"{counts[status]} {status}" for status in Status) + ".")
    return Result(audit_json(found, worlds), "\n".join(lines))


@click.command()
@click.argument("dataset")
@click.option(
    "--top", type=click.IntRange(min=1), help=f"How many to list. [default: {_SHOWN}, or all with --json]"
)
@click.option("--task", default="", help="Only this task.")
@click.option(
    "--evidence",
    type=click.Choice(["models", "people", "signs"]),
    help="Only those that most models dispute, that a reviewer doubts, or whose row itself shows a fault.",
)
@click.option(
    "--reviewed/--unreviewed", default=None, help="Only those with a review, or only those without."
)
@click.option(
    "--min-probability", type=click.FloatRange(0, 1), default=0, help="Only those at least this likely."
)
@prints_result
def suspects(
    dataset: str,
    top: int | None,
    task: str,
    evidence: str | None,
    reviewed: bool | None,
    min_probability: float,
) -> Result:
    """Rank a dataset's instances by how likely each is to be faulty."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from review.services import log
    from review.suspects.listing import Filters, look_at_suspects

    found = get_dataset(name=dataset)
    as_json = click.get_current_context().params["as_json"]
    ranking = look_at_suspects(dataset=found, actor=log.COMMAND_LINE)
    listed = ranking.listed(
        Filters(task, evidence or "", reviewed, min_probability), top or (None if as_json else _SHOWN)
    )
    width = max((len(each.key) for each in listed), default=0)
    lines = [
        f"{f'{each.probability:.0%}' if ranking.is_calibrated else f'{number}.':>4}  {each.key:<{width}}  "
        + " ".join(each.reasons)
        for number, each in enumerate(listed, 1)
    ]
    if lines and ranking.caveat:
        lines.append(ranking.caveat)
    return Result(ranking.as_json(listed), "\n".join(lines) or "No instance is left to suspect.")
