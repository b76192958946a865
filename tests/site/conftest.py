from tests.stored.filled import filled  # noqa: F401
