"""Times every admin list and report on a large simulated installation, and weighs the exports' memory.

It runs on SQLite, or on the empty database that DATABASE_URL names. Exits 1 if a target is missed.
"""

import os
import sys
import tempfile
from pathlib import Path

import click

from pixelproof.cli.database import open_database


@click.command(help=__doc__)
@click.option("--worlds", default=25_000, show_default=True, type=click.IntRange(25))
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="A data folder to fill or reuse."
)
@click.option("--only", default="", help="A regular expression for the rows to measure.")
def main(worlds: int, keep: Path | None, only: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PIXELPROOF_HOME"] = str(keep.resolve()) if keep else scratch
        open_database()
        from benchmarks.scale import running  # noqa: PLC0415 - it needs Django

        running.prepare(worlds)
        running.run_long_work(only)
        missed = running.open_pages(only) + running.run_exports(only)
    click.echo(f"\nMissed: {'; '.join(missed)}." if missed else "\nThe targets are met.")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
