"""Reads the folder that the method's published runner leaves. Nothing outside the folder is opened."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pixelproof.errors import InputError
from pixelproof.formats.tables.encoding import decode

_MAX_JSON_BYTES = 50_000_000
_MAX_NUMBER = 1_000_000_000


@dataclass(frozen=True)
class EpisodeRecord:
    number: int
    candidate: str
    agent_seconds: float
    disposition: str  # complete, scientific-fail, infra-fail or budget-incomplete; empty without a record
    accepted: bool  # by that runner
    world: Path | None  # None where its folder is missing


@dataclass(frozen=True)
class CampaignFolder:
    name: str
    profile: str
    adapter: str
    model: str
    effort: str
    stop_reason: str
    starting_worlds: int  # they are not the campaign's own work, so they are only counted
    episodes: tuple[EpisodeRecord, ...]


def read_campaign_folder(folder: Path) -> CampaignFolder:
    root = folder.resolve()
    if not (root / "state.json").is_file():
        raise InputError(f"{folder} is not a campaign's folder: it has no state.json.")
    state = _Record.read(root, root / "state.json")
    config = root / "run-config.json"
    agent = _Record(config.name, _Record.read(root, config).get("agent", dict, {}) if config.exists() else {})
    listed = [_Record("state.json: working_seed", each) for each in state.get("working_seed", list, [])]
    accepted = _by_number([entry for entry in listed if entry.number])
    records = _by_number([_Record.read(root, path) for path in root.glob("episodes/*/episode-record.json")])
    return CampaignFolder(
        name=state.text("campaign_id") or root.name,
        profile=state.text("hypothesis_profile").rpartition(":")[2].removeprefix("reveal_"),
        adapter=agent.text("adapter"),
        model=agent.text("model_id"),
        effort=agent.text("reasoning_effort"),
        stop_reason=state.text("stop_reason") or state.text("status"),
        starting_worlds=len(listed) - len(accepted),
        episodes=tuple(
            _episode(root, number, records.get(number), accepted.get(number))
            for number in sorted({*records, *accepted} - {0})
        ),
    )


@dataclass(frozen=True)
class _Record:
    """A JSON object, and the place that messages name."""

    place: str
    fields: Any

    @classmethod
    def read(cls, root: Path, path: Path) -> "_Record":
        place = path.relative_to(root).as_posix()
        if not _inside(root, path, place).is_file() or path.stat().st_size > _MAX_JSON_BYTES:
            raise InputError(f"{place} must be a plain file of at most {_MAX_JSON_BYTES // 10**6} MB.")
        try:
            return cls(place, json.loads(decode(path.read_bytes())))
        except (InputError, ValueError, RecursionError) as error:
            raise InputError(f"{place} is not JSON: {error}.") from None

    def get(self, key: str, kind: type, default: Any) -> Any:
        if not isinstance(self.fields, dict):
            raise InputError(f"{self.place} must hold an object, not {self.fields!r:.60}.")
        if (value := self.fields.get(key)) is None:
            return default
        if kind in (int, float):
            fits = type(value) in (int, kind) and 0 <= value <= _MAX_NUMBER
        else:
            fits = isinstance(value, kind)
        if not fits:
            wanted = {int: "a count", float: "a number from 0", str: "text", bool: "true or false"}
            name = wanted.get(kind, "a list" if kind is list else "an object")
            raise InputError(f"{self.place}: {key} must be {name}, not {value!r:.60}.")
        return value

    def text(self, key: str) -> str:
        return " ".join("".join(c if c.isprintable() else " " for c in self.get(key, str, "")).split())

    @property
    def number(self) -> int:
        if (number := self.get("episode_index", int, None)) is None:
            raise InputError(f"{self.place} has no episode_index.")
        return int(number)


def _by_number(records: list[_Record]) -> dict[int, _Record]:
    found: dict[int, _Record] = {}
    for record in records:
        if found.setdefault(record.number, record) is not record:
            raise InputError(f"{record.place}: episode {record.number} is there twice.")
    return found


def _episode(root: Path, number: int, record: _Record | None, listed: _Record | None) -> EpisodeRecord:
    record, entry = record or _Record("", {}), listed or _Record("", {})
    accepted = listed is not None or record.get("working_seed_eligible", bool, False)
    shelf = "working-seed" if accepted else "failed"
    places = sorted(root.glob(f"candidates/{shelf}/episode-{number:03}__*"))
    if named := entry.get("artifact_path", str, ""):
        places.insert(0, _artifact(root, named))
    worlds = [_inside(root, place, named or place.relative_to(root).as_posix()) for place in places]
    return EpisodeRecord(
        number=number,
        candidate=entry.text("candidate_id") or record.text("candidate_id"),
        agent_seconds=float(record.get("agent_seconds", float, 0)),
        disposition=record.text("disposition"),
        accepted=accepted,
        world=next((world for world in worlds if world.is_dir()), None),
    )


def _artifact(root: Path, named: str) -> Path:
    """An absolute path is from the machine that ran the campaign. Its end still fits a folder that was moved."""
    path = named.replace("\\", "/")
    moved = re.fullmatch(r"(?:/|[A-Za-z]:/)(?:.*/)?(candidates/.+)", path)
    if moved and _inside(root, root / moved[1], named).exists():
        return root / moved[1]
    return root / path


def _inside(root: Path, path: Path, named: str) -> Path:
    try:
        resolved = path.resolve()
    except (ValueError, RuntimeError, OSError):  # a null character, or a loop of links
        raise InputError(f"The path {named!r:.200} cannot be followed.") from None
    if not resolved.is_relative_to(root):
        raise InputError(f"The path {named!r:.200} leaves the campaign's folder, so nothing was imported.")
    return resolved
