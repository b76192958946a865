"""Predictions as plain values, and how their cells are read."""

from collections.abc import Mapping
from dataclasses import dataclass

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
    ids: Mapping[str, str]  # by column, since several could hold the id
    reply: Reply | None  # None where the other tool got none
    error: str = ""
    target: str = ""  # the right answer according to the file
    options: tuple[str, ...] = ()  # in the order in which the model saw them, lettered from A
    targets: tuple[str, ...] = ()  # where the file lists several right answers
    question: str = ""
    verdict: bool | None = None  # the file's own right or wrong, where it was asked for
    model: str = ""  # where the row names it

    @property
    def is_filled(self) -> bool:
        return bool(self.error or (self.reply and (self.reply.text or self.reply.finish_reason)))


@dataclass(frozen=True)
class Predictions:
    format: str
    rows: list[Prediction]
    problems: tuple[str, ...] = ()
    file: str = ""
    column: str = ""  # of the replies
    model: str = ""  # for rows that name none
    other_epochs: tuple[int, ...] = ()  # those that were left out
    id_columns: tuple[str, ...] = ("id",)  # the keys of `Prediction.ids`, the likeliest first


def verdict_in(cell: object) -> bool | None:
    """None for an empty cell. Inspect writes C, I and N (no answer)."""
    if (text := as_text(cell).strip().casefold()) not in _VERDICTS:
        raise InputError(f"its verdict {text[:40]!r} is neither right nor wrong, such as true, false, 1 or 0")
    return _VERDICTS[text]
