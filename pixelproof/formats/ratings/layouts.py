"""Works out which of a table's columns hold the items, the reviewers and the labels, or asks."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from shlex import quote

import numpy as np

from pixelproof.errors import InputError
from pixelproof.formats.ratings.exports import Export
from pixelproof.formats.ratings.headings import (
    CONTENT,
    DERIVED,
    FREQUENCY,
    INDEX,
    ITEM,
    LABEL,
    NO_RATING,
    ONE_REVIEWER,
    REVIEWER,
)
from pixelproof.formats.ratings.params import FIELDS, LAYOUTS
from pixelproof.formats.tables import Row, as_text, column_key

_MOST_NAMED = 30


class Layout(StrEnum):
    LONG = "long"
    WIDE = "wide"
    TRANSPOSED = "transposed"
    COUNTS = "counts"
    LISTS = "lists"
    CROSSED = "crossed"


@dataclass(frozen=True)
class Reading:
    """How a table is read. Columns are named by their keys."""

    layout: Layout
    columns: Mapping[str, str]  # by field. Where a row has no id, its number stands in
    ignored: frozenset[str] = frozenset()  # outside the long layout, every other column holds ratings
    only: frozenset[str] = frozenset()  # unless those that do were named

    def holds_ratings(self, key: str) -> bool:
        return key in self.only if self.only else key not in self.ignored


class Head:
    """A table's first rows, from which its reading is told."""

    def __init__(self, rows: Sequence[Row], mapping: Mapping[str, str], export: Export | None) -> None:
        self.rows, self._export = rows, export
        self.names = {key: name for row in rows for key, name in row.names.items() if key in row.cells}
        self.chosen: dict[str, list[str]] = {}
        for field, given in mapping.items():
            may_list = field in FIELDS[:3] and column_key(given) not in self.names
            listed = given.split(",") if may_list else [given]
            if absent := [column for column in listed if column_key(column) not in self.names]:
                raise InputError(f"it has no column {absent[0]!r}; {self._listing}")
            self.chosen["world" if field == "task" else field] = list(map(column_key, listed))
        if export:
            self.chosen = {
                "item": [column_key(export.item)],
                "reviewer": [column_key(export.reviewer)],
            } | self.chosen

    def reading(self, layout: Layout | None) -> Reading:
        layout = layout or self._only_layout()
        if layout == Layout.LONG:
            return self._long()
        field = "reviewer" if layout == Layout.TRANSPOSED else "item"
        id_column = self._id_column(field)
        across = {Layout.WIDE: "reviewer", Layout.TRANSPOSED: "item", Layout.COUNTS: "label"}[layout]
        only = frozenset(self.chosen.get(across, ()))
        columns = {field: id_column, "world": "" if field == "reviewer" else self._named("world")}
        rated = only or self._rated(id_column, *self.chosen.get("world", ()))
        if layout == Layout.WIDE and not only:
            self._ask_about_strangers(list(rated))
        if layout == Layout.COUNTS and "count" in rated and not only:
            raise InputError(
                "the column 'count' may be a sum. List the categories, as in --map label=Cat,Dog"
            )
        if not id_column and self._lacks_header(list(rated), layout):
            raise InputError("its first row holds ratings; add a row above it that names the columns")
        return Reading(layout, _present(columns), frozenset(self.names).difference(rated), only)

    def describe(self, reading: Reading) -> str:
        """Such as "a row per rating: item from HITId, ..."."""
        shape = self._export.name if self._export else LAYOUTS[reading.layout]
        if self._export and self._export.left_out:
            shape += f", without any {self._export.left_out}"
        if self._export and self._export.layout == Layout.CROSSED:
            return shape
        parts = [
            f"{'task' if field == 'world' else field} from {self.names[key]}"
            for field, key in reading.columns.items()
        ]
        if reading.layout != Layout.LONG:
            parts.append(
                f"ratings from {self._few([key for key in self.names if reading.holds_ratings(key)])}"
            )
        return f"{shape}: {'; '.join(parts)}"

    def _ask_about_strangers(self, rated: list[str]) -> None:
        """Beside rater1 and rater2, a column with another sort of name may be a result, or a third person."""
        counts = (
            key for key in filter(FREQUENCY.fullmatch, rated) if all(map(str.isdecimal, self.values(key)))
        )
        if counted := next(counts, ""):
            raise InputError(
                f"the column {self.names[counted]!r} seems to count, and not to rate. Give --layout counts if the "
                "others are counts too. If a row stands for that many items, save it as a cross table. "
                "Or list the reviewers' columns, as in --map reviewer=Ana,Ben"
            )
        people = self.numbered(rated)
        people = people if len(people) > 1 else [key for key in rated if not DERIVED.fullmatch(key)]
        if 1 < len(people) < len(rated):
            other = next(key for key in rated if key not in people)
            few, every = (quote(",".join(self.names[key] for key in keys)) for keys in (people, rated))
            raise InputError(
                f"is the column {self.names[other]!r} a reviewer too? If not, give --map reviewer={few}. "
                f"If all are, give --map reviewer={every}"
            )

    def numbered(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if ONE_REVIEWER.fullmatch(key) and key[-1].isdigit()]

    def _only_layout(self) -> Layout:
        if len(self.chosen.get("item", ())) > 1:
            return Layout.TRANSPOSED
        if len(self.chosen.get("reviewer", ())) > 1:
            return Layout.WIDE
        people, labels = self.matching(REVIEWER), self.matching(LABEL)
        if "reviewer" in self.chosen or "label" in self.chosen:
            return Layout.LONG
        if people and not (
            labels or self.matching(ITEM) or "item" in self.chosen or self._repeats(people[0])
        ):
            raise self._question(Layout.TRANSPOSED, Layout.WIDE)
        if people or (labels and len(self.numbered(self.names)) < 2):
            return Layout.LONG
        id_column = self._id_column("item")
        rated = self._rated(id_column)
        if len(rated) < 2 or (id_column and self._repeats(id_column) and not self._are_people(rated)):
            return Layout.LONG
        if self._are_people(rated) or len(self.numbered(rated)) > 1:
            return Layout.WIDE
        says_item = "item" in self.chosen or (id_column != "id" and ITEM.fullmatch(id_column))
        rivals = [Layout.COUNTS] if self._could_be_counts(rated) else []
        if id_column and not says_item and set(map(column_key, self.values(id_column))).intersection(rated):
            rivals.append(Layout.CROSSED)
        if not says_item and self._could_be_transposed(id_column, rated):
            rivals.append(Layout.TRANSPOSED)
        if rivals:
            raise self._question(*rivals, Layout.WIDE)
        return Layout.WIDE

    def _long(self) -> Reading:
        columns: dict[str, str] = {}

        def left(pattern: re.Pattern[str]) -> list[str]:
            taken = {*columns.values(), *(key for keys in self.chosen.values() for key in keys)}
            return [key for key in self.matching(pattern) if key not in taken]

        def settle(field: str, *tiers: Callable[[], list[str]]) -> None:
            named = self.chosen.get(field) or left(re.compile(field))
            found = named or next(filter(None, (tier() for tier in tiers)), [])
            if len(found) > 1:
                shown = (
                    f"--map {field}={self.names[key]} (such as {self.example(key)})" for key in found[:8]
                )
                raise InputError(f"several columns could hold the {field}. Choose one: {', or '.join(shown)}")
            columns[field] = found[0] if found else ""

        def others() -> list[str]:
            if self._export:
                return [key for key in self.names if self._export.holds_label(key)]
            taken = (*columns.values(), *(key for keys in self.chosen.values() for key in keys))
            return self._rated(*taken) if all(columns.values()) else left(LABEL)

        settle("reviewer", lambda: left(REVIEWER))
        settle("item", lambda: left(ITEM), lambda: left(CONTENT))
        settle("label", others)
        if absent := [field for field, key in columns.items() if not key]:
            raise InputError(
                f"it has no column {' or '.join(map(repr, absent))}; {self._listing}. Name them with "
                f"{' '.join(f'--map {field}=COLUMN' for field in absent)}, or give another --layout"
            )
        settle("world", lambda: left(re.compile("task")))
        settle("answer")
        settle("note")
        return Reading(Layout.LONG, _present({"item": columns["item"]} | columns))

    def _id_column(self, field: str) -> str:
        """Empty where the rows have no id, and every column holds ratings."""
        named = REVIEWER if field == "reviewer" else ITEM
        if found := self._named(field) or next(iter(self.matching(named) + self.matching(INDEX)), ""):
            return found
        first, *others = self.names
        own, elsewhere = self.values(first), {value for key in others for value in self.values(key)}
        count_up = len(own) > 2 and any(own == list(map(str, range(at, at + len(own)))) for at in (0, 1))
        are_ids = count_up or (len(set(own)) == len(own) and 2 * len(elsewhere.intersection(own)) < len(own))
        if CONTENT.fullmatch(first) or REVIEWER.fullmatch(first):
            return first
        return first if are_ids and not ONE_REVIEWER.fullmatch(first) else ""

    def _rated(self, *taken: str) -> list[str]:
        """The columns that could hold ratings."""
        about = (ITEM, INDEX, CONTENT, NO_RATING, REVIEWER)
        return [
            key for key in self.names if key not in taken and not any(each.fullmatch(key) for each in about)
        ]

    def _could_be_counts(self, keys: list[str]) -> bool:
        """Counts have one sum, or at least rise as the others fall. Reviewers' ratings rise together."""
        columns = [[whole_number(value or "0") for value in self.values(key)] for key in keys]
        counts = [[count for count in column if count is not None] for column in columns]
        if counts != columns or max(sums := list(map(sum, zip(*counts, strict=True)))) < 2:
            return False
        are_opposed = np.var(sums) < np.var(counts, axis=1).sum() and min(map(min, counts)) == 0
        return len(set(sums)) == 1 or (bool(are_opposed) and max(map(max, counts)) > 1)

    def _could_be_transposed(self, id_column: str, rated: list[str]) -> bool:
        ids = [column_key(value) for value in self.values(id_column)] if id_column else []
        return len(rated) > max(len(self.rows), 3) or bool(ids and self._are_people(ids))

    def _lacks_header(self, keys: list[str], layout: Layout) -> bool:
        typed = [self.names[key].split()[0] for key in keys]  # twins were numbered
        if layout == Layout.COUNTS:
            first = [whole_number(each) for each in typed]
            return None not in first and len(set(first)) < len(first)
        return set(typed) <= {value for key in keys for value in self.values(key)}

    def _question(self, *layouts: Layout) -> InputError:
        row, id_column = self.rows[0], next(iter(self.matching(REVIEWER)), self._id_column("item"))
        first = row.text(id_column) if id_column else str(row.number)
        key = next(iter(self._rated(id_column)), id_column)
        name, cell = self.names[key], row.text(key)
        meanings = {
            Layout.WIDE: f"the reviewer {name!r} gave the item {first!r} the label {cell!r}",
            Layout.TRANSPOSED: f"the reviewer {first!r} gave the item {name!r} the label {cell!r}",
            Layout.CROSSED: f"one reviewer said {first!r} and the other {name!r} of {cell or 0} items",
            Layout.COUNTS: f"{cell or 0} reviewers gave the item {first!r} the label {name!r}",
        }
        lines = (f"  --layout {each}, for {LAYOUTS[each]}: {meanings[each]}" for each in layouts)
        return InputError(
            "\n".join([f"it can be read in more than one way. Row {row.number} says, with", *lines])
        )

    def _named(self, field: str) -> str:
        return self.chosen.get(field, [field if field in self.names else ""])[0]

    def matching(self, pattern: re.Pattern[str]) -> list[str]:
        return list(filter(pattern.fullmatch, self.names))

    def _are_people(self, keys: list[str]) -> bool:
        return all(map(ONE_REVIEWER.fullmatch, keys))

    def values(self, key: str) -> list[str]:
        return [as_text(row.cells.get(key)).strip() for row in self.rows]

    def _repeats(self, key: str) -> bool:
        """Whether most of its values stand in several rows."""
        counts = Counter(filter(None, self.values(key)))
        return 2 * len(counts) <= counts.total()

    def example(self, key: str) -> str:
        return repr(next(filter(None, self.values(key)), "")[:30])

    def _few(self, keys: Sequence[str]) -> str:
        return ", ".join(self.names[key][:40] for key in keys[:_MOST_NAMED]) + ", ..." * (
            len(keys) > _MOST_NAMED
        )

    @property
    def _listing(self) -> str:
        return f"its columns are: {self._few(list(self.names))}"


def whole_number(text: str) -> int | None:
    return int(found[1]) if (found := re.fullmatch(r"\s*([0-9]{1,9})(?:\.0*)?\s*", text)) else None


def _present(columns: Mapping[str, str]) -> dict[str, str]:
    return {field: key for field, key in columns.items() if key}
