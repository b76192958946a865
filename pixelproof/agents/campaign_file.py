"""Checks a campaign's settings, from a file, from pasted TOML or from JSON. Every fault is an InputError."""

import re
from dataclasses import fields
from pathlib import Path
from typing import get_args

from pixelproof.agents.profiles import Profile, find_profile, parse_profile, read_profile
from pixelproof.agents.program import script_index
from pixelproof.agents.spec import Agent, AgentKind, CampaignSpec, Steering
from pixelproof.agents.toml_config import TomlTable
from pixelproof.errors import InputError

_FOR_FEEDBACK = ("starting_worlds", "evaluators", "cost_cap")
_OUR_VARIABLES = ("HOME", "TMPDIR", "PWD")


def parse_campaign(values: object, *, folder: Path | None = None) -> CampaignSpec:
    """Without a folder, paths must be absolute, and a profile is an id or a table."""
    table = TomlTable(values, keys=[field.name for field in fields(CampaignSpec)])
    name = table.text("name", required=True)
    steering = table.choice("steering", get_args(Steering), default="profile")
    for key in _FOR_FEEDBACK:
        if steering != "feedback" and table.get(key) not in (None, [], ()):
            raise table.error(key, 'has no effect without steering = "feedback".')
    if table.get("agent") is None:
        raise table.error("agent", "is missing. Add an [agent] table with a kind or a command.")
    return CampaignSpec(
        name=name,
        agent=_agent(table.get("agent"), folder),
        steering=steering,
        profile=_profile(table, folder, required=steering == "profile"),
        experiment=table.text("experiment"),
        agent_seconds=table.number("agent_seconds") or CampaignSpec.agent_seconds,
        episode_seconds=table.number("episode_seconds") or CampaignSpec.episode_seconds,
        max_episodes=table.count("max_episodes"),
        starting_worlds=tuple(_beside(world, folder) for world in table.names("starting_worlds")),
        evaluators=table.names("evaluators"),
        cost_cap=table.number("cost_cap", zero=True),
        reviewer_notes=table.switch("reviewer_notes"),
    )


def _profile(table: TomlTable, folder: Path | None, *, required: bool) -> Profile | None:
    if isinstance(table.get("profile"), dict):
        return parse_profile(table.get("profile"), name="profile")
    name = table.text("profile", required=required, longest=4096)
    if folder and name.lower().endswith(".toml"):
        return read_profile(folder / Path(name).expanduser() if name.startswith("~/") else folder / name)
    return find_profile(name) if name else None


def _agent(values: object, folder: Path | None) -> Agent:
    for field in fields(CampaignSpec):
        if isinstance(values, dict) and field.name in values:
            raise InputError(f"{field.name} must stand above the line [agent], not under it.")
    table = TomlTable(values, keys=[field.name for field in fields(Agent)], name="agent")
    kind = table.choice("kind", get_args(AgentKind), default="command")
    model, effort = table.text("model"), table.text("effort")
    for key, value in (("model", model), ("effort", effort)):
        if value.startswith("-"):
            raise table.error(key, "cannot start with a dash.")
    if kind == "opencode" and model and "/" not in model:
        raise table.error("model", f"must be PROVIDER/MODEL for OpenCode, not {model!r}.")
    prices = [table.number(f"{each}_price", zero=True) for each in ("input", "cached", "output")]
    if prices != [None] * 3 and None in (prices[0], prices[2]):
        raise table.error("input_price", "and agent.output_price are both needed to work out a cost.")
    return Agent(
        kind=kind,
        command=_command(table, kind, folder),
        model=model,
        effort=effort,
        args=table.texts("args"),
        env=_variables(table),
        read=tuple(_absolute(table, "read", path, folder) for path in table.names("read")),
        input_price=prices[0],
        cached_price=prices[1],
        output_price=prices[2],
    )


def _command(table: TomlTable, kind: str, folder: Path | None) -> tuple[str, ...]:
    """The agent starts in its workspace, where a path relative to the campaign file would mean nothing."""
    command = list(table.texts("command") or ([] if kind == "command" else [kind]))
    if not command or not command[0].strip():
        raise table.error("command", 'is missing. Give a program and its arguments, such as ["my-agent"].')
    if "/" in command[0]:
        command[0] = _absolute(table, "command", command[0], folder)
    if index := script_index(command):
        command[index] = _beside(command[index], folder)
    return tuple(command)


def _variables(table: TomlTable) -> tuple[str, ...]:
    names = table.names("env")
    for place, name in enumerate(names, start=1):
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):  # it may be a key, so it is not repeated
            raise table.error("env", f"takes the names of variables, not values; entry {place} is not one.")
        if name in _OUR_VARIABLES:
            raise table.error("env", f"cannot name {name}: the agent gets one of its own.")
    return names


def _absolute(table: TomlTable, key: str, path: str, folder: Path | None) -> str:
    if path.startswith(("/", "~/")):
        return path
    if folder is None:
        raise table.error(key, f"needs a path that starts with / or ~/, not {path!r:.200}.")
    return str(folder / path)


def _beside(name: str, folder: Path | None) -> str:
    """The path, if there is such a file or folder beside the campaign file."""
    try:
        return str(folder / name) if folder and name and (folder / name).exists() else name
    except OSError:  # too long for a path
        return name
