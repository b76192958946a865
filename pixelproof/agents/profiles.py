"""Profiles: the kind of question that an agent is asked to invent. Nine are built in; users add their own."""

import re
from dataclasses import dataclass, fields
from pathlib import Path

from pixelproof import paths
from pixelproof.agents.toml_config import TomlTable, read_toml, suggest
from pixelproof.engine.library import bundled_world
from pixelproof.engine.settings import profile_id
from pixelproof.errors import InputError

_BUILT_IN = Path(__file__).with_name("texts") / "profiles"


@dataclass(frozen=True)
class Profile:
    id: str
    title: str
    instructions: str
    questions: tuple[str, ...] = ()  # examples, in words only
    avoid: tuple[str, ...] = ()  # what makes a scene unfair
    example_worlds: tuple[str, ...] = ()  # built-in ids


def all_profiles() -> list[Profile]:
    """The built-in ones, then those in the data folder's `profiles/`."""
    return [read_profile(file) for file in _files().values()]


def find_profile(name: str) -> Profile:
    files = _files()
    for key in (name.lower(), canonical_id(name)):
        if key in files:
            return read_profile(files[key])
    raise InputError(f"There is no profile called {name!r}. {suggest(name, files)}")


def canonical_id(name: str) -> str:
    """`declared_transform` for upstream's `paper-semantic@0.3.0:reveal_declared_transform`."""
    return profile_id(name)


def read_profile(file: Path) -> Profile:
    try:
        return parse_profile(read_toml(file), default_id=file.stem)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def parse_profile(values: object, *, default_id: str = "", name: str = "") -> Profile:
    table = TomlTable(values, keys=[field.name for field in fields(Profile)], name=name)
    profile_id = (table.text("id", required=not default_id) or default_id).lower()
    if not re.fullmatch(r"[\w-]{1,100}", profile_id):
        raise table.error("id", f"must be one word of letters, digits, _ or -, not {profile_id!r}.")
    examples = table.names("example_worlds")
    if unknown := [world for world in examples if not bundled_world(world)]:
        raise table.error("example_worlds", f"names {unknown[0]!r}, which is not a built-in world.")
    return Profile(
        id=profile_id,
        title=table.text("title") or profile_id,
        instructions=table.text("instructions", required=True, longest=50_000, lines=True),
        questions=table.names("questions"),
        avoid=table.names("avoid"),
        example_worlds=examples,
    )


def _files() -> dict[str, Path]:
    """A user's file takes the place of the built-in one of its name."""
    folders = (_BUILT_IN, paths.home() / "profiles")
    return {file.stem.lower(): file for folder in folders for file in sorted(folder.glob("[!.]*.toml"))}
