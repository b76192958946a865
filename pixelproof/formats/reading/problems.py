"""What an import has to say about a row, and those remarks grouped by their cause."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pixelproof.markup import counted

_PARTICULAR = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|\b[0-9a-f]{64}\b|[0-9]+""")
_EXAMPLES, _NUMBERS = 3, 10


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    row: int | None  # None where it is about the whole file
    message: str
    blocking: bool = True  # False where the import goes on all the same

    def __str__(self) -> str:
        return f"{self.file}{'' if self.row is None else f', row {self.row}'}: {self.message}"


@dataclass(frozen=True)
class Cause:
    """Problems whose messages differ only in the values that they quote."""

    cause: str
    blocking: bool
    count: int
    examples: list[Problem]
    more_rows: list[int]  # the next few, where they lie in the last example's file

    @property
    def rest(self) -> str:
        """What the examples leave unsaid. Empty if they are all there is."""
        if not (more := self.count - len(self.examples)):
            return ""
        rows = ", ".join(map(str, self.more_rows)) + ", ..." * (len(self.more_rows) < more)
        where = f" (next at row {rows})" if self.more_rows else ""
        return f"and {more:,} more like this, {counted(self.count, 'problem')} in all{where}"

    def lines(self) -> Iterator[str]:
        yield from (f"{'Error' if self.blocking else 'Warning'}: {problem}" for problem in self.examples)
        if self.rest:
            yield f"  {self.rest}"


def by_cause(problems: Iterable[Problem]) -> list[Cause]:
    """Those that block come first."""
    groups: dict[tuple[str, bool], list[Problem]] = {}
    for problem in problems:
        groups.setdefault((_PARTICULAR.sub("…", problem.message), problem.blocking), []).append(problem)
    causes = []
    for (cause, blocking), found in groups.items():
        examples, following = found[:_EXAMPLES], found[_EXAMPLES : _EXAMPLES + _NUMBERS]
        rows = [each.row for each in following if each.row and each.file == examples[-1].file]
        causes.append(Cause(cause, blocking, len(found), examples, rows))
    return sorted(causes, key=lambda cause: not cause.blocking)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 120 else f"{text[:117]}...")
