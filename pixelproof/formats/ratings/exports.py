"""Turns the exports of rating tools into plain rows, one for each rating."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pixelproof.formats.spreadsheet import as_typed
from pixelproof.formats.tables import Row, as_text, column_key, parse_json

_FLAG = "flag_"


class Export(NamedTuple):
    name: str
    signature: tuple[str, ...]  # the keys of the columns by which it is known
    item: str
    reviewer: str
    holds_label: Callable[[str], bool]  # by column key
    ratings_in: Callable[[Row], Iterator[Mapping[str, Any]]]  # each by column name
    left_out: str = ""
    layout: str = "long"
    is_nameless: bool = False  # it does not say who gave which rating

    def rows(self, row: Row) -> Iterator[Row]:
        for cells in self.ratings_in(row):
            names = {column_key(name): name for name in cells}
            yield Row(row.number, {column_key(name): cell for name, cell in cells.items()}, names)


def export_with(columns: Collection[str]) -> Export | None:
    return next((each for each in _EXPORTS if all(key in columns for key in each.signature)), None)


def _by_name(row: Row) -> dict[str, Any]:
    return {row.names[key]: cell for key, cell in row.cells.items()}


def _mturk(row: Row) -> Iterator[Mapping[str, Any]]:
    if row.text("AssignmentStatus").strip().casefold() == "rejected":
        return
    cells = _by_name(row)
    with suppress(ValueError, KeyError):  # a form of crowd elements puts all its fields in one cell
        cells |= _leaves("Answer", parse_json(as_text(cells["Answer.taskAnswers"])))
        del cells["Answer.taskAnswers"]
    # A group of radio buttons or tick boxes has a column of true and false for each choice.
    ticks = {
        name: as_text(cell).casefold() == "true"
        for name, cell in cells.items()
        if name.startswith("Answer.") and as_text(cell).casefold() in ("true", "false")
    }
    groups: dict[str, list[str]] = {}
    for name in ticks:
        groups.setdefault(name.removesuffix(".on").rpartition(".")[0], []).append(name)
    for group, names in groups.items():
        if len(names) > 1 and (group != "Answer" or names[0].endswith(".on")):
            chosen = (name.removesuffix(".on").rpartition(".")[2] for name in names if ticks[name])
            cells = {name: cell for name, cell in cells.items() if name not in names}
            cells["Answer.choice" if group == "Answer" else group] = "; ".join(sorted(chosen))
    yield cells


def _label_studio(row: Row) -> Iterator[Mapping[str, Any]]:
    task = {"id": row.cells.get("id")} | _leaves("data", row.cells.get("data"))
    for annotation in _objects(row.cells.get("annotations")):
        if annotation.get("was_cancelled"):
            continue
        who = annotation.get("completed_by")
        cells = task | {"completed_by": who.get("email") or who.get("id") if isinstance(who, dict) else who}
        for result in _objects(annotation.get("result")):
            value = next(iter(_objects([result.get("value")])), {})
            given = value.get(as_text(result.get("type")), value.get("choices"))
            # A region, such as a box, is no label of the whole item.
            if given is not None and not {"x", "start", "points"} & set(value):
                listed = given if isinstance(given, list) else [given]
                cells[f"result.{as_text(result.get('from_name'))}"] = "; ".join(sorted(map(as_text, listed)))
        yield cells


def _own_reviews(row: Row) -> Iterator[Mapping[str, Any]]:
    cells = {name: as_typed(as_text(cell)) for name, cell in _by_name(row).items()}

    def is_set(column: str) -> bool | None:
        return {"1": True, "true": True, "0": False, "false": False}.get(row.text(column).strip().casefold())

    flags = [key.removeprefix(_FLAG) for key in row.cells if key.startswith(_FLAG) and is_set(key)]
    cells[row.names["valid"]] = {True: "valid", False: "flagged", None: ""}[is_set("valid")]
    if not row.text("answer") and is_set("answer_matches") is False:
        cells["answer"] = "I can't tell"
    yield cells | {"flags": " ".join(flags), "same_answer": "1" if is_set("same_answer") else ""}


def _leaves(name: str, value: Any) -> dict[str, Any]:
    """The plain values inside nested objects, under dotted names."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, dict):
        return {name: value}
    return {
        leaf: cell for key, inner in value.items() for leaf, cell in _leaves(f"{name}.{key}", inner).items()
    }


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


_EXPORTS = (
    Export(
        "an MTurk batch",
        ("hitid", "workerid"),
        item="HITId",
        reviewer="WorkerId",
        holds_label=lambda key: key.startswith("answer."),
        ratings_in=_mturk,
        left_out="rejected assignments",
    ),
    Export(
        "Label Studio's export",
        ("id", "data", "annotations"),
        item="id",
        reviewer="completed_by",
        holds_label=lambda key: key.startswith("result."),
        ratings_in=_label_studio,
        left_out="skipped tasks",
    ),
    Export(
        "a study's reviews",
        ("item_id", "reviewer", "valid", "answer_matches"),
        item="item_id",
        reviewer="reviewer",
        holds_label=lambda key: key == "valid",
        ratings_in=_own_reviews,
    ),
)
