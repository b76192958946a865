"""Finds which column of a table holds each option's probability.

A pattern such as `prob_{option}` or `p{index}` names the columns. Where two patterns fit and differ, the user is asked.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from pixelproof.errors import InputError, first_few
from pixelproof.formats.tables import column_key

OPTION, LETTER, INDEX, NUMBER = PLACEHOLDERS = ("{option}", "{letter}", "{index}", "{number}")
_SHOWN = 4

Columns = dict[str, str]  # a column's key, to its option


class OptionColumns:
    def __init__(self, names: Mapping[str, str], pattern: str = "") -> None:
        """`names` are a `Row`'s."""
        if pattern and sum(map(pattern.count, PLACEHOLDERS)) != 1:
            raise InputError(f"--columns needs one of {', '.join(PLACEHOLDERS)}, as in prob_{{option}}.")
        self._names, self._pattern = names, pattern
        self._as_typed: dict[str, list[str]] = defaultdict(list)
        for position, (key, name) in enumerate(names.items(), 1):
            # The table's reader numbers a column whose name differs from an earlier one's only in case.
            twin = name.removesuffix(f" {position}")
            self._as_typed[twin if column_key(twin) in names else name].append(key)
        self.patterns: dict[str, None] = {}  # those that were used

    def of(self, options: Sequence[str]) -> Columns:
        patterns = [self._pattern] if self._pattern else self._possible(options)
        found = {pattern: self._columns(pattern, options) for pattern in patterns}
        wanted = set(filter(None, options))
        readings: dict[tuple[tuple[str, str], ...], str] = {}
        for pattern, columns in found.items():
            if set(columns.values()) == wanted:
                readings.setdefault(tuple(columns.items()), pattern)
        if not readings:
            raise InputError(self._missing(wanted, max(found.values(), key=len, default={})))
        (columns_found, pattern), *others = readings.items()
        # A classifier may number the classes in another order than the dataset lists them.
        if others or (not self._pattern and (INDEX in pattern or NUMBER in pattern)):
            raise InputError(self._which({each: found[each] for each in readings.values()}))
        self.patterns[pattern] = None
        return dict(columns_found)

    def _possible(self, options: Sequence[str]) -> list[str]:
        """The patterns under which one of the first two options has a column."""
        patterns: dict[str, None] = {}
        for placeholder in PLACEHOLDERS:
            for word, _ in _words(placeholder, options)[:2]:
                for key in self._names:
                    before, is_there, after = key.rpartition(column_key(word) or word)
                    joined = before[-1:].isdigit() or after[:1].isalnum()
                    if is_there and not joined:
                        patterns[before + placeholder + after] = None
        return list(patterns)

    def _columns(self, pattern: str, options: Sequence[str]) -> Columns:
        placeholder, columns = next(each for each in PLACEHOLDERS if each in pattern), {}
        named = {pattern.replace(placeholder, word): option for word, option in _words(placeholder, options)}
        alike = Counter(map(column_key, named))
        for name, option in named.items():
            typed, key = self._as_typed.get(name, ()), column_key(name)
            if len(typed) > 1:
                raise InputError(f"two columns are named {name!r}; rename or remove one")
            if typed or (key in self._names and alike[key] == 1):
                columns[typed[0] if typed else key] = option
        return columns

    def _missing(self, options: set[str], nearest: Columns) -> str:
        missing = first_few([repr(each[:40]) for each in sorted(options - set(nearest.values()))])
        others = first_few([name[:40] for key, name in self._names.items() if key not in nearest])
        return f"it has no column for {', '.join(missing)}; its other columns are: {', '.join(others)}"

    def _which(self, readings: Mapping[str, Columns]) -> str:
        lines = ["say which option each column stands for."]
        for pattern, columns in readings.items():
            pairs = [f"{self._names[key]} as {option[:40]!r}" for key, option in columns.items()]
            shown = ", ".join(pairs[:_SHOWN]) + ", and so on" * (len(pairs) > _SHOWN)
            lines.append(f"  --columns {shlex.quote(pattern)} reads {shown}")
        return "\n".join(
            [*lines, "If the model had them in another order, name each column after its option."]
        )


def _words(placeholder: str, options: Sequence[str]) -> list[tuple[str, str]]:
    """What the placeholder stands for, with each option. A blank option only keeps a place."""
    words = {
        OPTION: options,
        LETTER: ascii_uppercase,
        INDEX: map(str, range(len(options))),
        NUMBER: map(str, range(1, len(options) + 1)),
    }[placeholder]
    return [(word, option) for word, option in zip(words, options, strict=False) if option]
