"""`pixelproof release`."""

from contextlib import nullcontext
from pathlib import Path

import click

from pixelproof.cli.declared import runs
from pixelproof.cli.output import Progress, Result, progress_bar
from pixelproof.errors import InputError
from pixelproof.formats.release.edition import Edition, Freeze


@click.command()
@runs(Freeze, "Releasing")
@click.option("--out", type=click.Path(path_type=Path), help="A new or empty folder for a copy of its files.")
@click.option("--stored", is_flag=True, help="Take a version as it was frozen, whatever has changed since.")
def release(params: Freeze, progress: Progress, *, out: Path | None, stored: bool) -> Result:
    """Freeze a version of a dataset, with its card, checksums and Croissant metadata."""
    from pixelproof.apps.catalog.services.datasets import get_dataset
    from pixelproof.apps.catalog.services.exporting import whole_folder
    from pixelproof.apps.releases.services import releasing
    from review.services.log import COMMAND_LINE

    version = params.edition.version
    if stored and params.edition != Edition(version=version):
        raise InputError("A stored release cannot be changed, so --stored takes only --version and --out.")
    with whole_folder(out) if out else nullcontext() as folder:
        if stored:
            done = releasing.Released(
                releasing.get_release(dataset=get_dataset(name=params.dataset), version=version)
            )
            releasing.record_fetch(release=done.release, actor=COMMAND_LINE)
        else:
            done = releasing.freeze(params, actor=COMMAND_LINE, progress=progress)
        if folder:
            with progress_bar("Copying its files"):
                releasing.unpack(release=done.release, out=folder)
    where = f"Its files are in {out}." if out else "For its files, run this again with --out DIR."
    return Result(done.as_json(), f"{done}\n{where}")
