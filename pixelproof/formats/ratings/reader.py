"""Reads a file of ratings in any layout. Where it could be read in two ways, it asks."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.ratings.exports import export_with
from pixelproof.formats.ratings.layouts import Head, Layout
from pixelproof.formats.ratings.packed import packed
from pixelproof.formats.ratings.params import ReadRatings
from pixelproof.formats.ratings.table import Collector, RatingTable, label_key, list_problems
from pixelproof.formats.tables import Row, TableError, read_table

_EXPECTED = ("item", "reviewer", "label", "id", "item_id", "HITId", "WorkerId")
_LOOKS_MISSING = {"na", "n/a", "nan", "null", "#n/a", "<na>", "-", "?", ".", "*", "missing", "-99", "-999"}
_HEAD = 200  # rows that tell the columns, as JSON may leave empty cells out


@dataclass(frozen=True)
class HowRead:
    layout: Layout
    columns: dict[str, str]  # by field
    sentence: str
    is_nameless: bool  # the table does not say who gave which rating

    def as_json(self) -> dict[str, Any]:
        return {"layout": self.layout, "read_as": self.columns, "warnings": []}


def read_ratings(
    params: ReadRatings, *, categories: Collection[str] | None = None, extras: bool = False
) -> tuple[RatingTable, HowRead]:
    """An empty label is no rating. `categories` are those that the user listed, where they can list any.

    `extras` keeps each rating's answer and note too.
    """
    found, path = Collector(params.missing, extras), params.file
    layout = Layout(params.layout) if params.layout else None
    expected = (*_EXPECTED, *params.map.values())
    rows: Iterator[Row] = read_table(
        path, optional=expected, on_bad_row=found.report, encoding=params.encoding
    )
    first = list(islice(rows, _HEAD))
    export = (
        export_with({key for row in first for key in row.names}) if layout in (None, Layout.LONG) else None
    )
    try:
        if first and not export:
            export = packed(Head(first, params.map, None), layout)
        if export:
            rows = chain.from_iterable(map(export.rows, chain(first, rows)))
            first = list(islice(rows, _HEAD))
        if not first:
            found.table()
            raise InputError(list_problems(found.problems) or "it holds no ratings")
        head = Head(first, params.map, export)
        reading = head.reading(Layout.LONG if export else layout)
        found.add(chain(first, rows), reading)
        table = found.table()
        if found.problems:
            raise InputError(list_problems(found.problems))
        if not len(table.row):
            raise InputError("it holds no ratings")
        if reading.layout in (Layout.WIDE, Layout.TRANSPOSED) and not reading.only:
            _ask_about_loners(table, reading.layout)
        _ask_about_missing(table, categories)
    except TableError:
        raise
    except InputError as error:
        raise TableError(path, str(error)) from None
    read_as = {field: head.names[key] for field, key in reading.columns.items()}
    layout = Layout(export.layout) if export else reading.layout
    is_nameless = export.is_nameless if export else layout == Layout.COUNTS
    return table, HowRead(layout, read_as, f"Read as {head.describe(reading)}.", is_nameless)


def _ask_about_loners(table: RatingTable, layout: Layout) -> None:
    if layout == Layout.WIDE:
        loners, whose, example = table.loners(table.reviewer, table.reviewers), "reviewer", "Ana,Ben"
        # Two people may well differ on each of a few items.
        is_odd = len(table.reviewers) > 2 or len(table.items) > 3
    else:
        loners, whose, example = table.loners(table.item, table.items), "item", "Q1,Q2"
        # An item may well have labels of its own, so only a column that is not numbered as most are stands out.
        loners = [name for name in loners if not name[-1].isdigit()]
        is_odd = 2 * sum(name[-1].isdigit() for name in table.items) >= len(table.items)
    if loners and is_odd:
        raise InputError(
            f"the column {loners[0]!r} shares no label with the others, so it may hold something else than "
            f"ratings. List the {whose}s' columns, as in --map {whose}={example}"
        )


def _ask_about_missing(table: RatingTable, categories: Collection[str] | None) -> None:
    doubtful = _LOOKS_MISSING.difference(map(label_key, categories or ()))
    for code, name in enumerate(table.labels):
        if label_key(name) in doubtful:
            rows = table.row[table.label == code]
            raise InputError(
                f"{f'row {rows[0]}' if len(rows) else 'the header'} has the label {name!r}. If that marks a missing "
                f"rating, say so with --missing {name}"
                + (
                    ""
                    if categories is None
                    else ". If it is a label like the others, list them all with --categories"
                )
            )
