"""Imports rows with small images, and then a version in which 1% are rekeyed, reworded, removed or added.

A third version moves every row and numbers it anew. Exits 1 unless the first update takes less time than the import,
and each run takes under 300 MB and keeps another writer waiting for under 2 s.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.importing import MEGABYTES, Run, make_images, make_table, measure_import

LOCK_SECONDS = 2
_EVERY = 400  # so that each of the four kinds is a quarter of 1%


def write_version(table: Path, rows: int, *, images: int, is_edited: bool, first_id: int = 0) -> None:
    make_table(table, rows)
    table.replace(plain := table.with_name("plain.txt"))
    with (
        plain.open() as lines,
        table.open("w") as file,
    ):  # streamed, as a child's memory starts from its parent's
        for number, line in enumerate(lines):
            if number < 2 * first_id:
                continue
            row = json.loads(line) | {"id": number, "image": f"images/{number % images}.png"}
            row["question"] += f" Look {number // images + 1} times."
            kinds = {
                0: [],
                1: [row | {"answer": "no" if row["answer"] == "yes" else "yes"}],
                2: [row | {"question": f"{row['question']} Ignore its colour."}],
                3: [row, row | {"id": rows + number, "question": f"Is there a circle, or {number} of them?"}],
            }
            for each in kinds.get(number % _EVERY, [row]) if is_edited else [row]:
                file.write(json.dumps(each | {"id": each["id"] + first_id}) + "\n")


@click.command(help=__doc__)
@click.option("--rows", default=100_000, type=click.IntRange(_EVERY))
@click.option("--per-image", default=1, type=click.IntRange(1), help="How many rows share an image.")
def main(rows: int, per_image: int) -> None:
    runs: dict[str, Run] = {}
    with TemporaryDirectory() as name:
        folder, images = Path(name), rows // per_image
        table, home = folder / "rows.jsonl", folder / "home"
        make_images(folder, images)
        write_version(table, rows, images=images, is_edited=False)
        runs["import"], _ = measure_import(table, home, rows)
        write_version(table, rows, images=images, is_edited=True)
        runs["update"], report = measure_import(table, home, rows, "--update")
        if {report[kind] for kind in ("rekeyed", "changed", "added", "removed")} != {
            len(range(3, rows, _EVERY))
        }:
            raise click.ClickException("The update paired the wrong rows.")
        write_version(table, rows, images=images, is_edited=True, first_id=1)
        runs["new ids"], report = measure_import(table, home, rows, "--update")
        if report["renumbered"] != report["unchanged"]:
            raise click.ClickException("The update did not follow the ids.")
    click.echo("         seconds  CPU seconds   MB  write lock, seconds")
    for what, run in runs.items():
        click.echo(
            f"{what:7}  {run.seconds:7.1f}  {run.cpu_seconds:11.1f}  {run.megabytes:3.0f}  {run.lock_seconds:.1f}"
        )
    is_slow = runs["update"].seconds >= runs["import"].seconds
    sys.exit(
        is_slow
        or any(run.megabytes >= MEGABYTES or run.lock_seconds >= LOCK_SECONDS for run in runs.values())
    )


if __name__ == "__main__":
    main()
