"""Campaigns for the scripted agent. Episode N plays the Nth behaviour, and the last one repeats.

| Behaviour | The agent |
|---|---|
| succeed | Submits a sound tiny world, different for each salt and episode |
| repair | Sees its inverse program fail our checks, and mends it |
| fail | Submits a world whose programs disagree |
| cheat | Submits a world that is right on the known scenes alone, with a forged report |
| duplicate | Submits the world of episode 1 again |
| invalid | Submits a link in place of a module |
| hang, write_then_hang | Prints "hanging" and sleeps, with a child and a daemon; the second has a sound world |
| nothing, crash | Submits nothing, and exits with 0 or 1 |
| quota, login | Is turned away by its provider |
"""

import json
import secrets
import sys
from pathlib import Path

import psutil

SCRIPT = Path(__file__).with_name("scripted_agent.py")


def agent_table(*behaviours, salt=None):
    command = [sys.executable, str(SCRIPT), salt or secrets.token_hex(4), *behaviours]
    return {"kind": "command", "command": command}


def campaign_table(*behaviours, name="scripted", salt=None, **keys):
    usual = {"name": name, "profile": "tracing", "max_episodes": len(behaviours)}
    return usual | keys | {"agent": agent_table(*behaviours, salt=salt)}


def campaign_toml(*behaviours, **keys):
    table = campaign_table(*behaviours, **keys)
    agent = table.pop("agent")
    return f"{_lines(table)}\n[agent]\n{_lines(agent)}"


def living(salt):
    """The processes of the agents with this salt."""
    everyone = psutil.process_iter(["cmdline"])
    return [each for each in everyone if {str(SCRIPT), salt} <= set(each.info["cmdline"] or ())]


def said(outcome):
    return "\n".join(entry.text for entry in outcome.activity.transcript if entry.kind == "output")


def _lines(table):
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items() if value is not None)
