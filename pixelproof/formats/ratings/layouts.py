"""Works out which of a table's columns hold the items, the reviewers and the labels, or asks."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from pixelproof.errors import InputError
from pixelproof.formats.ratings.exports import Export
from pixelproof.formats.ratings.params import FIELDS, LAYOUTS
from pixelproof.formats.tables import Row, as_text, column_key

_ITEM = re.compile(
    r"_?(?:item|hit|unit|subject|example|instance|sample|doc|document|case|stimulus|uid|pair)_?(?:id|no|number)?"
    r"|(?:task|question|image|text|tweet|sentence|comment)_?id|id"
)
_INDEX = re.compile(r"column_1|unnamed:_0")  # what pandas and R write before the columns
_CONTENT = re.compile(
    r"task|question|image|text|sentence|file_?(?:name)?|url"
)  # an item's id, if it has no other
_PERSON = r"_?(?:reviewer|rater|annotator|coder|judge|worker|user|participant|observer|labell?er|expert)"
_REVIEWER = re.compile(rf"{_PERSON}_?(?:id|name)?|completed_by|prolific_pid")
_ONE_REVIEWER = re.compile(rf"{_PERSON}[_.]?\w+|(?:r|ann|label|rating|score)_?\d+")
_LABEL = re.compile(
    r"(?:label|rating|score|verdict|annotation|judge?ment|response|choice|answer|category)(?:_name)?"
)
_NO_RATING = re.compile(
    r"world|notes?|comments?|remarks?|(?:ground_?)?truth|gold(?:_\w+)?|majority|consensus|mean|total|sum"
    r"|(?:annotation|assignment)_?id|\w*(?:_at|_time|timestamp)|time|date|seconds|duration"
)
_MOST_NAMED = 30


class Layout(StrEnum):
    LONG = "long"
    WIDE = "wide"
    TRANSPOSED = "transposed"
    COUNTS = "counts"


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
        self._rows, self._export = rows, export
        self.names = {key: name for row in rows for key, name in row.names.items() if key in row.cells}
        self._chosen: dict[str, list[str]] = {}
        for field, given in mapping.items():
            listed = (
                given.split(",") if field == "reviewer" and column_key(given) not in self.names else [given]
            )
            if absent := [column for column in listed if column_key(column) not in self.names]:
                raise InputError(f"it has no column {absent[0]!r}; {self._listing}")
            self._chosen["world" if field == "task" else field] = list(map(column_key, listed))
        if export:
            self._chosen = {
                "item": [column_key(export.item)],
                "reviewer": [column_key(export.reviewer)],
            } | self._chosen

    def reading(self, layout: Layout | None) -> Reading:
        layout = layout or self._only_layout()
        if layout == Layout.LONG:
            return self._long()
        field = "reviewer" if layout == Layout.TRANSPOSED else "item"
        id_column = self._id_column(field)
        only = frozenset(self._chosen.get("reviewer", ()) if layout == Layout.WIDE else ())
        columns = {field: id_column, "world": "" if field == "reviewer" else self._named("world")}
        rated = only or self._rated(id_column, *self._chosen.get("world", ()))
        if not id_column and self._lacks_header(list(rated), layout):
            raise InputError("its first row holds ratings; add a row above it that names the columns")
        return Reading(layout, _present(columns), frozenset(self.names).difference(rated), only)

    def describe(self, reading: Reading) -> str:
        """Such as "a row per rating: item from HITId, ..."."""
        shape = self._export.name if self._export else LAYOUTS[reading.layout]
        if self._export and self._export.left_out:
            shape += f", without any {self._export.left_out}"
        parts = [f"{field} from {self.names[key]}" for field, key in reading.columns.items()]
        if reading.layout != Layout.LONG:
            parts.append(
                f"ratings from {self._few([key for key in self.names if reading.holds_ratings(key)])}"
            )
        return f"{shape}: {'; '.join(parts)}"

    def _only_layout(self) -> Layout:
        if len(self._chosen.get("reviewer", ())) > 1:
            return Layout.WIDE
        people, labels = self._matching(_REVIEWER), self._matching(_LABEL)
        if "reviewer" in self._chosen or "label" in self._chosen:
            return Layout.LONG
        if people and not (
            labels or self._matching(_ITEM) or "item" in self._chosen or self._repeats(people[0])
        ):
            raise self._question(Layout.TRANSPOSED, Layout.WIDE)
        if people or labels:
            return Layout.LONG
        id_column = self._id_column("item")
        rated = self._rated(id_column)
        if len(rated) < 2 or (id_column and self._repeats(id_column) and not self._are_people(rated)):
            return Layout.LONG
        if self._are_people(rated):
            return Layout.WIDE
        says_item = "item" in self._chosen or (id_column != "id" and _ITEM.fullmatch(id_column))
        rivals = [Layout.COUNTS] if self._could_be_counts(rated) else []
        if not says_item and self._could_be_transposed(id_column, rated):
            rivals.append(Layout.TRANSPOSED)
        if rivals:
            raise self._question(*rivals, Layout.WIDE)
        return Layout.WIDE

    def _long(self) -> Reading:
        columns: dict[str, str] = {}

        def left(pattern: re.Pattern[str]) -> list[str]:
            taken = {*columns.values(), *(key for keys in self._chosen.values() for key in keys)}
            return [key for key in self._matching(pattern) if key not in taken]

        def settle(field: str, *tiers: Callable[[], list[str]]) -> None:
            named = self._chosen.get(field) or left(re.compile(field))
            found = named or next(filter(None, (tier() for tier in tiers)), [])
            if len(found) > 1:
                shown = (
                    f"--map {field}={self.names[key]} (such as {self._example(key)})" for key in found[:8]
                )
                raise InputError(f"several columns could hold the {field}. Choose one: {', or '.join(shown)}")
            columns[field] = found[0] if found else ""

        def others() -> list[str]:
            if self._export:
                return [key for key in self.names if self._export.holds_label(key)]
            taken = (*columns.values(), *(key for keys in self._chosen.values() for key in keys))
            return self._rated(*taken) if all(columns.values()) else left(_LABEL)

        settle("reviewer", lambda: left(_REVIEWER))
        settle("item", lambda: left(_ITEM), lambda: left(_CONTENT))
        settle("label", others)
        if absent := [field for field, key in columns.items() if not key]:
            raise InputError(
                f"it has no column {' or '.join(map(repr, absent))}; {self._listing}. Name them with "
                f"{' '.join(f'--map {field}=COLUMN' for field in absent)}, or give another --layout"
            )
        for field in FIELDS[3:]:
            settle(field)
        return Reading(Layout.LONG, {field: columns[field] for field in FIELDS if columns[field]})

    def _id_column(self, field: str) -> str:
        """Empty where the rows have no id, and every column holds ratings."""
        named = _REVIEWER if field == "reviewer" else _ITEM
        if found := self._named(field) or next(iter(self._matching(named) + self._matching(_INDEX)), ""):
            return found
        first, *others = self.names
        own, elsewhere = self._values(first), {value for key in others for value in self._values(key)}
        count_up = len(own) > 2 and any(own == list(map(str, range(at, at + len(own)))) for at in (0, 1))
        are_ids = count_up or (len(set(own)) == len(own) and 2 * len(elsewhere.intersection(own)) < len(own))
        if _CONTENT.fullmatch(first) or _REVIEWER.fullmatch(first):
            return first
        return first if are_ids and not _ONE_REVIEWER.fullmatch(first) else ""

    def _rated(self, *taken: str) -> list[str]:
        """The columns that could hold ratings."""
        about = (_ITEM, _INDEX, _CONTENT, _NO_RATING)
        return [
            key for key in self.names if key not in taken and not any(each.fullmatch(key) for each in about)
        ]

    def _could_be_counts(self, keys: list[str]) -> bool:
        """Counts have one sum, or at least rise as the others fall. Reviewers' ratings rise together."""
        columns = [[whole_number(value or "0") for value in self._values(key)] for key in keys]
        counts = [[count for count in column if count is not None] for column in columns]
        if counts != columns or max(sums := list(map(sum, zip(*counts, strict=True)))) < 2:
            return False
        are_opposed = np.var(sums) < np.var(counts, axis=1).sum() and min(map(min, counts)) == 0
        return len(set(sums)) == 1 or (bool(are_opposed) and max(map(max, counts)) > 1)

    def _could_be_transposed(self, id_column: str, rated: list[str]) -> bool:
        ids = [column_key(value) for value in self._values(id_column)] if id_column else []
        return len(rated) > max(len(self._rows), 3) or bool(ids and self._are_people(ids))

    def _lacks_header(self, keys: list[str], layout: Layout) -> bool:
        typed = [self.names[key].split()[0] for key in keys]  # twins were numbered
        if layout == Layout.COUNTS:
            first = [whole_number(each) for each in typed]
            return None not in first and len(set(first)) < len(first)
        return set(typed) <= {value for key in keys for value in self._values(key)}

    def _question(self, *layouts: Layout) -> InputError:
        row, id_column = self._rows[0], self._id_column("item")
        first = row.text(id_column) if id_column else str(row.number)
        key = next(iter(self._rated(id_column)), id_column)
        name, cell = self.names[key], row.text(key)
        meanings = {
            Layout.WIDE: f"the reviewer {name!r} gave the item {first!r} the label {cell!r}",
            Layout.TRANSPOSED: f"the reviewer {first!r} gave the item {name!r} the label {cell!r}",
            Layout.COUNTS: f"{cell or 0} reviewers gave the item {first!r} the label {name!r}",
        }
        lines = (f"  --layout {each}, for {LAYOUTS[each]}: {meanings[each]}" for each in layouts)
        return InputError(
            "\n".join([f"it can be read in more than one way. Row {row.number} says, with", *lines])
        )

    def _named(self, field: str) -> str:
        return self._chosen.get(field, [field if field in self.names else ""])[0]

    def _matching(self, pattern: re.Pattern[str]) -> list[str]:
        return list(filter(pattern.fullmatch, self.names))

    def _are_people(self, keys: list[str]) -> bool:
        return all(map(_ONE_REVIEWER.fullmatch, keys))

    def _values(self, key: str) -> list[str]:
        return [as_text(row.cells.get(key)).strip() for row in self._rows]

    def _repeats(self, key: str) -> bool:
        """Whether most of its values stand in several rows."""
        counts = Counter(filter(None, self._values(key)))
        return 2 * len(counts) <= counts.total()

    def _example(self, key: str) -> str:
        return repr(next(filter(None, self._values(key)), "")[:30])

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
