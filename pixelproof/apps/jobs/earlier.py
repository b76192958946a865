"""Reads the parameters of jobs that releases up to 0.3.0 stored in other shapes."""

from typing import Any

from pixelproof.apps.jobs import uploads

# By kind: each old name, and today's.
_RENAMED = {"export": {"name": "dataset"}}
# By kind: what a job meant when it stored no value, where today's default is another.
_IMPLIED = {"export": {"labels": "recorded"}}
_GROUPS = ("edition", "scope", "design")


def upgraded(kind: str, stored: dict[str, Any]) -> dict[str, Any]:
    """Today's parameters come back as they are."""
    found = dict(_IMPLIED.get(kind, {}))
    for name, value in stored.items():
        if name in _GROUPS:
            found |= value
        elif (kind, name) == ("restyle-upload", "token"):
            found["file"] = uploads.path_of(value)
        else:
            found[_RENAMED.get(kind, {}).get(name, name)] = value
    if kind == "export" and "name" in stored and str(stored.get("format")).startswith("sft"):
        found["labels"] = "final"  # these formats had final labels, whatever was asked
    return found
