"""The hanging agent has a child, and a daemon in a session of its own."""

import os
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.support.scripted import agent_table, living

HOST = """
import sys
from pixelproof.agents.briefing import Briefing
from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.episode import run_episode
from tests.support.scripted import campaign_table

def tell(activity):
    if any(entry.text == "hanging" for entry in activity.transcript):
        print(flush=True)

agent = parse_campaign(campaign_table("hang", salt=sys.argv[1])).agent
run_episode(agent=agent, briefing=Briefing(None, 1, 120), on_activity=tell)
"""


@pytest.fixture
def salt():
    return secrets.token_hex(6)


def hanging(activity):
    return any(entry.text == "hanging" for entry in activity.transcript)


def test_a_timeout_ends_every_process_and_keeps_the_world(play, salt):
    outcome = play(agent_table("write_then_hang", salt=salt), seconds=3)
    assert (outcome.ending, outcome.activity.seconds) == ("timed_out", 3)
    assert hanging(outcome.activity) and outcome.submission and not living(salt)


def test_a_stop_ends_every_process(play, salt):
    counts = []

    def watch(activity):
        if hanging(activity):
            counts.append(len(living(salt)))

    outcome = play(agent_table("hang", salt=salt), on_activity=watch, should_stop=lambda: bool(counts))
    assert outcome.ending == "stopped"
    assert counts[0] >= 3 and not living(salt)


def test_an_error_in_a_callback_ends_every_process(play, salt):
    with pytest.raises(ZeroDivisionError):
        play(agent_table("hang", salt=salt), on_activity=lambda activity: hanging(activity) and 1 / 0)
    assert not living(salt)


def test_a_daemon_does_not_outlive_an_agent_that_finishes(play):
    outcome = play({"command": ["sh", "-c", "setsid sleep 600 & echo $!"]})
    assert outcome.ending == "finished"
    assert not psutil.pid_exists(int(outcome.activity.transcript[0].text))


@pytest.mark.parametrize("victim", ["host", "group", "outer supervisor", "inner supervisor"])
def test_nothing_is_left_after_a_sigkill(play, salt, tmp_path, victim):
    (temporary := tmp_path / "tmp").mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", HOST, salt],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        process_group=0,
    ) as host:
        assert host.stdout.readline()
        (outer,) = psutil.Process(host.pid).children()
        (inner,) = outer.children()
        assert len(living(salt)) >= 3 and list(temporary.iterdir())
        ids = {
            "host": host.pid,
            "group": -host.pid,
            "outer supervisor": outer.pid,
            "inner supervisor": inner.pid,
        }
        os.kill(ids[victim], signal.SIGKILL)
        host.communicate(timeout=30)
    deadline = time.monotonic() + 20
    while (living(salt) or list(temporary.iterdir())) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not living(salt) and not list(temporary.iterdir())
