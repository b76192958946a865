"""Studies, assignments, reviews and their reports."""

from pixelproof import _moved  # noqa: F401
