"""Predictions with a row each: a plain table, VLMEvalKit's results and lmms-eval's samples."""

from collections.abc import Collection, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.predictions.records import POSITION, Prediction, Predictions, verdict_in
from pixelproof.formats.reading.columns import Origin
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.tables import Row, as_text, column_key, read_table
from pixelproof.vlm.replies import CUT_OFF, REFUSAL, Reply

_OWN_IDS = ("id", "instance_id", "example_id", "item_id", "question_id", "questionid", "pid", "index")
_IDS = (*_OWN_IDS, POSITION)  # the likeliest first
_RAW_REPLIES = ("response", "reply", "output", "completion")
_EXTRACTED = ("pred", "model_answer")  # beside a raw reply, these are another scorer's reading of it
_REPLIES = ("prediction", "filtered_resps", *_RAW_REPLIES, *_EXTRACTED)
_TARGETS = ("target", "recorded_answer", "answer")
_NO_REPLY = "Failed to obtain answer"  # VLMEvalKit's words for a call that failed
_FINISH_REASONS = {"length": CUT_OFF, "max_tokens": CUT_OFF, "content_filter": REFUSAL, "refusal": REFUSAL}
_LONGEST_LIST = 10_000


class _Columns(NamedTuple):
    ids: Sequence[str]
    reply: str
    target: str
    verdict: str
    letters: Sequence[str]


def read_prediction_table(
    path: Path, *, id_column: str, answer_column: str, verdict_column: str = ""
) -> Predictions:
    problems: list[str] = []
    rows = read_table(
        path,
        required=[name for name in (id_column, answer_column, verdict_column) if name and "." not in name],
        optional=(*_IDS, *_REPLIES, *_TARGETS),
        on_bad_row=lambda number, message: problems.append(f"row {number}: {message}"),
    )
    head = list(islice(rows, 200))  # JSON may leave an empty cell out
    if not head:
        return Predictions("table", [], tuple(problems))
    names = {key: name for row in head for key, name in row.names.items()}
    listed = ", ".join(name[:40] for name in list(names.values())[:30])
    for name in (id_column, answer_column, verdict_column):
        if "." in name and column_key(name) not in names and all(_cell(row, name) is None for row in head):
            raise InputError(f"{path.name}: it has no column {name!r}; its columns are: {listed}")
    lmms = {POSITION, "filtered_resps"} <= names.keys()
    ids = [column_key(id_column)] if id_column else _id_columns(head[0], names, nested=lmms)
    reply = column_key(answer_column) or _reply_column(path, names)
    if not ids or not reply:
        wanted = "answers (--answer-column)" if ids else "ids (--id-column)"
        raise InputError(f"{path.name}: name the column of {wanted}; its columns are: {listed}")
    target = _first([name for name in _TARGETS if name != reply], names)
    letters = list(takewhile(names.__contains__, ascii_lowercase))
    columns = _Columns(ids, reply, target, verdict_column, letters)
    predictions, models = [], set()
    for row in chain(head, rows):
        if reply == "filtered_resps" and _is_loss(row.cells.get(reply)):
            raise InputError(
                f"{path.name}: its samples hold log-likelihoods, not replies. Run a task that generates text."
            )
        models.add(row.text("model").strip())
        try:
            predictions.append(_prediction(row, columns))
        except InputError as error:
            problems.append(f"row {row.number}: {error}")
    kind = "lmms-eval" if lmms else "vlmevalkit" if {"index", "prediction"} <= names.keys() else "table"
    model = models.pop() if len(models) == 1 else ""
    return Predictions(kind, predictions, tuple(problems), ids[0] == POSITION, model, id_columns=tuple(ids))


def _first(candidates: Sequence[str], names: Collection[str]) -> str:
    return next((name for name in candidates if name in names), "")


def _id_columns(row: Row, names: Collection[str], *, nested: bool) -> list[str]:
    """lmms-eval keeps a sample's own id inside `doc`, or inside what it hands to a metric."""
    inner = [
        f"{column}.{name}"
        for name in (_OWN_IDS if nested else ())
        for column, cell in row.cells.items()
        if isinstance(cell, dict) and name in map(column_key, cell)
    ]
    return [*(name for name in _OWN_IDS if name in names), *inner, *([POSITION] if POSITION in names else [])]


def _reply_column(path: Path, names: Collection[str]) -> str:
    found = [name for name in _REPLIES if name in names]
    rivals = [name for name in found if name in _RAW_REPLIES] or found
    if len(rivals) > 1 and found[0] not in ("prediction", "filtered_resps"):
        raise InputError(f"{path.name}: the answers could be in {' or '.join(rivals)}; use --answer-column")
    if not found and "answer" in names and "question" in names:
        raise InputError(
            f"{path.name}: it has questions and answers but no predictions, like the dataset itself; "
            "if the answers are the model's, use --answer-column answer"
        )
    return _first([*found, "answer"], names)


def _cell(row: Row, column: str) -> Any:
    """`a.b` reaches a field inside the column `a`."""
    return Origin((column_key(column),)).value(row)


def _is_loss(cell: object) -> bool:
    """lmms-eval gives each option a loss and whether it is the greedy choice, with both perhaps as text."""
    match cell:
        case [list(first), *_]:
            return _is_loss(first)
        case [_, greedy] if str(greedy) in ("True", "False"):
            return str(cell[0]) not in ("True", "False")
    return False


def _prediction(row: Row, columns: _Columns) -> Prediction:
    cell = _cell(row, columns.reply)
    while columns.reply == "filtered_resps" and isinstance(cell, list):  # one entry for each repeat
        cell = cell[0] if cell else ""
    text, target = as_text(cell), row.cells.get(columns.target)
    failed = _NO_REPLY in text
    ids = {column: as_text(_cell(row, column)) for column in columns.ids}
    return Prediction(
        where=f"row {row.number}",
        id=ids[columns.ids[0]],
        reply=None if failed else Reply(text, _FINISH_REASONS.get(row.text("finish_reason").lower(), "")),
        error=text if failed else "",
        target=as_text(target),
        options=_options(row, columns.letters),
        targets=_listed(target),
        ids=ids,
        question=row.text("question"),
        verdict=verdict_in(_cell(row, columns.verdict)) if columns.verdict else None,
    )


def _options(row: Row, letters: Sequence[str]) -> tuple[str, ...]:
    """An empty column before the last filled one keeps its place."""
    cells = [row.text(letter) for letter in letters]
    while cells and not cells[-1]:
        cells.pop()
    return tuple(cells)


def _listed(cell: object) -> tuple[str, ...]:
    """The items of a list, which lmms-eval writes as a Python literal. It is parsed, never run."""
    if isinstance(cell, str) and cell.startswith("[") and len(cell) <= _LONGEST_LIST:
        cell = parse_list(cell)
    return tuple(map(as_text, cell)) if isinstance(cell, list) else ()
