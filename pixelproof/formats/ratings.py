"""Reads a table of ratings: who gave which label to which item."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pixelproof.errors import InputError, first_few
from pixelproof.formats.tables import read_table

_COLUMNS = ("item", "reviewer", "label")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # East Asian keyboards type these wide


@dataclass(frozen=True, slots=True)
class Rating:
    row: int
    item: str
    reviewer: str
    label: str
    extra: Mapping[str, str] = field(default_factory=dict)  # the other columns, by column key


def read_ratings(path: Path) -> list[Rating]:
    """One rating per item and reviewer. An empty label is a missing rating, and is left out.

    Labels that differ only in letter case or a final full stop are one label, spelled as it first appears.
    """
    problems: list[str] = []
    spellings: dict[str, str] = {}
    ratings: dict[tuple[str, str], Rating] = {}

    def report(number: int, message: str) -> None:
        problems.append(f"row {number}: {message}")

    for row in read_table(path, required=_COLUMNS, on_bad_row=report):
        item, reviewer, label = (
            unicodedata.normalize("NFC", row.text(name).translate(_NARROW).strip()) for name in _COLUMNS
        )
        if not label:
            continue
        if not item or not reviewer:
            report(row.number, f"the label {label!r} has no {'reviewer' if item else 'item'}")
            continue
        extra = {key: row.text(key).strip() for key in row.cells if key not in _COLUMNS}
        rating = Rating(
            row.number, item, reviewer, spellings.setdefault(label.casefold().removesuffix("."), label), extra
        )
        first = ratings.setdefault((item, reviewer), rating)
        if first.label != rating.label:
            problems.append(
                f"rows {first.row} and {row.number}: {reviewer!r} gave item {item!r} "
                f"both {first.label!r} and {label!r}"
            )
    if problems:
        raise InputError(f"{path.name}: " + list_problems(problems))
    if not ratings:
        raise InputError(f"{path.name}: it holds no ratings; it needs the columns item, reviewer and label")
    return list(ratings.values())


def list_problems(problems: list[str]) -> str:
    return "; ".join(first_few(problems))
