"""A table of ratings as arrays, at a few bytes for each rating."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelproof.answers.notation import narrow
from pixelproof.errors import InputError, first_few
from pixelproof.formats.ratings.layouts import Layout, Reading, whole_number
from pixelproof.formats.tables import Row, as_text, column_key
from pixelproof.stats import scales
from pixelproof.stats.ratings import Ratings

_MOST_COUNTED = 20_000_000  # ratings that a table of counts may stand for
_EXTRAS = ("world", "answer", "note", "flags", "same_answer")


@dataclass(frozen=True, slots=True)
class Rating:
    row: int
    item: str
    reviewer: str
    label: str
    extra: Mapping[str, str] = field(default_factory=dict)  # such as the answer and the note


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
    extras: dict[tuple[int, int], dict[str, str]]  # by row and reviewer

    def ratings(self) -> list[Rating]:
        columns = (each.tolist() for each in (self.row, self.item, self.reviewer, self.label))
        return [
            Rating(
                row,
                self.items[item],
                self.reviewers[reviewer],
                self.labels[label],
                self.extras.get((row, reviewer), {}),
            )
            for row, item, reviewer, label in zip(*columns, strict=True)
        ]

    def loners(self, codes: NDArray[np.intc], names: list[str]) -> list[str]:
        """Of its reviewers or its items, those that share no label with another."""
        some_user = np.zeros(len(self.labels), np.intc)
        some_user[self.label] = codes
        is_shared = np.bincount(self.label, some_user[self.label] != codes) > 0
        shared = np.bincount(codes, is_shared[self.label], len(names))
        return [names[code] for code in np.flatnonzero(shared == 0)]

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


class Collector:
    """Gathers the ratings of a table's rows."""

    def __init__(self, missing: Collection[str], keeps_extras: bool) -> None:
        self._items, self._reviewers = _Codes(item_key), _Codes(reviewer_key)
        self._labels = _Codes(label_key, missing)
        self._entries = array("i")  # row, item, reviewer and label of each rating in turn
        self._worlds: dict[int, str] = {}
        self._extras: dict[tuple[int, int], dict[str, str]] = {}
        self._keeps_extras = keeps_extras
        self._unusable: list[str] = []
        self.problems: list[str] = []

    def report(self, number: int, message: str) -> None:
        self._unusable.append(f"row {number}: {message}")

    def add(self, rows: Iterable[Row], reading: Reading) -> None:
        if reading.layout == Layout.LONG:
            self._add_rows(rows, reading.columns)
        elif reading.layout == Layout.COUNTS:
            self._add_counts(rows, reading)
        else:
            self._add_cells(rows, reading)

    def _add_rows(self, rows: Iterable[Row], columns: Mapping[str, str]) -> None:
        items, reviewers, labels, add = self._items, self._reviewers, self._labels, self._entries.fromlist
        item_column, reviewer_column, label_column = (columns[each] for each in ("item", "reviewer", "label"))
        has_more = self._keeps_extras or "world" in columns
        for row in rows:
            cells = row.cells
            texts: Any = cells.get(item_column), cells.get(reviewer_column), cells.get(label_column)
            if not type(texts[0]) is type(texts[1]) is type(texts[2]) is str:
                texts = as_text(texts[0]), as_text(texts[1]), as_text(texts[2])
            if (label := labels[texts[2]]) < 0:
                continue
            item, reviewer = items[texts[0]], reviewers[texts[1]]
            if item < 0 or reviewer < 0:
                self._report_nameless(row, label, "item" if item < 0 else "reviewer")
                continue
            add([row.number, item, reviewer, label])
            if has_more:
                self._note_world(row, item, columns)
                if self._keeps_extras:
                    self._extras[row.number, reviewer] = _extras_of(row, columns)

    def _add_cells(self, rows: Iterable[Row], reading: Reading) -> None:
        """Each cell is a rating. Its row names the item and its column the reviewer, or the other way round."""
        is_wide = reading.layout == Layout.WIDE
        by_row, by_column = (self._items, self._reviewers) if is_wide else (self._reviewers, self._items)
        field = "item" if is_wide else "reviewer"
        codes: dict[str, int] = {}
        labels, add, holds_ratings = self._labels, self._entries.fromlist, cache(reading.holds_ratings)
        for row in rows:
            own = -1
            for key, cell in row.cells.items():
                if not holds_ratings(key) or (label := labels[as_text(cell)]) < 0:
                    continue
                if isinstance(cell, list | dict):
                    self.report(row.number, f"the column {row.names[key]!r} holds no plain label")
                    break
                if own < 0 and (own := by_row[_id_of(row, reading.columns.get(field))]) < 0:
                    self._report_nameless(row, label, field)
                    break
                if key not in codes:
                    codes[key] = by_column[_heading(key, row.names)]
                add([row.number, own, codes[key], label] if is_wide else [row.number, codes[key], own, label])
            if own >= 0:
                self._note_world(row, own, reading.columns)

    def _add_counts(self, rows: Iterable[Row], reading: Reading) -> None:
        """Nobody knows who gave which rating, so an item's reviewers are numbered as they come."""
        given: Counter[int] = Counter()
        for row in rows:
            item = self._items[_id_of(row, reading.columns.get("item"))]
            for key in filter(reading.holds_ratings, row.cells):
                label, count = self._labels[row.names[key]], whole_number(row.text(key).strip() or "0")
                if count is None:
                    self.report(row.number, f"{row.text(key)[:40]!r} under {row.names[key]!r} is no count")
                elif label >= 0 and item < 0:
                    self._report_nameless(row, label, "item")
                elif len(self._entries) // 4 + count > _MOST_COUNTED:
                    raise InputError(f"row {row.number}: the counts add up to over {_MOST_COUNTED:,} ratings")
                elif label >= 0:
                    for number in range(given[item], given[item] + count):
                        self._entries.fromlist([row.number, item, self._reviewers[str(number + 1)], label])
                    given[item] += count
            self._note_world(row, item, reading.columns)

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
        if len(rated := np.flatnonzero(np.bincount(item))) < len(items):  # a row of counts may be all zeros
            self._worlds = {
                at: self._worlds[old] for at, old in enumerate(rated.tolist()) if old in self._worlds
            }
            item, items = np.searchsorted(rated, item).astype(np.intc), [items[at] for at in rated]
        return RatingTable(row, item, reviewer, label, items, reviewers, labels, self._worlds, self._extras)

    def _report_nameless(self, row: Row, label: int, lacking: str) -> None:
        self.report(row.number, f"the label {self._labels.spellings[label]!r} has no {lacking}")

    def _note_world(self, row: Row, item: int, columns: Mapping[str, str]) -> None:
        if item not in self._worlds and "world" in columns and (world := row.text(columns["world"]).strip()):
            self._worlds[item] = world


def _extras_of(row: Row, columns: Mapping[str, str]) -> dict[str, str]:
    keys = {name: columns.get(name, name) for name in _EXTRAS}
    return {
        name: row.text(key).strip()
        for name, key in keys.items()
        if key in row.cells and key != columns["label"]
    }


def _id_of(row: Row, column: str | None) -> str:
    return row.text(column) if column else str(row.number)


def _heading(key: str, names: Mapping[str, str]) -> str:
    """The table's reader tells twin columns apart by their position, but `Ana` and `ana` are one reviewer."""
    twin = names[key].removesuffix(f" {list(names).index(key) + 1}")
    return twin if column_key(twin) in names else names[key]
