"""Imports rows, rules on 1% of them, and writes the source back. Then it imports errata for every row.

Exits 1 unless writing back takes under 300 MB and less CPU time than the import, and no errata keep another writer
waiting for 2 s.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.importing import MEGABYTES, make_images, measure_command, measure_import

LONGEST_WAIT = 2
RULINGS = (
    {"ruling": "corrected", "answer": "no"},
    {"ruling": "invalid"},
    {"ruling": "rewritten", "question": "Is it a square?"},
)


def write_lines(path: Path, rows: list[dict[str, object]]) -> str:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@click.command(help=__doc__)
@click.option("--rows", default=100_000, type=click.IntRange(100))
@click.option("--per-image", default=1, type=click.IntRange(1), help="How many rows share an image.")
@click.option("--errata", default=100_000, help="The most rows of the long table of errata.")
def main(rows: int, per_image: int, errata: int) -> None:
    with TemporaryDirectory() as name:
        folder, home = Path(name), Path(name, "home")
        make_images(folder, rows // per_image + 1)
        asked = {"options": ["yes", "no"], "answer": "yes"}
        write_lines(
            table := folder / "rows.jsonl",
            [
                {"id": n, "image": f"images/{n // per_image}.png", "question": f"Is it {n} wide?", **asked}
                for n in range(rows)
            ],
        )

        def rule(ids: range) -> tuple[str, ...]:
            rulings: list[dict[str, object]] = [{"id": n, **RULINGS[n % 3]} for n in ids]
            return "errata", "import", "benchmark", write_lines(folder / "errata.jsonl", rulings)

        runs = {"import": measure_import(table, home, rows)[0]}
        runs["errata, 1%"] = measure_command(home, rows, *rule(changed := range(0, rows, 100)))[0]
        export = "export", "benchmark", "--format", "source", "--out", str(folder / "out")
        runs["write back"], report = measure_command(home, rows, *export)
        if sum(report[kind] for kind in ("corrected", "dropped", "rewritten")) != len(changed):
            raise click.ClickException("Not every ruling was written back.")
        runs["errata, long"] = measure_command(home, rows, *rule(range(min(rows, errata))))[0]
    click.echo("              seconds  CPU seconds   MB  write lock, seconds")
    for step, run in runs.items():
        click.echo(
            f"{step:12}  {run.seconds:7.1f}  {run.cpu_seconds:11.1f}  {run.megabytes:3.0f}  {run.lock_seconds:.1f}"
        )
    back, waits = runs["write back"], (run.lock_seconds for step, run in runs.items() if "errata" in step)
    sys.exit(
        back.megabytes >= MEGABYTES
        or back.cpu_seconds >= runs["import"].cpu_seconds
        or max(waits) >= LONGEST_WAIT
    )


if __name__ == "__main__":
    main()
