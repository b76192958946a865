"""Commands and workers as processes of their own, on the test's database."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import urlsplit

import psutil
import pytest
from django.db import connection
from django.utils import timezone

from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.catalog.models import World
from pixelproof.apps.catalog.services.worlds import LIBRARY, open_campaign, store_version
from pixelproof.apps.jobs.models import Job
from pixelproof.engine.library import builtin_worlds
from tests.support.campaigning import results
from tests.support.scripted import living
from tests.support.servers import PIXELPROOF, eventually, running

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def env():
    """No patch reaches another process, so the built-in worlds are stored as if they had been drawn already."""
    for number, source in enumerate(builtin_worlds()):
        world = World(slug=source.id, campaign=open_campaign(name=LIBRARY))
        store_version(world=world, source=source).fingerprints.create(kind="image", code=number)
    name, server = connection.settings_dict["NAME"], os.environ.get("DATABASE_URL")
    url = urlsplit(server)._replace(path=name).geturl() if server else f"sqlite:///{name}"
    return {**os.environ, "DATABASE_URL": url, "DJANGO_SETTINGS_MODULE": "pixelproof.settings"}


@contextmanager
def foreground(env, file):
    words = [*PIXELPROOF, "campaign", "run", file, "--json"]
    with subprocess.Popen(words, env=env, stdout=subprocess.PIPE, process_group=0) as process:
        try:
            yield process
        finally:
            process.kill()


def hanging(name, number):
    episodes = Episode.objects.filter(loop__campaign__name=name, number=number, agent_seconds__gte=1)
    return eventually(episodes.filter(steps__text="hanging").first)


def test_after_a_kill_nothing_is_lost_or_counted_twice_and_no_agent_lives_on(env, campaign_file, command):
    salt = f"killed-{os.getpid()}"
    file = campaign_file("succeed", "hang", "succeed", salt=salt, max_episodes=2, agent_seconds=600)
    with foreground(env, file) as runner:
        spent = hanging("scripted", 2).agent_seconds
        second = command("campaign", "run", file)
        assert second.code == 2 and "already running" in second.err
        assert len(living(salt)) > 1
        runner.kill()
    eventually(lambda: not living(salt), seconds=20)

    resumed = command("campaign", "run", file).json

    first, killed, last = Episode.objects.order_by("number")
    assert results() == ["accepted", "interrupted", "accepted"]
    assert (resumed["episodes"], resumed["accepted"], len(set(resumed["worlds"]))) == (2, 2, 2)
    assert killed.agent_seconds >= spent
    assert last.limit == pytest.approx(600 - first.agent_seconds - killed.agent_seconds)


@pytest.mark.parametrize("way", ["command", "Ctrl-C"])
def test_a_run_in_the_foreground_can_be_stopped_now(env, campaign_file, command, way):
    salt = f"stopped-{os.getpid()}"
    with foreground(env, campaign_file("hang", salt=salt)) as runner:
        hanging("scripted", 1)
        if way == "command":
            assert command("campaign", "stop", "scripted").json["state"] == "stopping"
            assert command("campaign", "stop", "scripted", "--now").json["state"] == "stopped"
        else:
            os.killpg(runner.pid, signal.SIGINT)
        printed = json.loads(runner.communicate(timeout=60)[0])
    assert (runner.returncode, printed["stop_reason"], results()) == (0, "requested", ["interrupted"])
    assert living(salt) == []


def test_a_worker_runs_campaigns_side_by_side_and_takes_them_up_again_after_a_kill(
    env, campaign_file, command
):
    salts = {name: f"{name}-{os.getpid()}" for name in ("a", "b")}
    for name, then in (("a", "succeed"), ("b", "nothing")):
        file = campaign_file("hang", then, name=name, salt=salts[name], max_episodes=1)
        assert command("campaign", "run", file, "--background").json["state"] == "running"
    with running(env, "worker", "--concurrency", "2") as (supervisor, _):
        assert [hanging(name, 1).stage for name in salts] == ["working", "working"]
        for worker in psutil.Process(supervisor.pid).children():
            worker.kill()
        eventually(lambda: not any(map(living, salts.values())), seconds=20)
        Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))  # in place of waiting as long
        eventually(lambda: Loop.objects.filter(stop_reason="max_episodes").count() == 2)
    assert (results("a"), results("b")) == (["interrupted", "accepted"], ["interrupted", "empty"])
