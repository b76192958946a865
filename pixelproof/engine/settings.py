"""What a world says about itself in `world.toml` or `candidate.json`."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pixelproof.answers import Kind
from pixelproof.errors import InputError

_WORD = r"[\w-]{1,100}"
_KINDS = [kind for kind in Kind if kind != Kind.MULTIPLE]  # a family with options has one right answer


@dataclass(frozen=True)
class Settings:
    title: str
    profile: str | None = None
    answer_kind: str | None = None  # None: it is inferred from the options and answers
    difficulties: tuple[int, ...] = ()
    default_difficulty: int | None = None  # None: the sampler's own
    activevision_task: str | None = None
    warnings: dict[str, str] = field(default_factory=dict)  # a check's name, and why its warning is accepted


def read_settings(files: Mapping[str, str], *, default_title: str) -> Settings:
    tables = _tables(files.get("world.toml", ""))
    table = tables.get("pixelproof", {})
    kind, profile = _name(table, "answer_kind"), _name(table, "profile")
    if kind is not None and kind not in _KINDS:
        raise InputError(f"world.toml: answer_kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
    levels, default = table.get("difficulties", []), table.get("default_difficulty")
    if not isinstance(levels, list) or any(type(level) is not int for level in levels):
        raise InputError("world.toml: difficulties must be a list of whole numbers.")
    if default is not None and (type(default) is not int or default not in levels):
        raise InputError("world.toml: default_difficulty must be one of the difficulties.")
    warnings = table.get("warnings", {})
    if not isinstance(warnings, dict):
        raise InputError("world.toml: warnings must be a table of a check's name and a reason.")
    return Settings(
        title=_text(table, "title") or candidate_field(files, "title") or default_title,
        profile=profile_id(profile) if profile else _published_profile(tables),
        answer_kind=kind,
        difficulties=tuple(sorted(set(levels))),
        default_difficulty=default,
        activevision_task=_name(table, "activevision_task"),
        warnings={check: _text(warnings, check) or "" for check in warnings},
    )


def candidate_field(files: Mapping[str, str], key: str) -> str | None:
    try:
        candidate = json.loads(files.get("candidate.json", "{}"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"candidate.json is not JSON: {error}.") from None
    value = candidate.get(key) if isinstance(candidate, dict) else None
    return _one_line(value) if isinstance(value, str) else None


def profile_id(name: str) -> str:
    """`declared_transform` for upstream's `paper-semantic@0.3.0:reveal_declared_transform`."""
    return name.rpartition(":")[2].strip().lower().removeprefix("reveal_")


def _published_profile(tables: dict[str, Any]) -> str | None:
    """Published files have no schema, so whatever is not a profile's name is passed over."""
    for table in (tables.get("world"), tables.get("direction")):
        name = table.get("profile") if isinstance(table, dict) else None
        if isinstance(name, str) and re.fullmatch(_WORD, profile_id(name)):
            return profile_id(name)
    return None


def _tables(text: str) -> dict[str, Any]:
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"world.toml is not TOML: {error}.") from None
    if not isinstance(tables.get("pixelproof", {}), dict):
        raise InputError("world.toml: pixelproof must be a table.")
    return tables


def _text(table: dict[str, Any], key: str) -> str | None:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise InputError(f"world.toml: {key} must be text in quotes.")
    return _one_line(value)


def _name(table: dict[str, Any], key: str) -> str | None:
    name = unicodedata.normalize("NFKC", _text(table, key) or "").lower()
    if name and not re.fullmatch(_WORD, name):
        raise InputError(f"world.toml: {key} must be one word of letters, digits, _ or -, not {name!r:.80}.")
    return name or None


def _one_line(text: str) -> str | None:
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split()) or None
