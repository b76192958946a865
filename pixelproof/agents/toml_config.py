"""Reads the TOML that people write, and names the key when a value is wrong."""

import difflib
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.tables.encoding import decode

_MAX_BYTES = 2**20
_MAX_NUMBER = 10**9
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_PASTING_FAULTS = {
    "= *[\u201c\u2018]": "Use straight quotes, not curly ones.",
    "\xa0": "It holds a non-breaking space.",
    r"\A\s*```": "Remove the lines of backticks around it.",
}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from None
    if len(data) > _MAX_BYTES:
        raise InputError(f"It is over the limit of {_MAX_BYTES:,} bytes.")
    return parse_toml(decode(data))


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    except (ValueError, RecursionError) as error:
        hints = [hint for sign, hint in _PASTING_FAULTS.items() if re.search(sign, text)]
        raise InputError(" ".join([f"It is not TOML: {error}.", *hints])) from None


class TomlTable:
    """A null stands for an absent key, as forms and JSON send it."""

    def __init__(self, values: object, *, keys: Collection[str], name: str = "") -> None:
        if not isinstance(values, Mapping):
            raise InputError(f"{name or 'It'} must be a table of keys and values.")
        self._prefix = name and f"{name}."
        self._values = {key: value for key, value in values.items() if value is not None}
        for key in self._values:
            if key not in keys:
                raise self.error(f"{key!s:.60}", f"is not a known key. {suggest(str(key), keys)}")

    def get(self, key: str) -> Any:
        return self._values.get(key)

    def error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self._prefix}{_CONTROL.sub('?', key)} {problem}")

    def text(self, key: str, *, required: bool = False, longest: int = 200, lines: bool = False) -> str:
        text = self._checked(key, self._values.get(key, ""), longest).strip()
        if required and not text:
            raise self.error(key, "is missing.")
        if "\n" in text and not lines:
            raise self.error(key, "must be one line.")
        return text

    def switch(self, key: str) -> bool:
        if not isinstance(value := self._values.get(key, False), bool):
            raise self.error(key, "must be true or false, without quotes.")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        values = self._values.get(key, [])
        if not isinstance(values, list | tuple) or not all(isinstance(value, str) for value in values):
            raise self.error(key, 'must be a list of texts in quotes, such as ["one", "two"].')
        return tuple(self._checked(key, value, 100_000) for value in values)

    def names(self, key: str) -> tuple[str, ...]:
        """A list without blanks or repeats."""
        names = tuple(dict.fromkeys(text.strip() for text in self.texts(key)))
        if "" in names:
            raise self.error(key, "has an empty entry.")
        return names

    def choice(self, key: str, choices: Collection[str], *, default: str) -> Any:
        chosen = self.text(key).lower() or default
        if chosen not in choices:
            raise self.error(key, f"cannot be {chosen!r}. {suggest(chosen, choices)}")
        return chosen

    def number(self, key: str, *, zero: bool = False) -> float | None:
        value: float | None = self._values.get(key)
        if value is None:
            return None
        if type(value) not in (int, float) or not 0 <= value <= _MAX_NUMBER or not (value or zero):
            span = f"{'from 0' if zero else 'above 0 and up'} to {_MAX_NUMBER:,}"
            raise self.error(key, f"must be a number {span}, without quotes, not {value!r:.40}.")
        return value

    def count(self, key: str) -> int | None:
        value = self.number(key)
        if value is not None and value != int(value):
            raise self.error(key, f"must be a whole number, not {value}.")
        return None if value is None else int(value)

    def _checked(self, key: str, value: object, longest: int) -> str:
        if not isinstance(value, str):
            raise self.error(key, "must be text in quotes.")
        value = value.replace("\r\n", "\n")
        if _CONTROL.search(value):
            raise self.error(key, "holds a control character.")
        if len(value) > longest:
            raise self.error(key, f"is over {longest:,} characters long.")
        return value


def suggest(given: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(given, list(known), n=1)
    return f"{f'Did you mean {close[0]}? ' if close else ''}The choices are {', '.join(known)}."
