"""`pixelproof release`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.errors import InputError


@click.command()
@click.argument("dataset")
@click.option("--version", required=True, help="Such as 1.0.0. It can never be changed.")
@click.option("--out", type=click.Path(path_type=Path), help="A new or empty folder for a copy of its files.")
@click.option("--description", default="", help="Opens the dataset card.")
@click.option("--creator", default="", help="Who publishes it.")
@click.option("--url", default="", help="Where it will be published.")
@click.option("--published", default="", metavar="YYYY-MM-DD", help="Default: no date.")
@click.option("--licence", default="", help="Added to the dataset's own.")
@click.option("--credit", default="", help="Added to the dataset's own.")
@click.option("--not-for-training", is_flag=True, help="Mark it as for evaluation only.")
@click.option("--reviewed-only", is_flag=True, help="Hold only instances that a person has judged.")
@click.option("--stored", is_flag=True, help="Take a version as it was frozen, whatever has changed since.")
@prints_result
def release(*, dataset: str, version: str, out: Path | None, stored: bool, **stated: Any) -> Result:
    """Freeze a version of a dataset, with its card, checksums and Croissant metadata."""
    if stored and any(stated.values()):
        raise InputError("A stored release cannot be changed, so --stored takes only --version and --out.")
    open_database()
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.exporting import whole_folder
    from pixelproof.apps.releases.services import releasing
    from pixelproof.formats.release.facts import Edition
    from review.services.log import COMMAND_LINE

    source, edition = get_dataset(name=dataset), Edition(version, **stated)
    with whole_folder(out) if out else nullcontext() as folder, progress_bar("Releasing") as progress:
        if stored:
            done = releasing.Released(releasing.get_release(dataset=source, version=version))
            releasing.record_fetch(release=done.release, actor=COMMAND_LINE)
        else:
            done = releasing.freeze(dataset=source, edition=edition, actor=COMMAND_LINE, progress=progress)
        if folder:
            releasing.unpack(release=done.release, out=folder)
    where = f"Its files are in {out}." if out else "For its files, run this again with --out DIR."
    return Result(done.as_json(), f"{done}\n{where}")
