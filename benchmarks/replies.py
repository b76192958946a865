"""Scores real models' replies, and compares that with their benchmarks' own scoring.

    python -m benchmarks.replies FOLDER [--mathv FOLDER] [--show missed|extra] [--lettered]

FOLDER holds JSON Lines with question, options, answer, reply and published_correct. --mathv names MATH-V as it is
published, with data/testmini.jsonl and outputs/. A fixed third of the questions is also counted apart: leave it unread
while you change the rules, to see how they do on replies that did not shape them.
"""

import argparse
import json
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pixelproof.answers import AnswerForm, Kind, Target, read_reply, row_kind

Row = dict[str, Any]
HOSTILE = [
    "\\boxed{",
    "<answer>",
    "The answer is ",
    "1,",
    "(A) or ",
    "*",
    "$",
    "\\frac{",
    "1 = ",
    "a\n",
    '{"',
    "1. ",
    "9",
    "x - ",
]


def rows_of(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def target_of(row: Row) -> Target:
    kind = Kind.CHOICE if row["options"] else row_kind([row["answer"]], Kind.INTEGER)
    precision = None if row.get("precision") is None else int(row["precision"])
    form = AnswerForm(kind, tuple(row["options"]), row.get("unit") or "", precision, None, row["question"])
    return Target(form, (row["answer"],))


def mathv(folder: Path) -> Iterator[tuple[str, list[Row]]]:
    questions = {row["id"]: row for row in rows_of(folder / "data" / "testmini.jsonl")}
    for row in questions.values():
        if row["options"]:
            row["answer"] = row["options"][ord(row["answer"]) - ord("A")]
    for path in sorted((folder / "outputs").glob("*.jsonl")):
        replies = [row for row in rows_of(path) if row["id"] in questions]
        yield (
            path.stem,
            [
                questions[r["id"]] | {"reply": r["response"], "published_correct": r["correct"]}
                for r in replies
            ],
        )


def compare(name: str, rows: list[Row], show: str | None, lettered: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for row in rows:
        target, started = target_of(row), time.process_time_ns()
        answer = read_reply(row["reply"], target.form, letters_are_positions=lettered)
        ours, theirs = target.accepts(answer), bool(row["published_correct"])
        outcome = {"both": ours and theirs, "missed": theirs and not ours, "extra": ours and not theirs}
        counts.update(outcome, replies=1, published=theirs, ours=ours, unread=answer is None)
        counts["ns"] += time.process_time_ns() - started
        if show and outcome[show]:
            print(json.dumps({"file": name, "read": answer, **row}))
    report(name, counts)
    return counts


def report(name: str, counts: Counter[str]) -> None:
    figures = "  ".join(
        f"{key} {counts[key]:>4}" for key in ("replies", "published", "ours", "both", "extra", "unread")
    )
    print(f"{name:<24}{figures}  {counts['ns'] / counts['replies'] / 1e6:.2f} ms a reply")


def hostile() -> None:
    slowest = (0.0, "")
    for form in (
        AnswerForm("integer"),
        AnswerForm("choice", ("1", "a b")),
        AnswerForm("set"),
        AnswerForm("text"),
    ):
        for piece in HOSTILE:
            for size in (500, 1900, 1_000_000):
                started = time.process_time()
                read_reply(piece * (size // len(piece)), form)
                slowest = max(slowest, (time.process_time() - started, f"{piece!r} to {size:,} characters"))
    print(f"Slowest hostile reply: {slowest[0]:.2f} s ({slowest[1]})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mathv", type=Path)
    parser.add_argument(
        "--show", choices=["missed", "extra"], help="print the disagreements in one direction"
    )
    parser.add_argument("--lettered", action="store_true", help="as in `predictions import --lettered`")
    given = parser.parse_args()
    files = sorted(given.folder.glob("*.jsonl"))
    report(
        "all",
        sum((compare(path.stem, rows_of(path), given.show, given.lettered) for path in files), Counter()),
    )
    third = [row for path in files for row in rows_of(path) if zlib.crc32(row["question"].encode()) % 3 == 0]
    compare("the third apart", third, None, given.lettered)
    for name, rows in mathv(given.mathv) if given.mathv else ():
        compare(name, rows, given.show, given.lettered)
    if not given.show:
        hostile()


if __name__ == "__main__":
    main()
