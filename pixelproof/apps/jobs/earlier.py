"""Reads the parameters of jobs that releases up to 0.3.0 stored under other names."""

from typing import Any

# By kind: each old name, and today's.
_RENAMED = {"export": {"name": "dataset"}}
# By kind: what a job meant when it stored no value, where today's default is another.
_IMPLIED = {"export": {"labels": "recorded"}}


def upgraded(kind: str, stored: dict[str, Any]) -> dict[str, Any]:
    """Today's parameters come back as they are."""
    renamed = _RENAMED.get(kind, {})
    return _IMPLIED.get(kind, {}) | {renamed.get(name, name): value for name, value in stored.items()}
