"""Reads a table of ratings: who gave which label to which item, in a row per rating or a column per reviewer."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelproof.answers.notation import narrow
from pixelproof.errors import InputError, first_few
from pixelproof.formats.tables import Row, as_text, column_key, read_table, table_encoding
from pixelproof.stats import scales
from pixelproof.stats.ratings import Ratings

_COLUMNS = ("item", "reviewer", "label")
_ITEM_COLUMNS = ("item", "id", "item_id", "column_1", "unnamed:_0")  # the last two are pandas' index
_ABOUT_THE_ITEM = {
    *_ITEM_COLUMNS,
    "world",
    "task",
    "question",
    "image",
    "text",
    "note",
    "notes",
    "comment",
    "comments",
    "remark",
    "remarks",
}
# A table with such a column has a row per rating, and must not be taken for one with a column per reviewer.
_PER_RATING = re.compile(
    r"(?:reviewer|rater|annotator|coder|judge|worker|user|label|rating|score|verdict)(?:_?id|_name)?"
)
_LOOKS_MISSING = {"na", "n/a", "nan", "null", "#n/a", "<na>", "-", "?", ".", "missing", "-99", "-999"}
_HEAD = 200  # rows that tell the columns, as JSON may leave empty cells out


@dataclass(frozen=True, slots=True)
class Rating:
    row: int
    item: str
    reviewer: str
    label: str
    extra: Mapping[str, str] = field(default_factory=dict)  # the other columns, by column key


@dataclass(frozen=True, eq=False)
class RatingTable:
    """One entry per rating in each array. Reviewers and labels are spelled as they first appear."""

    row: NDArray[np.intc]
    item: NDArray[np.intc]
    reviewer: NDArray[np.intc]
    label: NDArray[np.intc]
    items: list[str]
    reviewers: list[str]
    labels: list[str]
    worlds: dict[int, str]  # by item, where the table names one
    extras: dict[int, dict[str, str]]  # by row, if they were asked for
    warnings: list[str]

    def ratings(self) -> list[Rating]:
        columns = (each.tolist() for each in (self.row, self.item, self.reviewer, self.label))
        return [
            Rating(
                row, self.items[item], self.reviewers[reviewer], self.labels[label], self.extras.get(row, {})
            )
            for row, item, reviewer, label in zip(*columns, strict=True)
        ]

    def for_statistics(
        self, declared: Sequence[str] = (), scale: str = "nominal", *, is_linear: bool = False
    ) -> Ratings:
        """`declared` names every possible label, in order. `scale` is nominal, ordinal or interval."""
        known = _Codes(label_key)
        codes = np.array([known[name] for name in (*declared, *self.labels)])
        if (
            declared
            and (strays := np.flatnonzero(codes[len(declared) :] > codes[: len(declared)].max())).size
        ):
            row, name = self.row[self.label == strays[0]][0], self.labels[strays[0]]
            raise InputError(f"Row {row} has the label {name!r}, which is not in --categories.")
        codes, names, weights = codes[len(declared) :], known.spellings, None
        if scale != "nominal":
            is_ordinal = scale == "ordinal"
            given = scales.ordered(
                list(map(label_key, names)), is_ordinal=is_ordinal, is_declared=bool(declared)
            )
            values, firsts, places = np.unique(given, return_index=True, return_inverse=True)
            codes, names = places[codes], [names[at] for at in firsts]
            weights = scales.Scale.of(values, is_ordinal=is_ordinal, is_linear=is_linear)
        cluster = None
        if self.worlds:  # an item without a world is a cluster of its own
            worlds, cluster = _Codes(str), np.arange(len(self.items)) + len(self.items)
            cluster[list(self.worlds)] = [worlds[name] for name in self.worlds.values()]
        raters = sorted(self.reviewers)
        place = {name: at for at, name in enumerate(raters)}
        rater = np.array([place[name] for name in self.reviewers])[self.reviewer]
        return Ratings(
            self.item.astype(np.intp), rater, codes[self.label], tuple(raters), tuple(names), cluster, weights
        )


def item_key(item: str) -> str:
    """Ids are alike only if they differ in the width or composition of their characters: 007 is not 7."""
    return (item if item.isascii() else narrow(item)).strip()


def reviewer_key(name: str) -> str:
    """One spelling for `Ana` and `ana`, `1` and `1.0`, and straight and curly apostrophes."""
    return re.sub(r"^([+-]?\d+)\.0+$", r"\1", " ".join(narrow(name).casefold().split()))


def label_key(label: str) -> str:
    """As `reviewer_key`, and without a final full stop."""
    key = reviewer_key(label)
    return key.removesuffix(".") or key


def read_ratings(path: Path, *, missing: Collection[str] = (), encoding: str = "") -> list[Rating]:
    """One rating per item and reviewer. An empty label, or one in `missing`, is left out."""
    return read_rating_table(path, missing=missing, encoding=encoding, extras=True).ratings()


def read_rating_table(
    path: Path, *, missing: Collection[str] = (), encoding: str = "", extras: bool = False
) -> RatingTable:
    """The same ratings as arrays, at a few bytes each. `extras` keeps the other columns too."""
    found = _Collector(missing, extras)
    encoding = table_encoding(path, encoding)
    rows = read_table(path, optional=(*_COLUMNS, "id"), on_bad_row=found.report, encoding=encoding)
    head = list(islice(rows, _HEAD))
    names = {key: name for row in head for key, name in row.names.items() if key in row.cells}
    item_column = next((key for key in _ITEM_COLUMNS if key in names), "")
    if item_column and {"reviewer", "label"} <= set(names):
        found.add_rows(chain(head, rows), item_column)
    elif item_column and len(set(names) - _ABOUT_THE_ITEM) > 1 and not any(map(_PER_RATING.fullmatch, names)):
        found.add_columns(chain(head, rows), item_column)
    elif head:
        absent = " or ".join(repr(name) for name in _COLUMNS if name not in names)
        raise InputError(
            f"{path.name}: it has no column {absent}; its columns are: "
            f"{', '.join(name[:40] for name in list(names.values())[:30])}. "
            "It needs item, reviewer and label, or item and a column for each reviewer."
        )
    table = found.table()
    if found.problems:
        raise InputError(f"{path.name}: " + list_problems(found.problems))
    if not len(table.row):
        raise InputError(f"{path.name}: it holds no ratings; it needs the columns item, reviewer and label")
    if encoding and not encoding.startswith("utf-8"):
        table.warnings.append(
            f"{path.name} was read as {encoding}. If that is wrong, name another with --encoding."
        )
    return table


def list_problems(problems: list[str]) -> str:
    return "; ".join(first_few(problems))


class _Codes(dict[str, int]):
    """Numbers texts from 0 as they are first looked up. Texts of one key share a number, and a blank has -1."""

    def __init__(self, key: Callable[[str], str], blank: Iterable[str] = ()) -> None:
        super().__init__(dict.fromkeys(["", *map(key, blank)], -1))
        self._key = key
        self.spellings: list[str] = []

    def __missing__(self, text: str) -> int:
        key, spellings = self._key(text), self.spellings
        code = self.setdefault(key, new := len(spellings))
        if code == new:
            spellings.append(text.strip())
        if key is not text:
            self[text] = code
        return code


class _Collector:
    def __init__(self, missing: Collection[str], keeps_extras: bool) -> None:
        self._items, self._reviewers = _Codes(item_key), _Codes(reviewer_key)
        self._labels = _Codes(label_key, missing)
        self._entries = array("i")  # row, item, reviewer and label of each rating in turn
        self._worlds: dict[int, str] = {}
        self._extras: dict[int, dict[str, str]] = {}
        self._keeps_extras = keeps_extras
        self._is_wide = False
        self._unusable: list[str] = []
        self.problems: list[str] = []

    def report(self, number: int, message: str) -> None:
        self._unusable.append(f"row {number}: {message}")

    def add_rows(self, rows: Iterable[Row], item_column: str) -> None:
        items, reviewers, labels, add = self._items, self._reviewers, self._labels, self._entries.fromlist
        for row in rows:
            cells = row.cells
            texts: tuple[Any, Any, Any] = cells.get(item_column), cells.get("reviewer"), cells.get("label")
            if not type(texts[0]) is type(texts[1]) is type(texts[2]) is str:
                texts = as_text(texts[0]), as_text(texts[1]), as_text(texts[2])
            if (label := labels[texts[2]]) < 0:
                continue
            item, reviewer = items[texts[0]], reviewers[texts[1]]
            if item < 0 or reviewer < 0:
                self._report_nameless(row, label, "item" if item < 0 else "reviewer")
                continue
            add([row.number, item, reviewer, label])
            if len(cells) > len(_COLUMNS):
                self._note(row, item, (key for key in row.cells if key not in (item_column, *_COLUMNS)))

    def add_columns(self, rows: Iterable[Row], item_column: str) -> None:
        self._is_wide = True
        reviewers: dict[str, int] = {}
        labels, add = self._labels, self._entries.fromlist
        for row in rows:
            item = -1
            for key, cell in row.cells.items():
                if key in _ABOUT_THE_ITEM or (label := labels[as_text(cell)]) < 0:
                    continue
                if item < 0 and (item := self._items[row.text(item_column)]) < 0:
                    self._report_nameless(row, label, "item")
                    break
                if key not in reviewers:
                    reviewers[key] = self._reviewers[_reviewer_of(key, row.names)]
                add([row.number, item, reviewers[key], label])
            if item >= 0:
                self._note(row, item, (key for key in ["world"] if key in row.cells))

    def table(self) -> RatingTable:
        """Without exact repeats. Two different labels from one reviewer for one item are a problem."""
        row, item, reviewer, label = np.frombuffer(self._entries, np.intc).reshape(-1, 4).T
        items, reviewers, labels = (each.spellings for each in (self._items, self._reviewers, self._labels))
        self._items.clear()
        slot = item.astype(np.int64) * len(reviewers) + reviewer
        ordered = np.sort(slot)
        if (ordered[1:] == ordered[:-1]).any():
            _, firsts, group = np.unique(slot, return_index=True, return_inverse=True)
            first = firsts[group]
            self.problems += [
                f"rows {row[first[at]]} and {row[at]}: {reviewers[reviewer[at]]!r} gave item {items[item[at]]!r} "
                f"both {labels[label[first[at]]]!r} and {labels[label[at]]!r}"
                for at in np.flatnonzero(label != label[first]).tolist()
            ]
            row, item, reviewer, label = (each[np.sort(firsts)] for each in (row, item, reviewer, label))
        self.problems += self._unusable
        warnings = [
            f"{name!r} counts as a label. If it marks a missing rating, add --missing {name}"
            for name in labels
            if label_key(name) in _LOOKS_MISSING
        ]
        if self._is_wide:
            warnings += [
                f"The column {reviewers[code]!r} counts as a reviewer, but shares no label with the others."
                for code in _loners(reviewer, label, len(reviewers))
            ]
        return RatingTable(
            row, item, reviewer, label, items, reviewers, labels, self._worlds, self._extras, warnings
        )

    def _report_nameless(self, row: Row, label: int, lacking: str) -> None:
        self.report(row.number, f"the label {self._labels.spellings[label]!r} has no {lacking}")

    def _note(self, row: Row, item: int, others: Iterable[str]) -> None:
        if item not in self._worlds and (world := as_text(row.cells.get("world")).strip()):
            self._worlds[item] = world
        if self._keeps_extras:
            self._extras[row.number] = {key: row.text(key).strip() for key in others}


def _reviewer_of(key: str, names: Mapping[str, str]) -> str:
    """The table's reader tells twin columns apart by their position, but `Ana` and `ana` are one reviewer."""
    twin = names[key].removesuffix(f" {list(names).index(key) + 1}")
    return twin if column_key(twin) in names else names[key]


def _loners(reviewer: NDArray[np.intc], label: NDArray[np.intc], reviewers: int) -> list[int]:
    """Reviewers none of whose labels anyone else used: more likely a column of remarks."""
    some_user = np.zeros(label.max(initial=0) + 1, np.intc)
    some_user[label] = reviewer
    is_shared = np.bincount(label, some_user[label] != reviewer) > 0
    return [int(code) for code in np.flatnonzero(np.bincount(reviewer, is_shared[label], reviewers) == 0)]
