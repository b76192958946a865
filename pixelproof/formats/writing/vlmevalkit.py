"""VLMEvalKit's TSV: images in base64, a column per option, and the answer as a letter."""

import base64
import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryFile
from typing import Any

from pixelproof.answers import Kind, chosen_options
from pixelproof.errors import InputError
from pixelproof.formats.records import Entry, ImageFile, Record, Terms
from pixelproof.formats.writing.rows import COLUMNS, LIST_COLUMNS, flat_row, to_json
from pixelproof.markup import counted

TABLE, RECORDED_TABLE = "data.tsv", "data-recorded.tsv"
_WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")
_OTHERS = [name for name in COLUMNS if name not in ("question", "options", "answer")]
_SHOWN = ("id", "question", "answer", "category", *ascii_uppercase)  # what the kit shows, grades or returns
# The kit reads the file with pandas' defaults, which take these for empty cells...
_MISSING = re.compile(r"#N/A(?: N/A)?|#NA|-?1\.#(?:IND|QNAN)|-?NaN|-?nan|<NA>|[Nn]/[Aa]|NA|NULL|null|None")
# ...and convert a column that holds nothing but these, so that 007 becomes 7.
_CONVERTED = re.compile(r"(?:[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)|true|false)?", re.I)
_GUARD = "\N{NO-BREAK SPACE}"  # after a value, it keeps pandas from converting it; `import` strips it


def write_vlmevalkit(entries: Iterable[Entry], terms: Terms, folder: Path) -> list[str]:
    """`index` is the id where every id is a whole number, and otherwise the position from 0.

    Returns warnings about the rows that the kit will not treat as we do.
    """
    # The header and the indexes depend on the last row, so the rows wait in a file.
    with TemporaryFile("w+", dir=folder) as waiting:
        width, added, pictures = 0, [], []
        all_whole, all_converted = set(_SHOWN), set(_SHOWN)
        limits: Counter[str] = Counter()
        for entry in entries:
            row = _row(entry, terms)
            waiting.write(f"{json.dumps(row)}\n")
            width, added = max(width, len(entry.record.options)), list(entry.record.columns)
            pictures.append(entry.images)
            all_whole = {name for name in all_whole if _WHOLE.fullmatch(row.get(name, ""))}
            all_converted = {name for name in all_converted if _CONVERTED.fullmatch(row.get(name, ""))}
            limits.update(_limits(entry.record))
        waiting.seek(0)
        letters = ascii_uppercase[: width and max(width, 2)]
        has_images = any(pictures)  # without their columns, the kit takes it as text alone
        header = ["question", *letters, "answer", "category", *_OTHERS, *["image_path"] * has_images]
        with (folder / TABLE).open("w", encoding="utf-8", newline="") as file:
            header = list(dict.fromkeys([*header, *added]))
            writer = csv.DictWriter(file, header, delimiter="\t", lineterminator="\n")
            # The first two cells never need quotes, and `csv` would take most of the time to find that out.
            file.write("index\t" + "image\t" * has_images)
            writer.writeheader()
            for position, row in enumerate(map(json.loads, waiting)):
                file.write(f"{row['id'] if 'id' in all_whole else position}\t")
                if has_images:
                    file.write(f"{_in_base64(pictures[position])}\t")
                writer.writerow(row | _guarded(row, all_converted - all_whole))
    if not has_images:
        del limits[_NO_IMAGE]
    return [f"{limit}: {counted(count, 'row')}." for limit, count in limits.items()]


_NO_IMAGE = "VLMEvalKit skips rows without an image"


def _limits(record: Record) -> Iterator[str]:
    if not record.image_hashes:
        yield _NO_IMAGE
    if not record.options:
        yield "VLMEvalKit cannot grade rows without options, so score its replies with `predictions import`"
    if record.answer_kind == Kind.MULTIPLE or (record.options and record.accepted_answers):
        yield "VLMEvalKit grades one letter, not several right options"


def _guarded(row: dict[str, Any], converted: set[str]) -> dict[str, str]:
    return {
        name: text + _GUARD
        for name in _SHOWN
        if (text := row.get(name)) and (name in converted or _MISSING.fullmatch(text))
    }


def _row(entry: Entry, terms: Terms) -> dict[str, Any]:
    record = entry.record
    if len(record.options) > len(ascii_uppercase):
        raise InputError(
            f"The instance {record.id!r} has {len(record.options)} options, and VLMEvalKit takes 26."
        )
    row = flat_row(record, terms) | dict(zip(ascii_uppercase, record.options, strict=False))
    row |= {name: to_json(row[name]) if row[name] else "" for name in LIST_COLUMNS}
    del row["options"]
    if entry.images:
        # The kit caches an image under this name for ever, so the name must follow from the content.
        row["image_path"] = _one_or_list([f"{image.sha256}.png" for image in entry.images])
    return row | {"answer": _letters(record), "category": record.task}


def _in_base64(images: Sequence[ImageFile]) -> str:
    return _one_or_list([base64.b64encode(image.read()).decode() for image in images]) if images else ""


def _one_or_list(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else repr(texts)


def _letters(record: Record) -> str:
    """An answer that names no option stays as it is."""
    several = record.answer_kind == Kind.MULTIPLE and not record.defect
    chosen = chosen_options(record.answer, record.options) if several else [record.answer]
    if not set(chosen) <= set(record.options):
        return record.answer
    return "".join(ascii_uppercase[record.options.index(option)] for option in chosen)
