"""Finds an agent's program, and the files that it needs in order to start."""

import re
from collections.abc import Sequence

_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|node|nodejs|bun|(ba|da|z)?sh|perl|ruby")
_INLINE_CODE = ("-c", "-m", "-e", "--eval")


def script_index(command: Sequence[str]) -> int | None:
    """Where the script stands in a command such as `python -u agent.py`."""
    if _INTERPRETER.fullmatch(command[0].rpartition("/")[2]):
        for index, argument in enumerate(command[1:], start=1):
            if argument in _INLINE_CODE:
                break
            if not argument.startswith("-"):
                return index
    return None
