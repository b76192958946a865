import json
import re
from pathlib import Path

import pytest

from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.toml_config import parse_toml
from pixelproof.apps.campaigns.services.profiles import spec_in
from pixelproof.errors import InputError

FILE = """
name = "café-1"
steering = "profile"        # or "spatial", "feedback"
profile = "tracing"
agent_seconds = 21600
episode_seconds = 1200
max_episodes = 50           # optional

[agent]
kind = "command"
command = ["my-agent", "--task", "TASK.md"]
env = ["MY_API_KEY"]
"""
LEAST = {"name": "c", "profile": "search", "agent": {"kind": "codex"}}


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")],
)
def test_a_file_reads_the_same_however_it_was_saved(db, tmp_path, encoding, line_end):
    (file := tmp_path / "c.toml").write_bytes(FILE.replace("\n", line_end).encode(encoding))
    spec = spec_in(file)
    assert (spec.name, spec.profile.id, spec.max_episodes) == ("café-1", "tracing", 50)
    assert (spec.agent.command, spec.agent.env) == (("my-agent", "--task", "TASK.md"), ("MY_API_KEY",))


def test_the_defaults_are_the_published_ones():
    spec = parse_campaign(LEAST | {"max_episodes": None})
    assert (spec.steering, spec.agent_seconds, spec.episode_seconds) == ("profile", 6 * 3600, 20 * 60)
    assert (spec.max_episodes, spec.agent.command) == (None, ("codex",))


def test_relative_paths_start_at_the_file_and_the_stored_form_needs_no_file(db, tmp_path):
    (tmp_path / "agent.py").touch()
    (tmp_path / "first").mkdir()
    (tmp_path / "knots.toml").write_text('instructions = "Ask about knots."')
    (tmp_path / "c.toml").write_text("""
        name = "c"
        steering = "feedback"
        profile = "knots.toml"
        starting_worlds = ["first", "maze"]
        evaluators = ["a", "b"]
        cost_cap = 0
        [agent]
        command = ["venv/bin/python", "-X", "utf8", "agent.py", "first"]
        read = ["login.json", "~/.config/agent"]
    """)
    spec = spec_in(tmp_path / "c.toml")
    assert spec.agent.command == (
        f"{tmp_path}/venv/bin/python",
        "-X",
        "utf8",
        f"{tmp_path}/agent.py",
        "first",
    )
    assert spec.agent.read == (f"{tmp_path}/login.json", "~/.config/agent")
    assert (spec.starting_worlds, spec.profile.id) == ((f"{tmp_path}/first", "maze"), "knots")
    (tmp_path / "knots.toml").unlink()
    assert parse_campaign(json.loads(json.dumps(spec.to_dict()))) == spec


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": " "}, "name is missing"),
        ({"name": "a\0b"}, "name holds a control character"),
        ({"name": 7}, "name must be text"),
        ({"max_episode": 3}, "Did you mean max_episodes?"),
        ({"steering": "spacial"}, "Did you mean spatial?"),
        ({"profile": "tracng"}, "Did you mean tracing?"),
        ({"profile": None}, "profile is missing"),
        ({"profile": "/etc/some.toml"}, "There is no profile called"),
        ({"profile": {"id": "mine"}}, "profile.instructions is missing"),
        *(({"agent_seconds": bad}, "agent_seconds must be a number") for bad in (0, -1, "6h", True, 1e999)),
        ({"episode_seconds": float("nan")}, "episode_seconds must be a number"),
        ({"max_episodes": 2.5}, "max_episodes must be a whole number"),
        ({"cost_cap": 5}, 'without steering = "feedback"'),
        ({"agent": None}, "agent is missing"),
        ({"agent": "codex"}, "agent must be a table"),
        ({"agent": {}}, "agent.command is missing"),
        ({"agent": {"command": "my-agent --go"}}, "agent.command must be a list"),
        ({"agent": {"kind": "codex", "max_episodes": 3}}, "max_episodes must stand above"),
        ({"agent": {"kind": "codex", "model": "--help"}}, "agent.model cannot start with a dash"),
        ({"agent": {"kind": "opencode", "model": "gpt"}}, "PROVIDER/MODEL"),
        ({"agent": {"kind": "codex", "env": ["HOME"]}}, "cannot name HOME"),
        ({"agent": {"kind": "codex", "read": ["login.json"]}}, "agent.read needs a path that starts with"),
        ({"agent": {"kind": "codex", "input_price": 1}}, "both needed"),
    ],
)
def test_a_fault_is_named(change, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_campaign(LEAST | change)


def test_a_key_pasted_in_place_of_a_name_is_not_repeated():
    with pytest.raises(InputError, match="entry 1") as caught:
        parse_campaign(LEAST | {"agent": {"kind": "codex", "env": ["KEY=hunter2"]}})
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        (b"name = c", "not TOML.*line 1"),
        ("name = \u201cc\u201d".encode(), "straight quotes"),
        ('name =\xa0"c"'.encode(), "non-breaking space"),
        (b'```toml\nname = "c"\n```', "backticks"),
        (b"# \x81", "Save it as UTF-8"),
    ],
)
def test_an_unreadable_file_is_named(db, tmp_path, content, message):
    if content:
        (tmp_path / "c.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"c\.toml: .*{message}"):
        spec_in(tmp_path / "c.toml")


def test_the_campaigns_in_the_manual_are_valid():
    manual = (Path(__file__).parents[2] / "docs" / "agents.md").read_text()
    campaigns = [text for text in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL) if "[agent]" in text]
    assert [parse_campaign(parse_toml(text)).agent.kind for text in campaigns] == ["codex"]


@pytest.mark.parametrize(
    ("command", "label"),
    [(["python", "-u", "/home/x/agent.py"], "agent.py"), (["/bin/mine", "a.py"], "mine")],
)
def test_tables_name_a_command_by_its_script(command, label):
    assert (
        parse_campaign({"name": "c", "profile": "search", "agent": {"command": command}}).agent.label == label
    )
