"""Times `pixelproof predictions import` beside Math-Verify on long replies. Exits 1 above a fifth of its time.

PYTHON is that of a virtual environment with `math-verify` 0.9. QUESTIONS and REPLIES are files as MATH-V publishes
them, such as data/test.jsonl and outputs/Gemini-Pro-CoT.jsonl. The two take turns. Each is a whole process, start-up
included, whose modules were compiled beforehand. Math-Verify has its default settings, and stores nothing. As in
MATH-V's own scoring and in ours, a reply is right if it gives the key's letter or, failing that, that option's text.

Fewer than 3,040 replies are repeated. Every repeat swaps the digits 1 to 9 in its own way, in the question, options,
key and reply alike, so that neither side finds its numbers and formulas in a cache.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.replies import Row, rows_of
from benchmarks.serving import report

REPLIES, TARGET = 3040, 0.2
PEER = """
import json, sys
from math_verify import parse, verify
def is_right(row, reply):
    keys = [row["answer"], *(row["options"] and [row["options"][ord(row["answer"]) - ord("A")]])]
    said = parse(reply["response"])
    return any(verify(parse(key if "$" in key else f"${key}$"), said) for key in keys)
questions, replies = (map(json.loads, open(name)) for name in sys.argv[1:])
print(json.dumps({"correct": sum(map(is_right, questions, replies))}))
"""
_DIGITS = "123456789"
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def repeated(questions: list[Row], replies: dict[str, str]) -> Iterator[tuple[Row, str]]:
    """Without end, and without the images, which neither side reads."""
    chance, digits = random.Random(0), _DIGITS
    while True:
        swap = str.maketrans(_DIGITS, digits)
        for row in questions:
            asked = {
                "question": re.sub(r"<image\d+>", "", row["question"]).translate(swap),
                "options": [option.translate(swap) for option in row["options"]],
                "answer": row["answer"].translate(swap),
            }
            yield (
                row | asked | {"id": f"{row['id']}-{digits}", "image": None},
                replies[row["id"]].translate(swap),
            )
        digits = "".join(chance.sample(_DIGITS, len(_DIGITS)))


def write_input(questions: Path, replies: Path, folder: Path) -> tuple[Path, Path]:
    said = {row["id"]: row["response"] for row in rows_of(replies)}
    if not (answered := [row for row in rows_of(questions) if row["id"] in said]):
        raise click.UsageError(f"{replies} answers no question of {questions}.")
    rows = list(islice(repeated(answered, said), REPLIES))
    tables = folder / "questions.jsonl", folder / "replies.jsonl"
    tables[0].write_text("".join(json.dumps(row) + "\n" for row, _ in rows))
    tables[1].write_text(
        "".join(json.dumps({"id": row["id"], "response": text}) + "\n" for row, text in rows)
    )
    return tables


def timed(folder: Path, *words: str | Path) -> tuple[float, float, Row]:
    """Seconds by the clock and of CPU, and the JSON that it printed."""
    places = {"PIXELPROOF_HOME": str(folder / "home"), "PYTHONPYCACHEPREFIX": str(folder / "compiled")}
    start, before = time.monotonic(), os.times()
    done = subprocess.run(words, env={"PATH": os.environ["PATH"]} | places, check=False, capture_output=True)
    if done.returncode:
        raise click.ClickException(f"{words[0]} failed: {done.stderr.decode()[-2000:]}")
    return time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4]), json.loads(done.stdout)


@click.command(help=__doc__)
@click.argument("python", type=_FILE)
@click.argument("questions", type=_FILE)
@click.argument("replies", type=_FILE)
@click.option("--rounds", default=5, show_default=True, type=click.IntRange(1))
def main(python: Path, questions: Path, replies: Path, rounds: int) -> None:
    with TemporaryDirectory() as name:
        folder, command = Path(name), (sys.executable, "-m", "pixelproof")
        questions, replies = write_input(questions, replies, folder)
        timed(folder, *command, "import", questions, "--name", "maths", "--faulty", "keep", "--json")
        (folder / "home").rename(folder / "unanswered")
        importing = ("predictions", "import", replies, "--dataset", "maths", "--name", "model", "--json")
        ratios = []
        for turn in range(rounds + 1):
            shutil.copytree(folder / "unanswered", folder / "home")
            seconds, cpu, ours = timed(folder, *command, *importing)
            peer_seconds, peer_cpu, theirs = timed(folder, python.absolute(), "-c", PEER, questions, replies)
            shutil.rmtree(folder / "home")
            if ours["imported"] != REPLIES:
                raise click.ClickException("The import lost replies.")
            if turn:  # the first compiles the modules
                ratios.append((seconds / peer_seconds, cpu / peer_cpu))
                click.echo(
                    f"Ours {seconds:.2f} s, {cpu:.2f} s of CPU, {ours['correct']} right. "
                    f"Math-Verify {peer_seconds:.2f} s, {peer_cpu:.2f} s of CPU, {theirs['correct']} right."
                )
    medians = zip(("by the clock", "in CPU"), map(statistics.median, zip(*ratios, strict=True)), strict=True)
    met = [report(f"Ours against Math-Verify, {how}", ratio, TARGET, "x") for how, ratio in medians]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
