"""`pixelproof backup` and `pixelproof restore`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click

from pixelproof.cli.database import start_django
from pixelproof.cli.output import Result, prints_result, progress_bar
from pixelproof.errors import InputError


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE, once the new backup is complete.")
@click.option(
    "--incomplete", is_flag=True, help="Make the backup even if the store has lost images or releases."
)
@prints_result
def backup(*, file: Path, overwrite: bool, incomplete: bool) -> Result:
    """Write the database and the stored files to FILE. People can go on reviewing."""
    with _database_as_it_is(), progress_bar("Backing up") as progress:
        from pixelproof.apps.operations.backup.saving import back_up

        contents = back_up(path=file, overwrite=overwrite, incomplete=incomplete, progress=progress)
    return Result(
        asdict(contents) | {"file": str(file), "bytes": file.stat().st_size},
        f"{contents}\nWritten to {file}. It holds logins and reviewers' links, so keep it private.",
    )


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Erase the data that is there.")
@click.option("--dry-run", is_flag=True, help="Check FILE and say what it holds, and change nothing.")
@prints_result
def restore(*, file: Path, replace: bool, dry_run: bool) -> Result:
    """Fill an empty database and the store from a backup. Stop the server and the workers first."""
    with _database_as_it_is(), progress_bar("Restoring") as progress:
        from pixelproof.apps.jobs.models import Job
        from pixelproof.apps.operations.backup import restoring

        if dry_run:
            contents = restoring.check(path=file)
            return Result(asdict(contents), f"{contents}\n{file} is whole. Nothing was changed.")
        contents = restoring.restore(path=file, replace=replace, progress=progress)
        jobs = Job.objects.filter(status__in=Job.ACTIVE).exclude(kind=Job.GROUP).count()
    note = f" Unfinished jobs, which go on when a worker starts: {jobs}." if jobs else ""
    return Result(asdict(contents) | {"unfinished_jobs": jobs}, f"{contents}\nRestored.{note}")


@contextmanager
def _database_as_it_is() -> Iterator[None]:
    """Unlike other commands these do not migrate first: a backup is what one makes before an upgrade."""
    start_django()
    from django.db import Error

    try:
        yield
    except Error as error:
        raise InputError(f"The database failed, and nothing was changed: {str(error).strip()}") from error
