import sys
from textwrap import dedent

import pytest

from pixelproof.agents.briefing import Briefing
from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.episode import run_episode
from pixelproof.engine.sandbox import confine


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "data").mkdir()
    monkeypatch.setenv("PIXELPROOF_HOME", str(folder))
    return folder


@pytest.fixture
def play():
    """Runs an episode of the agent that this table describes."""
    if not confine.available():
        pytest.skip("This platform has no Landlock and seccomp.")

    def run(table, *, seconds=120, briefing=None, **options):
        agent = parse_campaign({"name": "test", "profile": "search", "agent": table}).agent
        return run_episode(agent=agent, briefing=briefing or Briefing(None, 1, seconds), **options)

    return run


@pytest.fixture
def python_agent(tmp_path):
    """The table of an agent that runs this code."""

    def write(code, **keys):
        (tmp_path / "agent.py").write_text(dedent(code))
        return {"command": [sys.executable, str(tmp_path / "agent.py")], **keys}

    return write
