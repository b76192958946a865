"""Reads the parameters of jobs that releases up to 0.3.0 stored in other shapes."""

from typing import Any

from django.apps import apps

from pixelproof.apps.jobs import uploads
from pixelproof.errors import InputError

# By kind: each old name, and today's.
_RENAMED = {
    "export": {"name": "dataset"},
    "import": {"mapping": "map"},
    "import predictions": {"stored": "file"},
}
# By kind: what a job meant when it stored no value, where today's default is another.
_IMPLIED = {"export": {"labels": "recorded"}}
# Rows that were stored by their keys: today's name for the parameter, the model, and the field that names a row.
_BY_KEY = {
    "dataset_id": ("dataset", "catalog.Dataset", "name"),
    "evaluator_ids": ("evaluators", "evaluations.Evaluator", "name"),
    "judge_id": ("judge", "evaluations.Evaluator", "name"),
    "version_ids": ("worlds", "catalog.WorldVersion", "world__slug"),
}
_GROUPS = ("edition", "scope", "design", "terms", "reading")


def upgraded(kind: str, stored: dict[str, Any]) -> dict[str, Any]:
    """Today's parameters come back as they are."""
    found: dict[str, Any] = dict(_IMPLIED.get(kind, {}))
    for name, value in stored.items():
        if name in _GROUPS:
            found |= value
        elif (kind, name) == ("generate", "worlds") and value and isinstance(value[0], int):
            found[name] = sorted(_names("catalog.World", "slug", value))
        elif (kind, name) == ("review.audit", "dataset") and isinstance(value, int):
            found[name] = _names("catalog.Dataset", "name", value)
        elif name in _BY_KEY:
            today, model, field = _BY_KEY[name]
            found[today] = _names(model, field, value)
        elif name == "token" and kind in ("import", "restyle-upload"):
            found["file"] = uploads.path_of(value)
        elif name == "answer_column" and isinstance(value, str):
            found[name] = [value] if value else []
        else:
            found[_RENAMED.get(kind, {}).get(name, name)] = value
    if kind == "export" and "name" in stored and str(stored.get("format")).startswith("sft"):
        found["labels"] = "final"  # these formats had final labels, whatever was asked
    if kind == "import" and "token" in stored:
        found |= {"image_root": found.get("image_folder"), "only_new": not stored.get("may_add", True)}
    return found


def _names(model: str, field: str, keys: int | list[int] | None) -> Any:
    rows = apps.get_model(model).objects.values_list(field, flat=True)
    names = [rows.filter(pk=key).first() for key in ([keys] if isinstance(keys, int) else keys or ())]
    if None in names:
        raise InputError(
            f"The {model.partition('.')[2].lower()} that this job was queued for has been deleted."
        )
    return names[0] if isinstance(keys, int) else names or None
