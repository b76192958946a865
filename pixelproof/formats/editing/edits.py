"""What is to change in a table, in terms that hold for every format."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pixelproof.errors import InputError
from pixelproof.formats.tables import column_key

DROP = object()  # in place of a value: the row, or the element of a list, is removed
Steps = tuple[str | int, ...]  # a column, then any keys and positions within it; none for the row itself
RowEdits = Mapping[Steps, object]
Edits = Mapping[int, RowEdits]  # by `Row.number`
Refusals = dict[int, str]  # by `Row.number`: why the format cannot hold that row's edits


class InexpressibleError(InputError):
    """The source has no way to say it. The message completes "It cannot be written, as ..."."""


class Splice(NamedTuple):
    """Text that takes the place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str = ""


def by_first_step(edits: RowEdits) -> dict[str | int, dict[Steps, object]]:
    grouped: dict[str | int, dict[Steps, object]] = defaultdict(dict)
    for (first, *rest), value in edits.items():
        grouped[first][tuple(rest)] = value
    return grouped


def is_dropped(edits: RowEdits) -> bool:
    return edits.get(()) is DROP


def new_columns(names: Collection[str], edits: Edits) -> dict[str, str]:
    """By key, the columns that the edits fill and that are not among these keys."""
    filled = (str(steps[0]) for row in edits.values() for steps in row if steps)
    return {column_key(name): name for name in filled if column_key(name) not in names}


def spliced(text: str, splices: list[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text
