"""A report's rows, of which a page shows few."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

_Row = TypeVar("_Row")


class LazyRows(Sequence[_Row]):
    """Makes the row for a key each time that it is asked for."""

    def __init__(self, make: Callable[[Any], _Row], keys: Sequence[Any]) -> None:
        self._make, self._keys = make, keys

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, at: Any) -> Any:
        return list(map(self._make, self._keys[at])) if isinstance(at, slice) else self._make(self._keys[at])

    def __iter__(self) -> Iterator[_Row]:
        return map(self._make, self._keys)
