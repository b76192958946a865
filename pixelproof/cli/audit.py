"""`pixelproof audit`"""

from collections import Counter

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result


@click.command()
@click.argument("dataset")
@prints_result
def audit(dataset: str) -> Result:
    """Find the worlds whose recorded answers are probably wrong."""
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
        + (f" Ruled {world.ruling}." if world.ruling else "")
        for world in worlds
    ]
    counts = Counter(world.status for world in worlds)
    lines.append(", ".join(f"{counts[status]} {status}" for status in Status) + ".")
    return Result(audit_json(found, worlds), "\n".join(lines))
