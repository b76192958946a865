"""Predictions with a row each: a plain table, VLMEvalKit's results and lmms-eval's samples."""

import shlex
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.predictions.records import POSITION, Prediction, Predictions, verdict_in
from pixelproof.formats.predictions.settings import PredictionReading
from pixelproof.formats.reading.columns import Origin
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.tables import Row, as_text, column_key, read_table
from pixelproof.vlm.replies import CUT_OFF, REFUSAL, Reply

OWN_IDS = ("id", "instance_id", "example_id", "item_id", "question_id", "questionid", "pid", "index")
_IDS = (*OWN_IDS, POSITION)  # the likeliest first
_FILTERED, _UNFILTERED = "filtered_resps", "resps"
_HARNESS_REPLIES = ("prediction", _FILTERED)
_RAW_REPLIES = (
    "response",
    "reply",
    "model_response",
    "model_output",
    "generation",
    "generated_text",
    "predict",
)
_REPLIES_OR_KEYS = ("output", "completion")  # a training set keeps its right answers under these too
_EXTRACTED = (
    "pred",
    "model_answer",
    "predicted_answer",
)  # beside a raw reply, another scorer's reading of it
_REPLIES = (*_HARNESS_REPLIES, *_RAW_REPLIES, *_REPLIES_OR_KEYS, *_EXTRACTED)
_TARGETS = ("target", "recorded_answer", "answer")
_MODELS = ("model", "model_id")
_NEVER_REPLIES = (*_IDS, *_MODELS, "finish_reason", "confidence", "rationale", "target", "recorded_answer")
_LLAVA = frozenset({"question_id", "text", "answer_id"})
_FAILED_CALL = ("Failed to obtain answer", "[LMMS_EVAL_REQUEST_FAILED", "[LMMS_EVAL_BUDGET_EXCEEDED]")
_FULL_CELL = range(32_760, 32_768)  # xlsx keeps 32,767 characters, of which the last few may be spaces
_CUT_BY_XLSX = "An xlsx cell cut the reply at 32,767 characters. Import the results as TSV or JSON."
_FINISH_REASONS = {"length": CUT_OFF, "max_tokens": CUT_OFF, "content_filter": REFUSAL, "refusal": REFUSAL}
_PROBABILITIES = "If there is a probability for each option, use --probabilities."
_LONGEST_LIST = 10_000
_MOST_LISTED = 30


class OtherTableError(InputError):
    """The table holds no predictions for the dataset: it has no ids, or neither the dataset's ids nor replies."""


class _Columns(NamedTuple):
    ids: Sequence[str]
    reply: str
    target: str
    verdict: str
    letters: Sequence[str]


def read_prediction_table(path: Path, reading: PredictionReading, keys: Container[str]) -> list[Predictions]:
    """One for each column of replies. `keys` are the dataset's ids."""
    problems: list[str] = []
    rows = read_table(
        path,
        optional=(*_IDS, *_REPLIES, *_TARGETS, reading.id_column, *reading.answer_column),
        on_bad_row=lambda number, message: problems.append(f"row {number}: {message}"),
        encoding=reading.encoding,
    )
    head = list(islice(rows, 200))  # JSON may leave an empty cell out
    if not head:
        return [Predictions("table", [], tuple(problems))]
    names = {key: name for row in head for key, name in row.names.items()}
    chosen = _columns(path, head, names, reading, keys)
    if is_filtered := _is_lmms(names) and [columns.reply for columns in chosen] == [_FILTERED]:
        chosen.append(chosen[0]._replace(reply=_UNFILTERED))
    found: list[list[Prediction]] = [[] for _ in chosen]
    filters: dict[str, None] = {}
    for row in chain(head, rows):
        filters[row.text("filter")] = None
        if reading.filter not in ("", row.text("filter")):
            continue
        if _is_loss(row.cells.get(_FILTERED)):
            raise InputError(
                f"{path.name}: its samples hold log-likelihoods, not replies. Run a task that generates text."
            )
        try:
            for predictions, columns in zip(found, chosen, strict=True):
                predictions.append(_prediction(row, columns))
        except InputError as error:
            problems.append(f"row {row.number}: {error}")
    if reading.filter and reading.filter not in filters:
        raise InputError(
            f"{path.name}: it has no filter {reading.filter!r}, only {', '.join(filters) or 'none'}"
        )
    kind = (
        "lmms-eval"
        if _is_lmms(names)
        else "vlmevalkit"
        if {"index", "prediction"} <= names.keys()
        else "table"
    )
    read = [
        Predictions(
            kind,
            predictions,
            tuple(problems),
            column=names.get(columns.reply, columns.reply),
            id_columns=tuple(columns.ids),
        )
        for predictions, columns in zip(found, chosen, strict=True)
    ]
    if is_filtered:
        return [_one_filter(path, read[0], read[1], [reading.filter] if reading.filter else filters)]
    if len(read) > 1:
        return [replace(each, rows=[replace(row, model=each.column) for row in each.rows]) for each in read]
    return read


def _columns(
    path: Path,
    head: Sequence[Row],
    names: Mapping[str, str],
    reading: PredictionReading,
    keys: Container[str],
) -> list[_Columns]:
    def is_there(column: str) -> bool:
        return column_key(column) in names or any(_cell(row, column) is not None for row in head)

    listed = ", ".join(name[:40] for name in list(names.values())[:_MOST_LISTED])
    ids = [column_key(reading.id_column)] if reading.id_column else _id_columns(head[0], names)
    if not (ids and is_there(ids[0])):
        raise OtherTableError(
            f"{path.name}: name the column of ids (--id-column); its columns are: {listed}\n{_PROBABILITIES}"
        )
    for name in filter(None, (*reading.answer_column, reading.verdict_column)):
        if not is_there(name):
            raise InputError(f"{path.name}: it has no column {name!r}; its columns are: {listed}")
    replies = list(dict.fromkeys(map(column_key, reading.answer_column)))
    if not replies:
        known = {*_NEVER_REPLIES, *ids, column_key(reading.verdict_column)}
        possible = {key: name for key, name in names.items() if key not in known}
        replies = _reply_columns(possible, is_llava=names.keys() >= _LLAVA)
        if len(replies) != 1:
            is_ours = any(as_text(_cell(row, column)).strip() in keys for row in head for column in ids)
            question = _which_column(head[0], [possible[key] for key in replies], possible)
            raise (InputError if replies or is_ours else OtherTableError)(f"{path.name}: {question}")
    if len(replies) > 1 and reading.verdict_column:
        raise InputError("One --verdict-column cannot score several models. Import each column on its own.")
    target = _first([name for name in _TARGETS if name not in replies], names)
    letters = [each for each in takewhile(names.__contains__, ascii_lowercase) if each not in replies]
    return [_Columns(ids, reply, target, reading.verdict_column, letters) for reply in replies]


def _is_lmms(names: Collection[str]) -> bool:
    return POSITION in names and _FILTERED in names


def _one_filter(path: Path, filtered: Predictions, raw: Predictions, filters: Collection[str]) -> Predictions:
    """A log may have a row for each filter. Each is one reading of the same reply, so we read that reply itself."""
    positions = len({row.ids.get(POSITION) for row in filtered.rows})
    if positions == len(filtered.rows):  # a filter may have replaced the words that mark a failed call
        rows = [whole if whole.error else row for row, whole in zip(filtered.rows, raw.rows, strict=True)]
        return replace(filtered, rows=rows)
    if (
        len(filters) > 1
        and len({(row.ids.get(POSITION), row.reply, row.verdict) for row in raw.rows}) > positions
    ):
        options = " or ".join(f"--filter {shlex.quote(name)}" for name in filters)
        raise InputError(f"{path.name}: it has a row for each filter, and they differ. Choose one: {options}")
    return raw


def _first(candidates: Sequence[str], names: Collection[str]) -> str:
    return next((name for name in candidates if name in names), "")


def _id_columns(row: Row, names: Collection[str]) -> list[str]:
    """lmms-eval keeps a sample's own id inside `doc`, or inside what it hands to a metric."""
    inner = [
        f"{column}.{name}"
        for name in (OWN_IDS if _is_lmms(names) else ())
        for column, cell in row.cells.items()
        if isinstance(cell, dict) and name in map(column_key, cell)
    ]
    return [*(name for name in OWN_IDS if name in names), *inner, *([POSITION] if POSITION in names else [])]


def _reply_columns(possible: Collection[str], *, is_llava: bool) -> list[str]:
    """Those that are named like replies. `answer` and `text` are, only where no other column could be."""
    if harness := _first(_HARNESS_REPLIES, possible):
        return [harness]
    has_raw = any(name in possible for name in _RAW_REPLIES)
    if found := [name for name in _REPLIES if name in possible and not (has_raw and name in _EXTRACTED)]:
        return found
    if is_llava or set(possible) - {"prompt", "metadata"} == {"text"}:
        return ["text"]
    return ["answer"] if set(possible) == {"answer"} else []


def _which_column(first: Row, rivals: Sequence[str], possible: Mapping[str, str]) -> str:
    if rivals:
        doubt = f"the replies could be in {' or '.join(rivals)}."
    elif {"question", "answer"} <= possible.keys():
        doubt = "it has questions and answers, like the dataset itself. If it also holds replies, name their column."
    else:
        doubt = "name the column of replies."
    readings = [
        f"  --answer-column {shlex.quote(name)} reads row {first.number} as {first.text(name)[:60]!r}"
        for name in (rivals or list(possible.values()))[:_MOST_LISTED]
    ]
    several = ["If there is a column for each model, give the option once for each."] * (len(readings) > 1)
    shares = [_PROBABILITIES] * (len(readings) > 1 > len(rivals))
    return "\n".join([doubt, *readings, *several, *shares])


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


def _reply_text(row: Row, column: str) -> str:
    cell = _cell(row, column)
    if column == _UNFILTERED and cell is None:  # lmms-eval leaves it out where the filter changed nothing
        cell = row.cells.get(_FILTERED)
    while column in (_FILTERED, _UNFILTERED) and isinstance(cell, list):  # one entry for each repeat
        cell = cell[0] if cell else ""
    return as_text(cell)


def _prediction(row: Row, columns: _Columns) -> Prediction:
    text, target = _reply_text(row, columns.reply), row.cells.get(columns.target)
    error = text if any(mark in text for mark in _FAILED_CALL) else _CUT_BY_XLSX * (len(text) in _FULL_CELL)
    return Prediction(
        where=f"row {row.number}",
        ids={column: as_text(_cell(row, column)) for column in columns.ids},
        reply=None if error else Reply(text, _FINISH_REASONS.get(row.text("finish_reason").lower(), "")),
        error=error,
        model=next(filter(None, (row.text(column).strip() for column in _MODELS)), ""),
        target=as_text(target),
        options=_options(row, columns.letters),
        targets=_listed(target),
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
