"""A row's optional fields. A value that does not fit its field is kept as an extra column."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from pixelproof.answers import Kind
from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import tidy, whole_number
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.tables import as_json, parse_json

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_UNSTORABLE = re.compile(r"[\ud800-\udfff]|(?<!\\)(?:\\\\)*+\\u0000")


def json_object(cell: object) -> dict[str, Any] | None:
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(ValueError):
            cell = parse_json(cell)
    return as_json(cell) if isinstance(cell, dict) else None


def texts_in(cell: object) -> tuple[str, ...] | None:
    """The texts of a list, also of one that is written into a cell. None if it holds anything else."""
    if isinstance(cell, str):
        listed = parse_list(cell) if cell.lstrip().startswith("[") else None
        cell = [cell] if listed is None else listed
    if not isinstance(cell, list):
        return None if isinstance(cell, dict | bytes) else tuple(filter(None, [tidy(cell)]))
    items = [each.get("answer", each) if isinstance(each, dict) else each for each in cell]
    if any(isinstance(each, list | dict | bytes) for each in items):
        return None
    return tuple(filter(None, map(tidy, items)))


def check_storable(value: object) -> None:
    text = _ENCODER.encode(value)
    if ("\\u0000" in text or not text.isascii()) and _UNSTORABLE.search(text):
        raise InputError("the row holds a NUL character or half of a surrogate pair, which cannot be stored")


def _text(limit: int) -> Callable[[object], str | None]:
    return lambda cell: text if len(text := tidy(cell)) <= limit else None


def _number(limit: int) -> Callable[[object], int | None]:
    return lambda cell: n if (n := whole_number(cell)) is not None and 0 <= n <= limit else None


def _share(cell: object) -> float | None:
    """From `0.05` or `5%`."""
    text = unicodedata.normalize("NFKC", tidy(cell))
    with suppress(ValueError):
        share = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        return share if 0 <= share <= 1 else None
    return None


def _among(words: Collection[str]) -> Callable[[object], str | None]:
    return lambda cell: word if (word := tidy(cell).lower()) in words else None


def _standing(cell: object) -> str | None:
    if tidy(cell) == "no systematic fault found":  # how an imported task's `confirmed` is worded
        return "confirmed"
    return _among({"suspect", "confirmed", "valid", "rejected", "corrected"})(cell)


# Field to the reader of its cell, which gives None for a value that does not fit.
DETAILS: dict[str, Callable[[object], Any]] = {
    "answer_kind": _among(set(Kind)),
    "profile": _text(200),
    "experiment": _text(200),
    "difficulty": _number(32_767),
    "seed": _number(2**63 - 1),
    "scene_id": _text(255),
    "prompt_family": _text(200),
    "decision": tidy,
    "scene": json_object,
    "unit": _text(100),
    "precision": _number(30),
    "tolerance": _share,
}
# These are believed only in our own exports.
JUDGEMENTS: dict[str, Callable[[object], Any]] = {
    "ruling": _among({"valid", "invalid", "corrected", "rewritten"}),
    "added_answers": texts_in,
    "defect": tidy,
    "left_out": tidy,
    "corrected_answer": tidy,
    "standing": _standing,
}
