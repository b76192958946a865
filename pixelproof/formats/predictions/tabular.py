"""Predictions with a row each: a plain table, VLMEvalKit's results and lmms-eval's samples."""

from collections.abc import Collection, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from string import ascii_uppercase

from pixelproof.errors import InputError
from pixelproof.formats.predictions.records import Prediction, Predictions
from pixelproof.formats.tables import Row, as_text, column_key, read_table
from pixelproof.vlm.replies import Reply

_IDS = ("id", "instance_id", "example_id", "item_id", "question_id", "index", "doc_id")  # the first wins
_REPLIES = (
    "prediction",
    "filtered_resps",
    "pred",
    "model_answer",
    "response",
    "reply",
    "output",
    "completion",
)
_TARGETS = ("target", "answer")
_NO_REPLY = "Failed to obtain answer"  # VLMEvalKit's words for a call that failed


def read_prediction_table(path: Path, *, id_column: str, answer_column: str) -> Predictions:
    problems: list[str] = []
    rows = read_table(
        path,
        required=[name for name in (id_column, answer_column) if name],
        optional=(*_IDS, *_REPLIES, *_TARGETS),
        on_bad_row=lambda number, message: problems.append(f"row {number}: {message}"),
    )
    head = list(islice(rows, 200))  # JSON may leave an empty cell out
    if not head:
        return Predictions("table", [], tuple(problems))
    names = {key: name for row in head for key, name in row.names.items()}
    lmms = {"doc_id", "filtered_resps"} <= names.keys()
    ids = column_key(id_column) or ("doc_id" if lmms else _first(_IDS, names))
    replies = column_key(answer_column) or _reply_column(path, names)
    if not ids or not replies:
        wanted = "answers (--answer-column)" if ids else "ids (--id-column)"
        found = ", ".join(name[:40] for name in list(names.values())[:30])
        raise InputError(f"{path.name}: name the column of {wanted}; its columns are: {found}")
    targets = _first([name for name in _TARGETS if name != replies], names)
    predictions = [_prediction(row, ids, replies, targets) for row in chain(head, rows)]
    kind = "lmms-eval" if lmms else "vlmevalkit" if {"index", "prediction"} <= names.keys() else "table"
    return Predictions(kind, predictions, tuple(problems), by_position=ids == "doc_id")


def _first(candidates: Sequence[str], names: Collection[str]) -> str:
    return next((name for name in candidates if name in names), "")


def _reply_column(path: Path, names: Collection[str]) -> str:
    found = [name for name in _REPLIES if name in names]
    if len(found) > 1 and found[0] not in ("prediction", "filtered_resps"):
        raise InputError(f"{path.name}: the answers could be in {' or '.join(found)}; use --answer-column")
    if not found and "answer" in names and "question" in names:
        raise InputError(
            f"{path.name}: it has questions and answers but no predictions, like the dataset itself; "
            "if the answers are the model's, use --answer-column answer"
        )
    return _first([*found, "answer"], names)


def _prediction(row: Row, ids: str, replies: str, targets: str) -> Prediction:
    cell = row.cells.get(replies)
    while replies == "filtered_resps" and isinstance(cell, list):  # one entry for each repeat
        cell = cell[0] if cell else ""
    text = as_text(cell)
    failed = _NO_REPLY in text
    return Prediction(
        where=f"row {row.number}",
        id=row.text(ids),
        reply=None if failed else Reply(text),
        error=text if failed else "",
        target=row.text(targets) if targets else "",
        options=tuple(takewhile(bool, map(row.text, ascii_uppercase))),
    )
