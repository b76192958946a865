"""Typesets every formula of a benchmark, and lists those that fail.

ROWS is a JSONL file with `question`, `options` and `answer`, such as MATH-V's.
"""

import json
import time
from pathlib import Path

import click

from pixelproof.typesetting import formulas, typeset


@click.command(help=__doc__)
@click.argument("rows", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(rows: Path) -> None:
    questions = [json.loads(line) for line in rows.read_text(encoding="utf-8").splitlines()]
    texts = [str(text) for row in questions for text in (row["question"], *row["options"], row["answer"])]
    typeset("$x$")  # loads the converter
    start = time.process_time()
    shown = [typeset(text) for text in texts]
    milliseconds = (time.process_time() - start) * 1000 / len(questions)
    found = [formula for text in texts for formula in formulas(text)]
    failed = [written for written, done in found if not done]
    for written in failed:
        click.echo(f"failed: {written}")
    click.echo(f"{len(questions)} questions, {len(found)} formulas, {len(failed)} failed")
    click.echo(f"{sum('$' in html for html in shown)} texts still show a dollar sign")
    click.echo(f"{milliseconds:.2f} ms of CPU per question, the first time that it is shown")


if __name__ == "__main__":
    main()
