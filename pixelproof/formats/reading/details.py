"""A row's optional fields. A value that does not fit its field is kept as an extra column."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from pixelproof.answers import Kind
from pixelproof.errors import InputError
from pixelproof.formats.reading.choices import tidy, whole_number
from pixelproof.formats.tables import as_json, parse_json

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_UNSTORABLE = re.compile(r"[\ud800-\udfff]|(?<!\\)(?:\\\\)*+\\u0000")


def json_object(cell: object) -> dict[str, Any] | None:
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(ValueError):
            cell = parse_json(cell)
    return as_json(cell) if isinstance(cell, dict) else None


def check_storable(value: object) -> None:
    text = _ENCODER.encode(value)
    if ("\\u0000" in text or not text.isascii()) and _UNSTORABLE.search(text):
        raise InputError("the row holds a NUL character or half of a surrogate pair, which cannot be stored")


def _text(limit: int) -> Callable[[object], str | None]:
    return lambda cell: text if len(text := tidy(cell)) <= limit else None


def _number(limit: int) -> Callable[[object], int | None]:
    return lambda cell: n if (n := whole_number(cell)) is not None and 0 <= n <= limit else None


def _among(words: Collection[str]) -> Callable[[object], str | None]:
    return lambda cell: word if (word := tidy(cell).lower()) in words else None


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
}
# These are believed only in our own exports.
JUDGEMENTS: dict[str, Callable[[object], Any]] = {
    "ruling": _among({"valid", "invalid", "corrected"}),
    "corrected_answer": tidy,
    "standing": _among({"suspect", "confirmed", "valid", "rejected", "corrected"}),
}
