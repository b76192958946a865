"""Imports published benchmarks with no mapping, and compares every stored question and key with its source.

    python -m benchmarks.source_keys FOLDER

FOLDER holds a folder for each benchmark, as it is published. This program imports nothing of PixelProof: it reads
the sources with `json`, runs the command, and reads the database with `sqlite3`. It exits 1 on any difference.
"""

import json
import os
import sqlite3
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Row = dict[str, Any]
Keyed = tuple[object, object]  # a question and its key, which for a choice is the option's text


def _lettered(row: Row) -> Keyed:
    options = row["options"]
    return row["question"], options[ord(row["answer"]) - ord("A")] if options else row["answer"]


def _commonest(row: Row) -> Keyed:
    return row["question"], Counter(each["answer"] for each in row["answers"]).most_common(1)[0][0]


# Each benchmark's files, and what one of its rows asks and answers.
SOURCES: dict[str, tuple[str, Callable[[Row], Keyed]]] = {
    "algopuzzlevqa": ("*.json", lambda row: (row["question"], row["answer"])),
    "aokvqa": ("*.json", lambda row: (row["question"], row["choices"][row["correct_choice_idx"]])),
    "charxiv": ("*.json", lambda row: (row["query"], row["answer"])),
    "hallusionbench": ("*.json", lambda row: (row["question"], {"0": "no", "1": "yes"}[row["gt_answer"]])),
    "mathv": ("data/*.jsonl", _lettered),
    "mmmu-pro": ("*.jsonl", _lettered),
    "nlvr": ("*.json", lambda row: (row["sentence"], row["label"])),
    "nlvr2": ("*.json", lambda row: (row["sentence"], row["label"])),
    "pope": ("*.json", lambda row: (row["text"], row["label"])),
    "puzzlevqa": ("*.json", lambda row: (row["question"], row["answer"])),
    "repope": ("*.json", lambda row: (row["text"], row["label"])),
    "vqav2": ("questions.json", _commonest),
    "vsr": ("*.jsonl", lambda row: (row["caption"], ["false", "true"][row["label"]])),
}


def rows_in(path: Path) -> list[Row]:
    text = path.read_text(encoding="utf-8")
    try:
        whole = json.loads(text)
    except ValueError:
        return [json.loads(line) for line in text.split("\n") if line]
    if isinstance(whole, list):
        return whole
    if "questions" not in whole:
        return list(whole.values())
    annotations = json.loads(path.with_name("annotations.json").read_text(encoding="utf-8"))["annotations"]
    by_id = {each["question_id"]: each for each in annotations}
    return [row | by_id[row["question_id"]] for row in whole["questions"]]


def published(folder: Path) -> Iterator[tuple[str, int, str, str]]:
    pattern, read = SOURCES[folder.name]
    for path in folder.glob(pattern):
        for number, row in enumerate(rows_in(path), 1):
            question, key = (unicodedata.normalize("NFC", str(text)).strip() for text in read(row))
            yield path.relative_to(folder).as_posix(), number, question, key


def imported(folder: Path, home: Path) -> list[tuple[str, int, str, str]]:
    """Text alone, where the folder has no images."""
    command = [sys.executable, "-m", "pixelproof", "import", str(folder), "--name", folder.name]
    command += [] if (folder / "images").is_dir() else ["--map", "image="]
    environment = os.environ | {"PIXELPROOF_HOME": str(home), "DATABASE_URL": ""}
    subprocess.run(command, env=environment, check=True, capture_output=True)
    with closing(sqlite3.connect(home / "pixelproof.sqlite3")) as database:
        return database.execute(
            "SELECT source_file, source_row, question, answer FROM catalog_instance"
            " WHERE dataset_id = (SELECT id FROM catalog_dataset WHERE name = ?)",
            [folder.name],
        ).fetchall()


def main(root: Path) -> int:
    keys = differences = 0
    with TemporaryDirectory() as home:
        for folder in filter(Path.is_dir, (root / name for name in SOURCES)):
            theirs, ours = Counter(published(folder)), Counter(imported(folder, Path(home)))
            differing = (theirs - ours) + (ours - theirs)
            print(f"{folder.name:15} {theirs.total():6,} keys, {differing.total()} differences")
            for row in list(differing)[:4]:
                print(f"  only {'in the source' if row in theirs else 'stored'}: {row}")
            keys, differences = keys + theirs.total(), differences + differing.total()
    print(f"{'all':15} {keys:6,} keys, {differences} differences")
    return int(differences > 0 or not keys)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
