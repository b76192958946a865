"""A source that fits several readings, which give different results."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from pixelproof.formats.reading.problems import Problem


@dataclass(frozen=True)
class Choice:
    reading: str  # in words, such as "positions from 1"
    result: str  # what the row is under it
    line: str  # the change to the recipe that chooses it, as NAME=VALUE

    @property
    def option(self) -> str:
        if self.line.startswith("fields."):
            return f"--map {shlex.quote(self.line.removeprefix('fields.'))}"
        return f"--set {shlex.quote(self.line)}"


@dataclass(frozen=True)
class Doubt:
    file: str
    row: int
    question: str  # such as "how does the key '1' name its option?"
    choices: Sequence[Choice]

    @property
    def problem(self) -> Problem:
        lines = [f"  {each.reading}: {each.result}. Choose it with {each.option}" for each in self.choices]
        return Problem(self.file, self.row, "\n".join([self.question, *lines]))
