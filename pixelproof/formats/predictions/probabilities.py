"""A table with a probability for each option, as classifiers' scripts write it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelproof.errors import InputError
from pixelproof.formats.predictions.settings import PredictionReading
from pixelproof.formats.predictions.tabular import OWN_IDS
from pixelproof.formats.tables import Row, as_text, column_key, read_table

UNNAMED = "column_1"  # pandas writes its index there
_FILES = ("path", "file", "filename", "file_name", "filepath", "file_path", "fname", "name")
_IMAGES = ("image", "image_path", "image_name", "image_file", "image_id", "img", "img_path")
ID_COLUMNS = (*OWN_IDS, *_FILES, *_IMAGES, UNNAMED)
_BLANK = ("", "nan", "na", "n/a", "null", "none")
_SLACK, _MOST_ROUNDING = 0.011, 0.2  # by how much any row may miss 1, and by how much more a rounded one

Numbers = NDArray[np.float64]


class ScaleError(InputError):
    """A row's numbers are not probabilities, and only the user can say what they are."""


def read_rows(
    path: Path, reading: PredictionReading, on_bad_row: Callable[[int, str], None]
) -> Iterator[Row]:
    expected = [reading.id_column] if reading.id_column else ID_COLUMNS[:-1]
    return map(_flat, read_table(path, optional=expected, on_bad_row=on_bad_row, encoding=reading.encoding))


def _flat(row: Row) -> Row:
    """A cell `p` that holds a list or a mapping becomes the columns `p.0` or `p.cat`, and so on."""
    if not {list, dict} & set(map(type, row.cells.values())):
        return row
    cells, names = dict(row.cells), dict(row.names)
    for key, cell in row.cells.items():
        if isinstance(cell, list | dict):
            for inner, value in cell.items() if isinstance(cell, dict) else enumerate(cell):
                name = f"{row.names[key]}.{inner}"
                cells[column_key(name)], names[column_key(name)] = value, name
    return Row(row.number, cells, names)


def numbers_in(cells: Mapping[str, Any], columns: Sequence[str]) -> Numbers:
    """NaN for an empty cell."""
    found: list[Any] = list(map(cells.get, columns))
    try:
        return np.fromiter(map(float, found), float, len(found))
    except (TypeError, ValueError):
        return np.array([_number(column, cell) for column, cell in zip(columns, found, strict=True)])


def _number(column: str, cell: object) -> float:
    text = as_text(cell).strip().replace("\N{MINUS SIGN}", "-")
    if text.lower() in _BLANK:
        return np.nan
    try:  # a probability has no thousands, so a comma is a decimal point
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"its {column[:40]!r} is {text[:40]!r}, which is no number") from None


def as_probabilities(numbers: Numbers, scale: str) -> tuple[Numbers, str]:
    """Shares that add up to 1, and what the numbers were. An empty cell is an option with no chance."""
    if np.isposinf(numbers).any():
        raise InputError("one of its numbers is infinite")
    empty = np.isnan(numbers)
    plain, logarithms = np.where(empty, 0, numbers), np.where(empty, -np.inf, numbers)
    is_positive, total = plain.min() >= 0, plain.sum()
    if scale == "logits" and np.isfinite(logarithms.max()):
        raised = np.exp(logarithms - logarithms.max())
        return raised / raised.sum(), "probabilities" if is_positive and _adds_up(plain) else "logits"
    if is_positive and total > 0:
        if _adds_up(plain):
            return plain / total, "probabilities"
        if _adds_up(plain / 100):
            return plain / total, "percentages"
        if scale == "shares":
            return plain / total, "shares"
    elif plain.max() <= 0 and abs((raised := np.exp(logarithms)).sum() - 1) <= _SLACK:
        return raised / raised.sum(), "log-probabilities"
    if is_positive:
        raise ScaleError(f"its numbers add up to {total:.4g}, and not to 1 or 100")
    raise ScaleError(f"it holds {plain.min():.4g}, which is no probability")


def _adds_up(shares: Numbers) -> bool:
    """Each number that was rounded may be out by half of its last digit."""
    if (miss := abs(shares.sum() - 1)) <= _SLACK:
        return True
    digits = next((n for n in range(2, 6) if np.allclose(shares, shares.round(n), rtol=0, atol=1e-7)), 9)
    return bool(miss <= _SLACK + min(_MOST_ROUNDING, len(shares) * 0.5 / 10**digits))
