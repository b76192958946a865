"""`pixelproof instances`."""

import click

from pixelproof.cli.declared import runs
from pixelproof.cli.output import Progress, Result
from pixelproof.markup import counted
from review.gallery.params import ListInstances


@click.command()
@click.option("--only-ids", is_flag=True, help="Print one id a line, as the option --ids reads them.")
@runs(ListInstances, "Reading")
def instances(params: ListInstances, progress: Progress, *, only_ids: bool) -> Result:
    """List a dataset's instances, with the gallery's filters."""
    from review.gallery.selecting import list_instances
    from review.services.log import COMMAND_LINE

    found = list_instances(params, actor=COMMAND_LINE)
    rows = found["instances"]
    if only_ids:
        return Result(found, "\n".join(row["id"] for row in rows))
    width = max((len(row["id"]) for row in rows), default=0)
    lines = [f"{row['id']:<{width}}  {row['state']:<10}  {' '.join(row['label'].split())}" for row in rows]
    return Result(found, "\n".join([*lines, f"Matching: {counted(found['matching'], 'instance')}."]))
