"""VLMEvalKit's TSV: images in base64, a column per option, and the answer as a letter."""

import base64
import csv
import json
import re
from collections.abc import Iterable
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryFile

from pixelproof.errors import InputError
from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.rows import COLUMNS, flat_row

_INDEX = re.compile(r"0|[1-9][0-9]{0,17}")
_OTHERS = [name for name in COLUMNS if name not in ("question", "options", "answer")]


def write_vlmevalkit(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    """`index` is the id where every id is a whole number, and otherwise the position from 0."""
    # The header and the indexes depend on the last row, so the rows wait in a file.
    with TemporaryFile("w+", dir=folder) as waiting:
        width, ids_are_numbers = 0, True
        for entry in entries:
            waiting.write(f"{json.dumps(_row(entry, terms))}\n")
            width = max(width, len(entry.record.options))
            ids_are_numbers = ids_are_numbers and bool(_INDEX.fullmatch(entry.record.id))
        waiting.seek(0)
        letters = ascii_uppercase[: width and max(width, 2)]
        header = ["index", "image", "question", *letters, "answer", "category", *_OTHERS]
        with (folder / "data.tsv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, header, delimiter="\t", lineterminator="\n")
            writer.writeheader()
            for position, row in enumerate(map(json.loads, waiting)):
                writer.writerow(row | {"index": row["id"] if ids_are_numbers else position})


def _row(entry: Entry, terms: Terms) -> dict[str, object]:
    record = entry.record
    if len(record.options) > len(ascii_uppercase):
        raise InputError(
            f"The instance {record.id!r} has {len(record.options)} options, and VLMEvalKit takes 26."
        )
    row = flat_row(record, terms) | dict(zip(ascii_uppercase, record.options, strict=False))
    if options := row.pop("options"):
        row["answer"] = ascii_uppercase[options.index(record.answer)]
    return row | {"image": base64.b64encode(entry.image).decode(), "category": record.task}
