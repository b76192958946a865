"""The errors that users are meant to read."""

_SHOWN_PROBLEMS = 20


class InputError(Exception):
    """Bad input, with a message that names the cause. Commands exit with 2 and the API answers 400."""


class ConflictError(InputError):
    """A request that is well formed but comes at the wrong time. The API answers 409."""


def first_few(problems: list[str], most: int = _SHOWN_PROBLEMS) -> list[str]:
    """As many as a message should list, then a count of the rest."""
    left = len(problems) - most
    return [*problems[:most], f"and {left:,} more"] if left > 0 else problems
