"""Turns tables in which one cell holds several ratings into plain rows, one for each rating."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.ratings import headings
from pixelproof.formats.ratings.exports import Export
from pixelproof.formats.ratings.layouts import Head, Layout, whole_number
from pixelproof.formats.ratings.params import LAYOUTS
from pixelproof.formats.reading.lists import parse_list
from pixelproof.formats.tables import Row, as_text, column_key

_TOTAL = re.compile(r"(?:grand_)?totals?|sum|all")  # as Excel, R and pandas name their margins
_MOST_COUNTED = 1_000_000  # items of a cross table, or ratings in one cell


def packed(head: Head, layout: Layout | None) -> Export | None:
    """None for a table that has one rating to a cell."""
    if layout == Layout.CROSSED or (layout is None and _is_crossed(head)):
        return _crossed(head)
    column = _column_of_lists(head, layout)
    return _lists(head, column, are_counts=layout == Layout.COUNTS) if column else None


def _is_crossed(head: Head) -> bool:
    """Its rows are named as its columns are, and it holds counts."""
    first, *others = head.names
    return (
        len(others) > 1
        and not (headings.ITEM.fullmatch(first) or headings.REVIEWER.fullmatch(first) or head.chosen)
        and _categories(map(column_key, head.values(first))) == _categories(others)
        and all(whole_number(value or "0") is not None for key in others for value in head.values(key))
        and not all(map(str.isdecimal, others))  # items and reviewers may both be numbered from 1
    )


def _categories(keys: Iterable[str]) -> list[str]:
    """Without a row or column of totals."""
    return sorted(key for key in keys if not _TOTAL.fullmatch(key))


def _crossed(head: Head) -> Export:
    (first, *others), items = head.names, count(1)

    def ratings_in(row: Row) -> Iterator[Mapping[str, Any]]:
        if _TOTAL.fullmatch(column_key(row.text(first))):
            return
        for key in (key for key in others if not _TOTAL.fullmatch(key)):
            for _ in range(_count(row, row.cells.get(key))):
                if (item := next(items)) > _MOST_COUNTED:
                    raise InputError(f"the counts add up to over {_MOST_COUNTED:,} items")
                yield {"item": str(item), "reviewer": "rows", "label": row.text(first)}
                yield {"item": str(item), "reviewer": "columns", "label": head.names[key]}

    return Export(LAYOUTS["crossed"], (), "item", "reviewer", "label".__eq__, ratings_in, layout="crossed")


def _count(row: Row, cell: object) -> int:
    if (number := whole_number(as_text(cell).strip() or "0")) is None or number > _MOST_COUNTED:
        raise InputError(f"row {row.number}: {as_text(cell)[:40]!r} is no count up to {_MOST_COUNTED:,}")
    return number


def _column_of_lists(head: Head, layout: Layout | None) -> str:
    """The column that holds all of an item's ratings. Empty if there is none."""
    holders = [key for key in head.names if _holds_lists(head, key)]
    if named := head.chosen.get("label"):
        is_packed = named[0] in holders and layout in (None, Layout.COUNTS)
        return (
            named[0] if layout == Layout.LISTS or (is_packed and not _names_reviewers(head, holders)) else ""
        )
    if layout != Layout.LISTS and (layout or _names_reviewers(head, holders)):
        return ""
    holders = [key for key in holders if not _lists_people(head, key)]
    likely = [key for key in holders if _plainly_lists_ratings(head, key)]
    by_name = [key for key in holders if isinstance(head.rows[0].cells.get(key), dict)]  # these may be counts
    if (len(likely) == 1 and set(by_name) <= set(likely)) or (layout and len(holders) == 1):
        return (likely or holders)[0]
    if not (holders or layout):
        return ""
    choices = [f"  --map label={head.names[key]}, which holds {head.example(key)}" for key in holders]
    raise InputError(
        "\n".join(
            [
                "which column holds all the ratings of an item? Name it with --map label=COLUMN",
                *choices,
                "Add --layout counts if it holds a count for each label. If none does, give another --layout.",
            ]
        )
    )


def _names_reviewers(head: Head, holders: Sequence[str]) -> bool:
    """Then a list is one person's: a column names the reviewer of each row, or each reviewer has a column."""
    named = head.chosen.get("reviewer") or head.matching(headings.REVIEWER)
    return len(named) > 1 or any(key not in holders for key in named) or len(head.numbered(head.names)) > 1


def _holds_lists(head: Head, key: str) -> bool:
    cells = [cell for row in head.rows if (cell := row.cells.get(key))]
    may_be_bare = headings.LABELS.fullmatch(key) or headings.REVIEWERS.fullmatch(key)

    def is_list(cell: object) -> bool:
        if isinstance(cell, str):
            return parse_list(cell) is not None if cell[0] == "[" else bool(may_be_bare and "," in cell)
        return isinstance(cell, list | dict)

    return 2 * sum(map(is_list, cells)) > len(cells)


def _lists_people(head: Head, key: str) -> bool:
    is_plain = not any(isinstance(each, dict) for each in _entries(head.rows[0].cells.get(key)))
    return is_plain and bool(headings.REVIEWERS.fullmatch(key))


def _plainly_lists_ratings(head: Head, key: str) -> bool:
    """By its name, and since people agree: one person's tags for an item never repeat, and numbers may be counts."""
    cells = [row.cells.get(key) for row in head.rows]
    if not (headings.LABELS.fullmatch(key) or headings.REVIEWERS.fullmatch(key)):
        return False
    if all(isinstance(cell, dict) and all(as_text(n).isdecimal() for n in cell.values()) for cell in cells):
        return False
    given = ([_rating(each)[1] for each in _entries(cell)] for cell in cells)
    return any(len(set(labels)) < len(labels) for labels in given)


def _entries(cell: object) -> list[Any]:
    if isinstance(cell, dict):
        return [{"reviewer": name, "label": label} for name, label in cell.items()]
    if isinstance(cell, str):
        return cell.split(",") if (listed := parse_list(cell)) is None else listed
    return cell if isinstance(cell, list) else [cell]


def _rating(entry: object) -> tuple[str, str]:
    """Who gave it, if the entry says so, and its label."""
    if not isinstance(entry, dict):
        return "", as_text(entry)
    who, labels = (
        [as_text(cell) for name, cell in entry.items() if pattern.fullmatch(column_key(name))]
        for pattern in (headings.REVIEWER, headings.LABEL)
    )
    if len(labels) != 1:
        raise InputError(
            f"a rating needs one field for its label, and this one has: {', '.join(entry)[:200]}"
        )
    return "".join(who[:1]), labels[0]


def _lists(head: Head, column: str, *, are_counts: bool) -> Export:
    ids = (key for key in head.matching(headings.ITEM) if len(set(head.values(key))) == len(head.rows))
    item = next(iter(head.chosen.get("item") or ids), "")
    lists_people = (key for key in head.names if key != column and _lists_people(head, key))
    people = next(iter(head.chosen.get("reviewer") or lists_people), "")
    entries = (each for row in head.rows for each in _entries(row.cells.get(column)))
    is_nameless = are_counts or not (people or any(_rating(each)[0] for each in entries))
    item_name = head.names.get(item, "its row")
    people_name = head.names.get(people, "its place in the cell" if is_nameless else "the cell")

    def ratings_in(row: Row) -> Iterator[Mapping[str, Any]]:
        given = list(map(_rating, _entries(cell := row.cells.get(column))))
        if are_counts:
            if cell and not isinstance(cell, dict):
                raise InputError(f"row {row.number}: the counts do not name their labels")
            given = [("", label) for label, number in given for _ in range(_count(row, number))]
        names = _entries(row.cells.get(people)) if people else [who for who, _ in given]
        if len(names) != len(given):
            raise InputError(f"row {row.number} lists {len(names)} reviewers for {len(given)} ratings")
        about = {
            row.names[key]: row.cells[key] for key in head.chosen.get("world", ["world"]) if key in row.cells
        }
        for place, (who, (_, label)) in enumerate(zip(names, given, strict=True), 1):
            yield about | {
                item_name: row.text(item) if item else str(row.number),
                people_name: str(place) if is_nameless else who,
                head.names[column]: label,
            }

    layout = "counts" if are_counts else "lists"
    name = "counts by label" if are_counts else LAYOUTS[layout]
    return Export(name, (), item_name, people_name, column.__eq__, ratings_in, "", layout, is_nameless)
