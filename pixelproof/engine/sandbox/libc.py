"""The C library's calls that Python does not wrap."""

import ctypes
import os
from functools import cache


def call(function: str, *arguments: int | bytes | None) -> int:
    """Calls a function that returns -1 and sets errno when it fails."""
    # Variadic functions read whole registers, so a bare C int would leave the upper half to chance.
    wide = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_library(), function)(*wide)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{function}({arguments[0]!r}): {os.strerror(code)}")
    return result


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
