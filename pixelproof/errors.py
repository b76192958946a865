"""The errors that users are meant to read."""


class InputError(Exception):
    """Bad input, with a message that names the cause. Commands exit with 2 and the API answers 400."""


class ConflictError(InputError):
    """A request that is well formed but comes at the wrong time. The API answers 409."""
