"""Predictions as plain values, and how their cells are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pixelproof.errors import InputError
from pixelproof.formats.tables import as_text
from pixelproof.vlm.replies import Reply

POSITION = "doc_id"  # the column that holds no id but a row's position within its split, from 0
_VERDICTS = {
    **dict.fromkeys(("true", "1", "1.0", "yes", "c", "correct", "right"), True),
    **dict.fromkeys(("false", "0", "0.0", "no", "i", "n", "incorrect", "wrong"), False),
    **dict.fromkeys(("", "nan"), None),
}


@dataclass(frozen=True, slots=True)
class Prediction:
    where: str  # such as "row 7", for messages
    id: str
    reply: Reply | None  # None where the other tool got none
    error: str = ""
    target: str = ""  # the right answer according to the file
    options: tuple[str, ...] = ()  # in the order in which the model saw them, lettered from A
    targets: tuple[str, ...] = ()  # where the file lists several right answers
    ids: Mapping[str, str] = field(default_factory=dict)  # by column, where several could hold the id
    question: str = ""
    verdict: bool | None = None  # the file's own right or wrong, where it was asked for


@dataclass(frozen=True)
class Predictions:
    format: str
    rows: list[Prediction]
    problems: tuple[str, ...] = ()
    by_position: bool = False  # `Prediction.id` is a position in the dataset, from 0
    model: str = ""  # where the file names it
    other_epochs: tuple[int, ...] = ()  # those that were left out
    id_columns: tuple[str, ...] = ()  # the keys of `Prediction.ids`, the likeliest first


def verdict_in(cell: object) -> bool | None:
    """None for an empty cell. Inspect writes C, I and N (no answer)."""
    if (text := as_text(cell).strip().casefold()) not in _VERDICTS:
        raise InputError(f"its verdict {text[:40]!r} is neither right nor wrong, such as true, false, 1 or 0")
    return _VERDICTS[text]
