"""`pixelproof errata ...`"""

from pathlib import Path
from typing import Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.declared import takes
from pixelproof.cli.output import Result, prints_result
from pixelproof.markup import counted
from review.adjudication.params import ImportErrata

_SHOWN = 30


@click.group()
def errata() -> None:
    """Take a dataset's known faults in from a table, or write them out."""


@errata.command("import")
@click.argument("dataset")
@takes(ImportErrata)
def import_(given: dict[str, Any], *, dataset: str) -> Result:
    """Make a ruling for each row of FILE, or none if any row is wrong.

    Its columns are id and ruling, and optionally answer, accepted, question, options, category, reason, note and
    source.
    """
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from review.adjudication.errata_import import ErrataTable
    from review.services.log import COMMAND_LINE

    params = ImportErrata.of(given)
    table = ErrataTable(get_dataset(name=dataset), params)
    done = table.preview() if params.dry_run else table.apply(COMMAND_LINE)
    lines = [
        f"  {each['id']}: {each['ruling']}"
        + (f", from {each['recorded_answer']} to {each['answer']}" if each["answer"] else "")
        + "".join(f", also {answer}" for answer in each["accepted"])
        for each in done.changes[:_SHOWN]
    ]
    more = [f"  and {len(done.changes) - _SHOWN:,} more"] * (len(done.changes) > _SHOWN)
    return Result(done.as_json(), "\n".join([done.summary, *lines, *more, *done.warnings]))


@errata.command()
@click.argument("dataset")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A folder that holds neither file yet."
)
@prints_result
def export(dataset: str, out: Path) -> Result:
    """Write errata.csv, and errata.html with the pictures inside it."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.formats.release.errata import PAGE, TABLE
    from review.adjudication.errata import export_errata

    found = get_dataset(name=dataset)
    count, files = export_errata(dataset=found, out=out), [str(out / name) for name in (TABLE, PAGE)]
    return Result(
        {"dataset": dataset, "errata": count, "files": files},
        f"Wrote {counted(count, 'erratum', 'errata')} to {' and '.join(files)}.",
    )


@errata.command()
@click.argument("dataset")
@prints_result
def offers(dataset: str) -> Result:
    """List other datasets' rulings on the same questions. None is applied."""
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from review.adjudication.errata_offers import offers_to

    found = offers_to(get_dataset(name=dataset))
    lines = [
        f"  {each.instance.key}: {each.erratum.ruling} in {each.theirs.dataset} as {each.theirs.key}"
        + (f", with the answer {' or '.join(each.answers)}" if each.answers else "")
        for each in found[:_SHOWN]
    ]
    more = [f"  and {len(found) - _SHOWN:,} more"] * (len(found) > _SHOWN)
    advice = ["To take a dataset's rulings, export its errata and import them here."] * bool(found)
    heading = f"Other datasets have {counted(len(found), 'ruling')} that would change {dataset}."
    data = {"dataset": dataset, "offers": [each.as_json() for each in found]}
    return Result(data, "\n".join([heading, *lines, *more, *advice]))
