import os
import re
import zlib
from pathlib import Path

import pytest

from pixelproof.agents.briefing import Briefing
from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.launch import preview_launch
from pixelproof.agents.outcome import Usage
from pixelproof.agents.workspace import workspace_files
from pixelproof.engine.results import UntrustedWorldError
from pixelproof.engine.verify import verify
from tests.support.scripted import agent_table, campaign_table, said


def test_an_episode_gives_a_world_its_transcript_and_its_usage(play):
    outcome = play(agent_table("succeed", salt="s"))
    assert (outcome.ending, outcome.submission.id, said(outcome)) == (
        "finished",
        "squares_s_1",
        "Episode 1: succeed",
    )
    assert outcome.activity.usage == Usage(1000, None, 200, 0.01)
    assert outcome.activity.seconds > 0 and not outcome.activity.inverse_failed


def test_a_world_fitted_to_the_known_scenes_fails_afresh(play):
    checks = {check.name: check for check in verify(play(agent_table("cheat")).submission).checks}
    assert checks["agreement"].status == "fail"
    assert "agree on 72 of 96" in checks["agreement"].detail


@pytest.mark.parametrize(
    ("table", "ending", "detail"),
    [
        (agent_table("nothing"), "finished", "^$"),
        (agent_table("crash"), "crashed", "exited with code 1.*Something broke"),
        (agent_table("quota"), "quota_exhausted", "exceeded your quota"),
        (agent_table("login") | {"env": ["UNSET_KEY"]}, "login_refused", "UNSET_KEY is not set.*401"),
        ({"command": ["no-such-agent"]}, "missing_program", "no-such-agent is not installed"),
        ({"command": ["python", "absent.py"]}, "missing_program", "script absent.py is not found"),
        ({"command": ["sh", "-ec", "./no-such-agent"]}, "missing_program", "no-such-agent"),
    ],
)
def test_an_episode_without_a_world_says_why(play, table, ending, detail):
    outcome = play(table)
    assert (outcome.ending, outcome.submission, outcome.unreadable) == (ending, None, "")
    assert re.search(detail, outcome.detail, re.DOTALL)


def test_a_program_that_keeps_retrying_a_wrong_key_is_ended(play, python_agent):
    retries = (Path(__file__).with_name("events") / "claude-login.txt").read_text()
    table = python_agent(f"import time; print({retries!r}, flush=True); time.sleep(600)", kind="claude")
    assert play(table).ending == "login_refused"


def test_the_workspace_is_what_the_preview_shows_and_is_removed(play, python_agent):
    briefing = Briefing(None, 3, 100, last_failure="It broke.")
    code = """
        import pathlib, zlib
        print(pathlib.Path.cwd())
        for file in pathlib.Path().glob("[!.]*/**/*"), pathlib.Path().glob("*"):
            for each in filter(pathlib.Path.is_file, file):
                print(each, zlib.crc32(each.read_bytes()))
    """
    folder, *listed = said(play(python_agent(code), briefing=briefing)).splitlines()
    assert set(listed) == {f"{name} {zlib.crc32(data)}" for name, data in workspace_files(briefing).items()}
    assert not Path(folder).parent.exists()


def test_a_preview_names_what_is_amiss_and_holds_no_value(monkeypatch):
    monkeypatch.setenv("SET_KEY", "a secret value")
    agent = {
        "kind": "claude",
        "command": ["/absent/claude"],
        "effort": "max",
        "env": ["SET_KEY", "UNSET_KEY"],
    }
    launch = preview_launch(parse_campaign(campaign_table("succeed") | {"agent": agent}).agent)
    assert (launch.command[-2:], launch.variables) == (("--effort", "max"), ("SET_KEY",))
    assert "/absent/claude does not exist" in launch.problems[0] and "UNSET_KEY" in launch.problems[1]
    assert "a secret value" not in repr(launch)


def test_a_program_from_npm_finds_its_interpreter_and_its_packages(play, tmp_path, monkeypatch):
    for file, text in {
        "tools/odd-shell": '#!/bin/sh\nexec /bin/sh "$@"',
        "node_modules/agent/main": f"#!/usr/bin/env odd-shell\ncat {tmp_path}/node_modules/other/words",
        "node_modules/other/words": "from a package beside it",
    }.items():
        (tmp_path / file).parent.mkdir(parents=True)
        (tmp_path / file).write_text(text)
        (tmp_path / file).chmod(0o755)
    (tmp_path / "tools/agent").symlink_to("../node_modules/agent/main")
    monkeypatch.setenv("PATH", str(tmp_path / "tools"), prepend=os.pathsep)
    assert said(play({"command": ["agent"]})) == "from a package beside it"


def test_a_flood_of_output_keeps_its_start_and_its_end(play, python_agent):
    code = "print('\\x1b[31mred\\0'); print('x' * 10**6); [print(n) for n in range(20_000)]"
    first, long, *rest = (entry.text for entry in play(python_agent(code)).activity.transcript)
    assert (first, rest[-1]) == ("red", "19999")
    assert len(long) < 13_000 and len(rest) < 3100
    assert "entries are left out" in rest[-41]


def test_without_a_sandbox_an_agent_runs_only_on_trust(play, monkeypatch):
    monkeypatch.setenv("PIXELPROOF_SANDBOX", "off")
    with pytest.raises(UntrustedWorldError, match="--trust"):
        play(agent_table("succeed"))
    outcome = play(agent_table("succeed"), trust=True)
    assert (outcome.ending, outcome.isolation) == ("finished", "none")
    assert outcome.gaps == ("can read and write whatever you can",)
